#ifndef MODEL_DOT_H
#define MODEL_DOT_H

#include "core/vector.h"

#include <stddef.h>

INLINE double dot_product(size_t n, const double *a, const double *b)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

#endif
