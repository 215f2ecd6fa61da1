/* The gamma law. The prediction is the mean, and the scale s the coefficient of variation, so that
 * the shape is a = 1 / s^2. With r = y / prediction, the loss is
 *
 *     ln y + a (r - 1 - ln r) + c(a),  where  c(a) = ln Gamma(a) + a - a ln a.
 *
 * c and its derivatives come from Stirling's series, in forms that lose no digits at a large shape.
 */
#include "core/vector.h"
#include "law/positive.h"
#include "law/rows.h"
#include "law/scale_search.h"
#include "law/symmetric.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

/* The series is summed at x = a + SHIFT for a smaller shape, where it is good to 1e-14. */
enum { SHIFT = 12, MOST_STEPS = 100 };

INLINE double shape_of(double scale)
{
    return 1 / (scale * scale);
}

INLINE double deviance_of(double ratio)
{
    return ratio - 1 - log(ratio);
}

/* c(a). */
INLINE double normaliser(double a)
{
    const double shift = a < SHIFT ? SHIFT : 0, x = a + shift, w = 1 / (x * x);
    const double series =
        (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680 - w / 1188)))) / x;
    double product = 1;
#pragma GCC unroll 12
    for (int j = 0; j < SHIFT; j++)
        product *= (a + j) / x;
    return log(2 * M_PI / x) / 2 + series + a * log(x / a) - shift - log(a < SHIFT ? product : 1);
}

/* -c'(a) = ln a - digamma(a), which is also the mean of the deviance. */
INLINE double mean_deviance(double a)
{
    const double x = a < SHIFT ? a + SHIFT : a, w = 1 / (x * x);
    const double series =
        0.5 / x + w * (1.0 / 12 - w * (1.0 / 120 - w * (1.0 / 252 - w * (1.0 / 240 - w / 132))));
    double sum = 0;
#pragma GCC unroll 12
    for (int j = 0; j < SHIFT; j++)
        sum += 1 / (a + j);
    return series + log(a / x) + (a < SHIFT ? sum : 0);
}

/* c''(a) = trigamma(a) - 1 / a, the information of the shape. */
INLINE double shape_information(double a)
{
    const double x = a < SHIFT ? a + SHIFT : a, w = 1 / (x * x);
    const double series =
        w * (0.5 + (1.0 / 6 - w * (1.0 / 30 - w * (1.0 / 42 - w * (1.0 / 30 - w * 5 / 66)))) / x);
    double sum = 1 / x - 1 / a;
#pragma GCC unroll 12
    for (int j = 0; j < SHIFT; j++)
        sum += 1 / ((a + j) * (a + j));
    return series + (a < SHIFT ? sum : 0);
}

/* A scale that is not above 0 gives NaN. */
VECTORISED static void gamma_losses_of_logs(const emd_law_rows *rows, double *values)
{
    const double *y = rows->observed, *mean = rows->predicted, *scales = rows->scales;
    const size_t n = rows->count;
    if (scales) {
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            const double a = shape_of(scales[i]), loss = a * deviance_of(y[i] / mean[i]);
            values[i] = loss + normaliser(a) + (scales[i] > 0 ? 0 : NAN);
        }
        return;
    }
    const double a = shape_of(rows->scale), offset = rows->scale > 0 ? normaliser(a) : NAN;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        values[i] = a * deviance_of(y[i] / mean[i]) + offset;
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    (void)law;
    positive_losses(rows, gamma_losses_of_logs, values);
}

/* From 1 / s to a (r - 1) / prediction and 2 a (deviance - its mean) / s. */
VECTORISED static void gamma_score(const emd_law_rows *rows, double *for_prediction,
                                   double *for_scale)
{
    const double *y = rows->observed, *mean = rows->predicted;
    const size_t n = rows->count;
    const double constant_mean = rows->scales ? 0 : mean_deviance(shape_of(rows->scale));
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double inverse = for_scale[i], a = inverse * inverse, ratio = y[i] / mean[i];
        for_prediction[i] = a * (ratio - 1) / mean[i];
        for_scale[i] = 2 * a * inverse * (deviance_of(ratio) - constant_mean);
    }
    const double *scales = rows->scales;
    if (!scales)
        return;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double a = shape_of(scales[i]);
        for_scale[i] -= 2 * a / scales[i] * mean_deviance(a);
    }
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    (void)law;
    divide_by_scales(rows, 1, for_scale);
    gamma_score(rows, for_prediction, for_scale);
}

/* The root of the information of ln s. */
INLINE double log_scale_weight(double scale)
{
    const double a = shape_of(scale);
    return 2 * a * sqrt(shape_information(a));
}

