/* The step from a prediction to its losses, in the parts that several models can share. */
#ifndef LAW_SCORING_H
#define LAW_SCORING_H

#include <emd/prediction.h>
#include <stdint.h>

/* Fit the scale, given the residuals from emd_prediction_facts(). Where it varies, fit a common
 * factor, and keep the new scales in `room`. A prediction that has no best scale, such as an exact
 * one, keeps the scale that it has. */
int refit_scale(emd_prediction *prediction, const double *observed, const double *residuals,
                double *room, emd_error *err) EMD_MUST_USE;

/* Turn those residuals into losses, in place. */
int score_residuals(emd_prediction *prediction, const double *observed, double *residuals,
                    emd_error *err) EMD_MUST_USE;

/* Makes synthetic losses for one model after another. Those of one loss share its quantiles. */
typedef struct {
    emd_synthesis how;
    uint64_t seed;
    const double *observed; /* for the times of censored rows */
    double *noise;          /* [how.count], residuals at scale 1 */
    const emd_loss *loss;   /* whose quantiles they are, or NULL */
} synthesiser;

/* `name` keys the model's random stream. */
int synthesise_losses(synthesiser *maker, const emd_prediction *prediction, const char *name,
                      double *losses, emd_error *err) EMD_MUST_USE;

#endif
