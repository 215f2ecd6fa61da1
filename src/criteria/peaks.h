/* The posterior's peaks, each with Laplace's approximation to its shape and its evidence. */
#ifndef CRITERIA_PEAKS_H
#define CRITERIA_PEAKS_H

#include "criteria/mixture.h"
#include "criteria/prior.h"

typedef struct {
    size_t count; /* their shapes are the first components of a mixture */
    double log_likelihoods[MOST_PEAKS], log_masses[MOST_PEAKS];
    bool too_many; /* to list them all */
} peak_list;

/* Climb from the problem's known optima, and from points that nested sampling left. Those are in
 * the space's coordinates. Adds a component to the empty `shapes` for each peak that matters. */
int find_peaks(const prior_space *space, const emd_posterior *explored, uint64_t seed,
               peak_list *peaks, mixture *shapes, emd_error *err) EMD_MUST_USE;

#endif
