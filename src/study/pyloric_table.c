/* The study's recording as a table, beside its candidate models. */
#include <emd/pyloric.h>

#include "core/context.h"
#include "core/memory.h"
#include "sim/traces.h"

#include <stdlib.h>

/* The columns. AB stands left of the observations, where it is not taken for a model. */
enum { TIME, DRIVER, OBSERVED, MOST_COLUMNS = OBSERVED + EMD_PYLORIC_MAX_CELLS };

static void write_columns(const emd_pyloric_trial *trial, const emd_pyloric *study,
                          const double *columns, emd_writer *writer)
{
    static const char *const first_names[] = {"t", "AB", "observed"};
    const char *names[MOST_COLUMNS];
    emd_series series[MOST_COLUMNS];
    size_t count = 0;
    for (size_t column = 0; column < OBSERVED + trial->cell_count; column++) {
        if (column == DRIVER && !trial->shows_driver)
            continue;
        names[count] = column <= OBSERVED ? first_names[column]
                                          : emd_pyloric_cell_name(study, column - OBSERVED);
        record_unit(writer, names[count], column == TIME ? "ms" : "mV");
        series[count++] = (emd_series){.values = columns + column * trial->length, .stride = 1};
    }
    emd_writer_columns(writer, count, names);
    emd_writer_rows(writer, trial->length, series);
}

int emd_pyloric_write(const emd_pyloric_trial *trial, emd_writer *writer, emd_context *context,
                      emd_error *err)
{
    USE_THREADS_OF(context);
    const size_t count = trial->cell_count, length = trial->length;
    if (count < 1 || count > EMD_PYLORIC_MAX_CELLS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "give 1 to %d cells", EMD_PYLORIC_MAX_CELLS);
    if (check_length(length, err))
        return -1;
    int status = -1;
    double *columns = allocate((OBSERVED + count) * length, sizeof *columns, err);
    emd_pyloric *study = emd_pyloric_open(&trial->timing, count, trial->cells, err);
    if (!columns || !study)
        goto done;

    emd_recording recordings[EMD_PYLORIC_MAX_CELLS] = {
        {.input_sd = trial->input_sd,
         .input_tau = trial->input_tau,
         .electrode = trial->electrode,
         .seed = context_seed(context),
         .driver = trial->shows_driver ? columns + DRIVER * length : NULL}};
    for (size_t i = 0; i < count; i++) {
        recordings[i].cell = i;
        recordings[i].readings = columns + (OBSERVED + i) * length;
    }
    if (emd_pyloric_record(study, count, recordings, length, context, err))
        goto done;
    fill_times(trial->timing.burn_in, trial->timing.interval, 0, length, columns + TIME * length);
    write_columns(trial, study, columns, writer);
    status = emd_writer_check(writer, err);
done:
    emd_pyloric_close(study);
    free(columns);
    return status;
}
