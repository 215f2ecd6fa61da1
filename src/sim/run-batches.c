/* Simulating the rows of a run: a batch across the vector lanes of each thread, with the results
 * spooled until it is that batch's turn to be delivered. */
#include "core/context.h"
#include "core/memory.h"
#include "core/ordered.h"
#include "sim/rhythms.h"
#include "sim/run.h"
#include "sim/simulation.h"
#include "sim/traces.h"

#include <emd/random.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Spikes are sorted, and failures and progress noticed, after each leg of this many steps. */
enum { LEG = 4096 };

/* What a batch holds in memory before it turns to a file. */
enum { HELD_BYTES = 1 << 21 };

typedef struct {
    emd_run *run;
    emd_run_receiver *receive;
    void *data;
    emd_context *context;
    size_t row_count, batch_size;
} run_job;

typedef struct {
    emd_spike spike;
    size_t circuit;
} batch_spike;

typedef struct {
    const run_job *job;
    size_t count;
    double *rows; /* as the run's spool has them */
    emd_circuit *circuits;
    emd_simulation *simulation;
    uint64_t steps_taken, samples_taken;
    spool records;       /* a queue of samples or of emd_spike for each circuit */
    double *state;       /* of one circuit */
    emd_stream *streams; /* of the electrodes, for each circuit and shown cell */
    batch_spike *spikes; /* of this leg */
    size_t spike_count, spike_capacity;
    emd_error spike_error; /* its cause stays EMD_OK unless a spike could not be kept */
} batch;

static emd_run_results results_of(const batch *work, size_t circuit)
{
    const double *row = work->rows + circuit * (1 + work->job->run->sweep->count);
    return (emd_run_results){
        .row = (size_t)row[0], .parameters = row + 1, .ends_batch = circuit + 1 == work->count};
}

static int deliver_records(batch *work, size_t circuit, emd_error *err)
{
    const run_job *job = work->job;
    const uint64_t blocks = spool_block_count(&work->records, circuit);
    for (uint64_t index = 0; index < blocks; index++) {
        emd_run_results results = results_of(work, circuit);
        const void *block = spool_block(&work->records, circuit, index, &results.count, err);
        if (!block)
            return -1;
        if (gives_traces(job->run))
            results.samples = block;
        else
            results.spikes = block;
        results.ends_batch &= index + 1 == blocks;
        if (job->receive(job->data, &results, err))
            return -1;
    }
    return 0;
}

static int deliver_rhythms(batch *work, size_t circuit, emd_error *err)
{
    const emd_run *run = work->job->run;
    const emd_burst_settings settings = {.cell_count = run->file->circuit.cell_count,
                                         .reference = run->reference,
                                         .from = run->settings.from,
                                         .to = run->settings.duration,
                                         .pause = run->settings.pause,
                                         .names = run->names};
    int status = -1;
    emd_burst_meter *meter = emd_burst_meter_open(&settings, err);
    emd_rhythm *rhythms = allocate(run->cell_count, sizeof *rhythms, err);
    if (!meter || !rhythms)
        goto done;
    if (measure_spooled_spikes(&work->records, circuit, meter, err))
        goto done;
    for (size_t i = 0; i < run->cell_count; i++) {
        rhythms[i] = emd_burst_meter_rhythm(meter, run->cells[i]);
        rhythms[i].power = emd_simulation_mean_power(work->simulation, circuit, run->cells[i]);
    }
    emd_run_results results = results_of(work, circuit);
    results.count = run->cell_count;
    results.rhythms = rhythms;
    status = work->job->receive(work->job->data, &results, err);
done:
    emd_burst_meter_close(meter);
    free(rhythms);
    return status;
}

static int deliver_batch(void *data, void *result, emd_error *err)
{
    const run_job *job = data;
    batch *work = result;
    int status = 0;
    for (size_t k = 0; status == 0 && k < work->count; k++) {
        emd_error cause;
        if (emd_simulation_check(work->simulation, k, &cause)) {
            emd_run_results results = results_of(work, k);
            results.divergence = &cause;
            status = job->receive(job->data, &results, err);
        } else if (job->run->settings.output == EMD_RUN_RHYTHMS) {
            status = deliver_rhythms(work, k, err);
        } else {
            status = deliver_records(work, k, err);
        }
    }
    return status;
}

