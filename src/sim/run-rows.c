/* Reading the rows of a sweep from a table. */
#include "core/memory.h"
#include "sim/circuit.h"
#include "sim/run.h"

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

int emd_run_read_sweep(emd_run *run, emd_reader *reader, size_t first, size_t every, emd_error *err)
{
    if (first < 1 || first > every)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "there is no shard %zu of %zu", first, every);
    if (select_parameters(run, reader, err))
        return -1;
    int more;
    for (size_t number = 1; (more = emd_reader_next(reader, err)) == 1;) {
        const emd_rows *rows = emd_reader_rows(reader);
        for (size_t i = 0; i < rows->count; i++, number++) {
            double *values = rows->cells + i * rows->width;
            int status = index_cells(run->sweep, reader, values, err);
            if (status == 0)
                status = number % every == first % every ? emd_run_add_row(run, number, values, err)
                                                         : sweep_check(run->sweep, values, err);
            if (status)
                return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader), rows->lines[i]);
        }
    }
    return more;
}
