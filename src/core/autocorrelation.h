/* How many neighbouring values of a series are worth one independent value. */
#ifndef CORE_AUTOCORRELATION_H
#define CORE_AUTOCORRELATION_H

#include <stddef.h>

/* The integrated autocorrelation time tau of x - subtracted, or of x if that is NULL: the variance
 * of the series' mean is tau times that of n >= 1 independent values. It is from 1 to n / 2. */
double autocorrelation_time(size_t n, const double *x, const double *subtracted);

/* The same for x, whose mean and largest deviation from it are known. */
double autocorrelation_time_about(size_t n, const double *x, double mean, double range);

#endif
