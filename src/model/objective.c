#include "model/objective.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "core/vector.h"
#include "model/triangle.h"

#include <float.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static size_t chunk_count(const objective *f)
{
    return (f->evaluator->data.count + CHUNK_ROWS - 1) / CHUNK_ROWS;
}

int objective_open(objective *f, const emd_model *model, const emd_data *data, emd_error *err)
{
    const size_t n = data->count, width = model->parameter_count + 1;
    const size_t threads = threads_for_rows(n), square = width * width * sizeof(double);
    *f = (objective){.model = model, .evaluator = evaluator_new(model, data, true, threads, err)};
    if (!f->evaluator)
        return -1;
    f->law = f->evaluator->law;
    f->least_scale = fmax(DBL_EPSILON * largest_deviation(n, data->observed, 0), 1e-140);
    if (!(f->triangle = allocate(1, square, err)) || !(f->scratch = allocate(2, square, err)) ||
        !(f->chunks = allocate(chunk_count(f), square, err)) ||
        !(f->blocks = allocate(threads * width, BLOCK_ROWS * sizeof(double), err)) ||
        !(f->predictions = allocate(n, sizeof(double), err)) ||
        !(f->scales = allocate(model->scale_varies ? n : 1, sizeof(double), err)))
        return -1;
    return 0;
}

void objective_close(objective *f)
{
    emd_likelihood_free(f->evaluator);
    double *const owned[] = {f->triangle, f->scratch,     f->chunks,
                             f->blocks,   f->predictions, f->scales};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        deallocate(owned[i]);
}

void objective_free_parameters(objective *f, parameter_set parameters)
{
    f->free_count = 0;
    for (size_t j = 0; j < f->model->parameter_count; j++)
        if (parameters & only_parameter(j))
            f->free[f->free_count++] = j;
    f->moves_scale = (parameters & scale_parameters(f->model->program)) != 0;
}

parameter_set parameters_that_move_predictions(const emd_model *model)
{
    const parameter_set own = prediction_parameters(model->program);
    const parameter_set of_scale = scale_parameters(model->program);
    return own & of_scale ? own | of_scale : own;
}

bool is_linear_least_squares(const emd_model *model)
{
    const struct emd_program *program = model->program;
    const parameter_set others = scale_parameters(program) & ~program->scale_factor;
    const parameter_set moving = parameters_that_move_predictions(model);
    return emd_loss_law(&model->loss).type == &emd_gaussian_law &&
           !(moving & (~program->linear | others)) && (!others || !model->scale_varies);
}

static void predict_chunk(objective *f, const double *parameters, size_t thread, size_t start)
{
    const emd_likelihood *e = f->evaluator;
    const size_t stop = smaller(start + CHUNK_ROWS, e->data.count);
    workspace *space = evaluate_begin(e, thread, parameters, false, stop - start);
    for (size_t first = start; first < stop; first += BLOCK_ROWS) {
        const emd_law_rows rows = evaluate_rows(e, space, first, smaller(BLOCK_ROWS, stop - first));
        memcpy(f->predictions + first, rows.predicted, rows.count * sizeof(double));
        if (rows.scales)
            memcpy(f->scales + first, rows.scales, rows.count * sizeof(double));
        else if (first == 0)
            f->scales[0] = rows.scale;
    }
}

