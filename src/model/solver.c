#include "model/solver.h"

#include "core/memory.h"

#include <gsl/gsl_errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A step's error in a state is held to TOLERANCE of its size. So that a state at 0 has a size, that
 * includes a share of its own peak so far, and a smaller one of the highest peak of any state. */
#define TOLERANCE 1e-8
#define ROUGH_TOLERANCE 1e-3
#define OWN_PEAK_SHARE 1e-6
#define ANY_PEAK_SHARE 1e-24

/* Sensitivities need fewer digits. Their size includes a share of the highest by their parameter,
 * and one of the slope at which that parameter would account for the highest state. */
#define SLOPE_PEAK_SHARE 1e-2
#define NEGLIGIBLE_SLOPE 1e-6

/* Shorter steps, as a share of the time elapsed, are lost in rounding. */
#define SHORTEST_STEP 1e-13

/* An explicit step is stable up to about 5 times the fastest decay's time constant, and accurate up
 * to about half of it. A stiff step pays only if it is much longer. */
#define STIFF_FROM 1.5
#define STIFF_UNTIL 10

enum {
    ROUGH_STEPS = 300,
    ROUGH_STEPS_PER_ROW = 25,
    STIFF_STEP_COST = 20, /* in explicit steps */
    MOST_REJECTIONS = 60  /* in a row */
};

static size_t dimension_of(const solver *s)
{
    return s->problem.states * s->problem.blocks;
}

int solver_open(solver *s, ode_problem problem, emd_error *err)
{
    *s = (solver){.problem = problem};
    const size_t size = dimension_of(s);
    s->y = allocate_aligned(8 * size + problem.states * problem.states, sizeof(double), err);
    if (!s->y)
        return -1;
    s->trial = s->y + size;
    s->errors = s->trial + size;
    s->peaks = s->errors + size;
    s->scratch = s->peaks + size;
    s->units = s->scratch + 3 * size;
    s->matrix = s->units + size;
    s->explicit_stepper = gsl_odeiv2_step_alloc(gsl_odeiv2_step_rk8pd, size);
    s->stiff_stepper = gsl_odeiv2_step_alloc(gsl_odeiv2_step_bsimp, size);
    if (!s->explicit_stepper || !s->stiff_stepper)
        return EMD_FAIL(err, EMD_NO_MEMORY, "out of memory");
    return 0;
}

void solver_close(solver *s)
{
    if (s->explicit_stepper)
        gsl_odeiv2_step_free(s->explicit_stepper);
    if (s->stiff_stepper)
        gsl_odeiv2_step_free(s->stiff_stepper);
    free(s->y);
}

void solver_start(solver *s, double longest_step, bool is_rough)
{
    for (size_t i = 0; i < dimension_of(s); i++)
        s->peaks[i] = fabs(s->y[i]);
    s->step = s->longest_step = longest_step;
    s->tolerance = is_rough ? ROUGH_TOLERANCE : TOLERANCE;
    s->steps_left = is_rough ? ROUGH_STEPS : EMD_MAX_STEPS;
    s->steps_per_advance = is_rough ? ROUGH_STEPS_PER_ROW : EMD_STEPS_PER_ROW;
    s->is_stiff = false;
}

static int stiff_rates(double elapsed, const double *y, double *rates, void *context)
{
    const ode_problem *problem = &((const solver *)context)->problem;
    return problem->rates(elapsed, y, rates, problem->context);
}

/* Every block has the states' own matrix. How time and the states move the other rates only steers
 * the step, whose result does not rest on it, so differences will do. */
static int stiff_jacobian(double elapsed, const double *y, double *matrix, double *by_time,
                          void *context)
{
    const solver *s = context;
    const size_t n = s->problem.states, size = dimension_of(s);
    double *rates = s->scratch, *shifted = rates + size, *moved = shifted + size;
    stiff_rates(elapsed, y, rates, context);
    const double delay = 1e-6 * s->step;
    stiff_rates(elapsed + delay, y, moved, context);
    for (size_t i = 0; i < size; i++)
        by_time[i] = (moved[i] - rates[i]) / delay;
    memset(matrix, 0, size * size * sizeof *matrix);
    memcpy(shifted, y, size * sizeof *y);
    for (size_t k = 0; k < n && size > n; k++) {
        const double shift = 1e-7 * (fabs(y[k]) + OWN_PEAK_SHARE * s->peaks[k]);
        shifted[k] += shift;
        stiff_rates(elapsed, shifted, moved, context);
        shifted[k] = y[k];
        for (size_t i = n; i < size && shift > 0; i++)
            matrix[i * size + k] = (moved[i] - rates[i]) / shift;
    }
    for (size_t first = 0; first < size; first += n)
        s->problem.jacobian(elapsed, y, matrix + first * (size + 1), size, s->problem.context);
    return GSL_SUCCESS;
}