/* A single run delivers each block as it fills, and so needs no file however long it is. */
static void *add_record(batch *work, size_t circuit, emd_error *err)
{
    const emd_run *run = work->job->run;
    spool *records = &work->records;
    const bool streams = !run->sweeping && run->settings.output != EMD_RUN_RHYTHMS;
    if (streams && records->lengths[0] == records->block) {
        if (emd_simulation_check(work->simulation, 0, err) || deliver_records(work, 0, err))
            return NULL;
        records->lengths[0] = 0;
    }
    return spool_add(records, circuit, err);
}

/* Rhythms need every cell's spikes, since the reference may be hidden. */
static void note_spike(void *data, size_t circuit, size_t cell, double time)
{
    batch *work = data;
    const emd_run *run = work->job->run;
    const bool needed = run->shown[cell] || run->settings.output == EMD_RUN_RHYTHMS;
    if (!needed || time < run->settings.from || time >= run->settings.duration)
        return;
    if (reserve(&work->spikes, &work->spike_capacity, work->spike_count + 1, sizeof *work->spikes,
                &work->spike_error) == 0)
        work->spikes[work->spike_count++] = (batch_spike){{time, cell}, circuit};
}

static int compare_spikes(const void *left, const void *right)
{
    const emd_spike *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->cell > b->cell) - (a->cell < b->cell);
}

static int spool_spikes(batch *work, emd_error *err)
{
    if (work->spike_error.cause != EMD_OK) {
        *err = work->spike_error;
        return -1;
    }
    if (work->spike_count > 1)
        qsort(work->spikes, work->spike_count, sizeof *work->spikes, compare_spikes);
    for (size_t i = 0; i < work->spike_count; i++) {
        emd_spike *record = add_record(work, work->spikes[i].circuit, err);
        if (!record)
            return -1;
        *record = work->spikes[i].spike;
    }
    work->spike_count = 0;
    return 0;
}

static void read_variables(batch *work, size_t circuit, double *values)
{
    const emd_run *run = work->job->run;
    if (run->settings.output == EMD_RUN_VOLTAGES) {
        const emd_stream *streams = work->streams + circuit * run->cell_count;
        for (size_t i = 0; i < run->cell_count; i++) {
            values[i] = emd_simulation_voltage(work->simulation, circuit, run->cells[i]);
            emd_electrode_read(&run->settings.electrode, &streams[i].rng, 1, &values[i]);
        }
        return;
    }
    emd_simulation_state(work->simulation, circuit, work->state);
    for (size_t i = 0; i < run->cell_count; i++) {
        for (size_t v = 0; v < run->variable_count; v++) {
            const size_t cell = run->cells[i], variable = run->variables[v];
            *values++ =
                variable < EMD_VARIABLES
                    ? work->state[cell * EMD_VARIABLES + variable]
                    : emd_simulation_own_variable(work->simulation, circuit, cell, variable);
        }
    }
}

static void advance_to(batch *work, uint64_t step)
{
    emd_simulation_advance(work->simulation, step - work->steps_taken);
    work->steps_taken = step;
}

/* Take the samples that fall before a step. */
static int spool_samples(batch *work, uint64_t end, emd_error *err)
{
    const emd_run *run = work->job->run;
    for (;; work->samples_taken++) {
        const uint64_t step = run->from_steps + work->samples_taken * run->interval_steps;
        if (step >= end)
            return 0;
        advance_to(work, step);
        double time;
        fill_times(run->settings.from, run->settings.interval, work->samples_taken, 1, &time);
        for (size_t k = 0; k < work->count; k++) {
            double *record = add_record(work, k, err);
            if (!record)
                return -1;
            record[0] = time;
            read_variables(work, k, record + 1);
        }
    }
}

