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
    const double *values; /* [count]; or NULL for 0, where residuals are the observations */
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
 * predicted, divided by each row's scale where the scale varies. */
emd_loss_facts emd_prediction_facts(const emd_prediction *prediction, const double *observed,
                                    double *residuals);

/* Where synthetic losses come from. */
typedef struct {
    size_t count; /* per model: so many exact quantiles, or none */
    bool draw;    /* random draws, from the context's seed, in place of quantiles */
} emd_synthesis;

/* The losses that the prediction's own noise would give, once its scale is known. `noise` holds n
 * residuals at scale 1, from emd_loss_noise_quantiles() or emd_loss_noise_draws(). Where the scale
 * varies, its values are spread evenly among them. */
int emd_prediction_synthetic_losses(const emd_prediction *prediction, size_t n, const double *noise,
                                    double *losses, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
