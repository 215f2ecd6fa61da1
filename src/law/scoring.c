#include "law/scoring.h"

#include "law/scale_search.h"

#include <emd/censoring.h>
#include <emd/random.h>

/* Whether a row's loss depends only on its residual and its scale. */
static bool residuals_suffice(const emd_prediction *prediction)
{
    return emd_loss_law(&prediction->loss).type->is_additive && !prediction->censored;
}

static int fit_scale_or_factor(const emd_prediction *prediction, const double *observed,
                               const double *residuals, double *fitted, emd_error *err)
{
    if (residuals_suffice(prediction))
        return emd_loss_fit_scale(&prediction->loss, prediction->count, residuals, fitted, err);
    const emd_law law = emd_loss_law(&prediction->loss);
    const emd_law_rows rows = emd_prediction_rows(prediction, observed);
    if (rows.scales)
        return search_scale_factor(&law, &rows, emd_censored_score, 1, fitted, err);
    return emd_censored_fit_scale(&law, &rows, fitted, err);
}

int refit_scale(emd_prediction *prediction, const double *observed, const double *residuals,
                double *room, emd_error *err)
{
    const emd_law law = emd_loss_law(&prediction->loss);
    double fitted;
    if (!emd_law_has_scale(&law))
        return 0;
    if (fit_scale_or_factor(prediction, observed, residuals, &fitted, err))
        return err->cause == EMD_BAD_DATA ? 0 : -1;
    if (!prediction->scales) {
        prediction->scale = fitted;
        return 0;
    }
    for (size_t i = 0; i < prediction->count; i++)
        room[i] = fitted * prediction->scales[i];
    prediction->scales = room;
    return 0;
}

int score_residuals(emd_prediction *prediction, const double *observed, double *residuals,
                    emd_error *err)
{
    if (prediction->scales || !residuals_suffice(prediction))
        return emd_prediction_losses(prediction, observed, residuals, err);

    /* At a constant scale the residuals are all that is needed, which saves reading two arrays. */
    emd_prediction zero = {prediction->count, NULL, prediction->loss, .scale = prediction->scale};
    return emd_prediction_losses(&zero, residuals, residuals, err);
}

int synthesise_losses(synthesiser *maker, const emd_prediction *prediction, const char *name,
                      double *losses, emd_error *err)
{
    const size_t n = maker->how.count;
    const emd_loss *loss = &prediction->loss;
    emd_stream stream;
    const gsl_rng *rng =
        maker->how.draw ? emd_stream_start(&stream, maker->seed, "synthetic", name, 0) : NULL;
    if (!residuals_suffice(prediction) || (prediction->scales && !rng))
        return emd_prediction_synthesise(prediction, maker->observed, n, rng, losses, err);
    if (rng) {
        emd_loss_noise_draws(loss, rng, n, maker->noise);
    } else if (!maker->loss || maker->loss->kind != loss->kind || maker->loss->df != loss->df) {
        emd_loss_noise_quantiles(loss, n, maker->noise);
        maker->loss = loss;
    }
    return emd_prediction_synthetic_losses(prediction, n, maker->noise, losses, err);
}
