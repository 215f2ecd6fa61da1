/* Cells and rows as tab-separated text. */
#ifndef TABLE_SERIES_H
#define TABLE_SERIES_H

#include <emd/writer.h>
#include <stdbool.h>

/* Would a spreadsheet run it? */
bool starts_as_formula(const char *text);

size_t room_for_text(const char *text);
char *put_text(char *p, const char *text); /* returns the end */

/* NULL for a number. */
const char *text_in(const emd_series *series, size_t row);

/* Format `count` rows on all threads, and write them. Sets `err` if it fails. */
void series_write(FILE *out, const char *name, size_t columns, const emd_series *series,
                  size_t count, emd_error *err);

#endif
