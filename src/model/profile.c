/* Profile-likelihood intervals.
 *
 * Each limit is found by a walk away from the fit, with one parameter held and the others fitted
 * again from where the last steps point. The walk follows the root of the deviance, which is nearly
 * linear in the parameter, so that secants find the limit in a few steps. */
#include <emd/intervals.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "model/confidence.h"
#include "model/fitting.h"
#include "model/objective.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROOT_TOLERANCE 1e-7    /* in the root of the deviance */
#define BRACKET_TOLERANCE 1e-9 /* as a share of the distance from the fit */
#define LARGEST_GROWTH 2       /* of that distance, in one step */
#define FARTHEST 1e7           /* first steps, beyond which a limit is taken not to exist */
#define NEARLY_ZERO 1e-3       /* as a share of the estimate */
#define CLEARLY_HIGHER 1e-3    /* a gain in log-likelihood that means another maximum */

enum {
    MOST_WALK_STEPS = 150,
    MOST_NEW_MAXIMA = 8,
    THREADED_WORK = 5000 /* rows times the square of the parameters */
};

typedef struct {
    const emd_model *model;
    const emd_table *data;
    const emd_fit *fit;
    double target; /* the root of the deviance at a limit */
    emd_interval *intervals;
    fit_point *highest; /* the best point of each walk */
    emd_context *context;
    double share; /* of the progress, for each walk */
} profiling;

typedef struct {
    const profiling *job;
    fitting *fitter;
    size_t held;
    double direction; /* -1 or 1 */
    /* The last two points inside the interval, the nearest outside it, and the one being tried. */
    fit_point *before, *inside, *outside, *trial;
    fit_point *highest;
} walk;

static double value_at(const walk *w, const fit_point *point)
{
    return point->parameters[w->held];
}

static double distance_to(const walk *w, const fit_point *point)
{
    return fabs(value_at(w, point) - w->job->fit->parameters[w->held]);
}

/* Negative inside the interval, and infinite where the model is undefined. */
static double excess(const walk *w, const fit_point *point)
{
    return sqrt(fmax(2 * (point->loss + w->job->fit->log_likelihood), 0)) - w->job->target;
}

/* Fit w->trial with the parameter at `value`, starting on the line through w->inside and `other`.
 */
static bool fit_along(walk *w, const fit_point *other, double value)
{
    const emd_model *model = w->job->model;
    const double span = value_at(w, other) - value_at(w, w->inside);
    const double share = span == 0 ? 0 : (value - value_at(w, w->inside)) / span;
    for (size_t j = 0; j < model->parameter_count; j++) {
        const double from = w->inside->parameters[j];
        const double start = from + share * (other->parameters[j] - from);
        w->trial->parameters[j] = nearest_in_bounds(&model->parameters[j], start);
    }
    w->trial->parameters[w->held] = value;
    bool converged;
    w->trial->loss = fit_holding(w->fitter, w->held, w->trial->parameters, &converged);
    if (w->trial->loss < w->highest->loss)
        point_copy(model, w->highest, w->trial);
    return converged || excess(w, w->trial) < 0;
}

/* The same, and from w->inside itself if that line leads nowhere. */
static void try_value(walk *w, const fit_point *other, double value)
{
    if (!fit_along(w, other, value))
        fit_along(w, w->inside, value);
}

static void step_to_trial(walk *w)
{
    point_copy(w->job->model, w->before, w->inside);
    point_copy(w->job->model, w->inside, w->trial);
}

/* Start at the fit, as if from a point one standard error back along the covariance's axis.
 * Returns the length of the first step. */
static double begin_walk(walk *w)
{
    const emd_fit *fit = w->job->fit;
    const size_t p = w->job->model->parameter_count;
    memcpy(w->inside->parameters, fit->parameters, p * sizeof(double));
    w->inside->loss = -fit->log_likelihood;
    point_copy(w->job->model, w->before, w->inside);
    point_copy(w->job->model, w->highest, w->inside);
    const double error = fit->errors[w->held], value = fit->parameters[w->held];
    if (!(error > 0 && isfinite(error)))
        return value == 0 ? 1e-3 : 1e-2 * fabs(value);
    for (size_t j = 0; j < p; j++)
        w->before->parameters[j] -= w->direction * fit->covariance[j * p + w->held] / error;
    return error;
}

