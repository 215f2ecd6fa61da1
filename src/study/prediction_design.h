/* Experiments made from the predictions of the best model and of one rival. */
#ifndef STUDY_PREDICTION_DESIGN_H
#define STUDY_PREDICTION_DESIGN_H

#include "study/surrogate.h"

#include <emd/self_calibration.h>

/* `noise` is of the best model's residuals. It and the table must outlive the design, which needs
 * emd_design_free(), also after a failure. */
int design_from_predictions(emd_design *design, const emd_prediction_table *table, size_t rival,
                            const surrogate *noise, const emd_variation *vary, uint64_t seed,
                            emd_error *err) EMD_MUST_USE;

#endif
