/* The operations of a formula, each over an array. */
#include "model/graph.h"

#include "model/exponential.h"

#include <gsl/gsl_sf_psi.h>

#if defined HAS_VECTOR_FORM && defined HAVE_LIBMVEC_2_35
HAS_VECTOR_FORM(erfc);
#endif

#define EACH(value)                                                                                \
    _Pragma("omp simd") for (size_t i = 0; i < n; i++) out[i] = (value);                           \
    break

/* Beyond its range, an exponential is within a few powers of 2 of the limits of a double. */
INLINE double saturated(double x, double value, double lowest)
{
    return x > EXP_RANGE ? INFINITY : x < -EXP_RANGE ? lowest : value;
}

/* Comparisons would otherwise hide an undefined operand. */
INLINE double unless_nan(double a, double b, double value)
{
    return isunordered(a, b) ? NAN : value;
}

INLINE double exponential_of(double x)
{
    return saturated(x, exp_within_range(x), 0);
}

VECTORISED static void arithmetic(operation op, size_t n, const double *a, const double *b,
                                  double *out)
{
    switch (op) {
    case OP_ADD:
        EACH(a[i] + b[i]);
    case OP_SUBTRACT:
        EACH(a[i] - b[i]);
    case OP_MULTIPLY:
        EACH(a[i] * b[i]);
    case OP_DIVIDE:
        EACH(a[i] / b[i]);
    case OP_POWER:
        EACH(pow(a[i], b[i]));
    case OP_MIN:
        EACH(unless_nan(a[i], b[i], a[i] < b[i] ? a[i] : b[i]));
    case OP_MAX:
        EACH(unless_nan(a[i], b[i], a[i] < b[i] ? b[i] : a[i]));
    case OP_LESS:
        EACH(unless_nan(a[i], b[i], a[i] < b[i] ? 1.0 : 0.0));
    case OP_EQUAL:
        EACH(unless_nan(a[i], b[i], a[i] == b[i] ? 1.0 : 0.0));
    case OP_WHEN:
        EACH(a[i] > 0 ? b[i] : a[i]);
    case OP_FLOOR:
        EACH(floor(a[i]));
    case OP_NEGATE:
        EACH(-a[i]);
    case OP_ABS:
        EACH(fabs(a[i]));
    case OP_SIGN:
        EACH(a[i] > 0 ? 1 : a[i] < 0 ? -1 : a[i]);
    default:
        EACH(sqrt(a[i]));
    }
}

/* ln Gamma(x) for x > 0, by Stirling's series. Below 12 it is taken at z = x + 12, and
 * Gamma(x) = Gamma(z) / (x (x + 1) ... (x + 11)). The absolute error there is about 1e-14. */
INLINE double positive_lgamma(double x)
{
    const double s = x * (x + 11); /* (x + k) (x + 11 - k) = s + k (11 - k) */
    const double product = s * (s + 10) * (s + 18) * (s + 24) * (s + 28) * (s + 30);
    const double z = x < 12 ? x + 12 : x, w = 1 / (z * z);
    const double series =
        1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680 - w * (1.0 / 1188))));
    const double half_log_two_pi = 0.91893853320467274;
    return (z - 0.5) * log(z) - z + half_log_two_pi + series / z - log(x < 12 ? product : 1);
}

/* The derivative of that. */
INLINE double positive_digamma(double x)
{
    const double s = x * (x + 11);
    const double sum =
        1 / s + 1 / (s + 10) + 1 / (s + 18) + 1 / (s + 24) + 1 / (s + 28) + 1 / (s + 30);
    const double z = x < 12 ? x + 12 : x, w = 1 / (z * z);
    const double series =
        1.0 / 12 - w * (1.0 / 120 - w * (1.0 / 252 - w * (1.0 / 240 - w * (1.0 / 132))));
    return log(z) - 0.5 / z - w * series - (x < 12 ? (2 * x + 11) * sum : 0);
}

VECTORISED static void function(operation op, size_t n, const double *a, double *out)
{
    switch (op) {
    case OP_EXP:
        EACH(exponential_of(a[i]));
    case OP_EXPM1:
        EACH(saturated(a[i], expm1_within_range(a[i]), -1));
    case OP_LOG:
        EACH(log(a[i]));
    case OP_LOG1P:
        EACH(log1p(a[i]));
    case OP_LOG2:
        EACH(log2(a[i]));
    case OP_LOG10:
        EACH(log10(a[i]));
    case OP_SIN:
        EACH(sin(a[i]));
    case OP_COS:
        EACH(cos(a[i]));
    case OP_TAN:
        EACH(tan(a[i]));
    case OP_ASIN:
        EACH(asin(a[i]));
    case OP_ACOS:
        EACH(acos(a[i]));
    case OP_ATAN:
        EACH(atan(a[i]));
    case OP_SINH:
        EACH(sinh(a[i]));
    case OP_COSH:
        EACH(cosh(a[i]));
    case OP_TANH:
        EACH(tanh(a[i]));
    case OP_LOGISTIC:
        EACH(1 / (1 + exponential_of(-a[i])));
    case OP_NORMCDF:
        EACH(erfc(-M_SQRT1_2 * a[i]) / 2);
    case OP_LGAMMA:
        EACH(positive_lgamma(a[i]));
    case OP_DIGAMMA:
        EACH(positive_digamma(a[i]));
    default:
        EACH(erf(a[i]));
    }
}

/* The series do not hold at 0 or below, or at infinity, so those rare rows are done again. */
static void mend_gammas(operation op, size_t n, const double *a, double *out)
{
    for (size_t i = 0; i < n; i++) {
        int sign;
        if (a[i] > 0 && a[i] < INFINITY)
            continue;
        if (op == OP_LGAMMA)
            out[i] = lgamma_r(a[i], &sign);
        else
            out[i] = isfinite(a[i]) && a[i] != floor(a[i]) ? gsl_sf_psi(a[i]) : NAN;
    }
}

VECTORISED static void multiply_add(size_t n, double factor, const double *x, const double *y,
                                    double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = factor * x[i] + y[i];
}

void operation_multiply_add(size_t n, double factor, const double *x, const double *y, double *out)
{
    multiply_add(n, factor, x, y, out);
}

void operation_apply(operation op, size_t n, const double *a, const double *b, double *out)
{
    if (op <= OP_SQRT)
        arithmetic(op, n, a, b, out);
    else
        function(op, n, a, out);
    if (op == OP_LGAMMA || op == OP_DIGAMMA)
        mend_gammas(op, n, a, out);
}
