#ifndef CRITERIA_REWEIGH_H
#define CRITERIA_REWEIGH_H

#include <emd/evidence.h>
#include <emd/model.h>
#include <emd/pointwise.h>

/* Recompute the values of influential observations from all the weighted draws. `likelihood` has
 * room for every thread. Gives how many of those with a high Pareto k now have a sound LOO. */
int reweigh_influential(const emd_likelihood *likelihood, const emd_posterior *posterior,
                        emd_pointwise *points, size_t *reweighted, emd_error *err) EMD_MUST_USE;

#endif
