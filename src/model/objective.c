#include "model/objective.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "core/vector.h"
#include "model/normal.h"
#include "model/triangle.h"

#include <emd/censoring.h>
#include <float.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* The normal equations are tried from this many rows or free parameters on. They lose about as many
 * digits as the least share has, which a step can bear better than a standard error. */
enum { NORMAL_ROWS = 5000, NORMAL_PARAMETERS = 16 };
#define LEAST_SHARE_FOR_STEPS 1e-11
#define LEAST_SHARE_FOR_ERRORS 1e-8

enum { CACHE_LINE = 64 }; /* bytes, which keep the threads' sums apart */

fit_point *points_new(const emd_model *model, size_t count, emd_error *err)
{
    const size_t p = model->parameter_count;
    fit_point *points = allocate(count, sizeof *points + p * sizeof(double), err);
    for (size_t i = 0; points && i < count; i++)
        points[i].parameters = (double *)(points + count) + i * p;
    return points;
}

void point_copy(const emd_model *model, fit_point *to, const fit_point *from)
{
    memcpy(to->parameters, from->parameters, model->parameter_count * sizeof(double));
    to->scale = from->scale;
    to->loss = from->loss;
}

size_t count_roles(const emd_model *model, unsigned roles)
{
    size_t count = 0;
    for (size_t j = 0; j < model->parameter_count; j++)
        count += has_role(model, j, roles);
    return count;
}

bool scale_follows_prediction(const emd_model *model)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        if (model->parameters[j].also_moves_scale)
            return true;
    return false;
}

static size_t chunk_count(const objective *f)
{
    return (f->rows + CHUNK_ROWS - 1) / CHUNK_ROWS;
}

int objective_open(objective *f, const emd_model *model, selection part, emd_error *err)
{
    const size_t threads = threads_for_rows(part.count), width = model->parameter_count + 1;
    const size_t square = width * width * sizeof(double);
    *f = (objective){.model = model,
                     .likelihood = likelihood_open(model, part, FOR_SLOPES, threads, err),
                     .rows = part.count,
                     .observations = part.count * model->output_count,
                     .law = model->law,
                     .held = SIZE_MAX,
                     .precision = part.count < THREADED_ROWS ? 1e-9 : 3e-4,
                     .sigma = SIZE_MAX};
    for (size_t j = 0; j < model->parameter_count; j++)
        if (model->parameters[j].role == EMD_SCALE && emd_law_has_scale(&f->law))
            f->sigma = j;

    if (!f->likelihood)
        return -1;
    /* Only additive noise has its scale in the units of the observations. */
    const double unit = f->law.type->is_additive
                            ? largest_deviation(f->observations, f->likelihood->observed, 0)
                            : 1;
    f->least_scale = f->law.type->allows_zero_scale ? 0 : fmax(DBL_EPSILON * unit, 1e-140);
    if (!(f->triangle = allocate(3, square, err)) ||
        !(f->chunks = allocate(chunk_count(f), sizeof(double), err)) ||
        !(f->squares = allocate(threads, square + CACHE_LINE, err)) ||
        !(f->observing = allocate(model->censored ? 3 : 0, square, err)) ||
        !(f->blocks = allocate(threads * width, BLOCK_ROWS * sizeof(double), err)) ||
        !(f->predictions = allocate(f->observations, sizeof(double), err)) ||
        !(f->free = allocate(2 * width, sizeof(size_t), err)) ||
        !(f->step = allocate(2 * width, sizeof(double), err)) ||
        !(f->trial = points_new(model, 1, err)))
        return -1;
    f->scratch = f->triangle + width * width;
    f->places = f->free + width;
    f->units = f->step + width;
    return 0;
}

