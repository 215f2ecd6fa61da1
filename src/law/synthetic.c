/* The losses that a prediction expects of itself, under any law. */
#include <emd/prediction.h>

#include "core/memory.h"
#include "law/mixture.h"
#include "law/rows.h"

#include <math.h>
#include <stdlib.h>

static void draw_losses(const emd_loss *loss, const emd_law_rows *rows,
                        const emd_censoring *censoring, const gsl_rng *rng, size_t n,
                        double *losses)
{
    enum { BATCH = 256 };
    const emd_law law = emd_loss_law(loss);
    double predicted[BATCH], scales[BATCH], trials[BATCH], censored[BATCH];
    for (size_t first = 0; first < n; first += BATCH) {
        double *values = losses + first;
        emd_law_rows batch = {smaller(BATCH, n - first), values, predicted, scales,
                              .trials = rows->trials ? trials : NULL};
        for (size_t i = 0; i < batch.count; i++) {
            const size_t row = (size_t)(gsl_rng_uniform(rng) * (double)rows->count);
            predicted[i] = rows->predicted ? rows->predicted[row] : 0;
            scales[i] = scale_of_row(rows, row);
            trials[i] = trials_of_row(rows, row);
        }
        law.type->draw(&law, &batch, rng, values);
        if (censoring->count > 0) {
            emd_censoring_apply(censoring, rng, batch.count, values, censored);
            batch.censored = censored;
        }
        emd_loss_of_rows(loss, &batch, values);
    }
}

int emd_prediction_synthesise(const emd_prediction *prediction, const double *observed, size_t n,
                              const gsl_rng *rng, double *losses, emd_error *err)
{
    const emd_law_rows rows = emd_prediction_rows(prediction, NULL);
    emd_censoring censoring;
    int status = emd_censoring_estimate(rows.count, observed, rows.censored, &censoring, err);
    if (status == 0 && rng)
        draw_losses(&prediction->loss, &rows, &censoring, rng, n, losses);
    else if (status == 0)
        status = mixture_quantiles(&prediction->loss, &rows, &censoring, n, losses, err);
    emd_censoring_free(&censoring);
    for (size_t i = 0; status == 0 && i < n; i++)
        if (!(fabs(losses[i]) <= EMD_MAX_LOSS))
            status = EMD_FAIL(err, EMD_BAD_DATA, "synthetic loss %zu is too large to hold", i + 1);
    return status;
}
