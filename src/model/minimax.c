/* The uniform law is the limit of the exponential power laws, whose density at z = e / s is
 * exp(-|z|^p) / (2 s Gamma(1 + 1/p)). At p = 2 that is Gauss's. The fit at each power is the start
 * for a higher one, which is Polya's way to a minimax fit, and serves any formula and scale.
 *
 * At each fit the mean of |z|^p is about 1 / p. So once p exceeds the number of rows, all of them
 * lie within the support. A parameter that the extreme rows leave free stays central. */
#include "model/minimax.h"

#include "core/vector.h"
#include "law/symmetric.h"

#include <gsl/gsl_sf_gamma.h>
#include <stdlib.h>

#define POWER_RATIO 4.0
#define LAST_POWER 0x1p35
/* Beyond this power, rounding may keep a descent from seeing that it has converged. */
#define SURE_POWER 1e4
/* A row far inside the support weighs this much, since a fit divides by the weights. */
#define LEAST_CURVATURE 1e-3

enum { STEPS_PER_POWER = 200 };

/* The law keeps p in place of degrees of freedom. */
static double power_of(const emd_law *law)
{
    return law->df;
}

/* |z|^p, kept from underflow, which is slow. */
INLINE double raised(double z, double p)
{
    const double exponent = p * log(fabs(z) + 1e-300);
    return exp(exponent < -500 ? -500 : exponent);
}

VECTORISED static void power_rho(size_t n, double p, double offset, double *z)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        z[i] = offset + raised(z[i], p);
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    const double p = power_of(law), log_normaliser = M_LN2 + gsl_sf_lngamma(1 + 1 / p);
    standardise(rows, 1, values);
    power_rho(rows->count, p, log_normaliser + constant_log_scale(rows), values);
    add_varying_log_scales(rows, values);
}

/* From z and 1 / s to psi / s and (z psi - 1) / s, where psi = rho'(z). */
VECTORISED static void power_score(size_t n, double p, double *for_prediction, double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = for_prediction[i], inverse = for_scale[i];
        const double psi = copysign(p * raised(z, p - 1), z);
        for_prediction[i] = psi * inverse;
        for_scale[i] = (z * psi - 1) * inverse;
    }
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    standardise(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    power_score(rows->count, power_of(law), for_prediction, for_scale);
}

/* From z and 1 / s to the roots of rho''(z) and of the curvature by ln s, each over s. */
VECTORISED static void power_curvature(size_t n, double p, double *for_prediction,
                                       double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = for_prediction[i], inverse = for_scale[i], u = p * raised(z, p - 2);
        for_prediction[i] = sqrt((p - 1) * u + LEAST_CURVATURE) * inverse;
        for_scale[i] = sqrt(p * u * z * z + LEAST_CURVATURE) * inverse;
    }
}

static void root_curvature(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                           double *for_scale)
{
    standardise(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    power_curvature(rows->count, power_of(law), for_prediction, for_scale);
}

/* The probability of a size above |z|. Well within the support, the density is flat. */
static double share_beyond(double z, double p)
{
    const double u = pow(fabs(z), p);
    if (u > 1e-17 && u < 700)
        return gsl_sf_gamma_inc_Q(1 / p, u);
    return u >= 700 ? 0 : 1 - fabs(z) / gsl_sf_gamma(1 + 1 / p);
}

/* For censored rows. */
static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    standardise(rows, 1, below);
    for (size_t i = 0; i < rows->count; i++) {
        const double z = below[i], tail = share_beyond(z, power_of(law)) / 2;
        below[i] = z > 0 ? 1 - tail : tail;
        above[i] = z > 0 ? tail : 1 - tail;
    }
}

VECTORISED static totals sum_powers(size_t n, const double *e, double unit, double p)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += raised(e[i] / unit, p);
    return (totals){.first = sum};
}

/* s^p = p mean |e|^p, in units of the largest residual. */
static int fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err)
{
    double largest;
    if (emd_uniform_law.fit_scale(law, rows, &largest, err))
        return -1;
    const double p = power_of(law);
    const double sum = reduce_residuals(SUMS, sum_powers, rows, largest, p).first;
    *scale = largest * pow(p * sum / (double)rows->count, 1 / p);
    return 0;
}

/* It has only what a descent needs. */
static const emd_law_type power_law = {.name = "exponential power",
                                       .is_additive = true,
                                       .losses = losses,
                                       .total_loss = sum_of_losses,
                                       .score = score,
                                       .root_information = root_curvature,
                                       .root_curvature = root_curvature,
                                       .distribution = distribution,
                                       .fit_scale = fit_scale};

emd_law nearly_uniform_law(void)
{
    return (emd_law){.type = &power_law, .df = LAST_POWER};
}

/* The fits approach their limit as 1 / p, so the last two foretell the next. Move there if that is
 * better, and leave the present point in `previous`. */
static void extrapolate(objective *f, fit_point *point, fit_point *previous)
{
    point_copy(f->model, f->trial, point);
    for (size_t j = 0; j < f->model->parameter_count; j++)
        f->trial->parameters[j] += (point->parameters[j] - previous->parameters[j]) / POWER_RATIO;
    point_copy(f->model, previous, point);
    objective_evaluate(f, point);
    objective_evaluate(f, f->trial);
    if (f->trial->loss < point->loss)
        point_copy(f->model, point, f->trial);
}

bool descend_minimax(objective *f, fit_point *point)
{
    emd_error ignored; /* without that point, the descents only take longer */
    fit_point *previous = points_new(f->model, 1, &ignored);
    const emd_law uniform = f->law;
    bool converged = false;
    f->law = (emd_law){.type = &power_law, .df = 2};
    descend(f, point, STEPS_PER_POWER);
    if (previous)
        point_copy(f->model, previous, point);
    while (power_of(&f->law) < LAST_POWER && isfinite(point->loss)) {
        f->law.df *= POWER_RATIO;
        if (previous)
            extrapolate(f, point, previous);
        if (descend(f, point, STEPS_PER_POWER) && power_of(&f->law) > SURE_POWER)
            converged = true;
    }
    free(previous);
    f->law = uniform;
    objective_evaluate(f, point);
    return converged && isfinite(point->loss);
}
