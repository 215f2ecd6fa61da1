/* A model and its data as a problem of inference. */
#ifndef CRITERIA_MODEL_PROBLEM_H
#define CRITERIA_MODEL_PROBLEM_H

#include <emd/evidence.h>
#include <emd/fit.h>
#include <stdatomic.h>

/* It points into itself, so do not copy it. */
typedef struct {
    emd_inference inference;
    const emd_table *data;
    const emd_likelihood *likelihood;
    emd_model confined; /* the model, with bounds that keep it within its priors */
    emd_parameter parameters[EMD_MAX_DIMENSIONS];
    emd_distribution priors[EMD_MAX_DIMENSIONS];
    double lows[EMD_MAX_DIMENSIONS], highs[EMD_MAX_DIMENSIONS];
    atomic_bool lacked_memory; /* a climb did, so a peak may have been missed */
} model_problem;

/* Every parameter needs a prior. One that is only a default is widened to take in the fit, which
 * may be one that failed. The arguments must outlive `problem`, which needs no freeing. */
int model_problem_open(model_problem *problem, const emd_model *model, const emd_table *data,
                       const emd_likelihood *likelihood, const emd_fit *fit, emd_error *err)
    EMD_MUST_USE;

#endif
