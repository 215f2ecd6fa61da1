/* Setting up a run. */
#include "sim/run.h"

#include "core/memory.h"
#include "sim/traces.h"

#include <stdlib.h>
#include <string.h>

static int find_cell(const emd_run *run, const char *setting, const char *name, size_t *cell,
                     emd_error *err)
{
    if (emd_circuit_find(&run->file->circuit, name, cell, err) == 0)
        return 0;
    err->cause = EMD_BAD_ARGUMENT;
    err->settings = setting;
    return -1;
}

static int choose_cells(emd_run *run, emd_error *err)
{
    const emd_run_settings *set = &run->settings;
    const size_t all = run->file->circuit.cell_count;
    if (all == 0 || all > EMD_MAX_CELLS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "a circuit needs 1 to %d cells", EMD_MAX_CELLS);
    for (size_t i = 0; i < all; i++)
        run->names[i] = run->file->circuit.cells[i].name;
    run->cell_count = set->cell_count ? set->cell_count : all;
    for (size_t i = 0; i < run->cell_count; i++) {
        size_t cell = i;
        if (set->cell_count && find_cell(run, "cells", set->cells[i], &cell, err))
            return -1;
        if (run->shown[cell])
            return EMD_FAIL_FOR("cells", err, EMD_BAD_ARGUMENT, "%s is there twice", set->cells[i]);
        run->shown[cell] = true;
        run->cells[i] = cell;
    }
    return set->reference ? find_cell(run, "reference", set->reference, &run->reference, err) : 0;
}

/* Returns EMD_ALL_VARIABLES if the circuit has none of that name. */
static size_t find_variable(const emd_circuit *circuit, const char *name)
{
    char own[EMD_CELL_NAME_SIZE];
    for (size_t variable = 0; variable < EMD_ALL_VARIABLES; variable++)
        if (emd_variable_name(circuit, variable, own) && strcmp(own, name) == 0)
            return variable;
    return EMD_ALL_VARIABLES;
}

static int choose_variables(emd_run *run, emd_error *err)
{
    const emd_run_settings *set = &run->settings;
    if (set->output != EMD_RUN_STATE) {
        run->variables[run->variable_count++] = EMD_VOLTAGE;
        return 0;
    }
    for (size_t i = 0; set->variable_count == 0 && i < EMD_ALL_VARIABLES; i++) {
        char name[EMD_CELL_NAME_SIZE];
        if (i != EMD_POWER && emd_variable_name(&run->file->circuit, i, name))
            run->variables[run->variable_count++] = i;
    }
    bool chosen[EMD_ALL_VARIABLES] = {0};
    for (size_t i = 0; i < set->variable_count; i++) {
        const char *name = set->variables[i];
        const size_t variable = find_variable(&run->file->circuit, name);
        if (variable == EMD_ALL_VARIABLES)
            return EMD_FAIL_FOR("variables", err, EMD_BAD_ARGUMENT,
                                "there is no \"%s\" among the variables in emd-sim(1)", name);
        if (chosen[variable])
            return EMD_FAIL_FOR("variables", err, EMD_BAD_ARGUMENT, "%s is there twice", name);
        chosen[variable] = true;
        run->variables[run->variable_count++] = variable;
    }
    return 0;
}

static int choose_times(emd_run *run, emd_error *err)
{
    emd_run_settings *set = &run->settings;
    if (!(set->from >= 0 && set->from < set->duration && set->duration <= EMD_MAX_DURATION))
        return EMD_FAIL_FOR("duration from", err, EMD_BAD_ARGUMENT,
                            "give a duration in ms that is above the start and at most %g",
                            EMD_MAX_DURATION);
    if (set->step == 0)
        set->step = EMD_DEFAULT_STEP;
    if (set->interval == 0)
        set->interval = 1;
    run->integrator = emd_integrator_open(run->file->variant, set->step, err);
    if (!run->integrator)
        return -1;
    if (emd_integrator_check(run->integrator, &run->file->circuit, err))
        return run->file->name ? EMD_FAIL_IN(err, "%s", run->file->name) : -1;
    run->duration_steps = (uint64_t)count_times(set->duration, set->step);
    if (!gives_traces(run)) {
        run->from_steps = (uint64_t)(set->from / set->step);
        return 0;
    }
    if (emd_integrator_steps(run->integrator, "first time", set->from, &run->from_steps, err))
        return -1;
    return emd_integrator_steps(run->integrator, "interval", set->interval, &run->interval_steps,
                                err);
}

int emd_run_vary(emd_run *run, size_t count, const char *const *parameters, emd_error *err)
{
    enum { HELD_BYTES = 1 << 16 };
    spool rows = {0};
    circuit_sweep *sweep = sweep_open(run->integrator, &run->file->circuit, count, parameters, err);
    if (!sweep || spool_open(&rows, 1, (1 + count) * sizeof(double), HELD_BYTES, err)) {
        sweep_close(sweep);
        spool_close(&rows);
        return -1;
    }
    sweep_close(run->sweep);
    spool_close(&run->rows);
    run->sweeping = true;
    run->sweep = sweep;
    run->rows = rows;
    return 0;
}

int emd_run_add_row(emd_run *run, size_t number, const double *values, emd_error *err)
{
    if (!run->sweeping)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "only a sweep has rows: name its parameters first");
    if (sweep_check(run->sweep, values, err))
        return -1;
    double *row = spool_add(&run->rows, 0, err);
    if (!row)
        return -1;
    row[0] = (double)number;
    for (size_t i = 0; i < run->sweep->count; i++)
        row[1 + i] = values[i];
    return 0;
}

emd_run *emd_run_open(const emd_circuit_file *file, const emd_run_settings *settings,
                      emd_error *err)
{
    emd_run *run = allocate(1, sizeof *run, err);
    if (!run)
        return NULL;
    run->file = file;
    run->settings = *settings;
    if (choose_cells(run, err) || choose_variables(run, err) || choose_times(run, err))
        goto failed;
    if (emd_run_vary(run, 0, NULL, err) || emd_run_add_row(run, 1, &(double){0}, err))
        goto failed;
    run->sweeping = false;
    return run;
failed:
    emd_run_close(run);
    return NULL;
}

void emd_run_close(emd_run *run)
{
    if (!run)
        return;
    spool_close(&run->rows);
    sweep_close(run->sweep);
    emd_integrator_close(run->integrator);
    free(run->column_names);
    free(run);
}
