/* Poisson's law: the loss is mean - y ln mean + ln y!. */
#include "core/memory.h"
#include "law/discrete.h"
#include "law/symmetric.h"

#include <gsl/gsl_randist.h>
#include <string.h>

VECTORISED static void poisson_deviances(size_t n, const double *y, const double *mean, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = half_deviance(y[i], mean[i]);
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    (void)law;
    double block[COUNT_BLOCK];
    for (size_t first = 0; first < rows->count; first += COUNT_BLOCK) {
        const size_t n = smaller(COUNT_BLOCK, rows->count - first);
        poisson_deviances(n, rows->observed + first, rows->predicted + first, block);
        add_poisson_peaks(n, rows->observed + first, 1, block);
        memcpy(values + first, block, n * sizeof *block);
    }
}

VECTORISED static void poisson_scores(size_t n, const double *y, const double *mean, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = y[i] / at_least(LEAST_VARIANCE, mean[i]) - 1;
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    (void)law;
    poisson_scores(rows->count, rows->observed, rows->predicted, for_prediction);
    memset(for_scale, 0, rows->count * sizeof *for_scale);
}

VECTORISED static void poisson_roots(size_t n, const double *mean, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = 1 / sqrt(at_least(LEAST_VARIANCE, mean[i]));
}

static void root_information(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    (void)law;
    poisson_roots(rows->count, rows->predicted, for_prediction);
    memset(for_scale, 0, rows->count * sizeof *for_scale);
}

/* That of a negative binomial law whose scale is too small to matter. */
static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    emd_law_rows unscaled = *rows;
    unscaled.scales = NULL;
    unscaled.scale = 0;
    emd_negbin_law.distribution(law, &unscaled, below, above);
}

/* GSL draws an unsigned int, which a larger mean could overflow. */
double draw_poisson(const gsl_rng *rng, double mean)
{
    if (mean < 1e9)
        return gsl_ran_poisson(rng, mean);
    double value = gsl_rng_uniform_pos(rng);
    count_quantile(&(emd_law){.type = &emd_poisson_law},
                   &(emd_law_rows){.count = 1, .predicted = &mean}, &value, &value);
    return value;
}

static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++)
        values[i] = draw_poisson(rng, rows->predicted[i]);
}

const emd_law_type emd_poisson_law = {.name = "poisson",
                                      .observations = EMD_COUNTS,
                                      .predictions = EMD_NON_NEGATIVE,
                                      .losses = losses,
                                      .total_loss = sum_of_losses,
                                      .score = score,
                                      .root_information = root_information,
                                      .root_curvature = root_information,
                                      .distribution = distribution,
                                      .quantile = count_quantile,
                                      .draw = draw};
