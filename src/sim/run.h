/* A run's settings, as indices and steps. A single run is a sweep of one row with no parameters. */
#ifndef SIM_RUN_H
#define SIM_RUN_H

#include "sim/spool.h"
#include "sim/sweep.h"

#include <emd/run.h>

struct emd_run {
    const emd_circuit_file *file;
    emd_run_settings settings; /* with the defaults filled in; its names may no longer be valid */
    emd_integrator *integrator;
    uint64_t from_steps, duration_steps, interval_steps;

    /* The cells that are shown, and their variables in a trace. */
    size_t cell_count, cells[EMD_MAX_CELLS];
    bool shown[EMD_MAX_CELLS];
    size_t variable_count, variables[EMD_ALL_VARIABLES];
    size_t reference;
    const char *names[EMD_MAX_CELLS]; /* of all the cells */

    bool sweeping;
    circuit_sweep *sweep;
    spool rows;                /* one queue of doubles: a row's number, then its parameters */
    const char **column_names; /* the parameters, if they came from a table */
    char remark[sizeof(emd_error) + 128];
};

static inline bool gives_traces(const emd_run *run)
{
    return run->settings.output == EMD_RUN_VOLTAGES || run->settings.output == EMD_RUN_STATE;
}

/* The values in a sample of a trace, counting its time. */
static inline size_t sample_width(const emd_run *run)
{
    return 1 + run->cell_count * run->variable_count;
}

#endif
