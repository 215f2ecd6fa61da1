#include "model/objective.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "core/vector.h"
#include "model/triangle.h"

#include <float.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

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
                     .law = model->law};
    if (!f->likelihood)
        return -1;
    /* Only additive noise has its scale in the units of the observations. */
    const double unit = f->law.type->is_additive
                            ? largest_deviation(f->observations, f->likelihood->observed, 0)
                            : 1;
    f->least_scale = fmax(DBL_EPSILON * unit, 1e-140);
    if (!(f->triangle = allocate(3, square, err)) ||
        !(f->chunks = allocate(chunk_count(f), square, err)) ||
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
    void *const owned[] = {f->triangle, f->chunks, f->blocks,     f->free,
                           f->step,     f->trial,  f->predictions};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

/* Number the parameters that are not held. */
static void list_free(objective *f)
{
    f->free_count = 0;
    f->moves_scale = false;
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
    for (size_t j = 0; j < f->model->parameter_count; j++)
        f->places[j] = has_role(f->model, j, roles) ? 0 : SIZE_MAX;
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
    emd_law_rows rows = {f->observations, f->likelihood->observed, f->predictions, .scale = 1};
    emd_error ignored; /* an undefined prediction shows in the loss */
    double scale;
    if (f->law.type->fit_scale(&f->law, &rows, &scale, &ignored))
        scale = 0;
    rows.scale = point->scale = fmax(scale, f->least_scale);
#pragma omp parallel for schedule(dynamic) num_threads((int)f->likelihood->threads)
    for (size_t c = 0; c < chunks; c++) {
        const emd_law_rows part =
            emd_law_rows_part(&rows, c * size, smaller(size, rows.count - c * size));
        f->chunks[c] = f->law.type->total_loss(&f->law, &part);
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

/* Each row gives two equations, one for the prediction and one for the scale:
 * weight * (slope . step) = score / weight, where the weight is the root of a curvature. */
typedef struct {
    double weight[BLOCK_ROWS], score[BLOCK_ROWS];
} equation_terms;

static void find_terms(const objective *f, const emd_law_rows *rows, bool expected,
                       equation_terms *of_prediction, equation_terms *of_scale)
{
    const emd_law_type *type = f->law.type;
    emd_law_derivatives *weights = expected ? type->root_information : type->root_curvature;
    weights(&f->law, rows, of_prediction->weight, of_scale->weight);
    type->score(&f->law, rows, of_prediction->score, of_scale->score);
}

/* A slope of 0 times infinity, as that of x^b at x = 0, is taken as 0. */
INLINE double finite_or_zero(double x)
{
    return fabs(x) <= DBL_MAX ? x : 0;
}

static void clear_columns(size_t first, size_t stop, size_t rows, double *columns)
{
    for (size_t j = first; j < stop; j++)
        memset(columns + j * BLOCK_ROWS, 0, rows * sizeof *columns);
}

/* Write the columns of A and b to `out`, from the slopes of the scale or of the prediction. A
 * factor's column is spread over those of its levels here, so A is always dense. */
VECTORISED static void form_equations(const objective *f, const linear_block *block, bool of_scale,
                                      const equation_terms *terms, double *out)
{
    const size_t k = f->free_count, n = block->rows.count;
    size_t written = 0; /* so many of the first columns have values */
    for (const emd_slopes *c = block->columns; c < block->columns + block->column_count; c++) {
        const double *slopes = of_scale ? c->of_scale : c->of_prediction;
        const size_t *places = f->places + c->parameter;
        if (!slopes || (!c->levels && *places >= k))
            continue;
        if (!c->levels && *places >= written) { /* the usual case: in order, and once each */
            clear_columns(written, *places, n, out);
            written = *places + 1;
            double *column = out + *places * BLOCK_ROWS;
#pragma omp simd
            for (size_t i = 0; i < n; i++)
                column[i] = finite_or_zero(terms->weight[i] * slopes[i]);
            continue;
        }
        clear_columns(written, k, n, out);
        written = k;
        for (size_t i = 0; i < n; i++) {
            const size_t place = places[c->levels ? c->levels[i] : 0];
            if (place < k)
                out[place * BLOCK_ROWS + i] += finite_or_zero(terms->weight[i] * slopes[i]);
        }
    }
    clear_columns(written, k, n, out);
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[k * BLOCK_ROWS + i] = terms->score[i] / terms->weight[i];
}

size_t objective_equations(const objective *f, const emd_block *run, size_t output, size_t first,
                           row_equations *rows)
{
    const linear_block block = likelihood_linearise(f->likelihood, run, output, first);
    equation_terms of_prediction, of_scale;
    find_terms(f, &block.rows, true, &of_prediction, &of_scale);
    rows->predictions = block.rows.predicted;
    memcpy(rows->weights, of_prediction.weight, block.rows.count * sizeof(double));
    form_equations(f, &block, false, &of_prediction, rows->of_prediction);
    if (rows->of_scale)
        form_equations(f, &block, true, &of_scale, rows->of_scale);
    return block.rows.count;
}

static void linearise_chunk(const objective *f, const fit_point *point, bool expected, size_t chunk,
                            double *triangle)
{
    const emd_block run = begin_chunk(f, point, true, chunk);
    double *equations = f->blocks + run.thread * (f->model->parameter_count + 1) * BLOCK_ROWS;
    for (size_t first = run.first; first < run.first + run.count; first += BLOCK_ROWS)
        for (size_t output = 0; output < f->model->output_count; output++) {
            linear_block block = likelihood_linearise(f->likelihood, &run, output, first);
            if (f->profiles_scale) {
                block.rows.scales = NULL;
                block.rows.scale = point->scale;
            }
            equation_terms of_prediction, of_scale;
            find_terms(f, &block.rows, expected, &of_prediction, &of_scale);
            form_equations(f, &block, false, &of_prediction, equations);
            triangle_add_rows(f->free_count, triangle, block.rows.count, equations, BLOCK_ROWS);
            if (f->moves_scale && !f->profiles_scale) {
                form_equations(f, &block, true, &of_scale, equations);
                triangle_add_rows(f->free_count, triangle, block.rows.count, equations, BLOCK_ROWS);
            }
        }
}

void objective_linearise(objective *f, const fit_point *point, bool expected)
{
    const size_t chunks = chunk_count(f), k = f->free_count, size = (k + 1) * (k + 1);
    memset(f->chunks, 0, chunks * size * sizeof(double));
#pragma omp parallel for schedule(dynamic) num_threads((int)f->likelihood->threads)
    for (size_t c = 0; c < chunks; c++)
        linearise_chunk(f, point, expected, c, f->chunks + c * size);
    memcpy(f->triangle, f->chunks, size * sizeof(double));
    for (size_t c = 1; c < chunks; c++)
        triangle_merge(k, f->triangle, f->chunks + c * size, f->scratch);
}
