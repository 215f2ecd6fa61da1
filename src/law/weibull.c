/* Weibull's law, as in R's survreg: P(Y > y) = exp(-(y / prediction)^(1 / s)). The scale s is one
 * over the shape, and rho(z) = e^z - z. */
#include "core/vector.h"
#include "law/positive.h"
#include "law/scale_search.h"
#include "law/symmetric.h"

#include <gsl/gsl_math.h>

/* Of the scale, at s = 1. The prediction's is 1, and the information between them is 1 - gamma,
 * with Euler's constant. */
#define ROOT_INFORMATION sqrt(M_PI *M_PI / 6 + (1 - M_EULER) * (1 - M_EULER))
#define ROOT_MEAN_SQUARE_OF_Z sqrt(M_PI *M_PI / 6 + M_EULER * M_EULER)

VECTORISED static void weibull_rho(size_t n, double offset, double *z)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        z[i] = offset + exp(z[i]) - z[i];
}

static void losses_of_logarithms(const emd_law_rows *rows, double *values)
{
    standardise_logs(rows, values);
    weibull_rho(rows->count, constant_log_scale(rows), values);
    add_varying_log_scales(rows, values);
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    (void)law;
    positive_losses(rows, losses_of_logarithms, values);
}

/* From z and 1 / s to psi / (s prediction) and (z psi - 1) / s, where psi = e^z - 1. */
VECTORISED static void weibull_score(size_t n, const double *predicted, double *for_prediction,
                                     double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = for_prediction[i], inverse = for_scale[i], psi = exp(z) - 1;
        for_prediction[i] = psi * inverse / predicted[i];
        for_scale[i] = (z * psi - 1) * inverse;
    }
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    (void)law;
    standardise_logs(rows, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    weibull_score(rows->count, rows->predicted, for_prediction, for_scale);
}

static void root_information(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    (void)law;
    divide_by_spreads(rows, 1, for_prediction);
    divide_by_scales(rows, ROOT_INFORMATION, for_scale);
}

/* Multiply by the root of rho''(z) = e^z, kept away from 0. */
VECTORISED static void weibull_curvature(size_t n, const double *z, double *weights)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        weights[i] *= sqrt(exp(z[i]) + 1e-6);
}

static void root_curvature(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                           double *for_scale)
{
    (void)law;
    standardise_logs(rows, for_scale);
    divide_by_spreads(rows, 1, for_prediction);
    weibull_curvature(rows->count, for_scale, for_prediction);
    divide_by_scales(rows, ROOT_INFORMATION, for_scale);
}

static void score_correlation(const emd_law *law, const emd_law_rows *rows, double *correlations)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++)
        correlations[i] = (1 - M_EULER) / ROOT_INFORMATION;
}

/* `below` holds z at first. */
VECTORISED static void weibull_tails(size_t n, double *below, double *above)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double cumulative_hazard = exp(below[i]);
        below[i] = -expm1(-cumulative_hazard);
        above[i] = exp(-cumulative_hazard);
    }
}

static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    (void)law;
    standardise_logs(rows, below);
    weibull_tails(rows->count, below, above);
}

VECTORISED static void weibull_z_quantiles(size_t n, const double *probabilities, double *z)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        z[i] = log(-log1p(-probabilities[i]));
}

static void quantile(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                     double *values)
{
    (void)law;
    weibull_z_quantiles(rows->count, probabilities, values);
    scale_and_exponentiate(rows, values);
}

static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    for (size_t i = 0; i < rows->count; i++)
        values[i] = gsl_rng_uniform_pos(rng);
    quantile(law, rows, values, values);
}

static int fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err)
{
    double size;
    if (measure_log_ratios(rows, &size, err))
        return -1;
    return search_scale(law, rows, score, size / ROOT_MEAN_SQUARE_OF_Z, scale, err);
}

const emd_law_type emd_weibull_law = {.name = "weibull",
                                      .observations = EMD_POSITIVE,
                                      .predictions = EMD_POSITIVE,
                                      .scale_is_slow = true,
                                      .losses = losses,
                                      .total_loss = sum_of_losses,
                                      .score = score,
                                      .root_information = root_information,
                                      .root_curvature = root_curvature,
                                      .score_correlation = score_correlation,
                                      .distribution = distribution,
                                      .quantile = quantile,
                                      .draw = draw,
                                      .fit_scale = fit_scale};
