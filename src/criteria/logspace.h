/* Sums of exponentials that neither overflow nor underflow. */
#ifndef CRITERIA_LOGSPACE_H
#define CRITERIA_LOGSPACE_H

#include "model/exponential.h"

#include <stddef.h>

/* exp(x) for x <= 0, as a term beside exp(0). It stops short of underflow, which is slow. */
INLINE double exp_below(double x)
{
    return exp_within_range(x > -700 ? x : -700);
}

double largest_of(size_t n, const double *x);

/* ln sum exp x[i]; -infinity if they all are. */
double log_sum_exp(size_t n, const double *x);

/* Replace each x[i] by its share exp x[i] / sum exp x. Returns the logarithm of that sum. */
double exp_normalise(size_t n, double *x);

#endif
