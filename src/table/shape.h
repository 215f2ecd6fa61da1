/* Telling a table's separator, header and columns from its first lines. */
#ifndef TABLE_SHAPE_H
#define TABLE_SHAPE_H

#include "table/source.h"

#include <emd/reader.h>

enum { SAMPLE_LINES = 200 };

typedef struct {
    char separator;
    size_t fields;     /* in a row */
    size_t row_labels; /* 1 if the first field only labels the row, else 0 */
    size_t rising; /* how many fields after that hold whole numbers that rise, as row numbers do */
    bool *numeric; /* [fields], for free() */
    const char *data;     /* where the rows begin, in the window */
    const char *header;   /* the header's line in the window, or NULL */
    bool header_labels;   /* the header has a field above the row labels */
    bool header_is_0_1_2; /* as pandas names columns, but it might be data */
    bool header_is_numbers;
    bool has_decimal_commas;
} shape;

/* Inspect the start of the source, reading as much as that takes and consuming nothing.
 * Returns 0, 1 if the source has only comments and blank lines, or -1. */
int shape_detect(source *in, const emd_read_options *options, shape *found, emd_error *err)
    EMD_MUST_USE;

size_t count_fields(const char *line, char separator);

#endif
