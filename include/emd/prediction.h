/* From a model's predictions to its observed and synthetic losses. */
#ifndef EMD_PREDICTION_H
#define EMD_PREDICTION_H

#include <emd/loss.h>
#include <emd/ppf.h>

#define EMD_DEFAULT_SYNTHETIC_COUNT 12000

typedef struct {
    size_t count;
    const double *values; /* [count]; or NULL for 0, where residuals are the observations */
    emd_loss loss;
    double scale;         /* of the noise; NaN to have emd_prediction_losses() fit it */
    const double *scales; /* [count], in place of `scale`; or NULL */
} emd_prediction;

/* The loss at each of `count` observations. `losses` may be `observed`. */
int emd_prediction_losses(emd_prediction *prediction, const double *observed, double *losses,
                          emd_error *err) EMD_MUST_USE;

/* observed - predicted, divided by each row's scale where the scale varies. */
void emd_prediction_residuals(const emd_prediction *prediction, const double *observed,
                              double *residuals);

/* What a comparison needs to know of those losses. It fills in `residuals` on the way. */
emd_loss_facts emd_prediction_facts(const emd_prediction *prediction, const double *observed,
                                    double *residuals);

/* The losses that the prediction's own noise would give, once its scale is known. `noise` holds n
 * residuals at scale 1, from emd_loss_noise_quantiles() or emd_loss_noise_draws(). Where the scale
 * varies, its values are spread evenly among them. */
int emd_prediction_synthetic_losses(const emd_prediction *prediction, size_t n, const double *noise,
                                    double *losses, emd_error *err) EMD_MUST_USE;

/* Both sets of losses and the facts, made into a candidate for emd_candidate_free(). */
int emd_candidate_from_prediction(emd_candidate *candidate, const char *name,
                                  emd_prediction *prediction, const double *observed, size_t n,
                                  const double *noise, emd_error *err) EMD_MUST_USE;

#endif
