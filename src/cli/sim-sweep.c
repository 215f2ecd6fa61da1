/* The rows of a sweep. All are checked before any is simulated, so that a bad one leaves no
 * partial output. */
#include "cli/sim-circuit.h"

#include "core/memory.h"

#include <string.h>

/* The doubles of a table that stay in memory. */
enum { HELD_VALUES = 8192 };

static int add_row(circuit_job *job, size_t number, const double *values)
{
    double *record = spool_add(&job->rows, 0, &job->app->err);
    if (!record)
        return -1;
    record[0] = (double)number;
    for (size_t i = 0; values && i < job->parameter_count; i++)
        record[1 + i] = values[i];
    return 0;
}

static int open_sweep(circuit_job *job)
{
    emd_error *err = &job->app->err;
    const size_t width = 1 + job->parameter_count;
    job->sweep = emd_sweep_open(job->integrator, &job->file->circuit, job->parameter_count,
                                job->parameters, err);
    return job->sweep ? spool_open(&job->rows, 1, width, HELD_VALUES / width + 1, err) : -1;
}

/* Notes, dates and identifiers are passed over, unless they are named like a parameter. */
static bool is_parameter(const emd_reader *reader, size_t column)
{
    return strchr(emd_reader_name(reader, column), '.') || emd_reader_is_series(reader, column);
}

static int select_parameters(circuit_job *job, emd_reader *reader)
{
    emd_error *err = &job->app->err;
    const size_t columns = emd_reader_columns(reader);
    if (columns > SIM_MAX_PARAMETERS)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: the limit is %d columns", emd_reader_file(reader),
                        SIM_MAX_PARAMETERS);
    job->parameters = allocate(columns, sizeof *job->parameters, err);
    if (!job->parameters)
        return -1;
    for (size_t column = 0; column < columns; column++)
        if (is_parameter(reader, column))
            job->parameters[job->parameter_count++] = emd_reader_name(reader, column);
    if (!emd_reader_has_header(reader) || job->parameter_count == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: a sweep needs a header that names its parameters",
                        emd_reader_file(reader));
    if (open_sweep(job))
        return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader), emd_reader_header_line(reader));
    for (size_t i = 0; i < job->parameter_count; i++)
        if (emd_reader_select_named(reader, job->parameters[i],
                                    emd_sweep_chooses_cell(job->sweep, i) ? EMD_TEXT : EMD_FINITE,
                                    err))
            return -1;
    return 0;
}

/* Turn the names of published cells into their indices, and check the row. */
static int prepare_row(const circuit_job *job, const emd_reader *reader, double *values)
{
    emd_error *err = &job->app->err;
    for (size_t i = 0; i < job->parameter_count; i++) {
        if (!emd_sweep_chooses_cell(job->sweep, i))
            continue;
        emd_cell cell;
        if (emd_cell_published(emd_reader_text(reader, values[i]), &cell, err)) {
            err->cause = EMD_BAD_DATA;
            return EMD_FAIL_IN(err, "column \"%s\"", job->parameters[i]);
        }
        for (values[i] = 0; strcmp(emd_published_names[(size_t)values[i]], cell.name) != 0;)
            values[i]++;
    }
    return emd_sweep_check(job->sweep, values, err);
}

static int read_rows(circuit_job *job, emd_reader *reader, cli_shard shard)
{
    emd_error *err = &job->app->err;
    int status;
    for (size_t number = 0; (status = emd_reader_next(reader, err)) == 1;) {
        const emd_rows *rows = emd_reader_rows(reader);
        for (size_t i = 0; i < rows->count; i++) {
            double *values = rows->cells + i * rows->width;
            if (prepare_row(job, reader, values))
                return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader), rows->lines[i]);
            if (number++ % shard.count == shard.index - 1 && add_row(job, number, values))
                return -1;
        }
    }
    return status;
}

int read_sweep(circuit_job *job, const char *path, cli_shard shard)
{
    job->sweeping = path != NULL;
    if (!path)
        return open_sweep(job) ? -1 : add_row(job, 1, NULL);
    emd_reader *reader = cli_read_table(job->app, path);
    return !reader || select_parameters(job, reader) ? -1 : read_rows(job, reader, shard);
}
