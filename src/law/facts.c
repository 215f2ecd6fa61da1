#include <emd/facts.h>

#include "core/autocorrelation.h"

/* A table sorted within a few blocks, such as cases and then controls, counts as sorted. */
enum { ROWS_PER_BLOCK = 50 };

/* Predictions rise with the observations if this share of their steps goes the same way. */
static const double rising_share = 0.8;

typedef struct {
    size_t up, down;
} steps;

/* Stops early once both counts are above `enough`. */
static steps count_steps(size_t n, const double *x, size_t enough)
{
    steps found = {0, 0};
    for (size_t i = 1; i < n && (found.up <= enough || found.down <= enough); i++) {
        found.up += x[i] > x[i - 1];
        found.down += x[i] < x[i - 1];
    }
    return found;
}

/* A growing series is sorted too, but there the predictions grow as well. */
static bool is_sorted_by_observation(size_t n, const double *observed, const double *predicted)
{
    const steps y = count_steps(n, observed, n / ROWS_PER_BLOCK);
    const bool rises = y.up > y.down;
    const size_t onward = rises ? y.up : y.down, back = rises ? y.down : y.up;
    if (onward == 0 || back > onward / ROWS_PER_BLOCK)
        return false;
    const steps p = count_steps(n, predicted, n);
    return (double)(rises ? p.up : p.down) <= rising_share * (double)(p.up + p.down);
}

emd_loss_facts emd_loss_facts_of(size_t n, const double *observed, const double *predicted,
                                 const double *residuals, bool in_nats)
{
    return (emd_loss_facts){
        .order = EMD_ORDER_KNOWN,
        .unit = in_nats ? 1 : 0,
        .residual_time = residuals ? autocorrelation_time(n, residuals, NULL)
                                   : autocorrelation_time(n, observed, predicted),
        .sorted_by_observation = is_sorted_by_observation(n, observed, predicted)};
}
