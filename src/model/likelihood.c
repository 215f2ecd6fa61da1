/* Predictions and log-likelihoods at given parameters. */
#include "model/evaluate.h"

#include "core/memory.h"

#include <math.h>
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

emd_law_rows evaluate_rows(const emd_likelihood *e, workspace *space, size_t first, size_t count)
{
    const struct emd_program *program = e->model->program;
    evaluate_block(e, space, first, count);
    const double *scales = space->values[program->scale];
    return (emd_law_rows){.count = count,
                          .observed = e->data.observed + first,
                          .predicted = space->values[program->prediction],
                          .scales = e->model->scale_varies ? scales : NULL,
                          .scale = *scales};
}

void emd_likelihood_rows(const emd_likelihood *likelihood, size_t thread, const double *parameters,
                         size_t first, size_t count, double *values)
{
    const emd_law *law = &likelihood->law;
    workspace *space = evaluate_begin(likelihood, thread, parameters, false, count);
    for (size_t done = 0; done < count; done += BLOCK_ROWS) {
        const emd_law_rows rows =
            evaluate_rows(likelihood, space, first + done, smaller(BLOCK_ROWS, count - done));
        law->type->losses(law, &rows, values + done);
    }
    operation_apply(OP_NEGATE, count, values, values, values);
}

double emd_likelihood_total(const emd_likelihood *likelihood, size_t thread,
                            const double *parameters)
{
    const emd_model *model = likelihood->model;
    for (size_t j = 0; j < model->parameter_count; j++)
        if (model->parameters[j].positive && !(parameters[j] > 0))
            return -INFINITY;
    const emd_law *law = &likelihood->law;
    const size_t n = likelihood->data.count;
    workspace *space = evaluate_begin(likelihood, thread, parameters, false, n);
    double loss = 0;
    for (size_t first = 0; first < n && !isnan(loss); first += BLOCK_ROWS) {
        const emd_law_rows rows =
            evaluate_rows(likelihood, space, first, smaller(BLOCK_ROWS, n - first));
        loss += law->type->total_loss(law, &rows);
    }
    return isfinite(loss) ? -loss : -INFINITY;
}