/* How far from the fit to try next, while no point outside is known. */
static double extrapolate(const walk *w, double first_step)
{
    const double near = distance_to(w, w->inside);
    const double slope = (excess(w, w->inside) - excess(w, w->before)) /
                         fabs(value_at(w, w->inside) - value_at(w, w->before));
    const double secant = slope > 0 ? near - excess(w, w->inside) / slope : INFINITY;
    return fmin(secant, fmax(LARGEST_GROWTH * near, first_step));
}

/* A long step towards 0 could leap over all that the data rule out, as from K > 0 to the other
 * branch of x / (K + x). Approach 0 by quarters before crossing it. */
static double slow_near_zero(const walk *w, double wanted, double first_step)
{
    const double from = value_at(w, w->inside), estimate = w->job->fit->parameters[w->held];
    const bool is_near = fabs(from) < NEARLY_ZERO * fmax(fabs(estimate), NEARLY_ZERO * first_step);
    return !is_near && wanted / from < 0.25 ? from / 4 : wanted;
}

/* Narrow the gap between w->inside and w->outside by the Illinois method. Returns whether w->trial
 * is at the limit; if not, the likelihood jumps across what is left of the gap. */
static bool narrow(walk *w)
{
    double below = excess(w, w->inside), above = excess(w, w->outside);
    const double tolerance = BRACKET_TOLERANCE * distance_to(w, w->outside);
    bool was_inside = false;
    for (int i = 0; i < MOST_WALK_STEPS; i++) {
        const double gap = value_at(w, w->outside) - value_at(w, w->inside);
        if (fabs(gap) <= tolerance)
            break;
        const bool is_defined = isfinite(above);
        const double share = is_defined ? below / (below - above) : 0.5;
        try_value(w, is_defined ? w->outside : w->before, value_at(w, w->inside) + share * gap);
        const double found = excess(w, w->trial);
        if (fabs(found) < ROOT_TOLERANCE)
            return true;
        if (found < 0) {
            step_to_trial(w);
            below = found;
            above /= was_inside ? 2 : 1;
        } else {
            point_copy(w->job->model, w->outside, w->trial);
            above = found;
            below /= was_inside ? 1 : 2;
        }
        was_inside = found < 0;
    }
    return false;
}

/* The limit where the likelihood jumps. A model often ends at 0, as at a scale or a rate. */
static emd_limit limit_at_jump(const walk *w)
{
    const double value = value_at(w, w->inside);
    if (isfinite(w->outside->loss))
        return (emd_limit){value, EMD_LIMIT_OF_DATA};
    const bool is_zero = value * value_at(w, w->outside) <= 0;
    return (emd_limit){is_zero ? 0 : value, EMD_LIMIT_OF_MODEL};
}

static emd_limit find_limit(walk *w)
{
    const emd_parameter *parameter = &w->job->model->parameters[w->held];
    const double bound = w->direction < 0 ? parameter->low : parameter->high;
    const double estimate = w->job->fit->parameters[w->held], first_step = begin_walk(w);
    double distance = first_step;
    for (int i = 0; i < MOST_WALK_STEPS; i++) {
        if (value_at(w, w->inside) == bound)
            return (emd_limit){bound, EMD_LIMIT_OF_MODEL};
        if (distance > FARTHEST * first_step && isinf(bound))
            break;
        const double wanted = slow_near_zero(w, estimate + w->direction * distance, first_step);
        try_value(w, w->before, nearest_in_bounds(parameter, wanted));
        if (fabs(excess(w, w->trial)) < ROOT_TOLERANCE)
            return (emd_limit){value_at(w, w->trial), EMD_LIMIT_OF_DATA};
        if (excess(w, w->trial) > 0) {
            point_copy(w->job->model, w->outside, w->trial);
            if (narrow(w))
                return (emd_limit){value_at(w, w->trial), EMD_LIMIT_OF_DATA};
            /* The point outside may have been fitted from too far away. */
            fit_along(w, w->inside, value_at(w, w->outside));
            if (excess(w, w->trial) > -ROOT_TOLERANCE)
                return limit_at_jump(w);
        }
        step_to_trial(w);
        distance = extrapolate(w, first_step);
    }
    return (emd_limit){bound, isinf(bound) ? EMD_NO_LIMIT : EMD_LIMIT_OF_MODEL};
}

