/* From a model and data to its criteria. */
#ifndef EMD_ASSESS_H
#define EMD_ASSESS_H

#include <emd/criteria.h>
#include <emd/evidence.h>
#include <emd/fit.h>

#define EMD_DEFAULT_DRAWS 4000

typedef struct {
    unsigned needs;        /* the EMD_NEEDS_ flags of the criteria that are wanted */
    const emd_table *test; /* held-out data, or NULL */
    uint64_t seed;
    size_t live_points;
    double dlogz;
    bool by_prior_mean; /* the evidence, that is; the posterior is always by nested sampling */
    size_t doublings;
    size_t draws; /* the most that are resampled for WAIC and LOO */
} emd_assess_settings;

/* Where the best fit lies in a parameter's prior. */
typedef enum {
    EMD_WITHIN_PRIOR,
    EMD_AGAINST_EDGE, /* within two posterior standard deviations of a bound */
    EMD_IN_FAR_TAIL,  /* four standard deviations out in a normal or lognormal prior */
    EMD_OUTSIDE_PRIOR
} emd_prior_place;

typedef struct {
    double best; /* the fit, or else the best draw */
    double mean, sd;
    emd_prior_place place;
} emd_parameter_summary;

typedef struct {
    emd_scores scores;
    emd_fit fit;               /* if EMD_LOGLIK is known */
    emd_prior_mean prior_mean; /* if its draws are above 0 */
    bool mixed_poorly;         /* as in emd_posterior */
    emd_parameter_summary parameters[EMD_MAX_DIMENSIONS];
    emd_pointwise points, test_points;
    size_t mended; /* observations with a high Pareto k whose LOO came from the weighted draws */
    size_t test_count;
    double *test_losses; /* at the fit, if EMD_RISK is known */
} emd_assessment;

/* The first parameter that has no prior, or NULL. */
const emd_parameter *emd_missing_prior(const emd_model *model);

/* Compute what is wanted, but for what needs a missing prior, missing test data or other models.
 * `progress`, which may be NULL, gains `share`. `result` needs emd_assessment_free(), even after
 * a failure. */
int emd_assess(const emd_model *model, const emd_table *data, const emd_assess_settings *settings,
               emd_assessment *result, emd_progress *progress, double share, emd_error *err)
    EMD_MUST_USE;
void emd_assessment_free(emd_assessment *result);

#endif
