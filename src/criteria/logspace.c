#include "criteria/logspace.h"

VECTORISED static double maximum(size_t n, const double *x)
{
    double largest = -INFINITY;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < n; i++)
        largest = x[i] > largest ? x[i] : largest;
    return largest;
}

double largest_of(size_t n, const double *x)
{
    return maximum(n, x);
}

VECTORISED static double sum_of_exponentials(size_t n, const double *x, double shift)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += exp_below(x[i] - shift);
    return sum;
}

double log_sum_exp(size_t n, const double *x)
{
    const double largest = maximum(n, x);
    return isinf(largest) ? largest : largest + log(sum_of_exponentials(n, x, largest));
}

VECTORISED static void exponentiate(size_t n, double *x, double shift, double factor)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] = exp_below(x[i] - shift) * (x[i] - shift > -700 ? factor : 0);
}

double exp_normalise(size_t n, double *x)
{
    const double largest = maximum(n, x), sum = sum_of_exponentials(n, x, largest);
    exponentiate(n, x, largest, 1 / sum);
    return largest + log(sum);
}