static int prepare_output(batch *work, emd_error *err)
{
    const emd_run *run = work->job->run;
    if (!gives_traces(run)) {
        emd_simulation_on_spike(work->simulation, note_spike, work);
        return spool_open(&work->records, work->count, sizeof(emd_spike), HELD_BYTES, err);
    }
    work->state = allocate(work->circuits->cell_count, EMD_VARIABLES * sizeof(double), err);
    work->streams = allocate(work->count * run->cell_count, sizeof *work->streams, err);
    if (!work->state || !work->streams)
        return -1;
    for (size_t k = 0; k < work->count; k++)
        for (size_t i = 0; i < run->cell_count; i++)
            emd_stream_start(&work->streams[k * run->cell_count + i], work->circuits[k].seed,
                             "electrode", work->circuits->cells[run->cells[i]].name, 0);
    return spool_open(&work->records, work->count, sample_width(run) * sizeof(double), HELD_BYTES,
                      err);
}

static int fetch_rows(void *data, size_t index, void *result, emd_error *err)
{
    const run_job *job = data;
    const size_t first = index * job->batch_size;
    batch *work = result;
    work->job = job;
    work->count = smaller(job->batch_size, job->row_count - first);
    work->rows = allocate(work->count, job->run->rows.record_size, err);
    if (!work->rows)
        return -1;
    return spool_copy(&job->run->rows, 0, first, work->count, work->rows, err);
}

static int simulate_batch(void *data, size_t index, void *result, emd_error *err)
{
    (void)index;
    const run_job *job = data;
    const emd_run *run = job->run;
    batch *work = result;
    work->circuits =
        sweep_circuits(run->sweep, work->count, work->rows + 1, 1 + run->sweep->count, err);
    if (!work->circuits)
        return -1;
    work->simulation = emd_simulation_open(run->integrator, work->count, work->circuits, err);
    if (!work->simulation || prepare_output(work, err))
        return -1;

    const double share_of_step =
        (double)work->count / (double)job->row_count / (double)run->duration_steps;
    while (work->steps_taken < run->duration_steps) {
        const uint64_t left = run->duration_steps - work->steps_taken;
        const uint64_t steps = left < LEG ? left : LEG, end = work->steps_taken + steps;
        if (gives_traces(run) && spool_samples(work, end, err))
            return -1;
        if (run->settings.output == EMD_RUN_RHYTHMS && work->steps_taken <= run->from_steps &&
            run->from_steps < end) {
            advance_to(work, run->from_steps);
            emd_simulation_meter_power(work->simulation);
        }
        advance_to(work, end);
        if (spool_spikes(work, err))
            return -1;
        if (!run->sweeping && emd_simulation_check(work->simulation, 0, err))
            return -1;
        if (emd_context_advance(job->context, share_of_step * (double)steps, err))
            return -1;
    }
    return 0;
}

static void release_batch(void *result)
{
    batch *work = result;
    emd_simulation_close(work->simulation);
    spool_close(&work->records);
    free(work->rows);
    free(work->circuits);
    free(work->state);
    free(work->streams);
    free(work->spikes);
}

int emd_run_simulate(emd_run *run, emd_run_receiver *receive, void *data, emd_context *context,
                     emd_error *err)
{
    static const ordered_tasks batches = {.result_size = sizeof(batch),
                                          .backlog = 1,
                                          .fetch = fetch_rows,
                                          .work = simulate_batch,
                                          .deliver = deliver_batch,
                                          .release = release_batch};
    USE_THREADS_OF(context);
    /* The cells that no row changes are thermalised only here. */
    emd_circuit *base = run->sweep->base;
    base->seed = context_seed(context);
    if (emd_thermalise_circuits(run->integrator, 1, base, err))
        return -1;

    const size_t rows = (size_t)run->rows.lengths[0], threads = (size_t)omp_get_max_threads();
    const size_t size = circuits_per_batch(rows, base->cell_count, threads);
    run_job job = {run, receive, data, context, rows, size};
    return run_ordered_tasks(&batches, &job, (rows + size - 1) / size, err);
}