void objective_close(objective *f)
{
    emd_likelihood_free(f->likelihood);
    void *const owned[] = {f->triangle, f->chunks,      f->blocks,  f->free,     f->step,
                           f->trial,    f->predictions, f->squares, f->observing};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

/* Number the parameters that are not held. */
static void list_free(objective *f)
{
    f->free_count = 0;
    f->moves_scale = f->is_ill_conditioned = false;
    for (size_t j = 0; j < f->model->parameter_count; j++) {
        if (f->places[j] == SIZE_MAX)
            continue;
        f->places[j] = f->free_count;
        f->free[f->free_count++] = j;
        if (f->model->parameters[j].also_moves_scale || !has_role(f->model, j, PREDICTION_ROLES))
            f->moves_scale = true;
    }
}

void objective_vary(objective *f, unsigned roles)
{
    for (size_t j = 0; j < f->model->parameter_count; j++) {
        const bool is_held = j == f->held || f->model->parameters[j].only_jumps;
        f->places[j] = has_role(f->model, j, roles) && !is_held ? 0 : SIZE_MAX;
    }
    list_free(f);
}

void objective_hold(objective *f, size_t parameter)
{
    f->places[parameter] = SIZE_MAX;
    list_free(f);
}

static emd_block begin_chunk(const objective *f, const fit_point *point, bool jacobian,
                             size_t chunk)
{
    const size_t first = chunk * CHUNK_ROWS;
    return likelihood_begin(f->likelihood, (size_t)omp_get_thread_num(), point->parameters,
                            jacobian, first, smaller(CHUNK_ROWS, f->rows - first));
}

static void predict_chunk(const objective *f, const fit_point *point, size_t chunk)
{
    const emd_block run = begin_chunk(f, point, false, chunk);
    for (size_t first = run.first; first < run.first + run.count; first += BLOCK_ROWS)
        for (size_t output = 0; output < f->model->output_count; output++) {
            const emd_law_rows rows = likelihood_predict(f->likelihood, &run, output, first);
            memcpy(f->predictions + output * f->rows + first, rows.predicted,
                   rows.count * sizeof(double));
        }
}

/* Set the point's scale, and leave each chunk's loss in f->chunks. */
static void profile_scale(objective *f, fit_point *point)
{
    const size_t chunks = chunk_count(f), size = CHUNK_ROWS * f->model->output_count;
#pragma omp parallel for schedule(dynamic) num_threads((int)f->likelihood->threads)
    for (size_t c = 0; c < chunks; c++)
        predict_chunk(f, point, c);
    emd_law_rows rows = {f->observations, f->likelihood->observed, f->predictions, .scale = 1,
                         .censored = f->likelihood->censored};
    emd_error ignored; /* an undefined prediction shows in the loss */
    double scale;
    if (emd_censored_fit_scale(&f->law, &rows, &scale, &ignored))
        scale = 0;
    scale = fmax(scale, f->least_scale);
    if (f->sigma != SIZE_MAX)
        scale = nearest_in_bounds(&f->model->parameters[f->sigma], scale);
    rows.scale = point->scale = scale;
#pragma omp parallel for schedule(dynamic) num_threads((int)f->likelihood->threads)
    for (size_t c = 0; c < chunks; c++) {
        const emd_law_rows part =
            emd_law_rows_part(&rows, c * size, smaller(size, rows.count - c * size));
        f->chunks[c] = emd_censored_total_loss(&f->law, &part);
    }
}

void objective_evaluate(objective *f, fit_point *point)
{
    point->loss = INFINITY;
    if (!is_within_bounds(f->model, point->parameters))
        return;
    const size_t chunks = chunk_count(f);
    if (f->profiles_scale) {
        profile_scale(f, point);
    } else {
#pragma omp parallel for schedule(dynamic) num_threads((int)f->likelihood->threads)
        for (size_t c = 0; c < chunks; c++) {
            const emd_block run = begin_chunk(f, point, false, c);
            f->chunks[c] = likelihood_loss(f->likelihood, &f->law, &run);
        }
    }
    double loss = 0;
    for (size_t c = 0; c < chunks; c++)
        loss += f->chunks[c];
    if (isfinite(loss))
        point->loss = loss;
}

/* A slope of 0 times infinity, as that of x^b at x = 0, is taken as 0. */
INLINE double finite_or_zero(double x)
{
    return fabs(x) <= DBL_MAX ? x : 0;
}

VECTORISED static void divide_scores(size_t n, equation_terms *terms)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        terms->target[i] = finite_or_zero(terms->target[i] / terms->weight[i]);
}

/* Cholesky's factors of each row's curvature, from the correlations in first->cross. */
VECTORISED static void share_scale_weight(size_t n, equation_terms *first, equation_terms *second)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double correlation = first->cross[i];
        first->cross[i] = correlation * second->weight[i];
        second->weight[i] *= sqrt(1 - correlation * correlation);
        second->target[i] -= first->cross[i] * first->target[i];
    }
}

static void silence_certain_rows(const emd_law *law, const emd_law_rows *rows,
                                 equation_terms *first, equation_terms *second)
{
    double losses[BLOCK_ROWS];
    emd_censored_losses(law, rows, losses);
    for (size_t i = 0; i < rows->count; i++)
        if (is_certain(law, rows, i, losses[i]))
            first->weight[i] = second->weight[i] = 0;
}

void objective_terms(const objective *f, const emd_law_rows *rows, bool expected, bool with_scale,
                     equation_terms *first, equation_terms *second)
{
    const emd_law *law = &f->law;
    if (expected && !rows->censored)
        law->type->root_information(law, rows, first->weight, second->weight);
    else
        emd_censored_root_curvature(law, rows, first->weight, second->weight);
    emd_censored_score(law, rows, first->target, second->target);
    if (f->ignores_certain)
        silence_certain_rows(law, rows, first, second);
    divide_scores(rows->count, first);
    first->has_cross = with_scale && law->type->score_correlation && !rows->censored;
    if (first->has_cross) {
        law->type->score_correlation(law, rows, first->cross);
        share_scale_weight(rows->count, first, second);
    }
    if (with_scale)
        divide_scores(rows->count, second);
}

static void clear_columns(size_t first, size_t stop, size_t rows, double *columns)
{
    for (size_t j = first; j < stop; j++)
        memset(columns + j * BLOCK_ROWS, 0, rows * sizeof *columns);
}