VECTORISED static void gamma_scale_weights(size_t n, const double *scales, double *weights)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        weights[i] = log_scale_weight(scales[i]) / scales[i];
}

static void root_information(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    (void)law;
    divide_by_spreads(rows, 1, for_prediction);
    if (rows->scales)
        gamma_scale_weights(rows->count, rows->scales, for_scale);
    else
        divide_by_scales(rows, log_scale_weight(rows->scale), for_scale);
}

/* The smaller tail at x, for shape a and mean a. GSL would report a NaN as an error. */
static double smaller_tail(double a, double x)
{
    if (!(a > 0 && a <= DBL_MAX && x >= 0))
        return NAN;
    if (x > DBL_MAX)
        return 0;
    return x > a ? gsl_cdf_gamma_Q(x, a, 1) : gsl_cdf_gamma_P(x, a, 1);
}

static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++) {
        const double scale = scale_of_row(rows, i), a = scale > 0 ? shape_of(scale) : NAN;
        const double x = a * rows->observed[i] / rows->predicted[i], tail = smaller_tail(a, x);
        below[i] = x > a ? 1 - tail : tail;
        above[i] = x > a ? tail : 1 - tail;
    }
}

/* The quantile of r = y / prediction. GSL's inverse fails to converge at small shapes.
 *
 * Both tails are log-concave in ln r, so Newton's steps on their logarithms converge from any
 * start. Wilson and Hilferty's cube is a close one, except near 0, where P is about (a r)^a / a!.
 */
static double ratio_quantile(double a, double probability)
{
    if (!(probability > 0 && probability < 1))
        return probability == 0 ? 0 : probability == 1 ? INFINITY : NAN;
    const double c = normaliser(a), near_zero = (log(probability) + log(a) + c) / a - 1;
    if (near_zero < -600)
        return exp(near_zero);
    const double root = 1 - 1 / (9 * a) + gsl_cdf_ugaussian_Pinv(probability) / (3 * sqrt(a));
    const bool is_upper = probability > 0.5;
    const double target = is_upper ? 1 - probability : probability;
    double log_ratio = fmax(near_zero, root > 0 ? 3 * log(root) : near_zero);
    for (int i = 0; i < MOST_STEPS; i++) {
        const double ratio = exp(log_ratio), nearer = smaller_tail(a, a * ratio);
        const double tail = is_upper == (a * ratio > a) ? nearer : 1 - nearer;
        const double density = exp(-a * (ratio - 1 - log_ratio) - c);
        const double step = log(tail / target) * tail / density;
        log_ratio += is_upper ? fmin(step, 2 / fmin(a, 1)) : -step;
        if (!(fabs(step) * sqrt(fmax(a, 1)) > 1e-7)) /* it leaves an error of about its square */
            break;
    }
    return exp(log_ratio);
}

static void quantile(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                     double *values)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++)
        values[i] =
            rows->predicted[i] * ratio_quantile(shape_of(scale_of_row(rows, i)), probabilities[i]);
}

/* At a tiny shape a draw may underflow, but it has to stay above 0. */
static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++) {
        const double a = shape_of(scale_of_row(rows, i));
        values[i] = rows->predicted[i] * fmax(gsl_ran_gamma(rng, a, 1 / a), 1e-280);
    }
}

VECTORISED static double sum_gamma_deviances(const emd_law_rows *rows, const void *unused)
{
    (void)unused;
    const double *y = rows->observed, *mean = rows->predicted;
    const size_t n = rows->count;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += deviance_of(y[i] / mean[i]);
    return sum;
}

/* The best shape expects the mean deviance that the rows have. That is nearly linear in 1 / a, and
 * between 1 / 2a and 1 / a, so Newton's steps are taken in 1 / a = s^2. */
static int fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err)
{
    (void)law;
    const double deviance = mean_over_rows(rows, sum_gamma_deviances, NULL);
    if (check_ratio_measure(deviance, err))
        return -1;
    double variance = 2 * deviance;
    for (int i = 0; i < MOST_STEPS; i++) {
        const double a = 1 / variance;
        const double step = (deviance - mean_deviance(a)) / (a * a * shape_information(a));
        variance += step;
        if (!(fabs(step) > 1e-8 * variance))
            break;
    }
    *scale = sqrt(variance);
    return check_ratio_measure(*scale, err);
}

const emd_law_type emd_gamma_law = {.name = "gamma",
                                    .observations = EMD_POSITIVE,
                                    .predictions = EMD_POSITIVE,
                                    .losses = losses,
                                    .total_loss = sum_of_losses,
                                    .score = score,
                                    .root_information = root_information,
                                    .root_curvature = root_information,
                                    .distribution = distribution,
                                    .quantile = quantile,
                                    .draw = draw,
                                    .fit_scale = fit_scale};
