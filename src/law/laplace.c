/* Laplace's law, whose scale is the mean of |e|: rho(z) = ln 2 + |z|.
 * With a smoothing d, sqrt(z^2 + (d / s)^2) stands for |z|. */
#include "core/vector.h"
#include "law/symmetric.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

VECTORISED static void laplace_rho(size_t n, double offset, double *z)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        z[i] = offset + fabs(z[i]);
}

VECTORISED static void round_corner(size_t n, double d, double *e)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        e[i] = sqrt(e[i] * e[i] + d * d);
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    emd_law_rows rounded = {rows->count, rows->observed, rows->predicted, .scale = 1};
    if (law->smoothing > 0) {
        standardise(&rounded, 1, values);
        round_corner(rows->count, law->smoothing, values);
        rounded = (emd_law_rows){rows->count, values, NULL, rows->scales, .scale = rows->scale};
        rows = &rounded;
    }
    standardise(rows, 1, values);
    laplace_rho(rows->count, M_LN2 + constant_log_scale(rows), values);
    add_varying_log_scales(rows, values);
}

/* From z and 1 / s to sign(z) / s and (|z| - 1) / s. */
VECTORISED static void laplace_score(size_t n, double smoothing, double *for_prediction,
                                     double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = for_prediction[i], inverse = for_scale[i];
        const double d = smoothing * inverse, size = sqrt(z * z + d * d);
        for_prediction[i] = z / (size > 0 ? size : 1) * inverse;
        for_scale[i] = (size - 1) * inverse;
    }
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    standardise(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    laplace_score(rows->count, law->smoothing, for_prediction, for_scale);
}

static void root_information(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    (void)law;
    divide_by_scales(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
}

/* From z to sqrt(rho''(z)) / s, with rho'' kept away from 0. */
VECTORISED static void laplace_curvature(size_t n, double smoothing, const double *inverse_scales,
                                         double *z)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double d = smoothing * inverse_scales[i], size = sqrt(z[i] * z[i] + d * d);
        z[i] = sqrt((d * d / (size * size) + 1e-9) / size) * inverse_scales[i];
    }
}

static void root_curvature(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                           double *for_scale)
{
    if (law->smoothing == 0) {
        root_information(law, rows, for_prediction, for_scale);
        return;
    }
    standardise(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    laplace_curvature(rows->count, law->smoothing, for_scale, for_prediction);
}

static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    (void)law;
    standardise(rows, 1, below);
    for (size_t i = 0; i < rows->count; i++) {
        above[i] = gsl_cdf_laplace_Q(below[i], 1);
        below[i] = gsl_cdf_laplace_P(below[i], 1);
    }
}

static void quantile(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                     double *values)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++)
        values[i] = gsl_cdf_laplace_Pinv(probabilities[i], 1);
    shift_and_scale(rows, values);
}

static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++)
        values[i] = gsl_ran_laplace(rng, 1);
    shift_and_scale(rows, values);
}

/* The sum of sqrt(e^2 + d^2), times a factor. */
VECTORISED static totals sum_rounded_sizes(size_t n, const double *e, double d, double factor)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += sqrt(e[i] * e[i] + d * d);
    return (totals){.first = sum * factor};
}

static int fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err)
{
    residual_sizes sizes;
    if (law->smoothing > 0) {
        const double share = 1 / (double)rows->count;
        sizes.mean = reduce_residuals(SUMS, sum_rounded_sizes, rows, law->smoothing, share).first;
    } else if (measure_residuals(rows, &sizes, err)) {
        return -1;
    }
    *scale = sizes.mean;
    return check_fitted_scale(*scale, err);
}

static void size_quantiles(const emd_law *law, size_t n, size_t first, size_t count, double *sizes)
{
    (void)law;
    const double step = 1 / (double)(n + 1);
    for (size_t i = 0; i < count; i++)
        sizes[i] = -log((double)(n - first - i) * step);
}

const emd_law_type emd_laplace_law = {.name = "laplace",
                                      .is_additive = true,
                                      .has_corner = true,
                                      .losses = losses,
                                      .total_loss = sum_of_losses,
                                      .score = score,
                                      .root_information = root_information,
                                      .root_curvature = root_curvature,
                                      .distribution = distribution,
                                      .quantile = quantile,
                                      .draw = draw,
                                      .fit_scale = fit_scale,
                                      .size_quantiles = size_quantiles};
