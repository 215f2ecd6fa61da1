#include "law/scoring.h"

#include <emd/random.h>

int refit_scale(emd_prediction *prediction, const double *residuals, double *room, emd_error *err)
{
    double fitted;
    if (emd_loss_fit_scale(&prediction->loss, prediction->count, residuals, &fitted, err))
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
    if (prediction->scales)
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
    if (maker->how.draw) {
        emd_stream stream;
        const gsl_rng *rng = emd_stream_start(&stream, maker->seed, "synthetic", name, 0);
        emd_loss_noise_draws(loss, rng, n, maker->noise);
    } else if (!maker->loss || maker->loss->kind != loss->kind || maker->loss->df != loss->df) {
        emd_loss_noise_quantiles(loss, n, maker->noise);
        maker->loss = loss;
    }
    return emd_prediction_synthetic_losses(prediction, n, maker->noise, losses, err);
}
