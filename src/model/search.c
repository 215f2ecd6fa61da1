/* Starting values for a fit that was given none.
 *
 * On a sample of the rows, the nonlinear parameters are drawn at the magnitudes that the data
 * suggest, and the linear ones solved for. The best draws then descend a little way. The draws
 * are always the same, so that a fit does not depend on a seed. */
#include "model/objective.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "model/triangle.h"

#include <emd/random.h>
#include <math.h>
#include <stdlib.h>

enum { SAMPLE_ROWS = 512, DRAWS_PER_PARAMETER = 512, MOST_DRAWS = 2048, SHORT_DESCENT = 40 };

/* One row from each of equal runs, at random so that a periodic signal has no alias. */
static void take_sample(const selection *all, const gsl_rng *rng, size_t count, size_t *rows)
{
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * all->count / count, stop = (i + 1) * all->count / count;
        rows[i] = table_row(all, first + gsl_rng_get(rng) % (stop - first));
    }
}

/* A parameter is often a place along a column, a width or a rate in its units, or a number near
 * 1. Now and then it is of any size. */
static double draw_value(const emd_likelihood *sample, const gsl_rng *rng)
{
    const size_t n = sample->part.count, inputs = sample->model->input_count;
    const double *x = inputs == 0 || gsl_rng_get(rng) % 8 == 0
                          ? sample->observed
                          : sample->inputs[gsl_rng_get(rng) % inputs];
    const double spread = largest_deviation(n, x, x[n / 2]);
    const double sign = gsl_rng_get(rng) % 4 ? 1 : -1, u = gsl_rng_uniform(rng);
    switch (gsl_rng_get(rng) % 8) {
    case 0:
    case 1:
        return x[(size_t)(u * (double)n)];
    case 2:
        return sign * spread * pow(10, 1 - 3 * u);
    case 3:
    case 4:
        return sign / spread * pow(10, 3 * u - 1);
    case 5:
    case 6:
        return sign * pow(10, 2 * u - 1);
    default:
        return sign * pow(10, 20 * u - 10);
    }
}

static void take_full_step(objective *f, fit_point *point)
{
    double *step = f->step;
    objective_linearise(f, point, false);
    triangle_solve(f->free_count, f->triangle, 0, NULL, step, f->scratch);
    for (size_t j = 0; j < f->free_count; j++)
        point->parameters[f->free[j]] += step[j];
}

/* From 0, one step is exact under Gaussian noise. Otherwise it is weighted against outliers, and
 * another brings it close enough. */
static void solve_linear(objective *f, fit_point *point)
{
    for (size_t j = 0; j < f->free_count; j++)
        point->parameters[f->free[j]] = 0;
    point->scale = f->least_scale * 0x1p52;
    const bool is_least_squares = f->law.type->is_least_squares;
    for (int i = 0; f->free_count > 0 && i < (is_least_squares ? 1 : 2); i++) {
        if (!is_least_squares)
            objective_evaluate(f, point);
        take_full_step(f, point);
    }
}

/* Keep the list in order of loss, without points that are as good as the same. */
static void rank(const emd_model *model, const fit_point *point, fit_point *list, int *count)
{
    int place = 0;
    for (int i = 0; i < *count; i++) {
        if (fabs(list[i].loss - point->loss) < 1e-4)
            return;
        place += list[i].loss < point->loss;
    }
    if (!isfinite(point->loss) || place == MOST_STARTS)
        return;
    *count += *count < MOST_STARTS;
    for (int i = *count - 1; i > place; i--)
        point_copy(model, &list[i], &list[i - 1]);
    point_copy(model, &list[place], point);
}

static bool is_unknown(const emd_model *model, size_t j, bool all)
{
    return has_role(model, j, PREDICTION_ROLES) && (all || isnan(model->parameters[j].start));
}

/* Linear parameters are solved for from 0, which only additive noise is sure to allow. */
static bool is_drawn(const objective *f, size_t j, bool all)
{
    const bool is_solved = f->model->parameters[j].role == EMD_LINEAR && f->law.type->is_additive;
    return is_unknown(f->model, j, all) && !is_solved;
}

static int draw_points(objective *f, const gsl_rng *rng, const fit_point *base, bool all,
                       fit_point *best)
{
    const emd_model *model = f->model;
    size_t drawn = 0;
    objective_vary(f, ROLE(EMD_LINEAR));
    for (size_t j = 0; j < model->parameter_count; j++) {
        drawn += is_drawn(f, j, all);
        if (is_drawn(f, j, all) || !is_unknown(model, j, all))
            objective_hold(f, j);
    }
    fit_point *point = f->trial;
    int count = 0;
    for (size_t i = 0; i <= smaller(drawn * DRAWS_PER_PARAMETER, MOST_DRAWS); i++) {
        point_copy(model, point, base);
        for (size_t j = 0; i > 0 && j < model->parameter_count; j++)
            if (is_drawn(f, j, all))
                point->parameters[j] = draw_value(f->likelihood, rng);
        solve_linear(f, point);
        objective_evaluate(f, point);
        rank(model, point, best, &count);
    }
    return count;
}

int find_starts(const objective *f, const fit_point *base, bool all, fit_point *starts,
                emd_error *err)
{
    const emd_model *model = f->model;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 0, "starting values", "", 0);
    const size_t size = smaller(f->rows, larger(SAMPLE_ROWS, 16 * model->parameter_count));
    size_t *rows = allocate(size, sizeof *rows, err);
    fit_point *best = points_new(model, MOST_STARTS, err);
    objective small = {0};
    int count = -1;
    if (!rows || !best)
        goto done;
    take_sample(&f->likelihood->part, rng, size, rows);
    if (objective_open(&small, model, (selection){f->likelihood->part.table, size, rows}, err))
        goto done;
    if (small.law.type->has_corner && small.law.type->is_additive) /* as robust, and smooth */
        small.law = (emd_law){.type = &emd_student_law, .df = 2};
    small.profiles_scale = small.law.type->fit_scale != NULL;
    const int drawn = draw_points(&small, rng, base, all, best);
    objective_vary(&small, PREDICTION_ROLES);
    count = 0;
    for (int i = 0; i < drawn; i++) {
        descend(&small, &best[i], SHORT_DESCENT);
        rank(model, &best[i], starts, &count);
    }
done:
    objective_close(&small);
    free(best);
    free(rows);
    return count;
}
