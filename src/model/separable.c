/* Variable projection (Golub and Pereyra 1973): with the linear parameters always at their best, a
 * descent need not crawl along a valley such as that of a x^b, where a falls as exp(-b log x). */
#include "model/search.h"

#include "model/triangle.h"

#include <string.h>

enum { MOST_FAILED_STEPS = 8 };

void vary_unknown(objective *f, unsigned roles, bool all)
{
    objective_vary(f, roles);
    for (size_t j = 0; j < f->model->parameter_count; j++)
        if (f->places[j] != SIZE_MAX && !is_unknown(f->model, j, all))
            objective_hold(f, j);
}

void take_full_step(objective *f, fit_point *point)
{
    double *step = f->step;
    objective_linearise(f, point, false);
    triangle_solve(f->free_count, f->triangle, 0, NULL, step, f->scratch);
    for (size_t j = 0; j < f->free_count; j++) {
        double *value = &point->parameters[f->free[j]];
        *value = nearest_in_bounds(&f->model->parameters[f->free[j]], *value + step[j]);
    }
}

/* From 0, one step is exact under Gaussian noise. Other noise is weighted against outliers, and
 * another step brings it close enough. */
static void solve_from_zero(objective *f, fit_point *point)
{
    for (size_t j = 0; j < f->free_count; j++)
        point->parameters[f->free[j]] = nearest_in_bounds(&f->model->parameters[f->free[j]], 0);
    point->scale = f->least_scale > 0 ? f->least_scale * 0x1p52 : 1;
    const bool is_least_squares = f->law.type->is_least_squares;
    for (int i = 0; f->free_count > 0 && i < (is_least_squares ? 1 : 2); i++) {
        if (!is_least_squares)
            objective_evaluate(f, point);
        take_full_step(f, point);
    }
}

/* Any other law gives way to plain least squares, whose predictions may leave its domain. */
void solve_linear(objective *f, bool all, fit_point *point)
{
    const emd_law law = f->law;
    vary_unknown(f, ROLE(EMD_LINEAR), all);
    const bool profiles_scale = f->profiles_scale;
    if (!law.type->is_additive) {
        f->law = (emd_law){.type = &emd_gaussian_law};
        f->profiles_scale = true;
    }
    solve_from_zero(f, point);
    f->law = law;
    f->profiles_scale = profiles_scale;
    objective_evaluate(f, point);
}

void descend_separably(objective *f, bool all, fit_point *point, int most_steps, double *room)
{
    vary_unknown(f, ROLE(EMD_LINEAR), all);
    const size_t linear = f->free_count;
    vary_unknown(f, PREDICTION_ROLES, all);
    const size_t k = f->free_count;
    double *units = room, *step = units + k, *triangle = step + k, damping = 1e-3;
    int failures = linear == 0 || linear == k ? MOST_FAILED_STEPS : 0;
    for (int i = 0; i < most_steps && failures < MOST_FAILED_STEPS; i++) {
        vary_unknown(f, PREDICTION_ROLES, all);
        if (failures == 0) {
            objective_linearise(f, point, false);
            if (!(sqrt(triangle_gain(k, f->triangle, NULL)) > f->precision))
                return;
            memcpy(triangle, f->triangle, (k + 1) * (k + 1) * sizeof *triangle);
        }
        for (size_t j = 0; j < k; j++) /* the linear ones are as good as undamped */
            units[j] = triangle_column_norm(k, triangle, j) *
                       (has_role(f->model, f->free[j], ROLE(EMD_LINEAR)) ? 1e-9 : 1);
        triangle_solve(k, triangle, damping, units, step, f->scratch);
        point_copy(f->model, f->trial, point);
        for (size_t j = 0; j < k; j++) {
            double *value = &f->trial->parameters[f->free[j]];
            *value = nearest_in_bounds(&f->model->parameters[f->free[j]], *value + step[j]);
        }
        solve_linear(f, all, f->trial);
        if (f->trial->loss < point->loss) {
            point_copy(f->model, point, f->trial);
            damping /= 8;
            failures = 0;
        } else {
            damping *= 4 << failures++;
        }
    }
}
