/* Levenberg and Marquardt's method, with the scaling of More (1978).
 *
 * Progress is measured by the decrement: twice the fall in the loss that a full Gauss-Newton step
 * promises, which is also the squared length of that step in standard errors.
 *
 * A step stops at the first bound in its way. A parameter on its bound is left out of the steps
 * that would take it beyond. */
#include "model/objective.h"

#include "model/triangle.h"

#include <float.h>
#include <math.h>

#define CONVERGED_DECREMENT 1e-6
#define LEAST_DAMPING 1e-30
#define NEAR_DAMPING 1e-12

enum { MOST_POLISHES = 60 };

/* Censoring ties the scale to the prediction, which the laws' curvatures ignore. Where that makes
 * the descent crawl, Newton's steps take over. */
enum { STEPS_BEFORE_NEWTON = 8 };

typedef struct {
    int steps;
    bool took_full_step;
    double damping;
    double decrement;
    double rounding; /* how far rounding moves the predictions, in units of the noise */
    double blur;     /* changes in the loss below this cannot be seen */
} descent;

/* Leave out of the triangle those parameters that `direction` takes from a bound to beyond it.
 * Returns whether there were any. */
static bool drop_blocked(objective *f, const fit_point *point, const double *direction)
{
    bool any = false;
    for (size_t j = 0; j < f->free_count; j++) {
        const emd_parameter *parameter = &f->model->parameters[f->free[j]];
        const double value = point->parameters[f->free[j]];
        if ((value == parameter->low && direction[j] < 0) ||
            (value == parameter->high && direction[j] > 0)) {
            triangle_drop_column(f->free_count, f->triangle, j, f->scratch);
            any = true;
        }
    }
    return any;
}

static void survey(objective *f, const fit_point *point, descent *state)
{
    const size_t k = f->free_count;
    const double n = (double)f->observations;
    objective_linearise(f, point, false);
    if (state->steps >= STEPS_BEFORE_NEWTON && triangle_gain(k, f->triangle, NULL) < 100)
        objective_observe(f, point);
    triangle_gradient(k, f->triangle, f->step);
    drop_blocked(f, point, f->step);
    state->decrement = triangle_gain(k, f->triangle, NULL);
    state->rounding =
        f->profiles_scale && point->scale > 0 ? sqrt(n) * f->least_scale / point->scale : 0;
    for (size_t j = 0; j < k; j++) {
        const double norm = triangle_column_norm(k, f->triangle, j);
        f->units[j] = fmax(f->units[j], norm); /* the longest that the column has been */
        state->rounding += DBL_EPSILON * fabs(point->parameters[f->free[j]]) * norm;
    }
    state->blur = 4 * DBL_EPSILON * (fabs(point->loss) + n) + state->rounding / sqrt(n);
}

/* The share of f->step that stays within the bounds of free parameter j. */
static double share_in_bounds(const objective *f, const fit_point *point, size_t j)
{
    const double value = point->parameters[f->free[j]], wanted = value + f->step[j];
    const double allowed = nearest_in_bounds(&f->model->parameters[f->free[j]], wanted);
    return allowed == wanted ? 1 : (allowed - value) / f->step[j];
}

/* Fill in f->trial, all but its loss, and return the fall in the loss that the step promises. */
static double propose(objective *f, const fit_point *point, const descent *state, bool *meets_bound)
{
    const size_t k = f->free_count;
    double *step = f->step, share = 1;
    do
        triangle_solve(k, f->triangle, state->damping, f->units, step, f->scratch);
    while (drop_blocked(f, point, step));
    for (size_t j = 0; j < k; j++)
        share = fmin(share, share_in_bounds(f, point, j));
    *meets_bound = share < 1;
    point_copy(f->model, f->trial, point);
    for (size_t j = 0; j < k; j++) {
        /* The whole step of the one that meets its bound ends exactly there. */
        const double move = share_in_bounds(f, point, j) == share ? step[j] : share * step[j];
        double *value = &f->trial->parameters[f->free[j]];
        *value = nearest_in_bounds(&f->model->parameters[f->free[j]], *value + move);
        step[j] *= share;
    }
    return triangle_gain(k, f->triangle, step) / 2;
}

/* Find a damping at which the loss falls. Returns false if no fall could be seen. */
static bool step_down(objective *f, fit_point *point, descent *state)
{
    for (double growth = 2; state->damping < 1e300;) {
        bool meets_bound;
        const double promised = propose(f, point, state, &meets_bound);
        if (promised <= state->blur && !meets_bound) {
            if (growth > 2 || state->damping <= LEAST_DAMPING)
                return false;
            state->damping /= 100;
            continue;
        }
        objective_evaluate(f, f->trial);
        if (f->trial->loss < point->loss + (meets_bound ? state->blur : 0)) {
            const double share = (point->loss - f->trial->loss) / promised;
            state->damping *= fabs(share - 1) < 0.01 ? 0.01
                              : share > 0.75         ? 0.2
                              : share > 0.25         ? 1
                                                     : 3;
            state->damping = fmax(state->damping, LEAST_DAMPING);
            state->took_full_step = !meets_bound && state->damping < NEAR_DAMPING;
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
    for (int i = 0; i < MOST_POLISHES && sqrt(state->decrement) > f->precision; i++) {
        bool meets_bound;
        propose(f, point, state, &meets_bound);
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
    bool linear = f->profiles_scale && f->law.type->is_least_squares && !f->likelihood->censored;
    for (size_t j = 0; j < f->free_count; j++) {
        linear = linear && f->model->parameters[f->free[j]].role == EMD_LINEAR;
        f->units[j] = 0;
    }
    descent state = {.damping = linear ? LEAST_DAMPING : f->starts_near ? NEAR_DAMPING : 1e-3};
    for (double previous = 0;; state.steps++) {
        survey(f, point, &state);
        if (sqrt(state.decrement) <= f->precision)
            return true;
        if (!isfinite(state.decrement) || state.steps == most_steps)
            break;
        if (state.decrement <= 2 * state.blur || !step_down(f, point, &state)) {
            polish(f, point, &state);
            break;
        }
        /* Full steps shrink at a steady rate or faster, so the next may be known to be needless. */
        if (f->starts_near && state.took_full_step &&
            state.decrement < f->precision * sqrt(previous))
            return true;
        previous = state.decrement;
    }
    return state.decrement <= CONVERGED_DECREMENT + 16 * state.blur ||
           sqrt(state.decrement) <= 16 * state.rounding;
}
