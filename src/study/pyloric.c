#include <emd/pyloric.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "sim/simulation.h"

#include <emd/random.h>
#include <omp.h>
#include <stdlib.h>

enum { DRIVER, DRIVEN, PAIR };
enum { THREADED_STEPS = 1 << 18 };

struct emd_pyloric {
    emd_pyloric_timing timing;
    uint64_t burn_in, interval; /* in steps */
    emd_integrator *integrator;
    size_t cell_count;
    emd_cell *cells; /* the driven ones, then the driver */
};

static int set_up(emd_pyloric *study, const char *const *names, emd_error *err)
{
    const emd_pyloric_timing *timing = &study->timing;
    study->cells = allocate(study->cell_count + 1, sizeof *study->cells, err);
    if (!study->cells)
        return -1;
    for (size_t i = 0; i <= study->cell_count; i++)
        if (emd_cell_published(i < study->cell_count ? names[i] : "AB3", &study->cells[i], err))
            return -1;
    study->integrator = emd_integrator_open(EMD_RENE2025, timing->step, err);
    if (!study->integrator ||
        emd_integrator_steps(study->integrator, "burn-in", timing->burn_in, &study->burn_in, err) ||
        emd_integrator_steps(study->integrator, "interval", timing->interval, &study->interval,
                             err))
        return -1;
    return emd_thermalise(study->integrator, study->cell_count + 1, study->cells, err);
}

emd_pyloric *emd_pyloric_open(const emd_pyloric_timing *timing, size_t cell_count,
                              const char *const *cells, emd_error *err)
{
    emd_pyloric *study = allocate(1, sizeof *study, err);
    if (!study)
        return NULL;
    study->timing = *timing;
    study->cell_count = cell_count;
    if (set_up(study, cells, err) == 0)
        return study;
    emd_pyloric_close(study);
    return NULL;
}

void emd_pyloric_close(emd_pyloric *study)
{
    if (!study)
        return;
    emd_integrator_close(study->integrator);
    free(study->cells);
    free(study);
}

const char *emd_pyloric_cell_name(const emd_pyloric *study, size_t cell)
{
    return study->cells[cell].name;
}

/* What the circuit of one recording points to. */
typedef struct {
    emd_cell cells[PAIR];
    emd_connection synapse;
    emd_input inputs[PAIR];
} pair_parts;

static emd_circuit wire_pair(const emd_pyloric *study, const emd_recording *recording,
                             pair_parts *parts)
{
    *parts = (pair_parts){.cells = {study->cells[study->cell_count], study->cells[recording->cell]},
                          .synapse = {EMD_GLUTAMATE, DRIVER, DRIVEN, 3},
                          .inputs = {{EMD_COLOURED_NOISE, DRIVER,
                                      .noise = {recording->input_sd, recording->input_tau, 0}},
                                     {.kind = EMD_SHARED, .cell = DRIVEN}}};
    return (emd_circuit){.cell_count = PAIR,
                         .cells = parts->cells,
                         .connection_count = 1,
                         .connections = &parts->synapse,
                         .input_count = recording->input_sd != 0 ? PAIR : 0,
                         .inputs = parts->inputs,
                         .seed = recording->seed};
}

static void read_voltages(const emd_simulation *simulation, size_t count,
                          const emd_recording *recordings, size_t index)
{
    for (size_t k = 0; k < count; k++) {
        recordings[k].readings[index] = emd_simulation_voltage(simulation, k, DRIVEN);
        if (recordings[k].driver)
            recordings[k].driver[index] = emd_simulation_voltage(simulation, k, DRIVER);
    }
}

typedef struct {
    const emd_pyloric *study;
    size_t count, batch;
    const emd_recording *recordings;
    size_t length;
    emd_context *context;
} recording_job;

static int record_batch(void *data, size_t index, emd_error *err)
{
    enum { REPORTED = 1024 };
    const recording_job *job = data;
    const emd_pyloric *study = job->study;
    const emd_recording *recordings = job->recordings + index * job->batch;
    const size_t count = smaller(job->batch, job->count - index * job->batch), length = job->length;
    const double share = (double)count / (double)job->count;
    pair_parts parts[EMD_PYLORIC_BATCH];
    emd_circuit circuits[EMD_PYLORIC_BATCH];
    for (size_t k = 0; k < count; k++)
        circuits[k] = wire_pair(study, &recordings[k], &parts[k]);
    emd_simulation *simulation = emd_simulation_open(study->integrator, count, circuits, err);
    if (!simulation)
        return -1;
    int status = 0;
    for (size_t i = 0; i < length && status == 0; i++) {
        emd_simulation_advance(simulation, i == 0 ? study->burn_in : study->interval);
        read_voltages(simulation, count, recordings, i);
        if (i % REPORTED == REPORTED - 1)
            status = emd_context_advance(job->context, share * REPORTED / (double)length, err);
    }
    for (size_t k = 0; k < count && status == 0; k++) {
        status = emd_simulation_check(simulation, k, err);
        emd_stream stream;
        const gsl_rng *rng = emd_stream_start(&stream, recordings[k].seed, "electrode", "", 0);
        emd_electrode_read(&recordings[k].electrode, rng, length, recordings[k].readings);
    }
    emd_simulation_close(simulation);
    return status;
}

int emd_pyloric_record(const emd_pyloric *study, size_t count, const emd_recording *recordings,
                       size_t length, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    if (study->timing.burn_in + (double)length * study->timing.interval > EMD_MAX_DURATION)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "a recording may last at most %g ms",
                        EMD_MAX_DURATION);
    const bool threaded =
        !omp_in_parallel() && study->burn_in + length * study->interval >= THREADED_STEPS;
    const size_t threads = threaded ? (size_t)omp_get_max_threads() : 1;
    const size_t batch = smaller(circuits_per_batch(count, PAIR, threads), EMD_PYLORIC_BATCH);
    recording_job work = {study, count, batch, recordings, length, context};
    return run_tasks((count + batch - 1) / batch, threaded, record_batch, &work, err);
}

int emd_pyloric_predict(const emd_pyloric *study, size_t length, double *traces, emd_error *err)
{
    emd_recording *recordings = allocate(study->cell_count, sizeof *recordings, err);
    if (!recordings)
        return -1;
    for (size_t i = 0; i < study->cell_count; i++) {
        recordings[i].cell = i;
        recordings[i].readings = traces + i * length;
    }
    const int status = emd_pyloric_record(study, study->cell_count, recordings, length, NULL, err);
    free(recordings);
    return status;
}
