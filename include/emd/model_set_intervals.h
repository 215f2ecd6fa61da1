/* Tables of the uncertainty in a set of fitted models. Each call writes the header and the rows. */
#ifndef EMD_MODEL_SET_INTERVALS_H
#define EMD_MODEL_SET_INTERVALS_H

#include <emd/intervals.h>
#include <emd/model_set.h>

EMD_BEGIN_DECLS

/* The columns are model, parameter, and one for each name of a parameter in any model. A cell is
 * NaN where the row's model has no such parameter. */
int emd_model_set_write_covariance(const emd_model_set *set, emd_writer *writer, emd_error *err)
    EMD_MUST_USE;

/* The columns of `wanted`, and then each model's emd_predict_bands() as MODEL, MODEL.low,
 * MODEL.high, MODEL.new_low and MODEL.new_high. With several outputs MODEL[OUTPUT] stands for
 * MODEL. A set with no parameters need not have been fitted. */
int emd_model_set_write_bands(const emd_model_set *set, size_t fitted_rows, const emd_table *wanted,
                              double level, emd_writer *writer, emd_context *context,
                              emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
