#ifndef CRITERIA_NESTED_H
#define CRITERIA_NESTED_H

#include "criteria/prior.h"

size_t fewest_live_points(size_t dimensions);

/* emd_nested_sample(), with the draws in the space's coordinates. Short walks find the posterior at
 * a fraction of the cost, but make the evidence no more than a guide. */
int nested_run(const prior_space *space, size_t live_points, double dlogz, bool short_walks,
               emd_posterior *posterior, emd_context *context, emd_error *err) EMD_MUST_USE;

#endif
