/* The tables of emd-sim circuit. */
#include "cli/sim-circuit.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name, *unit;
} column;

static const column burst_columns[] = {
    {"row", ""},         {"cell", ""},       {"period", "ms"}, {"spikes_per_burst", ""},
    {"duration", "ms"},  {"duty_cycle", ""}, {"phase", ""},    {"rate", "Hz"},
    {"period_sd", "ms"}, {"cycles", ""},     {"spikes", ""},   {"pattern", ""}};

static const char *name_of(const circuit_job *job, size_t cell)
{
    return job->file->circuit.cells[cell].name;
}

/* A table's units come before its header, so its columns are listed twice. */
typedef void column_use(emd_writer *writer, const char *name, const char *unit);

static void add_column(emd_writer *writer, const char *name, const char *unit)
{
    (void)unit;
    emd_writer_column(writer, name);
}

static void list_trace_columns(const circuit_job *job, column_use *use)
{
    use(job->writer, "t", "ms");
    for (size_t i = 0; i < job->cell_count; i++) {
        for (size_t v = 0; v < job->variable_count; v++) {
            char name[2 * EMD_CELL_NAME_SIZE];
            snprintf(name, sizeof name, job->print == PRINT_STATE ? "%s.%s" : "%s",
                     name_of(job, job->cells[i]), emd_variable_names[job->variables[v]]);
            use(job->writer, name, emd_variable_unit(job->variables[v]));
        }
    }
}

static void list_columns(const circuit_job *job, column_use *use)
{
    emd_writer *writer = job->writer;
    if (job->print == PRINT_BURSTS) {
        for (size_t i = 0; i < COUNT_OF(burst_columns); i++)
            use(writer, burst_columns[i].name, burst_columns[i].unit);
        for (size_t i = 0; i < job->parameter_count; i++)
            use(writer, job->parameters[i], "");
    } else if (job->print == PRINT_WIRING) {
        use(writer, "kind", "");
        use(writer, "from", "");
        use(writer, "to", "");
        use(writer, "strength", job->file->variant == EMD_RENE2025 ? "mS/cm^2" : "nS");
        for (size_t channel = 0; channel < EMD_CHANNELS; channel++)
            use(writer, emd_channel_names[channel], "mS/cm^2");
    } else {
        if (job->sweeping)
            use(writer, "row", "");
        if (prints_traces(job)) {
            list_trace_columns(job, use);
        } else {
            use(writer, "cell", "");
            use(writer, "t", "ms");
        }
    }
}

/* The table carries its circuit, and names the cells shown since a silent one has no spikes. */
static int record_circuit(const circuit_job *job, emd_error *err)
{
    const char *statements = job->file->statements;
    char *copy = copy_text(statements, strlen(statements), err);
    if (!copy)
        return -1;
    for (char *rest = copy, *line; *(line = strsep(&rest, "\n"));) {
        emd_writer_record(job->writer, "circuit");
        emd_writer_field(job->writer, line);
    }
    free(copy);
    if (job->print == PRINT_SPIKES) {
        emd_writer_record(job->writer, "cells");
        for (size_t i = 0; i < job->cell_count; i++)
            emd_writer_field(job->writer, name_of(job, job->cells[i]));
    }
    return 0;
}

int report_begin(circuit_job *job, emd_error *err)
{
    static const char *const kinds[] = {[PRINT_VOLTAGES] = "traces",
                                        [PRINT_SPIKES] = "spikes",
                                        [PRINT_BURSTS] = "bursts",
                                        [PRINT_STATE] = "traces",
                                        [PRINT_WIRING] = "wiring"};
    if (job->writer)
        return 0;
    /* Aligning a table for a terminal would hold all of it in memory. */
    const bool short_table = job->print == PRINT_WIRING || job->print == PRINT_BURSTS;
    job->writer = short_table && !job->sweeping ? cli_write_results(job->app, kinds[job->print])
                                                : cli_write_table(job->app, kinds[job->print]);
    if (!job->writer) {
        *err = job->app->err;
        return -1;
    }
    if (record_circuit(job, err))
        return -1;
    list_columns(job, sim_unit);
    list_columns(job, add_column);
    return 0;
}

static int write_samples(const circuit_job *job, const double *row, size_t count, size_t width,
                         const double *samples, emd_error *err)
{
    emd_series *series = allocate(1 + width, sizeof *series, err);
    if (!series)
        return -1;
    series[0].values = row;
    for (size_t i = 0; i < width; i++)
        series[1 + i] = (emd_series){.values = samples + i, .stride = width};
    emd_writer_rows(job->writer, count, job->sweeping ? series : series + 1);
    free(series);
    return 0;
}

static void write_spike(const circuit_job *job, const double *row, size_t cell, double time)
{
    if (job->sweeping)
        emd_writer_number(job->writer, *row);
    emd_writer_text(job->writer, name_of(job, cell));
    emd_writer_number(job->writer, time);
}

static void write_spikes(const circuit_job *job, const double *row, size_t count,
                         const double *spikes)
{
    bool shown[EMD_MAX_CELLS] = {0};
    for (size_t i = 0; i < job->cell_count; i++)
        shown[job->cells[i]] = true;
    for (; count > 0; count--, spikes += SPIKE_WIDTH)
        if (shown[(size_t)spikes[SPIKE_CELL]])
            write_spike(job, row, (size_t)spikes[SPIKE_CELL], spikes[SPIKE_TIME]);
}

