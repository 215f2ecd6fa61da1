/* A model's synthetic losses when all its scales are multiplied by a factor, as they are in each
 * experiment that fits them anew. */
#ifndef STUDY_RESCALED_LOSSES_H
#define STUDY_RESCALED_LOSSES_H

#include <emd/prediction_table.h>

enum { FACTOR_NODES = 257 };

/* Give it the first two, and zeros. */
typedef struct {
    const emd_prediction_table *table;
    const emd_predicted_model *model;
    double *nodes[FACTOR_NODES]; /* the losses at some factors, each found when first needed */
} rescaled_losses;

/* What a factor of 1 stands for: the scale itself, unless that is 0. */
static inline double reference_scale(double scale)
{
    return scale > 0 ? scale : 1e-3;
}

/* Give EMD_DEFAULT_SYNTHETIC_COUNT losses. With several outputs, `log_factor` is the mean of
 * theirs. Threads may call it at once. */
int rescaled_losses_at(rescaled_losses *known, double log_factor, double *losses, emd_error *err)
    EMD_MUST_USE;

void rescaled_losses_free(rescaled_losses *known);

#endif
