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
    f->noise = f->evaluator->noise;
    f->least_scale = fmax(DBL_EPSILON * largest_deviation(n, data->observed, 0), 1e-140);
    return (f->triangle = allocate(1, square, err)) && (f->scratch = allocate(2, square, err)) &&
                   (f->chunks = allocate(chunk_count(f), square, err)) &&
                   (f->blocks = allocate(threads * width, BLOCK_ROWS * sizeof(double), err)) &&
                   (f->residuals = allocate(n, sizeof(double), err)) &&
                   (f->scales = allocate(model->scale_varies ? n : 1, sizeof(double), err))
               ? 0
               : -1;
}

void objective_close(objective *f)
{
    emd_likelihood_free(f->evaluator);
    double *const owned[] = {f->triangle, f->scratch,   f->chunks,
                             f->blocks,   f->residuals, f->scales};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        deallocate(owned[i]);
}

void objective_free_parameters(objective *f, parameter_set parameters)
{
    f->free_count = 0;
    for (size_t j = 0; j < f->model->parameter_count; j++)
        if (parameters & only_parameter(j))
            f->free[f->free_count++] = j;
}

double scale_information(const emd_loss *noise)
{
    return noise->kind == EMD_GAUSSIAN  ? 2
           : noise->kind == EMD_LAPLACE ? 1
                                        : 2 * noise->df / (noise->df + 3);
}

VECTORISED static void smooth(size_t n, double d, double *e)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        e[i] = sqrt(e[i] * e[i] + d * d);
}

static void find_residuals(objective *f, const double *parameters, size_t thread, size_t start)
{
    const emd_likelihood *e = f->evaluator;
    const struct emd_program *program = f->model->program;
    const size_t stop = smaller(start + CHUNK_ROWS, e->data.count);
    workspace *space = evaluate_begin(e, thread, parameters, false, stop - start);
    for (size_t first = start; first < stop; first += BLOCK_ROWS) {
        const size_t count = smaller(BLOCK_ROWS, stop - first);
        evaluate_block(e, space, first, count);
        operation_apply(OP_SUBTRACT, count, e->data.observed + first,
                        space->values[program->prediction], f->residuals + first);
        if (f->smoothing > 0)
            smooth(count, f->smoothing, f->residuals + first);
        if (f->model->scale_varies)
            memcpy(f->scales + first, space->values[program->scale], count * sizeof(double));
        else if (first == 0)
            f->scales[0] = *space->values[program->scale];
    }
}

static void sum_losses(objective *f, double scale, size_t chunk)
{
    const size_t first = chunk * CHUNK_ROWS;
    const size_t count = smaller(CHUNK_ROWS, f->evaluator->data.count - first);
    double *values = f->residuals + first;
    if (f->model->scale_varies && !f->profiles_scale)
        emd_loss_values_scaled(&f->noise, f->scales + first, count, values, values);
    else
        emd_loss_values(&f->noise, scale, count, values, values);
    f->chunks[chunk] = (double)count * mean_of(count, values);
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
        find_residuals(f, point->parameters, (size_t)omp_get_thread_num(), c * CHUNK_ROWS);

    double scale = f->scales[0], loss = 0;
    if (f->profiles_scale) {
        emd_error ignored; /* an undefined residual shows in the loss below */
        if (emd_loss_fit_scale(&f->noise, f->evaluator->data.count, f->residuals, &scale, &ignored))
            scale = 0;
        point->scale = scale = fmax(scale, f->least_scale);
    }
#pragma omp parallel for schedule(dynamic) num_threads((int)f->evaluator->threads)
    for (size_t c = 0; c < chunks; c++)
        sum_losses(f, scale, c);
    for (size_t c = 0; c < chunks; c++)
        loss += f->chunks[c];
    if (isfinite(loss))
        point->loss = loss;
}

/* A loss is ln s + rho(z), with z = e / s and psi = rho'. Each row gives two equations, one for
 * the prediction and one for the scale: weight * (slope . step) = target. */
typedef struct {
    double weight[BLOCK_ROWS], target[BLOCK_ROWS];
} equations;

/* On entry the targets are z and the weights 1 / s. With a curvature w in place of rho'', the
 * prediction's become psi / sqrt(w) and sqrt(w) / s; the scale's target is z psi. */
VECTORISED static void apply_noise(const objective *f, size_t n, equations *mean, equations *scale)
{
    double *z = mean->target, *weight = mean->weight, *pull = scale->target;
    const double df = f->noise.df, smoothing = f->smoothing;
    if (f->noise.kind == EMD_GAUSSIAN) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            pull[i] = z[i] * z[i];
    } else if (f->noise.kind == EMD_STUDENT) { /* w = psi / z, which is never negative */
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            const double root = sqrt((df + 1) / (df + z[i] * z[i]));
            z[i] *= root;
            weight[i] *= root;
            pull[i] = z[i] * z[i];
        }
    } else { /* w = rho'', kept away from 0 */
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            const double d = smoothing * weight[i], size = sqrt(z[i] * z[i] + d * d);
            const double root = sqrt((d * d / (size * size) + 1e-9) / size);
            z[i] /= size * root;
            weight[i] *= root;
            pull[i] = size;
        }
    }
}

VECTORISED static void form_equations(const objective *f, size_t n, const double *y,
                                      const double *prediction, const double *scales,
                                      double constant, bool expected, equations *mean,
                                      equations *scale)
{
    const double root = sqrt(scale_information(&f->noise));
    const double location =
        expected && f->noise.kind == EMD_STUDENT ? sqrt((f->noise.df + 1) / (f->noise.df + 3)) : 1;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double inverse = 1 / (constant > 0 ? constant : scales[i]);
        mean->target[i] = (y[i] - prediction[i]) * inverse;
        mean->weight[i] = location * inverse;
        scale->weight[i] = root * inverse;
        scale->target[i] = 1;
    }
    if (!expected)
        apply_noise(f, n, mean, scale);
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        scale->target[i] = (scale->target[i] - 1) * (1 / root);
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

static void add_equations(const objective *f, const workspace *space, const size_t *slopes,
                          const equations *rows, size_t count, double *block, double *triangle)
{
    const size_t k = f->free_count;
    for (size_t j = 0; j < k; j++)
        weigh(count, rows->weight, space->values[slopes[f->free[j]]], block + j * BLOCK_ROWS);
    memcpy(block + k * BLOCK_ROWS, rows->target, count * sizeof *block);
    triangle_add_rows(k, triangle, count, block, BLOCK_ROWS);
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
        equations mean, scale;
        evaluate_block(e, space, first, count);
        form_equations(f, count, e->data.observed + first, space->values[program->prediction],
                       space->values[program->scale], f->profiles_scale ? point->scale : 0,
                       expected, &mean, &scale);
        add_equations(f, space, program->prediction_slopes, &mean, count, block, triangle);
        if (!f->profiles_scale)
            add_equations(f, space, program->scale_slopes, &scale, count, block, triangle);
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
