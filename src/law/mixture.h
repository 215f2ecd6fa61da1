/* The distribution of the loss at a row that is chosen at random, if the predictions are right. */
#ifndef LAW_MIXTURE_H
#define LAW_MIXTURE_H

#include <emd/censoring.h>
#include <emd/loss.h>

/* Its quantiles at i / (n + 1), i = 1..n, with each row censored at a time from `censoring`.
 * They are exact for a few rows of small counts, and otherwise good to about 0.01 nats. */
int mixture_quantiles(const emd_loss *loss, const emd_law_rows *rows,
                      const emd_censoring *censoring, size_t n, double *quantiles, emd_error *err)
    EMD_MUST_USE;

#endif
