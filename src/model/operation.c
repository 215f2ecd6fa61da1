/* The operations of a formula, each over an array. */
#include "model/graph.h"

#include "model/exponential.h"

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

VECTORISED static void function(operation op, size_t n, const double *a, double *out)
{
    switch (op) {
    case OP_EXP:
        EACH(saturated(a[i], exp_within_range(a[i]), 0));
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
    default:
        EACH(erf(a[i]));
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
}