/* Walks 2 j and 2 j + 1 find the low and the high limit of parameter j. */
static int run_walk(void *context, size_t index, emd_error *err)
{
    const profiling *job = context;
    int status = -1;
    fit_point *points = points_new(job->model, 4, err);
    fitting *fitter = points ? fitting_new(job->model, job->data, err) : NULL;
    if (!fitter)
        goto done;
    const bool is_high = index % 2;
    walk w = {.job = job,
              .fitter = fitter,
              .held = index / 2,
              .direction = is_high ? 1 : -1,
              .before = &points[0],
              .inside = &points[1],
              .outside = &points[2],
              .trial = &points[3],
              .highest = &job->highest[index]};
    emd_interval *interval = &job->intervals[w.held];
    *(is_high ? &interval->high : &interval->low) = find_limit(&w);
    status = emd_context_advance(job->context, job->share, err);
done:
    if (fitter)
        fitting_free(fitter);
    free(points);
    return status;
}

/* The highest point of all the walks if it is clearly above the fit, or else NULL. */
static const fit_point *higher_point(const profiling *job)
{
    const fit_point *best = job->highest;
    for (size_t i = 1; i < 2 * job->model->parameter_count; i++)
        if (job->highest[i].loss < best->loss)
            best = &job->highest[i];
    return -best->loss > job->fit->log_likelihood + CLEARLY_HIGHER ? best : NULL;
}

static int replace_fit(const profiling *job, const fit_point *start, emd_fit *fit, emd_error *err)
{
    emd_fit better;
    const int status = emd_model_fit_from(job->model, job->data, start->parameters, &better, err);
    if (status) {
        emd_fit_free(&better);
        return EMD_FAIL_IN(err, "a profile led higher than the first fit");
    }
    emd_fit_free(fit);
    *fit = better;
    return 0;
}

bool emd_profile_is_quick(const emd_model *model, size_t rows)
{
    return rows <= EMD_MOST_PROFILED_ROWS && model->parameter_count <= EMD_MOST_PROFILED_PARAMETERS;
}

int emd_profile_intervals(const emd_model *model, const emd_table *data, emd_fit *fit, double level,
                          emd_interval *intervals, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    const size_t p = model->parameter_count, n = data->rows;
    /* An exact fit has no likelihood to follow, and a minimax fit's deviance is no chi-square. */
    if (p == 0 || fit->exact || model->law.type->has_edges) {
        emd_wald_intervals(model, fit, n, level, intervals);
        return emd_context_advance(context, 1, err);
    }
    profiling job = {.model = model,
                     .data = data,
                     .fit = fit,
                     .target = sqrt(confidence_of(model, n, level).deviance),
                     .intervals = intervals,
                     .highest = points_new(model, 2 * p, err),
                     .context = context,
                     .share = 0.5 / (double)p};
    if (!job.highest)
        return -1;
    const bool threaded = n < THREADED_ROWS && n * p * p >= THREADED_WORK;
    int status = 0;
    for (int maxima = 0; status == 0; maxima++) {
        status = run_tasks(2 * p, threaded, run_walk, &job, err);
        const fit_point *higher = status ? NULL : higher_point(&job);
        if (!higher)
            break;
        if (maxima == MOST_NEW_MAXIMA)
            status = EMD_FAIL(err, EMD_BAD_DATA,
                              "model \"%.100s\": each profile leads to a higher maximum: it needs "
                              "better starting values",
                              model->name);
        else
            status = replace_fit(&job, higher, fit, err);
        job.share = 0;
    }
    free(job.highest);
    return status;
}
