/* Cells and rows as tab-separated text. Each put_ function returns the end of what it wrote. */
#ifndef TABLE_SERIES_H
#define TABLE_SERIES_H

#include <emd/writer.h>
#include <stdbool.h>

/* Would a spreadsheet run it? */
bool starts_as_formula(const char *text);

size_t room_for_text(const char *text);
char *put_text(char *p, const char *text);

/* NULL for a number. */
const char *text_in(const emd_series *series, size_t row);

typedef struct {
    const char *text;
    size_t length;
} span;

/* Enough for any one of the first `count` rows. */
size_t room_for_row(size_t columns, const emd_series *series, size_t count);

/* Rows [first, stop). `spans` has room for one for each column. */
char *put_rows(char *p, size_t columns, const emd_series *series, size_t first, size_t stop,
               span *spans);

#endif
