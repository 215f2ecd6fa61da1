/* The tables of a run, and of a circuit's wiring. */
#include "core/memory.h"
#include "sim/rhythms.h"
#include "sim/run.h"
#include "sim/traces.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const emd_run *run;
    emd_writer *writer;
    bool begun;
    size_t diverged_count;
    emd_error first_divergence;
} run_table;

static const char *name_of(const emd_run *run, size_t cell)
{
    return run->file->circuit.cells[cell].name;
}

static void list_columns(const emd_run *run, emd_writer *writer, column_use *use)
{
    if (run->settings.output == EMD_RUN_RHYTHMS) {
        list_rhythm_columns(writer, use, run->sweep->count, run->sweep->names);
        return;
    }
    if (run->sweeping)
        use(writer, "row", "");
    if (!gives_traces(run))
        use(writer, "cell", "");
    use(writer, "t", "ms");
    for (size_t i = 0; gives_traces(run) && i < run->cell_count; i++) {
        for (size_t v = 0; v < run->variable_count; v++) {
            char variable[EMD_CELL_NAME_SIZE], name[2 * EMD_CELL_NAME_SIZE];
            emd_variable_name(&run->file->circuit, run->variables[v], variable);
            snprintf(name, sizeof name, run->settings.output == EMD_RUN_STATE ? "%s.%s" : "%s",
                     name_of(run, run->cells[i]), variable);
            use(writer, name, emd_variable_unit(run->variables[v]));
        }
    }
}

static int record_circuit(const emd_circuit_file *file, emd_writer *writer, emd_error *err)
{
    if (!file->statements)
        return 0;
    char *copy = copy_text(file->statements, strlen(file->statements), err);
    if (!copy)
        return -1;
    for (char *rest = copy, *line; (line = strsep(&rest, "\n")) && *line;) {
        emd_writer_record(writer, "circuit");
        emd_writer_field(writer, line);
    }
    free(copy);
    return 0;
}

/* The header waits for the first results, so that a run that fails early writes nothing. */
static int begin_table(run_table *table, emd_error *err)
{
    const emd_run *run = table->run;
    if (table->begun)
        return 0;
    table->begun = true;
    if (record_circuit(run->file, table->writer, err))
        return -1;
    /* A silent cell has no spikes, so the rows would not name it. */
    if (run->settings.output == EMD_RUN_SPIKES) {
        emd_writer_record(table->writer, "cells");
        for (size_t i = 0; i < run->cell_count; i++)
            emd_writer_field(table->writer, name_of(run, run->cells[i]));
    }
    list_columns(run, table->writer, record_unit);
    list_columns(run, table->writer, add_column);
    return 0;
}

static int write_samples(const run_table *table, const emd_run_results *results, emd_error *err)
{
    const size_t width = sample_width(table->run);
    const double row = (double)results->row;
    emd_series *series = allocate(1 + width, sizeof *series, err);
    if (!series)
        return -1;
    series[0].values = &row;
    for (size_t i = 0; i < width; i++)
        series[1 + i] = (emd_series){.values = results->samples + i, .stride = width};
    emd_writer_rows(table->writer, results->count, table->run->sweeping ? series : series + 1);
    free(series);
    return 0;
}

static void write_spike(const run_table *table, size_t row, emd_spike spike)
{
    if (table->run->sweeping)
        emd_writer_number(table->writer, (double)row);
    emd_writer_text(table->writer, name_of(table->run, spike.cell));
    emd_writer_number(table->writer, spike.time);
}

/* That of the shown cell number `index`. */
static void write_rhythm(const run_table *table, const emd_run_results *results, size_t index)
{
    const emd_run *run = table->run;
    emd_writer *writer = table->writer;
    const emd_rhythm *own = results->rhythms ? &results->rhythms[index] : NULL;
    begin_rhythm_row(writer, results->row, name_of(run, run->cells[index]), own);
    for (size_t i = 0; i < run->sweep->count; i++) {
        if (sweep_chooses_cell(run->sweep, i))
            emd_writer_text(writer, emd_published_names[(size_t)results->parameters[i]]);
        else
            emd_writer_number(writer, results->parameters[i]);
    }
    end_rhythm_row(writer, own);
}

