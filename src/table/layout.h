/* Tables for people: set in columns, as Markdown, or as LaTeX. */
#ifndef TABLE_LAYOUT_H
#define TABLE_LAYOUT_H

#include <emd/writer.h>

/* An item is one of these bytes and then a terminated text. */
enum { ITEM_TEXT = 't', ITEM_NUMBER = 'x', ITEM_NOTE = 'n' };

/* Write x rounded for reading, or nothing for NaN. `text` has EMD_NUMBER_SIZE bytes. */
void layout_round(double x, char *text);

/* Write the cells among the items up to `end`, of which the first row is the header, and then the
 * notes. */
int layout_write(FILE *out, emd_format format, size_t columns, const char *items, const char *end,
                 emd_error *err) EMD_MUST_USE;

#endif
