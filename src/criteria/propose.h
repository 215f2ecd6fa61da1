/* New points for nested sampling: draws from the prior above a level of likelihood. */
#ifndef CRITERIA_PROPOSE_H
#define CRITERIA_PROPOSE_H

#include "criteria/bound.h"
#include "criteria/prior.h"

/* Every point has a uniform label that breaks ties, so plateaus shrink like anything else. */
typedef struct {
    double log_likelihood, label;
} level;

static inline bool is_above(level a, level b)
{
    return a.log_likelihood > b.log_likelihood ||
           (a.log_likelihood == b.log_likelihood && a.label > b.label);
}

/* What the threads share while they propose. Points are in the unit cube. */
typedef struct {
    const prior_space *space;
    size_t count;
    double *points; /* count x dimensions */
    level *levels;  /* count */
    level floor;    /* the lowest of them */
    bound bound;
    size_t slice_steps; /* in a walk */
} live_set;

typedef struct {
    const gsl_rng *rng;
    size_t calls; /* of the likelihood so far */
} proposer;

/* At a point of the unit cube. Never NaN. */
double log_likelihood_at(const prior_space *space, proposer *p, const double *shares);

/* One try from the bound. It may well be below the floor. */
level propose_from_bound(const live_set *live, proposer *p, double *point);

/* A walk of slice steps from the live point `start`, which stays above the floor. */
level propose_by_slices(const live_set *live, proposer *p, size_t start, double *point);

#endif
