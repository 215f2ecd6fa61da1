#include <emd/loss.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/statistics.h"
#include "core/vector.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_gamma.h>
#include <stdbool.h>

const char *const emd_loss_names[] = {"gaussian", "cauchy",   "laplace", "student",
                                      "squared",  "absolute", NULL};

emd_loss emd_loss_noise(const emd_loss *loss)
{
    switch (loss->kind) {
    case EMD_CAUCHY:
        return (emd_loss){EMD_STUDENT, 1};
    case EMD_SQUARED:
        return (emd_loss){EMD_GAUSSIAN, 0};
    case EMD_ABSOLUTE:
        return (emd_loss){EMD_LAPLACE, 0};
    default:
        return *loss;
    }
}

static bool ignores_scale(const emd_loss *loss)
{
    return loss->kind == EMD_SQUARED || loss->kind == EMD_ABSOLUTE;
}

/* Minus the log density at 0, at scale 1. */
static double log_normaliser(const emd_loss *noise)
{
    return noise->kind == EMD_GAUSSIAN  ? log(2 * M_PI) / 2
           : noise->kind == EMD_LAPLACE ? M_LN2
                                        : log(noise->df) / 2 + gsl_sf_lnbeta(noise->df / 2, 0.5);
}

/* q = offset + weight g(e * inverse_scale), with g(z) = z^2, |z| or ln(1 + z^2). */
VECTORISED static void evaluate(emd_loss_kind shape, double offset, double weight,
                                double inverse_scale, size_t n, const double *e, double *q)
{
    if (shape == EMD_GAUSSIAN) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            q[i] = offset + weight * (e[i] * inverse_scale) * (e[i] * inverse_scale);
    } else if (shape == EMD_LAPLACE) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            q[i] = offset + weight * fabs(e[i] * inverse_scale);
    } else {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            q[i] = offset + weight * log1p((e[i] * inverse_scale) * (e[i] * inverse_scale));
    }
}

void emd_loss_values(const emd_loss *loss, double scale, size_t n, const double *residuals,
                     double *losses)
{
    const emd_loss noise = emd_loss_noise(loss);
    if (ignores_scale(loss))
        evaluate(noise.kind, 0, 1, 1, n, residuals, losses);
    else if (noise.kind == EMD_STUDENT)
        evaluate(noise.kind, log_normaliser(&noise) + log(scale), (noise.df + 1) / 2,
                 1 / (scale * sqrt(noise.df)), n, residuals, losses);
    else
        evaluate(noise.kind, log_normaliser(&noise) + log(scale),
                 noise.kind == EMD_GAUSSIAN ? 0.5 : 1, 1 / scale, n, residuals, losses);
}

VECTORISED static void divide(size_t n, const double *e, const double *scales, double *z)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        z[i] = e[i] / scales[i];
}

VECTORISED static void add_logarithms(size_t n, const double *scales, double *q)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        q[i] += log(scales[i]);
}

void emd_loss_values_scaled(const emd_loss *loss, const double *scales, size_t n,
                            const double *residuals, double *losses)
{
    if (ignores_scale(loss)) {
        emd_loss_values(loss, 1, n, residuals, losses);
        return;
    }
    divide(n, residuals, scales, losses);
    emd_loss_values(loss, 1, n, losses, losses);
    add_logarithms(n, scales, losses);
}

