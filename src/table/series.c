#include "table/series.h"

#include "core/memory.h"
#include "core/ordered.h"
#include "core/parallel.h"
#include "table/format.h"

#include <emd/number.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A short text is copied whole with what follows it, as that takes one instruction. */
enum { SHORT_TEXT = 16, NUMBERS_AT_ONCE = 128, PIECE_BYTES = 1 << 18, THREADED_CELLS = 1 << 16 };

bool starts_as_formula(const char *text)
{
    return *text && strchr("=+-@", *text);
}

size_t room_for_text(const char *text)
{
    return 2 * strlen(text) + 4;
}

static bool is_number(const char *text)
{
    double x;
    const char *end = emd_number_scan(text, &x);
    return (end && !*end) || strcasecmp(text, "-inf") == 0;
}

/* Quotes keep R and pandas from taking # for a comment or trimming blanks. */
char *put_text(char *p, const char *text)
{
    const size_t length = strcspn(text, "\"#\t\r\n");
    const bool quoted = text[length] || (length > 0 && (*text == ' ' || text[length - 1] == ' '));
    if (quoted)
        *p++ = '"';
    if (starts_as_formula(text) && !is_number(text))
        *p++ = '\'';
    p = (char *)memcpy(p, text, length) + length;
    for (text += length; *text; text++) {
        if (*text == '"')
            *p++ = '"';
        *p++ = *text;
    }
    if (quoted)
        *p++ = '"';
    return p;
}

const char *text_in(const emd_series *series, size_t row)
{
    return series->texts ? series->texts[(size_t)series->values[row * series->stride]]
                         : series->text;
}

/* Enough for any of a series' cells, and its tab. */
static size_t room_for_cell(const emd_series *series, size_t count)
{
    if (!series->texts)
        return series->text ? room_for_text(series->text) : LONGEST_NUMBER + 1;
    size_t most = 0;
#pragma omp parallel for reduction(max : most) if (count >= THREADED_ITEMS)
    for (size_t row = 0; row < count; row++)
        most = larger(most, room_for_text(text_in(series, row)));
    return most;
}

typedef struct {
    const char *text;
    size_t length;
} span;

typedef struct {
    FILE *out;
    const char *name;
    const emd_series *series;
    size_t columns, count, next, piece_rows, piece_bytes;
    char *texts; /* piece_bytes for each slot */
    span *spans; /* for each slot and column: where a text for all rows was first put */
    struct {
        size_t first, stop, length;
    } * pieces;
} row_job;

/* Format the next numbers, from this cell on, in the order in which they are written. */
static void format_ahead(const row_job *job, size_t row, size_t column, size_t stop, numeral *ready)
{
    double values[NUMBERS_AT_ONCE];
    size_t count = 0;
    const emd_series *s = job->series + column, *end = job->series + job->columns;
    for (; row < stop && count < NUMBERS_AT_ONCE; row++, s = job->series)
        for (; s < end && count < NUMBERS_AT_ONCE; s++)
            if (!s->text && !s->texts)
                values[count++] = s->values[row * s->stride];
    format_numbers(count, values, ready);
}

static bool choose_rows(void *data, size_t slot)
{
    row_job *job = data;
    job->pieces[slot].first = job->next;
    job->pieces[slot].stop = job->next = smaller(job->next + job->piece_rows, job->count);
    return job->pieces[slot].first < job->count;
}

static void format_rows(void *data, size_t slot)
{
    const row_job job = *(const row_job *)data;
    const size_t first = job.pieces[slot].first, stop = job.pieces[slot].stop;
    char *const start = job.texts + slot * job.piece_bytes, *p = start;
    span *spans = job.spans + slot * job.columns;
    numeral ready[NUMBERS_AT_ONCE];
    for (size_t row = first, taken = 0; row < stop; row++) {
        for (size_t c = 0; c < job.columns; c++) {
            if (job.series[c].texts) {
                p = put_text(p, text_in(&job.series[c], row));
            } else if (!job.series[c].text) {
                if (taken % NUMBERS_AT_ONCE == 0)
                    format_ahead(data, row, c, stop, ready);
                const numeral *number = &ready[taken++ % NUMBERS_AT_ONCE];
                memcpy(p, number->text, LONGEST_NUMBER);
                p += number->length;
            } else {
                if (row == first)
                    spans[c] = (span){p, (size_t)(put_text(p, job.series[c].text) - p)};
                else if (spans[c].length <= SHORT_TEXT)
                    memmove(p, spans[c].text, SHORT_TEXT);
                else
                    memcpy(p, spans[c].text, spans[c].length);
                p += spans[c].length;
            }
            *p++ = '\t';
        }
        p[-1] = '\n';
    }
    job.pieces[slot].length = (size_t)(p - start);
}

static int send_rows(void *data, size_t slot, emd_error *err)
{
    const row_job *job = data;
    const size_t length = job->pieces[slot].length;
    if (fwrite(job->texts + slot * job->piece_bytes, 1, length, job->out) < length)
        return EMD_FAIL_ERRNO(err, job->name);
    return 0;
}

void series_write(FILE *out, const char *name, size_t columns, const emd_series *series,
                  size_t count, emd_error *err)
{
    static const ordered_stages stages = {choose_rows, format_rows, send_rows};
    size_t row_bytes = SHORT_TEXT;
    for (size_t c = 0; c < columns; c++)
        row_bytes += room_for_cell(&series[c], count);
    const size_t slots = ordered_slots(count * columns >= THREADED_CELLS);
    const size_t rows = smaller(count, PIECE_BYTES / row_bytes + 1);
    row_job job = {
        out, name, series, columns, count, .piece_rows = rows, .piece_bytes = rows * row_bytes};
    emd_error failure;
    job.texts = allocate(slots, job.piece_bytes, &failure);
    job.spans = allocate(slots, columns * sizeof *job.spans, &failure);
    job.pieces = allocate(slots, sizeof *job.pieces, &failure);
    if (!job.texts || !job.spans || !job.pieces || run_ordered(&stages, &job, slots, &failure))
        *err = failure;
    free(job.texts);
    free(job.spans);
    free(job.pieces);
}
