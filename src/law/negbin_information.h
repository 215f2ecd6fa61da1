/* A count's Fisher information about the dispersion a of the negative binomial law. It is
 * (mean / (1 + a mean))^2 times a factor, which is 1/2 at a = 0 and has no closed form. */
#ifndef LAW_NEGBIN_INFORMATION_H
#define LAW_NEGBIN_INFORMATION_H

#include <stddef.h>

/* Steps of the quadrature and the interpolation. They give about five digits, and two. */
#define FINE_STEP 0.25
#define ROUGH_STEP 1.0

void negbin_information_factors(size_t n, const double *means, double a, double step,
                                double *factors);

#endif
