/* Circuits' predictions of the features of a recording's cycles. A circuit predicts its own mean
 * for every cycle, so the phase at which the recording starts does not matter. */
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
    size_t feature_count;
    const emd_feature *features;
    double duration; /* for which each circuit is measured */

    size_t rows;
    recorded_cycle *cycles; /* the recording's, with phases within 1/2 of their mean */
    double mean_period;
    double spike_time;   /* the mean of their bursts' longest intervals */
    emd_rhythm *rhythms; /* of each model */
} cycle_job;

static int choose_cycles(cycle_job *job, emd_error *err)
{
    const recorded_cell *cell = job->recording->cells;
    bool needs_phase = false;
    for (size_t k = 0; k < job->feature_count; k++)
        needs_phase |= job->features[k] == EMD_FEATURE_PHASE;
    if (needs_phase && job->recording->reference == 0)
        return EMD_FAIL_FOR("reference", err, EMD_BAD_ARGUMENT,
                            "a phase needs another cell as its reference");
    for (size_t i = 0; i < cell->cycle_count; i++) {
        recorded_cycle own = cell->cycles[i];
        own.phase = cell->rhythm.phase + remainder(own.phase - cell->rhythm.phase, 1);
        if (!needs_phase || !isnan(own.phase))
            job->cycles[job->rows++] = own;
    }
    if (cell->cycle_count >= 2 && job->rows < 2)
        return EMD_FAIL_FOR("reference features", err, EMD_BAD_DATA,
                            "%s: %.100s keeps no phase in the reference's cycles",
                            job->recording->file, cell->name);
    if (job->rows < 2)
        return EMD_FAIL_FOR("threshold", err, EMD_BAD_DATA,
                            "%s: %.100s has fewer than two whole cycles: it runs from %.3g to %.3g "
                            "mV, with %zu spikes at a threshold of %g mV",
                            job->recording->file, cell->name, cell->lowest, cell->highest,
                            cell->rhythm.spikes, cell->detector.threshold);
    return 0;
}

static void find_means(cycle_job *job)
{
    for (size_t i = 0; i < job->rows; i++) {
        job->mean_period += job->cycles[i].cycle.period / (double)job->rows;
        job->spike_time += job->cycles[i].cycle.longest_interval / (double)job->rows;
    }
}

static int keep_rhythm(void *data, const emd_run_results *results, emd_error *err)
{
    (void)err;
    *(emd_rhythm *)data = results->rhythms[0];
    return 0;
}

static int simulate_rhythm(void *data, size_t model, emd_error *err)
{
    const cycle_job *job = data;
    const emd_voltage_recording *recording = job->recording;
    const char *cell = recording->cells->name;
    const emd_run_settings settings = {.output = EMD_RUN_RHYTHMS,
                                       .from = job->models->burn_in,
                                       .duration = job->models->burn_in + job->duration,
                                       .step = job->models->step,
                                       .cell_count = 1,
                                       .cells = &cell,
                                       .reference = recording->cells[recording->reference].name,
                                       .pause = recording->pause};
    return simulate_model(job->models, model, &settings, keep_rhythm, &job->rhythms[model],
                          job->context, err);
}

/* A cell with no cycle has one as long as it was watched, with no burst in it. One with no phase
 * has the worst: half a cycle from the recording's. */
static double predicted(const cycle_job *job, size_t model, emd_feature feature)
{
    const emd_rhythm *own = &job->rhythms[model];
    const double mean_phase = job->recording->cells->rhythm.phase;
    recorded_cycle mean = {.cycle = {.period = job->duration}, .phase = mean_phase + 0.5};
    if (!isnan(own->period))
        mean.cycle = (emd_cycle){
            .period = own->period, .duration = own->duration, .spikes = own->spikes_per_burst};
    if (!isnan(own->phase))
        mean.phase = mean_phase + remainder(own->phase - mean_phase, 1);
    return feature_of(&mean, feature);
}

/* A burst is seen only through its spikes. One more or fewer at its slow end changes its duration
 * and its cycle by about its longest interval, so times are known to that, or at best to a sample.
 */
static double resolution_of(const cycle_job *job, emd_feature feature)
{
    if (feature == EMD_FEATURE_SPIKES)
        return 1;
    const double time = fmax(job->spike_time, job->recording->interval);
    return *feature_unit(feature) ? time : time / job->mean_period;
}

