/* What a writer calls on: format.c for numbers, series.c for rows, and layout.c for people. */
#ifndef TABLE_WRITING_H
#define TABLE_WRITING_H

#include <emd/writer.h>
#include <stdbool.h>

enum { LONGEST_NUMBER = 24 }; /* as in -1.2345678901234567e-100 */

typedef struct {
    char text[47]; /* not terminated; the rest is room to work in */
    unsigned char length;
} numeral;

/* What emd_number_format() gives for each, several times as fast. */
void format_numbers(size_t n, const double *x, numeral *numerals);

/* Would a spreadsheet run it? */
bool starts_as_formula(const char *text);

size_t room_for_text(const char *text);
char *put_text(char *p, const char *text); /* returns the end */

/* NULL for a number. */
const char *text_in(const emd_series *series, size_t row);

/* Format `count` rows on all threads, and write them. */
int series_write(FILE *out, const char *name, size_t columns, const emd_series *series,
                 size_t count, emd_error *err);

/* An item is one of these bytes and then a terminated text. */
enum { ITEM_TEXT = 't', ITEM_NUMBER = 'x', ITEM_NOTE = 'n' };

/* Write x rounded for reading, or nothing for NaN. `text` has EMD_NUMBER_SIZE bytes. */
void layout_round(double x, char *text);

/* Write the cells among the items up to `end`, of which the first row is the header, and then the
 * notes. */
int layout_write(FILE *out, emd_format format, size_t columns, const char *items, const char *end,
                 emd_error *err) EMD_MUST_USE;

#endif
