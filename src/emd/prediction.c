#include <emd/prediction.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/sort.h"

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
    const emd_prediction *prediction;
    double *losses; /* residuals at first */
} scoring;

static int score_block(void *context, size_t first, size_t count, emd_error *err)
{
    const scoring *job = context;
    const emd_prediction *prediction = job->prediction;
    double *block = job->losses + first;
    for (size_t i = first; prediction->scales && i < first + count; i++)
        if (!(prediction->scales[i] > 0))
            return EMD_FAIL(err, EMD_BAD_DATA, "the noise scale of row %zu is not above 0", i + 1);
    if (prediction->scales)
        emd_loss_values_scaled(&prediction->loss, prediction->scales + first, count, block, block);
    else
        emd_loss_values(&prediction->loss, prediction->scale, count, block, block);
    return check_losses(first, count, job->losses, err);
}

int emd_prediction_losses(emd_prediction *prediction, const double *observed, double *losses,
                          emd_error *err)
{
    const size_t n = prediction->count;
#pragma omp parallel for simd if (parallel : n >= THREADED_ITEMS)
    for (size_t i = 0; i < n; i++)
        losses[i] = observed[i] - prediction->values[i];
    if (!prediction->scales && isnan(prediction->scale) &&
        emd_loss_fit_scale(&prediction->loss, n, losses, &prediction->scale, err))
        return -1;
    return run_blocks(n, score_block, &(scoring){prediction, losses}, err);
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
    emd_loss_values_scaled(&prediction->loss, scales, n, losses, losses);
    deallocate(sorted);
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
    return run_blocks(n, score_block, &(scoring){prediction, losses}, err)
               ? EMD_FAIL_IN(err, "synthetic")
               : 0;
}

int emd_candidate_from_prediction(emd_candidate *candidate, const char *name,
                                  emd_prediction *prediction, const double *observed, size_t n,
                                  const double *noise, emd_error *err)
{
    const size_t count = prediction->count;
    *candidate = (emd_candidate){0};
    double *losses = allocate(count + n, sizeof *losses, err);
    if (!losses)
        return -1;
    const int status =
        emd_prediction_losses(prediction, observed, losses, err) ||
                emd_prediction_synthetic_losses(prediction, n, noise, losses + count, err)
            ? EMD_FAIL_IN(err, "model \"%.100s\"", name)
            : emd_candidate_from_losses(candidate, name, count, losses, n, losses + count, err);
    free(losses);
    return status;
}
