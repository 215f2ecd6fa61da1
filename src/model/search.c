/* Starting values for a fit that was given none.
 *
 * On a sample of the rows, the nonlinear parameters are drawn at the magnitudes that the data
 * suggest, and the linear ones solved for. The best draws then descend a little way. The draws
 * are always the same, so that a fit does not depend on a seed. */
#include "model/objective.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "model/subset.h"
#include "model/triangle.h"

#include <emd/random.h>
#include <math.h>

enum { SAMPLE_ROWS = 512, DRAWS_PER_PARAMETER = 512, MOST_DRAWS = 2048, SHORT_DESCENT = 40 };

/* One row from each of equal runs, at random so that a periodic signal has no alias. */
static int take_sample(const objective *f, const gsl_rng *rng, subset *part, emd_error *err)
{
    const emd_model *model = f->model;
    const emd_data *all = &f->evaluator->data;
    const size_t count = smaller(all->count, larger(SAMPLE_ROWS, 16 * model->parameter_count));
    size_t rows[SAMPLE_ROWS + 16 * EMD_MAX_PARAMETERS];
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * all->count / count, stop = (i + 1) * all->count / count;
        rows[i] = first + gsl_rng_get(rng) % (stop - first);
    }
    return subset_take(part, model, all, count, rows, err);
}

/* A parameter is often a place along a column, a width or a rate in its units, or a number near
 * 1. Now and then it is of any size. */
static double draw_value(const emd_model *model, const subset *part, const gsl_rng *rng)
{
    const size_t n = part->data.count;
    const size_t column = model->input_count == 0 || gsl_rng_get(rng) % 8 == 0
                              ? 0
                              : 1 + gsl_rng_get(rng) % model->input_count;
    const double *x = part->values + column * n, spread = largest_deviation(n, x, x[n / 2]);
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
    double step[EMD_MAX_PARAMETERS];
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
    const bool is_gaussian = f->law.type == &emd_gaussian_law;
    for (int i = 0; f->free_count > 0 && i < (is_gaussian ? 1 : 2); i++) {
        if (!is_gaussian)
            objective_evaluate(f, point);
        take_full_step(f, point);
    }
}

/* Keep the list in order of loss, without points that are as good as the same. */
static void rank(const fit_point *point, fit_point *list, int *count)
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
        list[i] = list[i - 1];
    list[place] = *point;
}

static int draw_points(objective *f, const subset *part, const gsl_rng *rng, const fit_point *base,
                       parameter_set unknown, fit_point *best)
{
    const emd_model *model = f->model;
    const parameter_set drawn = unknown & ~model->program->linear;
    objective_free_parameters(f, drawn);
    const size_t draws = smaller(f->free_count * DRAWS_PER_PARAMETER, MOST_DRAWS);
    objective_free_parameters(f, unknown & ~drawn);
    int count = 0;
    for (size_t i = 0; i <= draws; i++) {
        fit_point point = *base;
        for (size_t j = 0; i > 0 && j < model->parameter_count; j++)
            if (drawn & only_parameter(j))
                point.parameters[j] = draw_value(model, part, rng);
        solve_linear(f, &point);
        objective_evaluate(f, &point);
        rank(&point, best, &count);
    }
    return count;
}

int find_starts(const objective *f, const fit_point *base, parameter_set unknown,
                fit_point starts[MOST_STARTS], emd_error *err)
{
    const struct emd_program *program = f->model->program;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 0, "starting values", "", 0);
    subset part = {0};
    objective small = {0};
    int count = -1;
    if (take_sample(f, rng, &part, err) == 0 &&
        objective_open(&small, f->model, &part.data, err) == 0) {
        small.profiles_scale = true;
        if (small.law.type == &emd_laplace_law) /* as robust, and needs no smoothing */
            small.law = (emd_law){.type = &emd_student_law, .df = 2};
        fit_point best[MOST_STARTS];
        const int drawn = draw_points(&small, &part, rng, base, unknown, best);
        objective_free_parameters(&small, prediction_parameters(program));
        count = 0;
        for (int i = 0; i < drawn; i++) {
            descend(&small, &best[i], SHORT_DESCENT);
            rank(&best[i], starts, &count);
        }
    }
    objective_close(&small);
    subset_free(&part);
    return count;
}
