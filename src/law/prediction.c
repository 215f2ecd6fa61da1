#include <emd/prediction.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "law/symmetric.h"

#include <emd/censoring.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int check_losses(size_t first, size_t count, const double *losses, emd_error *err)
{
    for (size_t i = first; i < first + count; i++)
        if (!(fabs(losses[i]) <= EMD_MAX_LOSS))
            return EMD_FAIL(err, EMD_BAD_DATA, "loss %zu is too large to hold", i + 1);
    return 0;
}

typedef struct {
    const emd_loss *loss;
    const emd_law_rows *rows;
    double *losses;
} scoring;

static int score_block(void *context, size_t first, size_t count, emd_error *err)
{
    const scoring *job = context;
    const emd_law_rows block = emd_law_rows_part(job->rows, first, count);
    const bool allows_zero = emd_loss_law(job->loss).type->allows_zero_scale;
    for (size_t i = 0; block.scales && i < count; i++)
        if (!(block.scales[i] > 0 || (allows_zero && block.scales[i] == 0)))
            return EMD_FAIL(err, EMD_BAD_DATA, "the noise scale of row %zu is not above 0",
                            first + i + 1);
    emd_loss_of_rows(job->loss, &block, job->losses + first);
    return check_losses(first, count, job->losses, err);
}

static int score_rows(const emd_loss *loss, const emd_law_rows *rows, double *losses,
                      emd_error *err)
{
    return run_blocks(rows->count, score_block, &(scoring){loss, rows, losses}, err);
}

emd_law_rows emd_prediction_rows(const emd_prediction *prediction, const double *observed)
{
    return (emd_law_rows){prediction->count,   observed,          prediction->values,
                          prediction->scales,  prediction->scale, prediction->trials,
                          prediction->censored};
}

int emd_prediction_losses(emd_prediction *prediction, const double *observed, double *losses,
                          emd_error *err)
{
    emd_law_rows rows = emd_prediction_rows(prediction, observed);
    const emd_law law = emd_loss_law(&prediction->loss);
    if (!emd_law_has_scale(&law)) {
        rows.scales = NULL;
    } else if (!rows.scales && isnan(rows.scale)) {
        if (emd_censored_fit_scale(&law, &rows, &prediction->scale, err))
            return -1;
        rows.scale = prediction->scale;
    }
    return score_rows(&prediction->loss, &rows, losses, err);
}

/* Residual i gets the scale at quantile i / phi modulo 1, phi being the golden ratio: any run of
 * residuals then meets the scales in nearly their true proportions. */
static int losses_at_varying_scale(const emd_prediction *prediction, size_t n, const double *noise,
                                   double *losses, emd_error *err)
{
    const size_t count = prediction->count;
    double *sorted = allocate(count + larger(count, n), sizeof *sorted, err);
    if (!sorted)
        return -1;
    double *scales = sorted + count;
    sort_values(count, memcpy(sorted, prediction->scales, count * sizeof *sorted), scales);
    for (size_t i = 0; i < n; i++) {
        const double quantile = fmod(0.5 + (double)(n - 1 - i) * 0.6180339887498949, 1);
        scales[i] = sorted[(size_t)(quantile * (double)count)];
        losses[i] = noise[i] * scales[i];
    }
    emd_loss_of_rows(&prediction->loss, &(emd_law_rows){n, losses, .scales = scales}, losses);
    free(sorted);
    return check_losses(0, n, losses, err) ? EMD_FAIL_IN(err, "synthetic") : 0;
}

int emd_prediction_synthetic_losses(const emd_prediction *prediction, size_t n, const double *noise,
                                    double *losses, emd_error *err)
{
    if (prediction->scales)
        return losses_at_varying_scale(prediction, n, noise, losses, err);
#pragma omp parallel for simd if (parallel : n >= THREADED_ITEMS)
    for (size_t i = 0; i < n; i++)
        losses[i] = noise[i] * prediction->scale;
    const emd_law_rows residuals = {n, losses, .scale = prediction->scale};
    return score_rows(&prediction->loss, &residuals, losses, err) ? EMD_FAIL_IN(err, "synthetic")
                                                                  : 0;
}
