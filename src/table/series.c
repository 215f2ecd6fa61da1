/* Cells and rows as tab-separated text. */
#include "table/writing.h"

#include "core/memory.h"
#include "core/ordered.h"
#include "core/parallel.h"

#include <emd/number.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A short text is copied whole with what follows it, as that takes one instruction. */
enum { SHORT_TEXT = 16, NUMBERS_AT_ONCE = 128, PIECE_BYTES = 1 << 18 };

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
    size_t columns, count, piece_rows, row_bytes;
} row_job;

typedef struct {
    char *text;
    size_t length, capacity;
    span spans[]; /* for each column: where a text for all rows was first put */
} formatted_rows;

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

static int format_rows(void *data, size_t index, void *result, emd_error *err)
{
    const row_job job = *(const row_job *)data;
    const size_t first = index * job.piece_rows, stop = smaller(first + job.piece_rows, job.count);
    formatted_rows *piece = result;
    if (reserve(&piece->text, &piece->capacity, (stop - first) * job.row_bytes, 1, err))
        return -1;
    char *p = piece->text;
    span *spans = piece->spans;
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
    piece->length = (size_t)(p - piece->text);
    return 0;
}

static int send_rows(void *data, void *result, emd_error *err)
{
    const row_job *job = data;
    const formatted_rows *piece = result;
    const size_t sent = fwrite(piece->text, 1, piece->length, job->out);
    return sent < piece->length ? EMD_FAIL_ERRNO(err, job->name) : 0;
}

static void release_rows(void *result)
{
    free(((formatted_rows *)result)->text);
}

int series_write(FILE *out, const char *name, size_t columns, const emd_series *series,
                 size_t count, emd_error *err)
{
    const ordered_tasks tasks = {sizeof(formatted_rows) + columns * sizeof(span),
                                 .work = format_rows, .deliver = send_rows,
                                 .release = release_rows};
    row_job job = {out, name, series, columns, count, .row_bytes = SHORT_TEXT};
    for (size_t c = 0; c < columns; c++)
        job.row_bytes += room_for_cell(&series[c], count);
    job.piece_rows = PIECE_BYTES / job.row_bytes + 1;
    return run_ordered_tasks(&tasks, &job, (count + job.piece_rows - 1) / job.piece_rows, err);
}
