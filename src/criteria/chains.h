/* The efficiency of Markov chains. */
#ifndef CRITERIA_CHAINS_H
#define CRITERIA_CHAINS_H

#include <stddef.h>

/* How many values of scratch relative_efficiency() needs for so many draws in all. */
size_t efficiency_room(size_t draws);

/* The effective sample size of the mean of exp l, over the number of draws, by Geyer's initial
 * monotone sequence on the halves of the chains, as in R's loo since 2.9. Chains count as far as
 * the shortest goes. */
double relative_efficiency(size_t chains, const size_t *lengths, const double *l, double *scratch);

#endif
