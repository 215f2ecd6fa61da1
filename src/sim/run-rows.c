/* The rows of a sweep: reading them from a table, or drawing them. */
#include "core/memory.h"
#include "sim/circuit.h"
#include "sim/run.h"

#include <emd/random.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Notes, dates and identifiers are passed over, unless they are named like a parameter. */
static bool is_parameter(const emd_reader *reader, size_t column)
{
    return strchr(emd_reader_name(reader, column), '.') || emd_reader_is_variable(reader, column);
}

static int select_parameters(emd_run *run, emd_reader *reader, emd_error *err)
{
    const char *file = emd_reader_file(reader);
    const size_t columns = emd_reader_columns(reader);
    if (run->sweeping || run->column_names)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "this run has been given a sweep already");
    if (columns > EMD_MAX_SWEEP_COLUMNS)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: the limit is %d columns", file,
                        EMD_MAX_SWEEP_COLUMNS);
    run->column_names = allocate(columns, sizeof *run->column_names, err);
    if (!run->column_names)
        return -1;
    size_t count = 0;
    for (size_t column = 0; column < columns; column++)
        if (is_parameter(reader, column))
            run->column_names[count++] = emd_reader_name(reader, column);
    if (!emd_reader_has_header(reader) || count == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: a sweep needs a header that names its parameters",
                        file);
    if (emd_run_vary(run, count, run->column_names, err))
        return EMD_FAIL_IN(err, "%s:%zu", file, emd_reader_header_line(reader));
    for (size_t i = 0; i < count; i++) {
        const emd_cell_type type = sweep_chooses_cell(run->sweep, i) ? EMD_TEXT : EMD_FINITE;
        if (emd_reader_select_named(reader, run->column_names[i], type, err))
            return -1;
    }
    return 0;
}

/* Turn the names of published cells into their indices. */
static int index_cells(const circuit_sweep *sweep, const emd_reader *reader, double *values,
                       emd_error *err)
{
    for (size_t i = 0; i < sweep->count; i++) {
        if (!sweep_chooses_cell(sweep, i))
            continue;
        emd_cell cell;
        if (emd_cell_published(emd_reader_text(reader, values[i]), &cell, err)) {
            err->cause = EMD_BAD_DATA;
            return EMD_FAIL_IN(err, "column \"%s\"", sweep->names[i]);
        }
        values[i] = index_among(emd_published_names, cell.name);
    }
    return 0;
}

static int check_shard(size_t first, size_t every, emd_error *err)
{
    if (first < 1 || first > every)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "there is no shard %zu of %zu", first, every);
    return 0;
}

/* Rows of other shards are checked too, so that all shards fail or none. */
static int offer_row(emd_run *run, size_t number, const double *values, size_t first, size_t every,
                     emd_error *err)
{
    if (number % every == first % every)
        return emd_run_add_row(run, number, values, err);
    return sweep_check(run->sweep, values, err);
}

int emd_run_read_sweep(emd_run *run, emd_reader *reader, size_t first, size_t every, emd_error *err)
{
    if (check_shard(first, every, err))
        return -1;
    if (select_parameters(run, reader, err))
        return -1;
    int more;
    for (size_t number = 1; (more = emd_reader_next(reader, err)) == 1;) {
        const emd_rows *rows = emd_reader_rows(reader);
        for (size_t i = 0; i < rows->count; i++, number++) {
            double *values = rows->cells + i * rows->width;
            if (index_cells(run->sweep, reader, values, err) ||
                offer_row(run, number, values, first, every, err))
                return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader), rows->lines[i]);
        }
    }
    return more;
}

static int draw_value(const circuit_sweep *sweep, const emd_sample *sample, size_t column,
                      size_t row, double *value, emd_error *err)
{
    const parameter *own = &sweep->parameters[column];
    const char *name = sample->parameters[column];
    emd_distribution distribution = sample->distributions[column];
    if (own->kind == WHOLE_CELL)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s is not a number, and cannot be drawn", name);
    if (isnan(distribution.a) && own->kind == SEED) {
        *value = (double)(emd_seed_derive(sample->seed, "sample", name, row) % 1000000000);
        return 0;
    }
    if (isnan(distribution.a)) {
        double usual = 0;
        if (own->kind == CONDUCTANCE)
            usual = *cell_conductance(&sweep->base->cells[own->index], own->channel);
        else if (own->kind == STRENGTH)
            usual = sweep->base->connections[own->index].strength;
        if (usual == 0)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s needs a distribution, as in %s=uniform(a,b)",
                            name, name);
        distribution = (emd_distribution){EMD_LOGUNIFORM, usual / 2, usual * 2};
    }
    emd_stream stream;
    *value = emd_distribution_draw(&distribution,
                                   emd_stream_start(&stream, sample->seed, "sample", name, row));
    return 0;
}

int emd_run_sample(emd_run *run, const emd_sample *sample, emd_error *err)
{
    if (check_shard(sample->first, sample->every, err))
        return -1;
    double *values = allocate(sample->count, sizeof *values, err);
    int status = values ? emd_run_vary(run, sample->count, sample->parameters, err) : -1;
    for (size_t row = 1; status == 0 && row <= sample->rows; row++) {
        for (size_t i = 0; status == 0 && i < sample->count; i++)
            status = draw_value(run->sweep, sample, i, row, &values[i], err);
        if (status == 0 && offer_row(run, row, values, sample->first, sample->every, err))
            status = EMD_FAIL_IN(err, "drawn row %zu", row);
    }
    free(values);
    if (status && err->cause == EMD_BAD_DATA)
        err->cause = EMD_BAD_ARGUMENT;
    return status;
}
