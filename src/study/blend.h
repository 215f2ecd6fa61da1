/* Observations whose truth is a blend of two predictions of one output, (1 - w) a + w b. */
#ifndef STUDY_BLEND_H
#define STUDY_BLEND_H

#include "study/surrogate.h"

/* What is drawn for an experiment. The level multiplies the noise. */
typedef enum { WEIGHT, LEVEL, OFFSET, GAIN, BLEND_CONDITIONS } blend_condition;

typedef struct {
    const double *residuals; /* the surrogate's table */
    bool shares_scale;       /* b's noise is as large as a's */

    /* For densities. A model's quantile at a score is its prediction plus, or in logarithms times,
     * its scale times its shape there. */
    double shapes[2][SCORE_KNOTS];
    bool in_logs[2];
    double least; /* observation, if either law is of positive values; else -infinity */
} blend;

/* `pair` is a and b, with their scales known. If both scales are fitted under one law, b's holds
 * its misfit too, and so the blend takes its noise from a. */
void blend_prepare(blend *truth, const emd_prediction pair[2], bool scales_are_fitted,
                   const double *observed, const double *residuals);

/* Turn a score for each row of `pair` into an observation, in place. The rows may be any selection
 * of those that the blend was prepared on. */
void blend_observe(const blend *truth, const emd_prediction pair[2],
                   const double conditions[BLEND_CONDITIONS], double *values);

#endif
