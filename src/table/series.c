#include "table/series.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "table/format.h"

#include <emd/number.h>
#include <string.h>

/* A short text is copied whole with what follows it, as that takes one instruction. */
enum { SHORT_TEXT = 16, NUMBERS_AT_ONCE = 128 };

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
    p = mempcpy(p, text, length);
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

static size_t room_for_texts(const emd_series *series, size_t count)
{
    size_t most = 0;
#pragma omp parallel for reduction(max : most) if (count >= THREADED_ITEMS)
    for (size_t row = 0; row < count; row++)
        most = larger(most, room_for_text(text_in(series, row)));
    return most;
}

size_t room_for_row(size_t columns, const emd_series *series, size_t count)
{
    size_t room = SHORT_TEXT;
    for (const emd_series *s = series; s < series + columns; s++)
        room += s->texts  ? room_for_texts(s, count)
                : s->text ? room_for_text(s->text)
                          : LONGEST_NUMBER + 1;
    return room;
}

/* The numbers of some rows, formatted ahead in the order in which they are written. */
typedef struct {
    const emd_series *series, *end;
    const emd_series *column; /* the next cell to be formatted is in this column */
    size_t row, stop;         /* and in this row */
    numeral ready[NUMBERS_AT_ONCE];
} number_queue;

static void refill(number_queue *queue)
{
    double values[NUMBERS_AT_ONCE];
    const emd_series *s = queue->column;
    size_t count = 0, row = queue->row;
    while (count < NUMBERS_AT_ONCE && row < queue->stop) {
        if (!s->text && !s->texts)
            values[count++] = s->values[row * s->stride];
        if (++s == queue->end) {
            s = queue->series;
            row++;
        }
    }
    queue->column = s;
    queue->row = row;
    format_numbers(count, values, queue->ready);
}

static char *put_again(char *p, span earlier)
{
    if (earlier.length <= SHORT_TEXT)
        memmove(p, earlier.text, SHORT_TEXT);
    else
        memcpy(p, earlier.text, earlier.length);
    return p + earlier.length;
}

char *put_rows(char *p, size_t columns, const emd_series *series, size_t first, size_t stop,
               span *spans)
{
    number_queue queue = {
        .series = series, .end = series + columns, .column = series, .row = first, .stop = stop};
    size_t taken = 0;
    for (size_t row = first; row < stop; row++) {
        for (size_t c = 0; c < columns; c++) {
            if (series[c].texts) {
                p = put_text(p, text_in(&series[c], row));
            } else if (!series[c].text) {
                if (taken % NUMBERS_AT_ONCE == 0)
                    refill(&queue);
                const numeral *number = &queue.ready[taken++ % NUMBERS_AT_ONCE];
                memcpy(p, number->text, LONGEST_NUMBER);
                p += number->length;
            } else if (row > first) {
                p = put_again(p, spans[c]);
            } else {
                spans[c] = (span){p, (size_t)(put_text(p, series[c].text) - p)};
                p += spans[c].length;
            }
            *p++ = '\t';
        }
        p[-1] = '\n';
    }
    return p;
}
