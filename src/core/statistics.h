/* Summaries of an array of n >= 1 values. */
#ifndef CORE_STATISTICS_H
#define CORE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

/* Exact for constant values. */
double mean_of(size_t n, const double *x);

/* The standard deviation about a known mean, with divisor n - 1; 0 for one value. */
double sd_about(size_t n, const double *x, double mean);

/* The largest |x - centre|. */
double largest_deviation(size_t n, const double *x, double centre);

bool all_equal(size_t n, const double *x);

#endif
