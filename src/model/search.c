/* Starting values for a fit, found on a sample of the rows.
 *
 * The nonlinear parameters are drawn where the predictor's hints say that they matter, and the
 * linear ones solved for. The best draws descend a little way. Then one component of the best
 * point at a time, such as a peak or a wave, is drawn afresh where the residuals call for it, for
 * as long as that helps. The draws are always the same, so that a fit does not depend on a seed.
 *
 * Where predictions must be positive, or probabilities, the search is by least squares between
 * their logarithms, or logits, and those of the observations. */
#include "model/search.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "model/triangle.h"
#include "model/working_law.h"

#include <emd/random.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

/* Waves and jumps are told apart by neighbouring rows, so their sample is larger. */
enum { SAMPLE_ROWS = 512, ROWS_FOR_JUMPS = 1024, ROWS_FOR_WAVES = 4096, SHORTEST_STRETCH = 32 };

/* Draws for each parameter, counting at most DRAWN_PARAMETERS. They shrink with hints, and where
 * they only check that the given starts have led to the best maximum. */
enum { DRAWS = 512, GUIDED_DRAWS = 128, CHECKING_DRAWS = 64, DRAWN_PARAMETERS = 4 };

enum { COMPONENT_DRAWS = 48, COMPONENT_DESCENTS = 3, MOST_ROUNDS = 8 };
enum { SHORT_DESCENT = 24, UNGUIDED_DESCENT = 40 }; /* steps */
enum { SUBSETS = 64, LARGEST_SUBSET = 16, SUBSET_STEPS = 4 };

#define SEARCH_PRECISION 5e-3 /* in standard errors */

/* In the ranking, so that an alias counts only where no frequency below it fits nearly as well. */
#define ALIAS_PENALTY 20

/* Points in order of loss. */
typedef struct {
    fit_point *points;
    int count, capacity;
} ranking;

typedef struct {
    objective f; /* of the sample */
    const search_request *request;
    drawing drawing;
    ranking drawn, found; /* before and after their descents */
    fit_point *point;     /* room for one */
    double *room;         /* for descend_separably() */
} search;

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

/* The rows where each input is least and greatest, at which a prediction first leaves its domain,
 * and which show the effect of a rare indicator. Then those of the first output, at a narrow peak.
 */
