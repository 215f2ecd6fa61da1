/* Importance sampling: independent draws from a mixture q, with the weights prior x likelihood / q.
 * Their mean is an unbiased evidence, and their scatter gives its error. */
#ifndef CRITERIA_IMPORTANCE_H
#define CRITERIA_IMPORTANCE_H

#include "criteria/mixture.h"
#include "criteria/prior.h"

/* Start with the first three fields, and zeros. */
typedef struct {
    const prior_space *space;
    const mixture *proposal;
    emd_context *context;
    emd_posterior draws; /* those that have weight, with the evidence and its error */
    size_t tries;        /* all the draws */
    double size;         /* how many independent ones they are worth */
    size_t streams;      /* how many have been used */
} importance_sample;

/* Add at least `count` draws. */
int importance_draw(importance_sample *sample, size_t count, emd_error *err) EMD_MUST_USE;

/* Forget the draws, as a change of the proposal requires. */
void importance_restart(importance_sample *sample);

/* Make room for so many draws in all. */
int posterior_resize(emd_posterior *posterior, size_t count, emd_error *err) EMD_MUST_USE;

/* Add a copy of draw i of `from`, which may be the same, with a new weight. */
void posterior_append(emd_posterior *posterior, const emd_posterior *from, size_t i, double weight);

#endif
