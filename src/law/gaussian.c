/* The Gaussian law, whose scale is its standard deviation: rho(z) = ln sqrt(2 pi) + z^2 / 2. */
#include "core/vector.h"
#include "law/symmetric.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#define LOG_NORMALISER (log(2 * M_PI) / 2)

VECTORISED static void gaussian_rho(size_t n, double offset, double *z)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        z[i] = offset + 0.5 * z[i] * z[i];
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    (void)law;
    standardise(rows, 1, values);
    gaussian_rho(rows->count, LOG_NORMALISER + constant_log_scale(rows), values);
    add_varying_log_scales(rows, values);
}

VECTORISED static double sum_of_squared_z(size_t n, const double *y, const double *mean,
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

/* The usual case, a constant scale, needs only one pass. */
static double total_loss(const emd_law *law, const emd_law_rows *rows)
{
    if (rows->scales || !rows->predicted)
        return sum_of_losses(law, rows);
    return (double)rows->count * (LOG_NORMALISER + log(rows->scale)) +
           sum_of_squared_z(rows->count, rows->observed, rows->predicted, 1 / rows->scale) / 2;
}

/* From z and 1 / s to z / s and (z^2 - 1) / s. */
VECTORISED static void gaussian_score(size_t n, double *for_prediction, double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = for_prediction[i], inverse = for_scale[i];
        for_prediction[i] = z * inverse;
        for_scale[i] = (z * z - 1) * inverse;
    }
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    (void)law;
    standardise(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    gaussian_score(rows->count, for_prediction, for_scale);
}

static void root_information(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    (void)law;
    divide_by_scales(rows, 1, for_prediction);
    divide_by_scales(rows, M_SQRT2, for_scale);
}

static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    (void)law;
    standardise(rows, 1, below);
    for (size_t i = 0; i < rows->count; i++) {
        above[i] = gsl_cdf_ugaussian_Q(below[i]);
        below[i] = gsl_cdf_ugaussian_P(below[i]);
    }
}

static void quantile(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                     double *values)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++)
        values[i] = gsl_cdf_ugaussian_Pinv(probabilities[i]);
    shift_and_scale(rows, values);
}

static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++)
        values[i] = gsl_ran_gaussian_ziggurat(rng, 1);
    shift_and_scale(rows, values);
}

static int fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err)
{
    (void)law;
    residual_sizes sizes;
    if (measure_residuals(rows, &sizes, err))
        return -1;
    *scale = sizes.root_mean_square;
    return check_fitted_scale(*scale, err);
}

static void size_quantiles(const emd_law *law, size_t n, size_t first, size_t count, double *sizes)
{
    (void)law;
    const double step = 1 / (double)(n + 1);
    for (size_t i = 0; i < count; i++)
        sizes[i] = gsl_cdf_ugaussian_Qinv((double)(n - first - i) * step / 2);
}

const emd_law_type emd_gaussian_law = {.name = "gaussian",
                                       .is_additive = true,
                                       .is_least_squares = true,
                                       .losses = losses,
                                       .total_loss = total_loss,
                                       .score = score,
                                       .root_information = root_information,
                                       .root_curvature = root_information,
                                       .distribution = distribution,
                                       .quantile = quantile,
                                       .draw = draw,
                                       .fit_scale = fit_scale,
                                       .size_quantiles = size_quantiles};
