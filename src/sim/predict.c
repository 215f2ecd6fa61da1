#include "sim/predict.h"

#include "core/context.h"

#include <string.h>

int simulate_model(const emd_circuit_models *models, size_t model, const emd_run_settings *settings,
                   emd_run_receiver *receive, void *data, emd_context *context, emd_error *err)
{
    const emd_circuit_file *file = models->circuits[model];
    const char *name = file->name ? file->name : models->names[model];
    emd_context step = emd_context_step(context, 1 / (double)models->count);
    step.threads = 1;
    emd_run *run = emd_run_open(file, settings, err);
    const int status = run ? emd_run_simulate(run, receive, data, &step, err) : -1;
    emd_run_close(run);
    if (status && strncmp(err->message, name, strlen(name)) != 0)
        return EMD_FAIL_IN(err, "%s", name);
    return status;
}

/* The table's own columns cannot name a model. */
static bool is_reserved(const char *name)
{
    for (emd_feature feature = 0; feature < EMD_FEATURE_VOLTAGE; feature++)
        if (strcmp(name, emd_feature_names[feature]) == 0)
            return true;
    return strcmp(name, "t") == 0 || strcmp(name, "observed") == 0;
}

static int check_names(const emd_circuit_models *models, emd_error *err)
{
    if (models->count == 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "give at least one circuit after the recording");
    for (size_t i = 0; i < models->count; i++) {
        const char *name = models->names[i];
        if (emd_name_check(name, err))
            return -1;
        bool taken = is_reserved(name);
        for (size_t other = 0; other < i; other++)
            taken |= strcmp(models->names[other], name) == 0;
        if (taken)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                            "the name \"%.100s\" is taken by another circuit or a column", name);
    }
    return 0;
}

int emd_recording_write_predictions(const emd_voltage_recording *recording,
                                    const emd_circuit_models *models, emd_writer *writer,
                                    emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    if (check_names(models, err))
        return -1;
    bool chosen[EMD_FEATURES] = {0};
    for (size_t i = 0; i < models->feature_count; i++) {
        const emd_feature feature = models->features[i];
        if (chosen[feature])
            return EMD_FAIL_FOR("features", err, EMD_BAD_ARGUMENT, "%s is there twice",
                                emd_feature_names[feature]);
        chosen[feature] = true;
    }
    if (!chosen[EMD_FEATURE_VOLTAGE])
        return predict_cycles(recording, models, writer, context, err);
    if (models->feature_count > 1)
        return EMD_FAIL_FOR("features", err, EMD_BAD_ARGUMENT,
                            "the voltage does not go with features of cycles");
    return predict_voltage(recording, models, writer, context, err);
}