/* The sums of |z| and z^2, at z = (e - centre) / unit. */
VECTORISED static totals sum_moments(size_t n, const double *e, double centre, double unit)
{
    const double inverse = 1 / unit;
    double absolute = 0, squared = 0;
#pragma omp simd reduction(+ : absolute, squared)
    for (size_t i = 0; i < n; i++) {
        const double z = (e[i] - centre) * inverse;
        absolute += fabs(z);
        squared += z * z;
    }
    return (totals){absolute, squared};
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

/* The likelihood is greatest where the mean weight is 1 / (df + 1). It falls as s grows, so
 * Newton's steps in ln s are kept within a shrinking bracket. Returns 0 if there is no root. */
static double student_scale(size_t n, const double *e, double df, double largest, double guess)
{
    size_t inexact = 0;
    for (size_t i = 0; i < n && (double)inexact * (df + 1) <= (double)n; i++)
        inexact += e[i] != 0;
    if ((double)inexact * (df + 1) <= (double)n)
        return 0;
    double low = log(DBL_MIN), high = log(largest) + 1, x = log(guess);
    for (int i = 0; i < 200; i++) {
        const totals weights = run_slices(SUMS, sum_weights, n, e, df, exp(x));
        const double excess = weights.first / (double)n - 1 / (df + 1);
        const double step = excess / (weights.second / (double)n);
        if (fabs(step) < 1e-9)
            return exp(x + step);
        *(excess > 0 ? &low : &high) = x;
        x = x + step > low && x + step < high ? x + step : (low + high) / 2;
    }
    return exp(x);
}

int emd_loss_fit_scale(const emd_loss *loss, size_t n, const double *residuals, double *scale,
                       emd_error *err)
{
    const emd_loss noise = emd_loss_noise(loss);
    const double largest = largest_deviation(n, residuals, 0);
    if (largest < DBL_MIN)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "the prediction is exact, so the noise scale would be 0");
    const totals moments = run_slices(SUMS, sum_moments, n, residuals, 0, largest);
    if (!isfinite(moments.second))
        return EMD_FAIL(err, EMD_BAD_DATA, "a residual is not finite");
    *scale = largest * (noise.kind == EMD_GAUSSIAN ? sqrt(moments.second / (double)n)
                                                   : moments.first / (double)n);
    if (noise.kind == EMD_STUDENT)
        *scale = student_scale(n, residuals, noise.df, largest, *scale);
    if (*scale < DBL_MIN)
        return EMD_FAIL(
            err, EMD_BAD_DATA,
            "the prediction is exact at so many points that the noise scale would be 0");
    return 0;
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

static void fill_quantiles(const emd_loss *noise, size_t n, size_t first, size_t stop,
                           double *residuals)
{
    const double step = 1 / (double)(n + 1), normaliser = log_normaliser(noise);
    for (size_t i = first; i < stop; i++) {
        const double tail = (double)(n - i) * step;
        if (noise->kind == EMD_GAUSSIAN)
            residuals[i] = gsl_cdf_ugaussian_Qinv(tail / 2);
        else if (noise->kind == EMD_LAPLACE)
            residuals[i] = -log(tail);
        else if (noise->df == 1)
            residuals[i] = 1 / tan(M_PI_2 * tail);
        else /* on from the last quantile, or else from 0 */
            residuals[i] =
                next_student_quantile(noise->df, normaliser, i > first ? residuals[i - 1] : 0,
                                      i > first ? step : (double)(i + 1) * step, tail);
    }
}

void emd_loss_noise_quantiles(const emd_loss *loss, size_t n, double *residuals)
{
    const emd_loss noise = emd_loss_noise(loss);
#pragma omp parallel for schedule(dynamic) if (n > THREADED_ITEMS)
    for (size_t first = 0; first < n; first += THREADED_ITEMS)
        fill_quantiles(&noise, n, first, smaller(first + THREADED_ITEMS, n), residuals);
}

void emd_loss_noise_draws(const emd_loss *loss, const gsl_rng *rng, size_t n, double *residuals)
{
    const emd_loss noise = emd_loss_noise(loss);
    for (size_t i = 0; i < n; i++)
        residuals[i] = noise.kind == EMD_GAUSSIAN  ? gsl_ran_gaussian_ziggurat(rng, 1)
                       : noise.kind == EMD_LAPLACE ? gsl_ran_laplace(rng, 1)
                                                   : gsl_ran_tdist(rng, noise.df);
}
