/* Simulating the rows of a job: a batch across the vector lanes of each thread, with the results
 * spooled until it is that batch's turn to be written. */
#include "cli/sim-circuit.h"

#include "core/memory.h"

#include <emd/random.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Spikes are sorted, and failures and progress noticed, after each leg of this many steps. */
enum { LEG = 4096 };

/* The doubles that a batch holds in memory before it turns to a file. */
enum { HELD_VALUES = 1 << 18 };

typedef struct {
    double time;
    size_t circuit, cell;
} spike;

typedef struct {
    circuit_job *job;
    size_t count;
    double *rows; /* as job->rows has them */
    emd_circuit *circuits;
    emd_simulation *simulation;
    uint64_t steps_taken, samples_taken;
    spool records;
    double *state;       /* of one circuit */
    emd_stream *streams; /* of the electrodes, for each circuit and shown cell */
    spike *spikes;       /* of this leg */
    size_t spike_count, spike_capacity;
    emd_error err; /* its cause stays EMD_OK while all goes well */
} batch;

static const double *row_of(const batch *work, size_t circuit)
{
    return work->rows + circuit * work->job->rows.width;
}

static void note_spike(void *context, size_t circuit, size_t cell, double time)
{
    batch *work = context;
    if (time >= work->job->from && time < work->job->duration &&
        reserve(&work->spikes, &work->spike_capacity, work->spike_count + 1, sizeof(spike),
                &work->err) == 0)
        work->spikes[work->spike_count++] = (spike){time, circuit, cell};
}

static int compare_spikes(const void *left, const void *right)
{
    const spike *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->cell > b->cell) - (a->cell < b->cell);
}

/* A single run writes each block as it fills, and so needs no file however long it is. */
static double *add_record(batch *work, size_t circuit)
{
    circuit_job *job = work->job;
    spool *records = &work->records;
    if (!job->sweeping && job->print != PRINT_BURSTS && *records->lengths == records->block) {
        if (emd_simulation_check(work->simulation, 0, &work->err) ||
            report_records(job, row_of(work, 0), records, 0, &work->err))
            return NULL;
        *records->lengths = 0;
    }
    return spool_add(records, circuit, &work->err);
}

static int spool_spikes(batch *work)
{
    if (work->spike_count > 1)
        qsort(work->spikes, work->spike_count, sizeof(spike), compare_spikes);
    for (size_t i = 0; i < work->spike_count; i++) {
        double *record = add_record(work, work->spikes[i].circuit);
        if (!record)
            return -1;
        record[SPIKE_TIME] = work->spikes[i].time;
        record[SPIKE_CELL] = (double)work->spikes[i].cell;
    }
    work->spike_count = 0;
    return 0;
}

static void read_variables(batch *work, size_t circuit, double *values)
{
    const circuit_job *job = work->job;
    if (job->print == PRINT_VOLTAGES) {
        for (size_t i = 0; i < job->cell_count; i++) {
            values[i] = emd_simulation_voltage(work->simulation, circuit, job->cells[i]);
            emd_electrode_read(&job->electrode, &work->streams[circuit * job->cell_count + i].rng,
                               1, &values[i]);
        }
        return;
    }
    emd_simulation_state(work->simulation, circuit, work->state);
    for (size_t i = 0; i < job->cell_count; i++)
        for (size_t v = 0; v < job->variable_count; v++)
            *values++ = work->state[job->cells[i] * EMD_VARIABLES + job->variables[v]];
}

static void advance_to(batch *work, uint64_t step)
{
    emd_simulation_advance(work->simulation, step - work->steps_taken);
    work->steps_taken = step;
}

/* Take the samples that fall before a step. */
static int spool_samples(batch *work, uint64_t end)
{
    const circuit_job *job = work->job;
    for (;; work->samples_taken++) {
        const uint64_t step = job->from_steps + work->samples_taken * job->interval_steps;
        if (step >= end)
            return 0;
        advance_to(work, step);
        double time;
        sim_times(job->from, job->interval, work->samples_taken, 1, &time);
        for (size_t k = 0; k < work->count; k++) {
            double *record = add_record(work, k);
            if (!record)
                return -1;
            record[0] = time;
            read_variables(work, k, record + 1);
        }
    }
}