/* `rhythm` is NULL for a row that diverged. */
static void write_rhythm(const circuit_job *job, const double *row, size_t cell,
                         const emd_rhythm *rhythm)
{
    emd_writer *writer = job->writer;
    const emd_rhythm own = rhythm ? *rhythm : (emd_rhythm){0};
    const double numbers[] = {
        own.period, own.spikes_per_burst, own.duration,       own.duty_cycle,    own.phase,
        own.rate,   own.period_sd,        (double)own.cycles, (double)own.spikes};
    emd_writer_number(writer, *row);
    emd_writer_text(writer, name_of(job, cell));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        emd_writer_number(writer, rhythm ? numbers[i] : NAN);
    emd_writer_text(writer, rhythm ? emd_pattern_names[rhythm->pattern] : "diverged");
    for (size_t i = 0; i < job->parameter_count; i++) {
        if (emd_sweep_chooses_cell(job->sweep, i))
            emd_writer_text(writer, emd_published_names[(size_t)row[1 + i]]);
        else
            emd_writer_number(writer, row[1 + i]);
    }
}

static int replay_spikes(spool *records, size_t queue, emd_burst_meter *meter,
                         void (*take)(emd_burst_meter *, size_t, double), emd_error *err)
{
    for (uint64_t index = 0; index < spool_block_count(records, queue); index++) {
        size_t count;
        const double *spikes = spool_block(records, queue, index, &count, err);
        if (!spikes)
            return -1;
        for (; count > 0; count--, spikes += SPIKE_WIDTH)
            take(meter, (size_t)spikes[SPIKE_CELL], spikes[SPIKE_TIME]);
    }
    return 0;
}

static int report_bursts(const circuit_job *job, const double *row, spool *records, size_t queue,
                         emd_error *err)
{
    emd_burst_meter *meter = emd_burst_meter_open(&job->bursts, err);
    const bool failed = !meter ||
                        replay_spikes(records, queue, meter, emd_burst_meter_survey, err) ||
                        replay_spikes(records, queue, meter, emd_burst_meter_measure, err);
    for (size_t i = 0; i < job->cell_count && !failed; i++) {
        const emd_rhythm rhythm = emd_burst_meter_rhythm(meter, job->cells[i]);
        write_rhythm(job, row, job->cells[i], &rhythm);
    }
    emd_burst_meter_close(meter);
    return failed ? -1 : 0;
}

int report_records(circuit_job *job, const double *row, spool *records, size_t queue,
                   emd_error *err)
{
    if (report_begin(job, err))
        return -1;
    if (job->print == PRINT_BURSTS)
        return report_bursts(job, row, records, queue, err);
    for (uint64_t index = 0; index < spool_block_count(records, queue); index++) {
        size_t count;
        const double *block = spool_block(records, queue, index, &count, err);
        if (!block)
            return -1;
        if (job->print == PRINT_SPIKES)
            write_spikes(job, row, count, block);
        else if (write_samples(job, row, count, records->width, block, err))
            return -1;
        if (emd_writer_check(job->writer, err))
            return -1;
    }
    return 0;
}

int report_divergence(circuit_job *job, const double *row, const emd_error *cause, emd_error *err)
{
    if (report_begin(job, err))
        return -1;
    if (job->diverged_count++ == 0)
        emd_error_set(&job->first_divergence, cause->cause, "row %.0f: %s", *row, cause->message);
    if (prints_traces(job)) {
        emd_writer_number(job->writer, *row);
        for (size_t i = 0; i <= job->cell_count * job->variable_count; i++)
            emd_writer_number(job->writer, NAN);
    }
    for (size_t i = 0; i < job->cell_count && !prints_traces(job); i++) {
        if (job->print == PRINT_BURSTS)
            write_rhythm(job, row, job->cells[i], NULL);
        else
            write_spike(job, row, job->cells[i], NAN);
    }
    emd_writer_record(job->writer, "diverged");
    emd_writer_quantity(job->writer, "row", *row);
    emd_writer_field(job->writer, cause->message);
    return 0;
}

/* A cell has no strength, and a connection no conductances. */
static void write_part(const circuit_job *job, const char *kind, const emd_connection *ends,
                       const double *conductances)
{
    emd_writer_text(job->writer, kind);
    emd_writer_text(job->writer, name_of(job, ends->from));
    emd_writer_text(job->writer, name_of(job, ends->to));
    emd_writer_number(job->writer, ends->strength);
    for (size_t channel = 0; channel < EMD_CHANNELS; channel++)
        emd_writer_number(job->writer, conductances ? conductances[channel] : NAN);
}

int report_wiring(circuit_job *job)
{
    const emd_circuit *circuit = &job->file->circuit;
    if (report_begin(job, &job->app->err))
        return -1;
    for (size_t i = 0; i < circuit->cell_count; i++)
        write_part(job, "cell", &(emd_connection){.from = i, .to = i, .strength = NAN},
                   circuit->cells[i].conductances);
    for (size_t i = 0; i < circuit->connection_count; i++)
        write_part(job, emd_connection_names[circuit->connections[i].kind],
                   &circuit->connections[i], NULL);
    return 0;
}