/* The Gaussian scale of greatest likelihood, among those no finer than the resolution. */
static double scale_of(const cycle_job *job, emd_feature feature, double prediction)
{
    double squares = 0;
    for (size_t i = 0; i < job->rows; i++)
        squares += pow(feature_of(&job->cycles[i], feature) - prediction, 2);
    return fmax(sqrt(squares / (double)job->rows), resolution_of(job, feature));
}

static void write_header(const cycle_job *job, emd_writer *writer)
{
    emd_writer_record(writer, "observed");
    for (size_t k = 0; k < job->feature_count; k++)
        emd_writer_field(writer, emd_feature_names[job->features[k]]);
    for (size_t i = 0; i < job->models->count; i++) {
        emd_writer_record(writer, "pattern");
        emd_writer_field(writer, job->models->names[i]);
        emd_writer_field(writer, emd_pattern_names[job->rhythms[i].pattern]);
    }
    record_unit(writer, "t", "ms");
    for (size_t k = 0; k < job->feature_count; k++)
        record_unit(writer, emd_feature_names[job->features[k]], feature_unit(job->features[k]));
    emd_writer_column(writer, "t");
    for (size_t k = 0; k < job->feature_count; k++)
        emd_writer_column(writer, emd_feature_names[job->features[k]]);
    for (size_t i = 0; i < job->models->count; i++) {
        for (size_t k = 0; k < job->feature_count; k++) {
            char name[512], scale[sizeof name + 8];
            snprintf(name, sizeof name, job->feature_count > 1 ? "%.400s[%s]" : "%.400s",
                     job->models->names[i], emd_feature_names[job->features[k]]);
            snprintf(scale, sizeof scale, "%s.scale", name);
            emd_writer_column(writer, name);
            emd_writer_column(writer, scale);
        }
    }
}

static int write_rows(const cycle_job *job, emd_writer *writer, emd_error *err)
{
    /* Each prediction and its scale, which are the same in every row. */
    double *constants = allocate(2 * job->models->count, job->feature_count * sizeof(double), err);
    if (!constants)
        return -1;
    size_t count = 0;
    for (size_t i = 0; i < job->models->count; i++) {
        for (size_t k = 0; k < job->feature_count; k++) {
            const double prediction = predicted(job, i, job->features[k]);
            constants[count++] = prediction;
            constants[count++] = scale_of(job, job->features[k], prediction);
        }
    }
    for (const recorded_cycle *own = job->cycles; own < job->cycles + job->rows; own++) {
        emd_writer_number(writer, own->cycle.start);
        for (size_t k = 0; k < job->feature_count; k++)
            emd_writer_number(writer, feature_of(own, job->features[k]));
        for (size_t i = 0; i < count; i++)
            emd_writer_number(writer, constants[i]);
    }
    free(constants);
    return emd_writer_check(writer, err);
}

int predict_cycles(const emd_voltage_recording *recording, const emd_circuit_models *models,
                   emd_writer *writer, emd_context *context, emd_error *err)
{
    static const emd_feature usual[] = {EMD_FEATURE_PERIOD, EMD_FEATURE_SPIKES,
                                        EMD_FEATURE_DUTY_CYCLE, EMD_FEATURE_PHASE};
    const double least_duration = 30000, least_cycles = 20;
    cycle_job job = {recording,        models,
                     context,          models->feature_count,
                     models->features, .duration = models->duration};
    if (job.feature_count == 0) {
        job.features = usual;
        job.feature_count = recording->reference > 0 ? COUNT_OF(usual) : COUNT_OF(usual) - 1;
    }
    int status = -1;
    job.cycles = allocate(recording->cells->cycle_count, sizeof *job.cycles, err);
    job.rhythms = allocate(models->count, sizeof *job.rhythms, err);
    if (!job.cycles || !job.rhythms || choose_cycles(&job, err))
        goto done;
    find_means(&job);
    if (job.duration == 0)
        job.duration = fmax(least_duration, least_cycles * job.mean_period);
    if (run_tasks(models->count, true, simulate_rhythm, &job, err))
        goto done;
    write_header(&job, writer);
    status = write_rows(&job, writer, err);
done:
    free(job.cycles);
    free(job.rhythms);
    return status;
}
