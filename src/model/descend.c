/* Levenberg and Marquardt's method, with the scaling of More (1978).
 *
 * Progress is measured by the decrement: twice the fall in the loss that a full Gauss-Newton step
 * promises, which is also the squared length of that step in standard errors. */
#include "model/objective.h"

#include "model/triangle.h"

#include <float.h>
#include <math.h>

#define CONVERGED_DECREMENT 1e-6
#define NEGLIGIBLE_DECREMENT 1e-18
#define LEAST_DAMPING 1e-30

enum { MOST_POLISHES = 60 };

typedef struct {
    double damping;
    double decrement;
    double rounding; /* how far rounding moves the predictions, in units of the noise */
    double blur;     /* changes in the loss below this cannot be seen */
} descent;

static void survey(objective *f, const fit_point *point, descent *state)
{
    const size_t k = f->free_count;
    const double n = (double)f->observations;
    objective_linearise(f, point, false);
    state->decrement = triangle_gain(k, f->triangle, NULL);
    state->rounding = f->profiles_scale ? sqrt(n) * f->least_scale / point->scale : 0;
    for (size_t j = 0; j < k; j++) {
        const double norm = triangle_column_norm(k, f->triangle, j);
        f->units[j] = fmax(f->units[j], norm); /* the longest that the column has been */
        state->rounding += DBL_EPSILON * fabs(point->parameters[f->free[j]]) * norm;
    }
    state->blur = 4 * DBL_EPSILON * (fabs(point->loss) + n) + state->rounding / sqrt(n);
}

/* Fill in f->trial, all but its loss, and return the fall in the loss that the step promises. */
static double propose(objective *f, const fit_point *point, const descent *state)
{
    const size_t k = f->free_count;
    double *step = f->step;
    triangle_solve(k, f->triangle, state->damping, f->units, step, f->scratch);
    point_copy(f->model, f->trial, point);
    for (size_t j = 0; j < k; j++)
        f->trial->parameters[f->free[j]] += step[j];
    return triangle_gain(k, f->triangle, step) / 2;
}

/* Find a damping at which the loss falls. Returns false if no fall could be seen. */
static bool step_down(objective *f, fit_point *point, descent *state)
{
    for (double growth = 2; state->damping < 1e300;) {
        const double promised = propose(f, point, state);
        if (promised <= state->blur) {
            if (growth > 2 || state->damping <= LEAST_DAMPING)
                return false;
            state->damping /= 100;
            continue;
        }
        objective_evaluate(f, f->trial);
        if (f->trial->loss < point->loss) {
            const double share = (point->loss - f->trial->loss) / promised;
            state->damping *= fabs(share - 1) < 0.01 ? 0.01
                              : share > 0.75         ? 0.2
                              : share > 0.25         ? 1
                                                     : 3;
            state->damping = fmax(state->damping, LEAST_DAMPING);
            point_copy(f->model, point, f->trial);
            return true;
        }
        state->damping *= growth;
        growth = fmin(2 * growth, 32);
    }
    return false;
}

/* Near the minimum the loss is too flat to guide the steps, but the gradient still can. */
static void polish(objective *f, fit_point *point, descent *state)
{
    state->damping = LEAST_DAMPING;
    for (int i = 0; i < MOST_POLISHES && state->decrement > NEGLIGIBLE_DECREMENT; i++) {
        propose(f, point, state);
        objective_evaluate(f, f->trial);
        if (!(f->trial->loss <= point->loss + 16 * state->blur))
            return;
        descent next = *state;
        survey(f, f->trial, &next);
        if (!(next.decrement < state->decrement))
            return;
        point_copy(f->model, point, f->trial);
        *state = next;
    }
}

bool descend(objective *f, fit_point *point, int most_steps)
{
    objective_evaluate(f, point);
    if (!isfinite(point->loss))
        return false;
    bool linear = f->profiles_scale && f->law.type->is_least_squares;
    for (size_t j = 0; j < f->free_count; j++) {
        linear = linear && f->model->parameters[f->free[j]].role == EMD_LINEAR;
        f->units[j] = 0;
    }
    descent state = {.damping = linear ? LEAST_DAMPING : 1e-3};
    for (int steps = 0;; steps++) {
        survey(f, point, &state);
        if (!isfinite(state.decrement) || steps == most_steps)
            break;
        if (state.decrement <= 2 * state.blur || !step_down(f, point, &state)) {
            polish(f, point, &state);
            break;
        }
    }
    return state.decrement <= CONVERGED_DECREMENT + 16 * state.blur ||
           sqrt(state.decrement) <= 16 * state.rounding;
}