void objective_evaluate(objective *f, fit_point *point)
{
    point->loss = INFINITY;
    for (size_t j = 0; j < f->model->parameter_count; j++)
        if (f->model->parameters[j].positive && !(point->parameters[j] > 0))
            return;
    const size_t chunks = chunk_count(f);
#pragma omp parallel for schedule(dynamic) num_threads((int)f->evaluator->threads)
    for (size_t c = 0; c < chunks; c++)
        predict_chunk(f, point->parameters, (size_t)omp_get_thread_num(), c * CHUNK_ROWS);

    const emd_data *data = &f->evaluator->data;
    emd_law_rows rows = {data->count, data->observed, f->predictions,
                         f->model->scale_varies ? f->scales : NULL, f->scales[0]};
    if (f->profiles_scale) {
        emd_error ignored; /* an undefined prediction shows in the loss below */
        double scale;
        if (f->law.type->fit_scale(&f->law, &rows, &scale, &ignored))
            scale = 0;
        rows.scales = NULL;
        rows.scale = point->scale = fmax(scale, f->least_scale);
    }
#pragma omp parallel for schedule(dynamic) num_threads((int)f->evaluator->threads)
    for (size_t c = 0; c < chunks; c++) {
        const size_t first = c * CHUNK_ROWS;
        const emd_law_rows part =
            emd_law_rows_part(&rows, first, smaller(CHUNK_ROWS, rows.count - first));
        f->chunks[c] = f->law.type->total_loss(&f->law, &part);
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

/* Evaluate a block of rows, and return its predictions. */
static const double *find_terms(const objective *f, const fit_point *point, bool expected,
                                workspace *space, size_t first, size_t count,
                                equation_terms *of_prediction, equation_terms *of_scale)
{
    const emd_law_type *type = f->law.type;
    emd_law_rows rows = evaluate_rows(f->evaluator, space, first, count);
    if (f->profiles_scale) {
        rows.scales = NULL;
        rows.scale = point->scale;
    }
    emd_law_derivatives *weights = expected ? type->root_information : type->root_curvature;
    weights(&f->law, &rows, of_prediction->weight, of_scale->weight);
    type->score(&f->law, &rows, of_prediction->score, of_scale->score);
    return rows.predicted;
}

/* A slope of 0 times infinity, as that of x^b at x = 0, is taken as 0. */
VECTORISED static void weigh(size_t n, const double *weight, const double *slope, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double product = weight[i] * slope[i];
        out[i] = fabs(product) <= DBL_MAX ? product : 0;
    }
}

/* Write the columns of A and b to `block`. */
static void form_equations(const objective *f, const workspace *space, const size_t *slopes,
                           const equation_terms *terms, size_t count, double *block)
{
    const size_t k = f->free_count;
    for (size_t j = 0; j < k; j++)
        weigh(count, terms->weight, space->values[slopes[f->free[j]]], block + j * BLOCK_ROWS);
    operation_apply(OP_DIVIDE, count, terms->score, terms->weight, block + k * BLOCK_ROWS);
}

void objective_equations(const objective *f, const fit_point *point, size_t thread, size_t first,
                         size_t count, row_equations *rows)
{
    const struct emd_program *program = f->model->program;
    workspace *space = evaluate_begin(f->evaluator, thread, point->parameters, true, count);
    equation_terms of_prediction, of_scale;
    rows->predictions = find_terms(f, point, true, space, first, count, &of_prediction, &of_scale);
    memcpy(rows->weights, of_prediction.weight, count * sizeof(double));
    form_equations(f, space, program->prediction_slopes, &of_prediction, count,
                   rows->of_prediction);
    if (rows->of_scale)
        form_equations(f, space, program->scale_slopes, &of_scale, count, rows->of_scale);
}

static void linearise_chunk(const objective *f, const fit_point *point, bool expected,
                            size_t thread, size_t start, double *triangle)
{
    const emd_likelihood *e = f->evaluator;
    const struct emd_program *program = f->model->program;
    const size_t stop = smaller(start + CHUNK_ROWS, e->data.count);
    double *block = f->blocks + thread * (f->model->parameter_count + 1) * BLOCK_ROWS;
    workspace *space = evaluate_begin(e, thread, point->parameters, true, stop - start);
    for (size_t first = start; first < stop; first += BLOCK_ROWS) {
        const size_t count = smaller(BLOCK_ROWS, stop - first);
        equation_terms of_prediction, of_scale;
        find_terms(f, point, expected, space, first, count, &of_prediction, &of_scale);
        form_equations(f, space, program->prediction_slopes, &of_prediction, count, block);
        triangle_add_rows(f->free_count, triangle, count, block, BLOCK_ROWS);
        if (f->moves_scale && !f->profiles_scale) {
            form_equations(f, space, program->scale_slopes, &of_scale, count, block);
            triangle_add_rows(f->free_count, triangle, count, block, BLOCK_ROWS);
        }
    }
}

void objective_linearise(objective *f, const fit_point *point, bool expected)
{
    const size_t chunks = chunk_count(f), k = f->free_count, size = (k + 1) * (k + 1);
    memset(f->chunks, 0, chunks * size * sizeof(double));
#pragma omp parallel for schedule(dynamic) num_threads((int)f->evaluator->threads)
    for (size_t c = 0; c < chunks; c++)
        linearise_chunk(f, point, expected, (size_t)omp_get_thread_num(), c * CHUNK_ROWS,
                        f->chunks + c * size);
    memcpy(f->triangle, f->chunks, size * sizeof(double));
    for (size_t c = 1; c < chunks; c++)
        triangle_merge(k, f->triangle, f->chunks + c * size, f->scratch);
}
