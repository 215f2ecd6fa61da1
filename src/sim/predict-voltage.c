/* Circuits' voltages at the times of a recording. */
#include "core/memory.h"
#include "core/parallel.h"
#include "sim/predict.h"
#include "sim/traces.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const emd_voltage_recording *recording;
    const emd_circuit_models *models;
    emd_context *context;
    double *voltages; /* a model after a model */
} trace_job;

typedef struct {
    const emd_voltage_recording *recording;
    double *voltages;
    size_t filled;
    double time, voltage; /* at the step before */
} resampler;

/* Interpolate linearly between the steps. */
static int resample(void *data, const emd_run_results *results, emd_error *err)
{
    (void)err;
    resampler *own = data;
    const double *trace = own->recording->trace;
    for (size_t i = 0; i < results->count; i++) {
        const double time = results->samples[2 * i], voltage = results->samples[2 * i + 1];
        for (; own->filled < own->recording->samples && trace[2 * own->filled] <= time;
             own->filled++) {
            const double back = (time - trace[2 * own->filled]) / (time - own->time);
            own->voltages[own->filled] = voltage + back * (own->voltage - voltage);
        }
        own->time = time;
        own->voltage = voltage;
    }
    return 0;
}

static int simulate_trace(void *data, size_t model, emd_error *err)
{
    const trace_job *job = data;
    const emd_voltage_recording *recording = job->recording;
    const double step = job->models->step > 0 ? job->models->step : EMD_DEFAULT_STEP;
    const char *cell = recording->cells->name;
    const emd_run_settings settings = {.output = EMD_RUN_VOLTAGES,
                                       .duration = recording->last + 2 * step,
                                       .step = step,
                                       .interval = step,
                                       .cell_count = 1,
                                       .cells = &cell};
    resampler own = {recording, job->voltages + model * recording->samples, .time = -step};
    return simulate_model(job->models, model, &settings, resample, &own, job->context, err);
}

/* The least change between successive readings, which is a digitiser's step. */
static double voltage_resolution(const emd_voltage_recording *recording)
{
    double least = INFINITY;
    for (size_t i = 1; i < recording->samples; i++) {
        const double change = fabs(recording->trace[2 * i + 1] - recording->trace[2 * i - 1]);
        if (change > 0 && change < least)
            least = change;
    }
    return isinf(least) ? 1 : least;
}

static void record_model(const trace_job *job, size_t model, double resolution, emd_writer *writer)
{
    const size_t n = job->recording->samples;
    double squares = 0;
    for (size_t i = 0; i < n; i++)
        squares += pow(job->recording->trace[2 * i + 1] - job->voltages[model * n + i], 2);
    emd_writer_record(writer, "model");
    emd_writer_field(writer, job->models->names[model]);
    emd_writer_setting(writer, "loss", "gaussian");
    emd_writer_quantity(writer, "scale", fmax(sqrt(squares / (double)n), resolution));
    emd_writer_setting(writer, "scale-fitted", "yes");
}

int predict_voltage(const emd_voltage_recording *recording, const emd_circuit_models *models,
                    emd_writer *writer, emd_context *context, emd_error *err)
{
    if (!recording->trace)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the recording has not kept its trace");
    if (recording->first < 0 || recording->last >= EMD_MAX_DURATION)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: its times run from %g to %g ms, but a circuit's from 0 to %g",
                        recording->file, recording->first, recording->last, EMD_MAX_DURATION);
    int status = -1;
    trace_job job = {recording, models, context,
                     allocate(models->count, recording->samples * sizeof(double), err)};
    emd_series *series = allocate(2 + models->count, sizeof *series, err);
    if (!job.voltages || !series || run_tasks(models->count, true, simulate_trace, &job, err))
        goto done;
    const double resolution = voltage_resolution(recording);
    record_unit(writer, "t", "ms");
    record_unit(writer, "observed", "mV");
    series[0] = (emd_series){.values = recording->trace, .stride = 2};
    series[1] = (emd_series){.values = recording->trace + 1, .stride = 2};
    for (size_t i = 0; i < models->count; i++) {
        record_unit(writer, models->names[i], "mV");
        record_model(&job, i, resolution, writer);
        series[2 + i] = (emd_series){.values = job.voltages + i * recording->samples, .stride = 1};
    }
    emd_writer_column(writer, "t");
    emd_writer_column(writer, "observed");
    emd_writer_columns(writer, models->count, models->names);
    emd_writer_rows(writer, recording->samples, series);
    status = emd_writer_check(writer, err);
done:
    free(job.voltages);
    free(series);
    return status;
}
