/* What a level of confidence amounts to for a fit. */
#ifndef MODEL_CONFIDENCE_H
#define MODEL_CONFIDENCE_H

#include <emd/model.h>

typedef struct {
    double errors;   /* an interval reaches so many standard errors either way */
    double deviance; /* or as far as twice the log-likelihood falls by this */
    double noise;    /* the factor by which the fitted scale understates the noise */
    bool is_student; /* `errors` is a quantile of Student's t, not of the normal distribution */
} confidence;

confidence confidence_of(const emd_model *model, size_t rows, double level);

#endif