/* The quickest rate at which a state returns by itself. Unlike a norm, it needs no common unit. */
static double fastest_decay(const solver *s, double elapsed)
{
    const size_t n = s->problem.states;
    s->problem.jacobian(elapsed, s->y, s->matrix, n, s->problem.context);
    double fastest = 0;
    for (size_t i = 0; i < n; i++)
        fastest = fmax(fastest, -s->matrix[i * (n + 1)]);
    return fastest;
}

/* fmax() is a call, and these values are never NaN. */
static double greater(double a, double b)
{
    return a > b ? a : b;
}

/* The trial's largest error, as a multiple of what is allowed; infinite if it is undefined. */
static double relative_error(const solver *s)
{
    const size_t n = s->problem.states;
    double worst = 0, highest_state = 0;
    for (size_t block = 0; block < s->problem.blocks; block++) {
        const size_t first = block * n;
        double highest = 0;
        for (size_t i = first; i < first + n; i++) {
            if (!isfinite(s->trial[i] + s->errors[i]))
                return INFINITY;
            highest = greater(highest, greater(s->peaks[i], fabs(s->trial[i])));
        }
        double least = 1e-290;
        if (block == 0) {
            highest_state = highest;
            least += ANY_PEAK_SHARE * highest;
        } else {
            least +=
                SLOPE_PEAK_SHARE * highest + NEGLIGIBLE_SLOPE * highest_state / s->units[block - 1];
        }
        for (size_t i = first; i < first + n; i++) {
            const double size = greater(fabs(s->y[i]), fabs(s->trial[i]));
            worst =
                greater(worst, fabs(s->errors[i]) / (size + OWN_PEAK_SHARE * s->peaks[i] + least));
        }
    }
    return worst / s->tolerance;
}

/* Fill in s->trial, and return its relative error. */
static double try_step(solver *s, double elapsed, double step)
{
    const size_t size = dimension_of(s);
    gsl_odeiv2_system system = {s->problem.rates, NULL, size, s->problem.context};
    if (s->is_stiff)
        system = (gsl_odeiv2_system){stiff_rates, stiff_jacobian, size, s};
    memcpy(s->trial, s->y, size * sizeof *s->y);
    if (gsl_odeiv2_step_apply(s->is_stiff ? s->stiff_stepper : s->explicit_stepper, elapsed, step,
                              s->trial, s->errors, NULL, NULL, &system) != GSL_SUCCESS)
        return INFINITY;
    return relative_error(s);
}

static void accept_step(solver *s)
{
    for (size_t i = 0; i < dimension_of(s); i++) {
        s->y[i] = s->trial[i];
        s->peaks[i] = greater(s->peaks[i], fabs(s->y[i]));
    }
}

/* Stiffness is looked for once an advance has spent about the time of a stiff step. */
static void choose_stepper(solver *s, double elapsed)
{
    if (s->is_stiff) {
        s->is_stiff = s->step * fastest_decay(s, elapsed) > STIFF_UNTIL;
    } else if (++s->steps_unchecked == 40 + 4 * dimension_of(s)) {
        s->steps_unchecked = 0;
        s->is_stiff = s->step * fastest_decay(s, elapsed) > STIFF_FROM;
        if (s->is_stiff)
            s->step *= STIFF_STEP_COST;
    }
}

bool solver_advance(solver *s, double length)
{
    s->steps_left += s->steps_per_advance;
    s->steps_unchecked = 0;
    int rejections = 0;
    for (double elapsed = 0; elapsed < length;) {
        const size_t cost = s->is_stiff ? STIFF_STEP_COST : 1;
        if (s->steps_left < cost || rejections > MOST_REJECTIONS)
            return false;
        s->steps_left -= cost;

        /* Equal steps up to the end leave no sliver there. */
        const double left = length - elapsed;
        const double pieces = greater(1, ceil(left / fmin(s->step, s->longest_step)));
        const double step = left / pieces, error = try_step(s, elapsed, step);
        const bool is_shortest = step < SHORTEST_STEP * elapsed && pieces > 1;
        if (is_shortest && (!s->problem.has_jumps || isinf(error)))
            return false;

        /* The error grows as the eighth power of the step. */
        const double factor = 0.9 / sqrt(sqrt(sqrt(error)));
        if (error > 1 && !is_shortest) {
            s->step = step * greater(factor, 0.2);
            rejections++;
            continue;
        }
        accept_step(s);
        rejections = 0;
        elapsed = pieces == 1 ? length : elapsed + step;
        s->step = fmin(step * greater(factor, 0.9), 5 * greater(step, fmin(s->step, length)));
        choose_stepper(s, elapsed);
    }
    return true;
}
