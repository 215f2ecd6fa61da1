/* Starting values for a fit that was given none.
 *
 * On a sample of the rows, the nonlinear parameters are drawn at the magnitudes that the data
 * suggest, and the linear ones solved for. The best draws then descend a little way. The draws
 * are always the same, so that a fit does not depend on a seed.
 *
 * Where predictions must be positive, or probabilities, the search is by least squares between
 * their logarithms, or logits, and those of the observations. */
#include "model/objective.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "model/triangle.h"
#include "model/working_law.h"

#include <emd/random.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_ROWS = 512, DRAWS_PER_PARAMETER = 512, MOST_DRAWS = 2048, SHORT_DESCENT = 40 };

/* One row from each of equal runs, at random so that a periodic signal has no alias. */
static void take_sample(const selection *all, const gsl_rng *rng, size_t count, size_t *rows)
{
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * all->count / count, stop = (i + 1) * all->count / count;
        rows[i] = table_row(all, first + gsl_rng_get(rng) % (stop - first));
    }
}

void sample_rows(const selection *all, size_t count, size_t *rows)
{
    emd_stream stream;
    take_sample(all, emd_stream_start(&stream, 0, "sample of rows", "", 0), count, rows);
}

/* The rows where each input is least and greatest, at which a prediction first leaves its domain.
 * They also show the effect of a rare indicator. */
