/* A table of coloured noise, of any length. */
#include <emd/noise.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "sim/traces.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS_AT_ONCE = 1 << 19, PIECE = 1 << 15 };
#define MAX_ROWS 1e12

typedef struct {
    const emd_coloured_noise *noise;
    double interval;
    uint64_t first;
    size_t count;
    double *times, *values;
} noise_rows;

/* Any time of the process can be reached at once, so threads take a piece each. */
static int sample_piece(void *data, size_t piece, emd_error *err)
{
    const noise_rows *rows = data;
    emd_noise_bank *bank = emd_noise_bank_open(1, rows->noise, err);
    if (!bank)
        return -1;
    const size_t i = piece * PIECE, count = smaller(rows->count - i, PIECE);
    fill_times(0, rows->interval, rows->first + i, count, rows->times + i);
    emd_noise_sample(bank, 0, (double)(rows->first + i), rows->interval, count, rows->values + i);
    emd_noise_bank_close(bank);
    return 0;
}

static int write_rows(noise_rows *rows, double total, emd_writer *writer, emd_context *context,
                      emd_error *err)
{
    const emd_series series[] = {{.values = rows->times, .stride = 1},
                                 {.values = rows->values, .stride = 1}};
    for (; (double)rows->first < total; rows->first += ROWS_AT_ONCE) {
        rows->count = (size_t)fmin(total - (double)rows->first, ROWS_AT_ONCE);
        const size_t pieces = (rows->count + PIECE - 1) / PIECE;
        if (run_tasks(pieces, rows->count == ROWS_AT_ONCE, sample_piece, rows, err))
            return -1;
        emd_writer_rows(writer, rows->count, series);
        if (emd_writer_check(writer, err) ||
            emd_context_advance(context, (double)rows->count / total, err))
            return -1;
    }
    return 0;
}

int emd_noise_write(double sd, double tau, double duration, double interval, emd_writer *writer,
                    emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    if (!(duration > 0 && interval > 0 && fmax(duration, interval) / tau <= EMD_MAX_NOISE_SPAN))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "the duration and the interval must be above 0 and at most %g times tau",
                        EMD_MAX_NOISE_SPAN);
    if (duration / interval > MAX_ROWS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the limit is %g rows", MAX_ROWS);
    double *columns = allocate(ROWS_AT_ONCE, 2 * sizeof *columns, err);
    if (!columns)
        return -1;
    record_unit(writer, "t", "ms");
    emd_writer_columns(writer, 2, (const char *[]){"t", "value"});
    const emd_coloured_noise noise = {sd, tau, context_seed(context)};
    noise_rows rows = {&noise, interval, .times = columns, .values = columns + ROWS_AT_ONCE};
    const int status = write_rows(&rows, count_times(duration, interval), writer, context, err);
    free(columns);
    return status;
}
