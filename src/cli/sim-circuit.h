/* emd-sim circuit. A single run is a sweep of one row with no parameters.
 *
 * sim-circuit.c turns the options into a job, sim-sweep.c reads its rows, sim-run.c simulates them
 * in batches, and sim-report.c writes the tables. */
#ifndef CLI_SIM_CIRCUIT_H
#define CLI_SIM_CIRCUIT_H

#include "cli/sim-modes.h"
#include "cli/sim-spool.h"

#include <emd/bursts.h>
#include <emd/sweep.h>

#define SIM_MAX_PARAMETERS 16384

typedef enum { PRINT_VOLTAGES, PRINT_SPIKES, PRINT_BURSTS, PRINT_STATE, PRINT_WIRING } print_kind;

typedef struct {
    cli *app;
    print_kind print;
    emd_circuit_file *file;
    emd_integrator *integrator;

    /* The cells that are shown, and their variables if the output is a trace. */
    size_t cell_count, cells[EMD_MAX_CELLS];
    size_t variable_count, variables[EMD_VARIABLES];
    emd_electrode electrode;
    emd_burst_settings bursts;

    /* Output covers the times in [from, duration). A trace has a sample every `interval`. */
    double from, duration, interval;
    uint64_t from_steps, duration_steps, interval_steps;

    bool sweeping;
    emd_sweep *sweep;
    size_t parameter_count;
    const char **parameters;
    spool rows; /* one queue, of a row's number and then its parameters */

    emd_writer *writer; /* NULL until there is something to write */
    size_t diverged_count;
    emd_error first_divergence;
} circuit_job;

static inline bool prints_traces(const circuit_job *job)
{
    return job->print == PRINT_VOLTAGES || job->print == PRINT_STATE;
}

/* Open the job's sweep and fill in its rows, from a table or else (NULL) for a single run. */
int read_sweep(circuit_job *job, const char *path, cli_shard shard) EMD_MUST_USE;

int run_sweep(circuit_job *job) EMD_MUST_USE;

/* A spike's record in a spool. That of a trace is its time, then each cell's variables. */
enum { SPIKE_TIME, SPIKE_CELL, SPIKE_WIDTH };

/* These take a row as it is in job->rows, and may be called by one thread at a time. */
int report_begin(circuit_job *job, emd_error *err) EMD_MUST_USE;
int report_records(circuit_job *job, const double *row, spool *records, size_t queue,
                   emd_error *err) EMD_MUST_USE;
int report_divergence(circuit_job *job, const double *row, const emd_error *cause, emd_error *err)
    EMD_MUST_USE;
int report_wiring(circuit_job *job) EMD_MUST_USE;

#endif
