/* Predictions and log-likelihoods at given parameters. */
#include "model/evaluate.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "core/vector.h"

#include <omp.h>
#include <string.h>

emd_likelihood *emd_likelihood_new(const emd_model *model, const emd_data *data, size_t threads,
                                   emd_error *err)
{
    return evaluator_new(model, data, false, threads, err);
}

int emd_model_predict(const emd_model *model, const double *parameters, const emd_data *data,
                      double *predictions, double *scales, emd_error *err)
{
    emd_likelihood *e = emd_likelihood_new(model, data, threads_for_rows(data->count), err);
    if (!e)
        return -1;
#pragma omp parallel num_threads((int)e->threads)
    {
        workspace *space =
            evaluate_begin(e, (size_t)omp_get_thread_num(), parameters, false, data->count);
#pragma omp for schedule(dynamic, CHUNK_ROWS / BLOCK_ROWS)
        for (size_t first = 0; first < data->count; first += BLOCK_ROWS) {
            const size_t count = smaller(BLOCK_ROWS, data->count - first);
            evaluate_block(e, space, first, count);
            memcpy(predictions + first, space->values[model->program->prediction],
                   count * sizeof(double));
            if (scales)
                memcpy(scales + first, space->values[model->program->scale],
                       count * sizeof(double));
        }
    }
    emd_likelihood_free(e);
    return 0;
}

static void block_losses(const emd_likelihood *e, workspace *space, size_t first, size_t count,
                         double *losses)
{
    const struct emd_program *program = e->model->program;
    evaluate_block(e, space, first, count);
    operation_apply(OP_SUBTRACT, count, e->data.observed + first,
                    space->values[program->prediction], losses);
    const double *scales = space->values[program->scale];
    if (e->model->scale_varies)
        emd_loss_values_scaled(&e->noise, scales, count, losses, losses);
    else
        emd_loss_values(&e->noise, *scales, count, losses, losses);
}

void emd_likelihood_rows(const emd_likelihood *likelihood, size_t thread, const double *parameters,
                         size_t first, size_t count, double *values)
{
    workspace *space = evaluate_begin(likelihood, thread, parameters, false, count);
    for (size_t done = 0; done < count; done += BLOCK_ROWS)
        block_losses(likelihood, space, first + done, smaller(BLOCK_ROWS, count - done),
                     values + done);
    operation_apply(OP_NEGATE, count, values, values, values);
}

VECTORISED static double sum_of_squared_scores(size_t n, const double *y, const double *mean,
                                               double inverse_scale)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++) {
        const double z = (y[i] - mean[i]) * inverse_scale;
        sum += z * z;
    }
    return sum;
}

/* The usual case, constant Gaussian noise, needs one pass over each block and one logarithm. */
static double gaussian_loss(const emd_likelihood *e, workspace *space)
{
    const struct emd_program *program = e->model->program;
    const size_t n = e->data.count;
    const double scale = *space->values[program->scale];
    double sum = 0, least = 0;
    for (size_t first = 0; first < n; first += BLOCK_ROWS) {
        const size_t count = smaller(BLOCK_ROWS, n - first);
        evaluate_block(e, space, first, count);
        sum += sum_of_squared_scores(count, e->data.observed + first,
                                     space->values[program->prediction], 1 / scale);
    }
    emd_loss_values(&e->noise, scale, 1, &least, &least);
    return (double)n * least + sum / 2;
}

static double any_loss(const emd_likelihood *e, workspace *space)
{
    double sum = 0, losses[BLOCK_ROWS];
    for (size_t first = 0; first < e->data.count && !isnan(sum); first += BLOCK_ROWS) {
        const size_t count = smaller(BLOCK_ROWS, e->data.count - first);
        block_losses(e, space, first, count, losses);
        sum += (double)count * mean_of(count, losses);
    }
    return sum;
}

double emd_likelihood_total(const emd_likelihood *likelihood, size_t thread,
                            const double *parameters)
{
    const emd_model *model = likelihood->model;
    for (size_t j = 0; j < model->parameter_count; j++)
        if (model->parameters[j].positive && !(parameters[j] > 0))
            return -INFINITY;
    workspace *space =
        evaluate_begin(likelihood, thread, parameters, false, likelihood->data.count);
    const double loss = likelihood->noise.kind == EMD_GAUSSIAN && !model->scale_varies
                            ? gaussian_loss(likelihood, space)
                            : any_loss(likelihood, space);
    return isfinite(loss) ? -loss : -INFINITY;
}
