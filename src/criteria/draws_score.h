/* From a model's draws to its assessment, and exact LOO from refits. */
#ifndef CRITERIA_DRAWS_SCORE_H
#define CRITERIA_DRAWS_SCORE_H

#include <emd/draws.h>

/* Compute the parts in `needs` that draws can give. With EMD_NEEDS_FOLDS, each column is from a fit
 * without it. An `r_eff` of 0 goes by the draws. `result` needs emd_assessment_free(), even after a
 * failure. */
int assess_draws(const emd_draws *draws, unsigned needs, double r_eff, emd_assessment *result,
                 emd_context *context, emd_error *err) EMD_MUST_USE;

typedef struct {
    size_t replaced;
    size_t reliable; /* of those, how many had a Pareto k that was not high */
} refit_count;

/* Replace the LOO of some observations by the exact value. Each column of `refits` is from a fit
 * that left out the observation which labels_find() gives for its name among `labels`, those of
 * the model. Their Pareto k becomes 0. Adds to `count`. */
int apply_refits(const emd_draws *refits, const emd_labels *labels, emd_assessment *model,
                 refit_count *count, emd_error *err) EMD_MUST_USE;

#endif
