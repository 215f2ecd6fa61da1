/* The synthetic losses of a model with several outputs. */
#ifndef EMD_OUTPUT_SUMS_H
#define EMD_OUTPUT_SUMS_H

#include <emd/prediction_table.h>
#include <stdint.h>

/* Fill in how->count quantiles or draws of a row's loss, the sum over its outputs, when each output
 * follows the model's law, independently of the others. The scales must be known. */
int synthesise_sums(const emd_prediction_table *table, const emd_predicted_model *model,
                    const emd_synthesis *how, uint64_t seed, double *losses, emd_error *err)
    EMD_MUST_USE;

#endif
