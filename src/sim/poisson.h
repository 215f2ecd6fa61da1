#ifndef SIM_POISSON_H
#define SIM_POISSON_H

#include <gsl/gsl_rng.h>

/* A Poisson count for any finite mean >= 0, in constant time. gsl_ran_poisson() wraps around
 * at 2^32, and its time grows with the mean. */
double poisson_draw(const gsl_rng *rng, double mean);

#endif
