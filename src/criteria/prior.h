/* A problem in its priors' own coordinates: each parameter, or its logarithm, is shifted and scaled
 * until its prior is uniform on [0, 1] or standard normal. Straight ridges stay straight there. */
#ifndef CRITERIA_PRIOR_H
#define CRITERIA_PRIOR_H

#include <emd/evidence.h>

typedef struct {
    bool is_logarithmic, is_normal;
    double origin, unit;
    double low, high; /* the coordinate's range, within the parameter's bounds */
    double mass;      /* of the prior on that range */
} prior_axis;

typedef struct {
    const emd_inference *problem;
    size_t dimensions;
    prior_axis axes[EMD_MAX_DIMENSIONS];
    double log_constant; /* of the prior's density */
    bool is_slow;        /* a likelihood takes long enough to pay for threads */
} prior_space;

/* The axis of a prior that is cut off at these values of the parameter. */
prior_axis prior_axis_of(const emd_distribution *prior, double low, double high);
double coordinate_of(const prior_axis *axis, double parameter);
double parameter_of(const prior_axis *axis, double coordinate);

/* The coordinate that has a share u of the prior on one side. */
double coordinate_at_share(const prior_axis *axis, double u);

int prior_space_open(prior_space *space, const emd_inference *problem, emd_error *err) EMD_MUST_USE;

/* Both are -infinity outside the prior, and never NaN. */
double log_prior_in(const prior_space *space, const double *point);
double log_likelihood_in(const prior_space *space, const double *point);

/* Turn the draws' coordinates into parameters. */
void leave_space(const prior_space *space, emd_posterior *posterior);

#endif
