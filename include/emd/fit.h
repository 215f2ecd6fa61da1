/* Maximum likelihood. The calls are thread-safe, give the same result on any number of threads,
 * and start none for fewer than 100000 rows. */
#ifndef EMD_FIT_H
#define EMD_FIT_H

#include <emd/model.h>

typedef struct {
    double parameters[EMD_MAX_PARAMETERS];
    /* Standard errors from the expected information. Where the scale is a fitted constant, or a
     * fitted multiple of weights, those of the prediction's p parameters are widened by
     * sqrt(n / (n - p)), as is usual in least squares. */
    double errors[EMD_MAX_PARAMETERS];
    double log_likelihood; /* -infinity if no point was found where the model is defined */
    bool exact;            /* the residuals are rounding errors, so the scale means nothing */
} emd_fit;

/* Climb from the parameters' starting values; where some are missing, or lead nowhere, search
 * for others. Fails, naming the model, unless it ends at a maximum that determines every
 * parameter. Even then `fit` holds the best point that was seen. */
int emd_model_fit(const emd_model *model, const emd_data *data, emd_fit *fit, emd_error *err)
    EMD_MUST_USE;

/* The same from one point, with a value for every parameter, and no search. */
int emd_model_fit_from(const emd_model *model, const emd_data *data, const double *start,
                       emd_fit *fit, emd_error *err) EMD_MUST_USE;

#endif