INLINE void add_slopes(const objective *f, const emd_slopes *column, size_t n,
                       const double *weights, const double *slopes, double *out)
{
    const size_t *places = f->places + column->parameter;
    for (size_t i = 0; i < n; i++) {
        const size_t place = places[column->levels ? column->levels[i] : 0];
        if (place < f->free_count)
            out[place * BLOCK_ROWS + i] += finite_or_zero(weights[i] * slopes[i]);
    }
}

/* Write the columns of A and b to `out`, for the rows' first equations or else their second. A
 * factor's column is spread over those of its levels here, so A is always dense. */
VECTORISED static void form_equations(const objective *f, const linear_block *block, bool of_scale,
                                      const equation_terms *terms, double *out)
{
    const size_t k = f->free_count, n = block->rows.count;
    const emd_slopes *end = block->columns + block->column_count;
    size_t written = 0; /* so many of the first columns have values */
    for (const emd_slopes *c = block->columns; c < end; c++) {
        const double *slopes = of_scale ? c->of_scale : c->of_prediction;
        const size_t place = f->places[c->parameter];
        if (!slopes || (!c->levels && place >= k))
            continue;
        if (!c->levels && place >= written) { /* the usual case: in order, and once each */
            clear_columns(written, place, n, out);
            written = place + 1;
            double *column = out + place * BLOCK_ROWS;
#pragma omp simd
            for (size_t i = 0; i < n; i++)
                column[i] = finite_or_zero(terms->weight[i] * slopes[i]);
            continue;
        }
        clear_columns(written, k, n, out);
        written = k;
        add_slopes(f, c, n, terms->weight, slopes, out);
    }
    clear_columns(written, k, n, out);
    for (const emd_slopes *c = block->columns; !of_scale && terms->has_cross && c < end; c++)
        if (c->of_scale)
            add_slopes(f, c, n, terms->cross, c->of_scale, out);
    memcpy(out + k * BLOCK_ROWS, terms->target, n * sizeof *out);
}

typedef struct {
    const fit_point *point;
    bool expected;
    bool normal; /* the sums are those of the normal equations, and not a triangle */
} linearising;

static void add_block(const objective *f, const linearising *job, linear_block *block,
                      double *equations, double *sums)
{
    if (f->profiles_scale) {
        block->rows.scales = NULL;
        block->rows.scale = job->point->scale;
    }
    const bool with_scale = f->moves_scale && !f->profiles_scale;
    equation_terms of_prediction, of_scale;
    objective_terms(f, &block->rows, job->expected, with_scale, &of_prediction, &of_scale);
    if (job->normal) {
        normal_add_rows(f, block, &of_prediction, with_scale ? &of_scale : NULL, sums);
        return;
    }
    form_equations(f, block, false, &of_prediction, equations);
    triangle_add_rows(f->free_count, sums, block->rows.count, equations, BLOCK_ROWS);
    if (with_scale) {
        form_equations(f, block, true, &of_scale, equations);
        triangle_add_rows(f->free_count, sums, block->rows.count, equations, BLOCK_ROWS);
    }
}

static void add_chunk(const objective *f, const linearising *job, size_t chunk, double *sums)
{
    const emd_block run = begin_chunk(f, job->point, true, chunk);
    double *equations = f->blocks + run.thread * (f->model->parameter_count + 1) * BLOCK_ROWS;
    for (size_t first = run.first; first < run.first + run.count; first += BLOCK_ROWS)
        for (size_t output = 0; output < f->model->output_count; output++) {
            linear_block block = likelihood_linearise(f->likelihood, &run, output, first);
            add_block(f, job, &block, equations, sums);
        }
}

/* Join the chunks in order, so that the threads leave no trace in the result. */
static void add_chunks(objective *f, const linearising *job, double *total)
{
    const size_t width = (job->normal ? f->model->parameter_count : f->free_count) + 1;
    const size_t size = width * width, chunks = chunk_count(f);
#pragma omp parallel for ordered schedule(dynamic) num_threads((int)f->likelihood->threads)
    for (size_t c = 0; c < chunks; c++) {
        double *sums =
            f->squares + (size_t)omp_get_thread_num() * (size + CACHE_LINE / sizeof(double));
        memset(sums, 0, size * sizeof *sums);
        add_chunk(f, job, c, sums);
#pragma omp ordered
        if (c == 0) {
            memcpy(total, sums, size * sizeof *sums);
        } else if (job->normal) {
            for (size_t i = 0; i < size; i++)
                total[i] += sums[i];
        } else {
            triangle_merge(f->free_count, total, sums, f->scratch);
        }
    }
}

void objective_linearise(objective *f, const fit_point *point, bool expected)
{
    const bool is_large = f->rows >= NORMAL_ROWS || f->free_count >= NORMAL_PARAMETERS;
    if (is_large && !f->is_ill_conditioned) {
        add_chunks(f, &(linearising){point, expected, .normal = true}, f->scratch);
        if (normal_factorise(f, f->scratch,
                             expected ? LEAST_SHARE_FOR_ERRORS : LEAST_SHARE_FOR_STEPS))
            return;
        f->is_ill_conditioned = true;
    }
    add_chunks(f, &(linearising){point, expected, .normal = false}, f->triangle);
}
