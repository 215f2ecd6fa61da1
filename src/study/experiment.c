#include "study/experiment.h"

#include "core/memory.h"

#include <emd/studies.h>

static const emd_loss gaussian = {EMD_GAUSSIAN, 0};

int check_study_length(size_t length, emd_error *err)
{
    if (length < 2 || length > EMD_MAX_STUDY_LENGTH)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "a length of %zu is not from 2 to the limit of %d",
                        length, EMD_MAX_STUDY_LENGTH);
    return 0;
}

double *gaussian_noise(size_t count, emd_error *err)
{
    double *noise = allocate(count, sizeof *noise, err);
    if (noise)
        emd_loss_noise_quantiles(&gaussian, count, noise);
    return noise;
}

static int add_set(emd_losses *set, emd_prediction *prediction, data_set data, emd_error *err)
{
    prediction->count = data.count;
    prediction->values = data.predicted;
    double *losses = emd_losses_extend(set, data.count, err);
    return losses ? emd_prediction_losses(prediction, data.observed, losses, err) : -1;
}

int add_gaussian_model(emd_experiment *experiment, const char *name, double scale, data_set data,
                       data_set test, const double *noise, emd_error *err)
{
    emd_prediction prediction = {.loss = gaussian, .scale = scale};
    emd_model_losses *model = emd_loss_table_model(&experiment->losses, name, err);
    if (!model || add_set(&model->sets[EMD_OBSERVED], &prediction, data, err) ||
        add_set(&model->sets[EMD_TEST], &prediction, test, err))
        return EMD_FAIL_IN(err, "model \"%s\"", name);
    model->facts.unit = 1; /* nats */
    double *synthetic = emd_losses_extend(&model->sets[EMD_SYNTHETIC], data.count, err);
    if (!synthetic)
        return -1;
    return emd_prediction_synthetic_losses(&prediction, data.count, noise, synthetic, err);
}