static void write_divergence(run_table *table, const emd_run_results *results)
{
    const emd_run *run = table->run;
    const emd_error *cause = results->divergence;
    if (table->diverged_count++ == 0)
        emd_error_set(&table->first_divergence, cause->cause, "row %zu: %s", results->row,
                      cause->message);
    if (gives_traces(run)) {
        emd_writer_number(table->writer, (double)results->row);
        for (size_t i = 0; i < sample_width(run); i++)
            emd_writer_number(table->writer, NAN);
    } else if (run->settings.output == EMD_RUN_SPIKES) {
        for (size_t i = 0; i < run->cell_count; i++)
            write_spike(table, results->row, (emd_spike){NAN, run->cells[i]});
    } else {
        for (size_t i = 0; i < run->cell_count; i++)
            write_rhythm(table, results, i);
    }
    emd_writer_record(table->writer, "diverged");
    emd_writer_quantity(table->writer, "row", (double)results->row);
    emd_writer_field(table->writer, cause->message);
}

static int write_results(void *data, const emd_run_results *results, emd_error *err)
{
    run_table *table = data;
    if (begin_table(table, err))
        return -1;
    if (results->divergence)
        write_divergence(table, results);
    if (results->samples && write_samples(table, results, err))
        return -1;
    for (size_t i = 0; results->spikes && i < results->count; i++)
        write_spike(table, results->row, results->spikes[i]);
    for (size_t i = 0; results->rhythms && i < results->count; i++)
        write_rhythm(table, results, i);
    return results->ends_batch ? emd_writer_flush(table->writer, err)
                               : emd_writer_check(table->writer, err);
}

int emd_run_write(emd_run *run, emd_writer *writer, emd_context *context, emd_error *err)
{
    run_table table = {.run = run, .writer = writer};
    run->remark[0] = 0;
    if (emd_run_simulate(run, write_results, &table, context, err))
        return -1;
    if (table.diverged_count)
        snprintf(run->remark, sizeof run->remark, "%zu row%s marked as diverged, starting with %s",
                 table.diverged_count, table.diverged_count == 1 ? "" : "s",
                 table.first_divergence.message);
    return begin_table(&table, err);
}

const char *emd_run_remark(const emd_run *run)
{
    return *run->remark ? run->remark : NULL;
}

/* A cell has no strength, and a connection no conductances. */
static void write_part(emd_writer *writer, const char *kind, const emd_cell *from,
                       const emd_cell *to, double strength, size_t own_count)
{
    emd_writer_text(writer, kind);
    emd_writer_text(writer, from->name);
    emd_writer_text(writer, to->name);
    emd_writer_number(writer, strength);
    const bool is_cell = isnan(strength);
    for (size_t channel = 0; channel < EMD_CHANNELS; channel++)
        emd_writer_number(writer, is_cell ? from->conductances[channel] : NAN);
    for (size_t own = 0; own < own_count; own++)
        emd_writer_number(writer, is_cell ? from->own_conductances[own] : NAN);
}

int emd_wiring_write(const emd_circuit_file *file, emd_writer *writer, emd_error *err)
{
    static const char *const names[] = {"kind", "from", "to", "strength"};
    if (record_circuit(file, writer, err))
        return -1;
    record_unit(writer, "strength", file->variant == EMD_RENE2025 ? "mS/cm^2" : "nS");
    for (size_t channel = 0; channel < EMD_CHANNELS; channel++)
        record_unit(writer, emd_channel_names[channel], "mS/cm^2");
    const emd_conditions *conditions = conditions_of(&file->circuit);
    const size_t own_count = conditions->channel_count;
    const char *own_names[EMD_MAX_OWN_CHANNELS] = {0};
    for (size_t own = 0; own < own_count; own++) {
        own_names[own] = conditions->channels[own].name;
        record_unit(writer, own_names[own], "mS/cm^2");
    }
    emd_writer_columns(writer, COUNT_OF(names), names);
    emd_writer_columns(writer, EMD_CHANNELS, emd_channel_names);
    emd_writer_columns(writer, own_count, own_names);

    const emd_cell *cells = file->circuit.cells;
    for (size_t i = 0; i < file->circuit.cell_count; i++)
        write_part(writer, "cell", &cells[i], &cells[i], NAN, own_count);
    for (size_t i = 0; i < file->circuit.connection_count; i++) {
        const emd_connection *link = &file->circuit.connections[i];
        write_part(writer, emd_connection_names[link->kind], &cells[link->from], &cells[link->to],
                   link->strength, own_count);
    }
    return emd_writer_check(writer, err);
}