static int prepare_output(batch *work)
{
    const circuit_job *job = work->job;
    const size_t width =
        prints_traces(job) ? 1 + job->cell_count * job->variable_count : SPIKE_WIDTH;
    work->state = allocate(work->circuits->cell_count, EMD_VARIABLES * sizeof(double), &work->err);
    work->streams = allocate(work->count * job->cell_count, sizeof *work->streams, &work->err);
    if (!work->state || !work->streams)
        return -1;
    for (size_t k = 0; k < work->count; k++)
        for (size_t i = 0; i < job->cell_count; i++)
            emd_stream_start(&work->streams[k * job->cell_count + i], work->circuits[k].seed,
                             "electrode", work->circuits->cells[job->cells[i]].name, 0);
    if (!prints_traces(job))
        emd_simulation_on_spike(work->simulation, note_spike, work);
    return spool_open(&work->records, work->count, width,
                      HELD_VALUES / larger(work->count * width, 1) + 1, &work->err);
}

static int take_rows(batch *work, uint64_t first)
{
    spool *all = &work->job->rows;
    work->rows = allocate(work->count, all->width * sizeof(double), &work->err);
    for (size_t k = 0; work->rows && k < work->count; k++) {
        size_t count;
        const double *block = spool_block(all, 0, (first + k) / all->block, &count, &work->err);
        if (!block)
            return -1;
        memcpy(work->rows + k * all->width, block + (first + k) % all->block * all->width,
               all->width * sizeof *block);
    }
    return work->rows ? 0 : -1;
}

static int start_batch(batch *work, uint64_t first)
{
    const circuit_job *job = work->job;
    int status;
#pragma omp critical(sweep_rows)
    status = take_rows(work, first);
    if (status)
        return -1;
    work->circuits = emd_sweep_circuits(job->sweep, work->count, row_of(work, 0) + 1,
                                        job->rows.width, &work->err);
    if (work->circuits)
        work->simulation =
            emd_simulation_open(job->integrator, work->count, work->circuits, &work->err);
    return work->simulation ? prepare_output(work) : -1;
}

static void simulate(batch *work, emd_progress *progress)
{
    const circuit_job *job = work->job;
    const double share_of_step =
        (double)work->count / (double)*job->rows.lengths / (double)job->duration_steps;
    while (work->steps_taken < job->duration_steps && work->err.cause == EMD_OK) {
        const uint64_t left = job->duration_steps - work->steps_taken;
        const uint64_t steps = left < LEG ? left : LEG, end = work->steps_taken + steps;
        if (prints_traces(job) && spool_samples(work, end))
            return;
        advance_to(work, end);
        if (spool_spikes(work) ||
            (!job->sweeping && emd_simulation_check(work->simulation, 0, &work->err)))
            return;
        emd_progress_add(progress, share_of_step * (double)steps);
    }
}

static int report_batch(batch *work)
{
    for (size_t k = 0; k < work->count; k++) {
        emd_error cause;
        if (emd_simulation_check(work->simulation, k, &cause)
                ? report_divergence(work->job, row_of(work, k), &cause, &work->err)
                : report_records(work->job, row_of(work, k), &work->records, k, &work->err))
            return -1;
    }
    return emd_writer_flush(work->job->writer, &work->err);
}

static void free_batch(batch *work)
{
    emd_simulation_close(work->simulation);
    spool_close(&work->records);
    free(work->rows);
    free(work->circuits);
    free(work->state);
    free(work->streams);
    free(work->spikes);
}

int run_sweep(circuit_job *job)
{
    /* A few rows are better spread over the threads than over the lanes of one. */
    const size_t rows = (size_t)*job->rows.lengths, threads = (size_t)omp_get_max_threads();
    const size_t size = smaller(emd_simulation_batch(job->file->circuit.cell_count),
                                larger((rows + threads - 1) / threads, 1));
    emd_progress *progress = cli_progress(job->app);
    bool failed = false;
#pragma omp parallel for ordered schedule(dynamic) if (rows > size)
    for (size_t first = 0; first < rows; first += size) {
        bool skipped;
#pragma omp atomic read
        skipped = failed;
        batch work = {.job = job, .count = smaller(size, rows - first)};
        if (!skipped && start_batch(&work, first) == 0)
            simulate(&work, progress);
#pragma omp ordered
        if (!failed && (work.err.cause != EMD_OK || report_batch(&work))) {
            job->app->err = work.err;
#pragma omp atomic write
            failed = true;
        }
        free_batch(&work);
    }
    return failed ? -1 : report_begin(job, &job->app->err);
}