static void take_extremes(const emd_likelihood *all, size_t count, size_t *rows)
{
    for (size_t c = 0; c < count; c++) {
        size_t least, greatest;
        gsl_stats_minmax_index(&least, &greatest,
                               c < all->model->input_count ? all->inputs[c] : all->observed, 1,
                               all->part.count);
        rows[2 * c] = table_row(&all->part, least);
        rows[2 * c + 1] = table_row(&all->part, greatest);
    }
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

/* Points of equal loss are one, unless the list is of optima and they differ in more than names. */
static void rank(const search *s, const fit_point *point, ranking *list)
{
    const emd_model *model = s->f.model;
    int place = 0;
    for (const fit_point *old = list->points; old < list->points + list->count; old++) {
        if (fabs(old->loss - point->loss) < 1e-4 &&
            (list == &s->drawn || is_relabelling(model, old->parameters, point->parameters)))
            return;
        place += old->loss < point->loss + 1e-4;
    }
    if (!isfinite(point->loss) || place >= list->capacity)
        return;
    list->count += list->count < list->capacity;
    for (int i = list->count - 1; i > place; i--)
        point_copy(model, &list->points[i], &list->points[i - 1]);
    point_copy(model, &list->points[place], point);
}

/* A working law's loss, as a log-likelihood that can be set beside another's. */
static void rank_result(const search *s, fit_point *point, ranking *list)
{
    if (!s->f.law.type->is_additive)
        point->loss = (double)s->f.observations / 2 * log(point->loss + 1e-9);
    if (has_alias(&s->drawing, point))
        point->loss += ALIAS_PENALTY;
    rank(s, point, list);
}

static void descend_and_rank(search *s, fit_point *point)
{
    objective *f = &s->f;
    objective_evaluate(f, point);
    if (!isfinite(point->loss))
        return;
    if (f->model->predictor->hint) /* others may be too costly for a second descent */
        descend_separably(f, s->request->all, point, 2 * SHORT_DESCENT, s->room);
    objective_vary(f, PREDICTION_ROLES);
    descend(f, point, f->model->predictor->hint ? SHORT_DESCENT : UNGUIDED_DESCENT);
    fill_absent_levels(f, point);
    simplify_point(f, s->request->all, point);
    rank_result(s, point, &s->found);
}

/* Draw the chosen parameters of `from` so many times, and descend from the best few draws. Under a
 * working law, every other draw leaves the linear parameters to chance. */
static void draw_and_descend(search *s, const fit_point *from, size_t draws, int descents)
{
    objective *f = &s->f;
    const emd_model *model = f->model;
    const bool all = s->request->all, is_first = from == s->request->base;
    s->drawn.count = 0;
    s->drawn.capacity = descents;
    f->likelihood->is_rough = true;
    for (size_t i = is_first ? 0 : 1; i <= draws; i++) {
        const bool solves = f->law.type->is_additive || i % 2 == 0;
        for (size_t j = 0; is_first && j < model->parameter_count; j++)
            if (model->parameters[j].role == EMD_LINEAR)
                s->drawing.chosen[j] = !solves && is_unknown(model, j, all);
        point_copy(model, s->point, from);
        if (i > 0)
            draw_point(&s->drawing, model->predictor->hint && (!is_first || i % 5 > 0), s->point);
        if (solves)
            solve_linear(f, all, s->point);
        else
            objective_evaluate(f, s->point);
        rank_result(s, s->point, &s->drawn);
    }
    f->likelihood->is_rough = false;
    for (int i = 0; i < s->drawn.count; i++)
        descend_and_rank(s, &s->drawn.points[i]);
}

static bool is_drawn(const search *s, size_t j)
{
    return s->f.model->parameters[j].role == EMD_NONLINEAR &&
           is_unknown(s->f.model, j, s->request->all);
}

static int draw_everything(search *s, emd_error *err)
{
    const emd_model *model = s->f.model;
    const unsigned roles = s->f.law.type->is_additive ? ROLE(EMD_NONLINEAR) : PREDICTION_ROLES;
    size_t count = 0;
    for (size_t j = 0; j < model->parameter_count; j++) {
        s->drawing.chosen[j] = is_drawn(s, j);
        count += is_unknown(model, j, s->request->all) && has_role(model, j, roles) &&
                 !(j > 0 && share_factor(&model->parameters[j - 1], &model->parameters[j]));
    }
    if (drawing_aim(&s->drawing, s->request->base, false, err))
        return -1;
    const size_t each = model->predictor->hint ? GUIDED_DRAWS
                        : s->request->known    ? CHECKING_DRAWS
                                               : DRAWS;
    draw_and_descend(s, s->request->base, each * smaller(count, DRAWN_PARAMETERS), MOST_STARTS);
    return 0;
}

/* Draw the chosen parameters of the best point afresh. */
static int redraw(search *s, emd_error *err)
{
    fit_point *from = s->point + 1;
    point_copy(s->f.model, from, &s->found.points[0]);
    if (drawing_aim(&s->drawing, from, true, err))
        return -1;
    draw_and_descend(s, from, COMPONENT_DRAWS, COMPONENT_DESCENTS);
    return 0;
}

/* Redraw the component of parameter j, unless an earlier parameter shares it. */
static int redraw_component(search *s, size_t j, emd_error *err)
{
    const emd_hint *hints = s->drawing.hints;
    for (size_t c = 0; c < s->f.model->parameter_count; c++) {
        s->drawing.chosen[c] = is_drawn(s, c) && hints[c].component == hints[j].component;
        if (c < j && s->drawing.chosen[c])
            return 0;
    }
    return redraw(s, err);
}

/* The levels of a factor start alike, but each may have a place or a frequency of its own. */
static int redraw_level(search *s, size_t j, emd_error *err)
{
    const emd_model *model = s->f.model;
    size_t levels = 0;
    for (size_t c = 0; c < model->parameter_count; c++) {
        levels += share_factor(&model->parameters[j], &model->parameters[c]);
        s->drawing.chosen[c] = c == j;
    }
    const bool is_worthwhile =
        levels > 1 && levels <= LARGEST_SUBSET && s->drawing.hints[j].effect > EMD_SIZE;
    return is_worthwhile ? redraw(s, err) : 0;
}

static int move_jump(search *s, size_t j, emd_error *err)
{
    point_copy(s->f.model, s->point, &s->found.points[0]);
    if (place_jump(&s->f, j, true, s->request->all, s->point, err) < 0)
        return -1;
    descend_and_rank(s, s->point);
    return 0;
}

static int improve_components(search *s, emd_error *err)
{
    for (int round = 0; round < MOST_ROUNDS && s->found.count > 0; round++) {
        const double before = s->found.points[0].loss;
        for (size_t j = 0; j < s->f.model->parameter_count; j++) {
            if (!is_drawn(s, j))
                continue;
            if (redraw_component(s, j, err) || redraw_level(s, j, err))
                return -1;
            if (s->drawing.hints[j].effect == EMD_JUMP && move_jump(s, j, err))
                return -1;
        }
        if (s->found.points[0].loss > before - 0.1)
            break;
    }
    return 0;
}

/* A heavy-tailed law has a maximum for each set of rows that it can take for outliers. A curve
 * through just as many rows as it has parameters is likely to miss them all (Rousseeuw 1984). */
static int fit_subsets(search *s, emd_error *err)
{
    objective *f = &s->f;
    const size_t size = count_roles(f->model, PREDICTION_ROLES);
    if (size > LARGEST_SUBSET || s->found.count == 0)
        return 0;
    s->drawn.count = 0;
    s->drawn.capacity = COMPONENT_DESCENTS;
    for (int i = 0; i < SUBSETS; i++) {
        size_t rows[LARGEST_SUBSET];
        for (size_t r = 0; r < size; r++)
            rows[r] = table_row(&f->likelihood->part, gsl_rng_get(s->drawing.rng) % f->rows);
        objective subset;
        const int status = objective_open(&subset, f->model,
                                          (selection){f->likelihood->part.table, size, rows}, err);
        if (status == 0) {
            subset.likelihood->censored = NULL;
            subset.law = (emd_law){.type = &emd_gaussian_law};
            subset.profiles_scale = true;
            vary_unknown(&subset, PREDICTION_ROLES, s->request->all);
            point_copy(f->model, s->point, &s->found.points[0]);
            descend(&subset, s->point, SUBSET_STEPS);
        }
        objective_close(&subset);
        if (status)
            return -1;
        objective_evaluate(f, s->point);
        rank(s, s->point, &s->drawn);
    }
    for (int i = 0; i < s->drawn.count; i++)
        descend_and_rank(s, &s->drawn.points[i]);
    return 0;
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

/* Do two frequencies share an angle, as in sin(w t + k t^2)? */
static bool has_chirp(const search *s)
{
    const emd_hint *hints = s->drawing.hints;
    const emd_parameter *parameters = s->f.model->parameters;
    for (size_t j = 0; j < s->f.model->parameter_count; j++)
        for (size_t c = 0; c < j && hints[j].effect == EMD_FREQUENCY; c++)
            if (hints[c].effect == EMD_FREQUENCY && hints[c].component == hints[j].component &&
                !share_factor(&parameters[c], &parameters[j]))
                return true;
    return false;
}

/* A chirp has no peak in the periodogram, but a short stretch of it has. So the first half of the
 * rows is searched, by way of its own first half, and what fits there is followed up. */
static int extend_first_half(search *s, emd_error *err)
{
    selection part = s->f.likelihood->part;
    part.count /= 2;
    search_request request = *s->request;
    request.known = NULL;
    objective half;
    double least;
    int count = -1;
    if (objective_open(&half, s->f.model, part, err) == 0)
        count = find_starts(&half, &request, s->drawn.points, &least, err);
    objective_close(&half);
    for (int i = 0; i < count && i < COMPONENT_DESCENTS; i++)
        descend_and_rank(s, &s->drawn.points[i]);
    return count < 0 ? -1 : 0;
}

static int explore_sample(search *s, emd_error *err)
{
    objective *f = &s->f;
    if (!f->law.type->is_additive) {
        point_copy(f->model, s->point, s->request->base);
        const bool is_linear = step_from_zero(f, s->request->all, s->point);
        descend_and_rank(s, s->point);
        if (is_linear)
            return 0;
    }
    if (draw_everything(s, err))
        return -1;
    if (f->rows / 2 >= SHORTEST_STRETCH && has_chirp(s) && extend_first_half(s, err))
        return -1;
    if (f->model->predictor->hint && improve_components(s, err))
        return -1;
    return f->law.type == &emd_student_law ? fit_subsets(s, err) : 0;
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

static bool has_effect(const objective *f, const fit_point *base, emd_effect effect)
{
    for (size_t j = 0; j < f->model->parameter_count; j++)
        if (hint_at(f, base->parameters, j, 0).effect == effect)
            return true;
    return false;
}

/* The rows of the sample, for free(); or NULL. */
static size_t *choose_rows(const objective *f, const fit_point *base, bool is_working,
                           const gsl_rng *rng, size_t *count, emd_error *err)
{
    const size_t wanted = has_effect(f, base, EMD_FREQUENCY) ? ROWS_FOR_WAVES
                          : has_effect(f, base, EMD_JUMP)    ? ROWS_FOR_JUMPS
                                                             : SAMPLE_ROWS;
    const size_t spread = smaller(f->rows, larger(wanted, 16 * f->model->parameter_count));
    size_t extremes = 0;
    if (spread < f->rows && is_working)
        extremes = f->model->input_count;
    if (spread < f->rows && f->rows < THREADED_ROWS && has_effect(f, base, EMD_POSITION))
        extremes = f->model->input_count + 1;
    *count = spread + 2 * extremes;
    size_t *rows = allocate(*count, sizeof *rows, err);
    if (rows) {
        take_sample(&f->likelihood->part, rng, spread, rows);
        take_extremes(f->likelihood, extremes, rows + spread);
    }
    return rows;
}

/* Take out of the list the point that the known maximum descended to. */
static void forget(search *s, const fit_point *known)
{
    const emd_model *model = s->f.model;
    int kept = 0;
    for (int i = 0; i < s->found.count; i++) {
        const fit_point *point = &s->found.points[i];
        if (point->loss == known->loss &&
            is_relabelling(model, point->parameters, known->parameters))
            continue;
        if (kept < i)
            point_copy(model, &s->found.points[kept], point);
        kept++;
    }
    s->found.count = kept;
}

int find_starts(const objective *f, const search_request *request, fit_point *starts, double *least,
                emd_error *err)
{
    const emd_model *model = f->model;
    const size_t width = model->parameter_count + 2;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 0, "starting values", "", 0);
    const bool is_working =
        request->aim != AIM_BY_LAW || f->law.type->predictions != EMD_ANY_NUMBER;
    size_t size;
    size_t *rows = choose_rows(f, request->base, is_working, rng, &size, err);
    double *targets = allocate(size * model->output_count, sizeof *targets, err);
    search s = {.request = request,
                .found = {starts, .capacity = MOST_STARTS},
                .point = points_new(model, 3 + MOST_STARTS, err),
                .room = allocate(width * width, sizeof(double), err)};
    int count = -1;
    if (!rows || !targets || !s.point || !s.room)
        goto done;
    fit_point *known = s.point + 2;
    s.drawn.points = s.point + 3;
    if (objective_open(&s.f, model, (selection){f->likelihood->part.table, size, rows}, err) ||
        drawing_open(&s.drawing, &s.f, rng, request->base, err))
        goto done;
    simplify_law(&s.f, request->base, is_working, targets);
    s.f.precision = is_working ? SEARCH_PRECISION / 100 : SEARCH_PRECISION;
    if (request->aim == AIM_LEVEL) {
        const double mean = mean_of(s.f.observations, targets);
        for (size_t i = 0; i < s.f.observations; i++)
            targets[i] = mean;
    }
    if (request->known) {
        point_copy(model, known, request->known);
        descend_and_rank(&s, known);
    }
    if (explore_sample(&s, err))
        goto done;
    *least = starts[0].loss;
    if (request->known)
        forget(&s, known);
    count = s.found.count;
done:
    drawing_close(&s.drawing);
    objective_close(&s.f);
    free(s.room);
    free(s.point);
    free(targets);
    free(rows);
    return count;
}