static void take_extremes(const emd_likelihood *all, size_t *rows)
{
    for (size_t c = 0; c < all->model->input_count; c++) {
        size_t least, greatest;
        gsl_stats_minmax_index(&least, &greatest, all->inputs[c], 1, all->part.count);
        rows[2 * c] = table_row(&all->part, least);
        rows[2 * c + 1] = table_row(&all->part, greatest);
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

/* Fold a value that is out of bounds back within them. */
static double draw_in_bounds(const emd_likelihood *sample, const emd_parameter *parameter,
                             const gsl_rng *rng)
{
    const double value = draw_value(sample, rng), nearest = nearest_in_bounds(parameter, value);
    if (nearest == value)
        return value;
    const double width = parameter->high - parameter->low;
    if (isfinite(width))
        return parameter->low + width * gsl_rng_uniform(rng);
    return nearest + copysign(value, nearest - value);
}

/* Are both levels of one factor, as a[x] and a[y] are? */
static bool share_factor(const emd_parameter *a, const emd_parameter *b)
{
    const size_t length = strcspn(a->name, "[");
    return a->name[length] == '[' && strncmp(a->name, b->name, length + 1) == 0;
}

/* Free parameter j if it has an effect in f->triangle, or else another level of its factor that
 * has; or SIZE_MAX. */
static size_t find_effective(const objective *f, size_t j)
{
    const emd_parameter *parameters = f->model->parameters;
    const size_t k = f->free_count;
    if (f->triangle[j * (k + 2)] != 0)
        return f->free[j];
    for (size_t c = 0; c < k; c++)
        if (f->triangle[c * (k + 2)] != 0 &&
            share_factor(&parameters[f->free[j]], &parameters[f->free[c]]))
            return f->free[c];
    return SIZE_MAX;
}

/* A level that is not in the sample starts from one that is. */
static void fill_absent_levels(const objective *f, fit_point *point)
{
    for (size_t j = 0; j < f->free_count; j++) {
        const emd_parameter *parameter = &f->model->parameters[f->free[j]];
        const size_t source = find_effective(f, j);
        if (source != SIZE_MAX && isnan(parameter->start))
            point->parameters[f->free[j]] = nearest_in_bounds(parameter, point->parameters[source]);
    }
}

static void take_full_step(objective *f, fit_point *point)
{
    double *step = f->step;
    objective_linearise(f, point, false);
    triangle_solve(f->free_count, f->triangle, 0, NULL, step, f->scratch);
    for (size_t j = 0; j < f->free_count; j++) {
        double *value = &point->parameters[f->free[j]];
        *value = nearest_in_bounds(&f->model->parameters[f->free[j]], *value + step[j]);
    }
}

/* From 0, one step is exact under Gaussian noise. Otherwise it is weighted against outliers, and
 * another brings it close enough. */
static void solve_linear(objective *f, fit_point *point)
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

/* A working law's loss, as a log-likelihood that can be set beside another's. */
static void rank_result(const objective *f, fit_point *point, fit_point *list, int *count)
{
    if (!f->law.type->is_additive)
        point->loss = (double)f->observations / 2 * log(point->loss + 1e-9);
    rank(f->model, point, list, count);
}

/* Draw the unknown parameters that have those roles. The levels of a factor get one value. */
static void draw_point(const objective *f, const gsl_rng *rng, unsigned roles, bool all,
                       fit_point *point)
{
    const emd_parameter *parameters = f->model->parameters;
    size_t last = SIZE_MAX;
    for (size_t j = 0; j < f->model->parameter_count; j++) {
        if (!is_unknown(f->model, j, all) || !has_role(f->model, j, roles))
            continue;
        if (last != SIZE_MAX && share_factor(&parameters[last], &parameters[j]))
            point->parameters[j] = nearest_in_bounds(&parameters[j], point->parameters[last]);
        else
            point->parameters[j] = draw_in_bounds(f->likelihood, &parameters[j], rng);
        last = j;
    }
}

static size_t count_draws(const emd_model *model, unsigned roles, bool all)
{
    size_t drawn = 0;
    for (size_t j = 0; j < model->parameter_count; j++)
        drawn += is_unknown(model, j, all) && has_role(model, j, roles) &&
                 !(j > 0 && share_factor(&model->parameters[j - 1], &model->parameters[j]));
    return smaller(drawn * DRAWS_PER_PARAMETER, MOST_DRAWS);
}

static void vary_unknown(objective *f, unsigned roles, bool all)
{
    objective_vary(f, roles);
    for (size_t j = 0; j < f->model->parameter_count; j++)
        if (!is_unknown(f->model, j, all))
            objective_hold(f, j);
}

/* The same for a working law, by plain least squares. The predictions may leave its domain. */
static void solve_linear_plainly(objective *f, fit_point *point)
{
    const emd_law working = f->law;
    f->law = (emd_law){.type = &emd_gaussian_law};
    f->profiles_scale = true;
    solve_linear(f, point);
    f->law = working;
    f->profiles_scale = false;
}

/* Under a working law, every other draw takes in the linear parameters too. */
static int draw_points(objective *f, const gsl_rng *rng, const fit_point *base, bool all,
                       fit_point *best)
{
    const bool is_additive = f->law.type->is_additive;
    const size_t draws =
        count_draws(f->model, is_additive ? ROLE(EMD_NONLINEAR) : PREDICTION_ROLES, all);
    vary_unknown(f, ROLE(EMD_LINEAR), all);
    fit_point *point = f->trial;
    int count = 0;
    for (size_t i = 0; i <= draws; i++) {
        const bool solves = is_additive || i % 2 == 0;
        point_copy(f->model, point, base);
        if (i > 0)
            draw_point(f, rng, solves ? ROLE(EMD_NONLINEAR) : PREDICTION_ROLES, all, point);
        if (is_additive)
            solve_linear(f, point);
        else if (solves)
            solve_linear_plainly(f, point);
        objective_evaluate(f, point);
        rank_result(f, point, best, &count);
    }
    return count;
}

/* Take one step from about 0, and return whether it did just what it promised. The problem is then
 * linear, as exp(a + b x) is in logarithms, and has no other minimum. */
static bool step_from_zero(objective *f, bool all, fit_point *point)
{
    vary_unknown(f, PREDICTION_ROLES, all);
    for (size_t j = 0; j < f->free_count; j++) /* at 0 itself, a product would have no slopes */
        point->parameters[f->free[j]] = nearest_in_bounds(&f->model->parameters[f->free[j]], 1e-12);
    objective_evaluate(f, point);
    const double before = point->loss;
    if (!isfinite(before))
        return false;
    take_full_step(f, point);
    for (size_t j = 0; j < f->free_count; j++)
        if (find_effective(f, j) == SIZE_MAX)
            return false;
    const double promised = triangle_gain(f->free_count, f->triangle, NULL) / 2;
    objective_evaluate(f, point);
    return fabs(before - point->loss - promised) <= 1e-7 * promised;
}

/* Points from which to descend on the sample. `best` has room for MOST_STARTS + 1. */
static int find_candidates(objective *f, const gsl_rng *rng, const fit_point *base, bool all,
                           fit_point *best)
{
    if (f->law.type->is_additive)
        return draw_points(f, rng, base, all, best);
    fit_point *stepped = &best[MOST_STARTS];
    point_copy(f->model, stepped, base);
    const int count = step_from_zero(f, all, stepped) ? 0 : draw_points(f, rng, base, all, best);
    if (count < MOST_STARTS)
        point_copy(f->model, &best[count], stepped);
    return count + 1;
}

/* Give the sample a law that is smooth and quick, and take its censored values as they stand. */
static void simplify_law(objective *sample, const fit_point *base, bool is_working, double *targets)
{
    sample->likelihood->censored = NULL;
    if (is_working) {
        use_working_law(sample, base->parameters, targets);
        return;
    }
    if (sample->law.type->has_corner) /* as robust */
        sample->law = (emd_law){.type = &emd_student_law, .df = 2};
    if (sample->law.type->has_edges)
        sample->law = (emd_law){.type = &emd_gaussian_law};
    sample->profiles_scale = emd_law_has_scale(&sample->law);
    sample->sigma = SIZE_MAX; /* whose bounds are for the real law */
}

int find_starts(const objective *f, const fit_point *base, bool all, search_aim aim,
                fit_point *starts, emd_error *err)
{
    const emd_model *model = f->model;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 0, "starting values", "", 0);
    const bool is_working = aim != AIM_BY_LAW || f->law.type->predictions != EMD_ANY_NUMBER;
    const size_t spread = smaller(f->rows, larger(SAMPLE_ROWS, 16 * model->parameter_count));
    const size_t size = spread + (is_working && spread < f->rows ? 2 * model->input_count : 0);
    size_t *rows = allocate(size, sizeof *rows, err);
    double *targets = allocate(size * model->output_count, sizeof *targets, err);
    fit_point *best = points_new(model, MOST_STARTS + 1, err);
    objective small = {0};
    int count = -1;
    if (!rows || !targets || !best)
        goto done;
    take_sample(&f->likelihood->part, rng, spread, rows);
    if (size > spread)
        take_extremes(f->likelihood, rows + spread);
    if (objective_open(&small, model, (selection){f->likelihood->part.table, size, rows}, err))
        goto done;
    simplify_law(&small, base, is_working, targets);
    if (aim == AIM_LEVEL) {
        const double mean = mean_of(small.observations, targets);
        for (size_t i = 0; i < small.observations; i++)
            targets[i] = mean;
    }
    small.likelihood->is_rough = true;
    const int candidates = find_candidates(&small, rng, base, all, best);
    small.likelihood->is_rough = false;
    objective_vary(&small, PREDICTION_ROLES);
    count = 0;
    for (int i = 0; i < candidates; i++) {
        descend(&small, &best[i], SHORT_DESCENT);
        fill_absent_levels(&small, &best[i]);
        rank_result(&small, &best[i], starts, &count);
    }
done:
    objective_close(&small);
    free(best);
    free(targets);
    free(rows);
    return count;
}
