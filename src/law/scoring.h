/* The step from a prediction to its losses, in the parts that several models can share. */
#ifndef LAW_SCORING_H
#define LAW_SCORING_H

#include <emd/prediction.h>
#include <stdint.h>

/* Fit the scale to the residuals from emd_prediction_facts(). Where the scale varies, fit a common
 * factor, and keep the new scales in `room`. An exact prediction keeps the scale that it has. */
int refit_scale(emd_prediction *prediction, const double *residuals, double *room, emd_error *err)
    EMD_MUST_USE;

/* Turn those residuals into losses, in place. */
int score_residuals(emd_prediction *prediction, const double *observed, double *residuals,
                    emd_error *err) EMD_MUST_USE;

/* Makes synthetic losses for one model after another. Those of one loss share its quantiles. */
typedef struct {
    emd_synthesis how;
    uint64_t seed;
    double *noise;        /* [how.count], residuals at scale 1 */
    const emd_loss *loss; /* whose quantiles they are, or NULL */
} synthesiser;

/* `name` keys the model's random stream. */
int synthesise_losses(synthesiser *maker, const emd_prediction *prediction, const char *name,
                      double *losses, emd_error *err) EMD_MUST_USE;

#endif
