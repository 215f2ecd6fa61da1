/* From a model's predictions to its observed and synthetic losses. */
#ifndef EMD_PREDICTION_H
#define EMD_PREDICTION_H

#include <emd/facts.h>
#include <emd/loss.h>

EMD_BEGIN_DECLS

#define EMD_DEFAULT_SYNTHETIC_COUNT 12000
#define EMD_MAX_LOSS 1e300

typedef struct {
    size_t count;
    const double *values; /* [count]; or, for additive noise, NULL for 0 */
    emd_loss loss;
    double scale;                    /* of the noise; NaN to have emd_prediction_losses() fit it */
    const double *scales;            /* [count], in place of `scale`; or NULL */
    const double *trials, *censored; /* [count] or NULL, as in emd_law_rows */
} emd_prediction;

/* The prediction as its law reads it. `observed` may be NULL. */
emd_law_rows emd_prediction_rows(const emd_prediction *prediction, const double *observed);

/* The loss at each of `count` observations. `losses` may be `observed`. */
int emd_prediction_losses(emd_prediction *prediction, const double *observed, double *losses,
                          emd_error *err) EMD_MUST_USE;

/* What a comparison needs to know of those losses. On the way it fills in `residuals`: observed -
 * predicted for additive noise, and ln(observed / predicted) for other densities, each divided by
 * its row's scale where the scale varies; for counts, Pearson's; under censoring, the scores of the
 * predictions, in standard deviations. */
emd_loss_facts emd_prediction_facts(const emd_prediction *prediction, const double *observed,
                                    double *residuals);

/* Randomised quantile residuals, which are standard normal if the prediction is right. Its scale
 * must be known. `rng` is used only for counts and censored rows. */
void emd_prediction_quantile_residuals(const emd_prediction *prediction, const double *observed,
                                       const gsl_rng *rng, double *residuals);

/* Where synthetic losses come from. */
typedef struct {
    size_t count; /* per model: so many exact quantiles, or none */
    bool draw;    /* random draws, from the context's seed, in place of quantiles */
} emd_synthesis;

/* n losses that the prediction's own law would give, once its scale is known: random draws or, if
 * `rng` is NULL, the quantiles at i / (n + 1) of the mixture of the rows' distributions of loss.
 * `observed` is read only if rows are censored, for the times at which to censor these too. */
int emd_prediction_synthesise(const emd_prediction *prediction, const double *observed, size_t n,
                              const gsl_rng *rng, double *losses, emd_error *err) EMD_MUST_USE;

/* A short cut for additive noise and no censoring, where many predictions can share `noise`: n
 * residuals at scale 1, from emd_loss_noise_quantiles() or emd_loss_noise_draws(). Where the scale
 * varies, its values are spread evenly among them. */
int emd_prediction_synthetic_losses(const emd_prediction *prediction, size_t n, const double *noise,
                                    double *losses, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
