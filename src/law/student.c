/* Student's law: rho(z) = ln(sqrt(df) B(df/2, 1/2)) + (df + 1)/2 ln(1 + z^2 / df). */
#include "core/vector.h"
#include "law/symmetric.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_gamma.h>

static double log_normaliser(double df)
{
    return log(df) / 2 + gsl_sf_lnbeta(df / 2, 0.5);
}

/* From u = z / sqrt(df). */
VECTORISED static void student_rho(size_t n, double offset, double weight, double *u)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        u[i] = offset + weight * log1p(u[i] * u[i]);
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    standardise(rows, sqrt(law->df), values);
    student_rho(rows->count, log_normaliser(law->df) + constant_log_scale(rows), (law->df + 1) / 2,
                values);
    add_varying_log_scales(rows, values);
}

/* From z and 1 / s to psi / s and (z psi - 1) / s, where psi = rho'(z). */
VECTORISED static void student_score(size_t n, double df, double *for_prediction, double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = for_prediction[i], inverse = for_scale[i];
        const double psi = (df + 1) * z / (df + z * z);
        for_prediction[i] = psi * inverse;
        for_scale[i] = (z * psi - 1) * inverse;
    }
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    standardise(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    student_score(rows->count, law->df, for_prediction, for_scale);
}

static void root_information(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    divide_by_scales(rows, sqrt((law->df + 1) / (law->df + 3)), for_prediction);
    divide_by_scales(rows, sqrt(2 * law->df / (law->df + 3)), for_scale);
}

/* From z and 1 / s. The prediction's curvature is psi / z, which unlike rho'' is never negative. */
VECTORISED static void student_curvature(size_t n, double df, double *for_prediction,
                                         double *for_scale)
{
    const double root = sqrt(2 * df / (df + 3));
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = for_prediction[i], inverse = for_scale[i];
        for_prediction[i] = sqrt((df + 1) / (df + z * z)) * inverse;
        for_scale[i] = root * inverse;
    }
}

static void root_curvature(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                           double *for_scale)
{
    standardise(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    student_curvature(rows->count, law->df, for_prediction, for_scale);
}

static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    standardise(rows, 1, below);
    for (size_t i = 0; i < rows->count; i++) {
        above[i] = gsl_cdf_tdist_Q(below[i], law->df);
        below[i] = gsl_cdf_tdist_P(below[i], law->df);
    }
}

static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    for (size_t i = 0; i < rows->count; i++)
        values[i] = gsl_ran_tdist(rng, law->df);
    shift_and_scale(rows, values);
}

/* The sum of w = z^2 / (df + z^2) at z = e / s, and minus its derivative by ln s. */
VECTORISED static totals sum_weights(size_t n, const double *e, double df, double s)
{
    const double inverse = 1 / s;
    double sum = 0, change = 0;
#pragma omp simd reduction(+ : sum, change)
    for (size_t i = 0; i < n; i++) {
        const double z = e[i] * inverse, squared = z * z < 1e300 ? z * z : 1e300;
        const double w = squared / (df + squared);
        sum += w;
        change += 2 * w * (1 - w);
    }
    return (totals){sum, change};
}

/* The likelihood has a maximum only if more than one row in df + 1 is not predicted exactly. */
static bool has_best_scale(const emd_law_rows *rows, double df)
{
    size_t inexact = 0;
    for (size_t i = 0; i < rows->count; i++) {
        inexact += rows->observed[i] != (rows->predicted ? rows->predicted[i] : 0);
        if ((double)inexact * (df + 1) > (double)rows->count)
            return true;
    }
    return false;
}

/* The likelihood is greatest where the mean weight is 1 / (df + 1). It falls as s grows, so
 * Newton's steps in ln s are kept within a shrinking bracket. */
static double best_scale(const emd_law_rows *rows, double df, const residual_sizes *sizes)
{
    const double n = (double)rows->count;
    double low = log(DBL_MIN), x = log(sizes->mean);
    double high = log(sizes->root_mean_square) + log(n) / 2 + 1; /* above every |e| */
    for (int i = 0; i < 200; i++) {
        const totals weights = reduce_residuals(SUMS, sum_weights, rows, df, exp(x));
        const double excess = weights.first / n - 1 / (df + 1);
        const double step = excess / (weights.second / n);
        if (fabs(step) < 1e-7) /* it leaves an error of about its square */
            return exp(x + step);
        if (excess > 0)
            low = x;
        else
            high = x;
        x = x + step > low && x + step < high ? x + step : (low + high) / 2;
    }
    return exp(x);
}

static int fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err)
{
    residual_sizes sizes;
    if (measure_residuals(rows, &sizes, err))
        return -1;
    *scale = has_best_scale(rows, law->df) ? best_scale(rows, law->df, &sizes) : 0;
    return check_fitted_scale(*scale, err);
}

/* The t above which |T| has probability `tail`, from the quantile at a tail larger by `step`.
 * Newton steps with a second-order term need one evaluation; GSL's inverse starts afresh. */
static double next_student_quantile(double df, double normaliser, double t, double step,
                                    double tail)
{
    for (int i = 0; i < 200; i++) {
        const double density = 2 * exp(-normaliser - (df + 1) / 2 * log1p(t * t / df));
        const double newton = step / density, bend = (df + 1) * t / (df + t * t) * newton;
        t += newton * (1 + fmin(bend, 1) / 2);
        if (fabs(newton) <= 1e-6 * t)
            break;
        step = 2 * gsl_cdf_tdist_Q(t, df) - tail;
    }
    return t;
}

/* GSL's inverse fails to converge below one degree of freedom. */
static void quantile(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                     double *values)
{
    const double normaliser = log_normaliser(law->df);
    for (size_t i = 0; i < rows->count; i++) {
        const double p = probabilities[i], tail = 2 * fmin(p, 1 - p);
        if (law->df >= 1 || tail == 0)
            values[i] = gsl_cdf_tdist_Pinv(p, law->df);
        else
            values[i] =
                copysign(next_student_quantile(law->df, normaliser, 0, 1 - tail, tail), p - 0.5);
    }
    shift_and_scale(rows, values);
}

static void size_quantiles(const emd_law *law, size_t n, size_t first, size_t count, double *sizes)
{
    const double df = law->df, step = 1 / (double)(n + 1), normaliser = log_normaliser(df);
    for (size_t i = 0; i < count; i++) {
        const double tail = (double)(n - first - i) * step;
        if (df == 1)
            sizes[i] = 1 / tan(M_PI_2 * tail);
        else if (i == 0)
            sizes[i] = next_student_quantile(df, normaliser, 0, (double)(first + 1) * step, tail);
        else
            sizes[i] = next_student_quantile(df, normaliser, sizes[i - 1], step, tail);
    }
}

const emd_law_type emd_student_law = {.name = "student",
                                      .is_additive = true,
                                      .scale_is_slow = true,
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
