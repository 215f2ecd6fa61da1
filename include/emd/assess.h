/* What the criteria of one model are computed from: its fit, its evidence and its posterior. */
#ifndef EMD_ASSESS_H
#define EMD_ASSESS_H

#include <emd/evidence.h>
#include <emd/fit.h>
#include <emd/pointwise.h>

EMD_BEGIN_DECLS

#define EMD_DEFAULT_DRAWS 4000

/* The parts of an assessment. */
enum {
    EMD_NEEDS_FIT = 1,
    EMD_NEEDS_TEST = 2,
    EMD_NEEDS_EVIDENCE = 4,
    EMD_NEEDS_PARAMETERS = 8, /* their posterior */
    EMD_NEEDS_TOTALS = 16,    /* the log-likelihood at posterior draws */
    EMD_NEEDS_POINTS = 32,    /* the same for each observation */
    EMD_NEEDS_LOO = 64,
    EMD_NEEDS_FOLDS = 128, /* log-likelihoods from refits that left the observations out */
    EMD_NEEDS_EMD = 256,   /* the distribution of R, which a report adds */
    EMD_NEEDS_COUNT = 512, /* the number of parameters */
    EMD_NEEDS_POSTERIOR = EMD_NEEDS_PARAMETERS | EMD_NEEDS_TOTALS | EMD_NEEDS_POINTS,
    EMD_NEEDS_PRIORS = EMD_NEEDS_EVIDENCE | EMD_NEEDS_POSTERIOR
};

typedef struct {
    bool known;
    double value, se; /* NaN where undefined */
} emd_estimate;

typedef struct {
    size_t live_points;
    double dlogz;
    bool by_prior_mean; /* the evidence, that is; the posterior is always emd_evidence_sample()'s */
    size_t doublings;
    size_t draws; /* from the posterior, for WAIC and LOO */
} emd_assess_settings;

/* Where the best fit lies in a parameter's prior. */
typedef enum {
    EMD_WITHIN_PRIOR,
    EMD_AGAINST_EDGE, /* within two standard errors of a bound */
    EMD_IN_FAR_TAIL,  /* four standard deviations out in a normal or lognormal prior */
    EMD_OUTSIDE_PRIOR
} emd_prior_place;

typedef struct {
    double best; /* the fit, or else the best draw */
    double mean, sd;
    emd_distribution prior; /* as it was used: a default one is widened to take in the fit */
    emd_prior_place place;
} emd_parameter_summary;

typedef struct {
    const emd_model *model; /* NULL for draws or predictions that were made elsewhere */
    size_t observations;    /* rows, each with all its outputs */
    size_t parameter_count;
    unsigned has; /* the EMD_NEEDS_ flags of the parts that were computed */

    emd_fit fit;
    emd_estimate log_evidence;
    emd_prior_mean prior_mean; /* if its draws are above 0 */

    emd_parameter_summary *parameters; /* one for each of the model's */
    double information;                /* as in emd_posterior */
    bool mixed_poorly;                 /* likewise */
    double undefined_share;            /* likewise */
    size_t draw_count;
    double *draws;                 /* draw_count x parameter_count, equally weighted */
    emd_moments log_likelihood;    /* over the posterior */
    double log_likelihood_at_mean; /* of the parameters */

    emd_pointwise points;
    size_t reweighted; /* observations with a high Pareto k whose LOO is from the weighted draws */

    size_t test_count;
    double *test_losses; /* at the fit */
    emd_pointwise test_points;

    emd_estimate mean_r; /* of EMD's distribution */
} emd_assessment;

/* The first parameter that has no prior, or NULL. */
const emd_parameter *emd_missing_prior(const emd_model *model);

/* Compute the parts in `needs`, but for those that need a missing prior, or need `test` data when
 * that is NULL. `result` needs emd_assessment_free(), even after a failure. */
int emd_assess(const emd_model *model, const emd_table *data, const emd_table *test, unsigned needs,
               const emd_assess_settings *settings, emd_assessment *result, emd_context *context,
               emd_error *err) EMD_MUST_USE;
void emd_assessment_free(emd_assessment *result);

EMD_END_DECLS

#endif
