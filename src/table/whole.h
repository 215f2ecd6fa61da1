/* All of a table's selected columns, each as an array. */
#ifndef TABLE_WHOLE_H
#define TABLE_WHOLE_H

#include <emd/reader.h>

/* From this row on, each is on the line after the last, until the next such mark. */
typedef struct {
    size_t row, line;
} line_mark;

/* Start from all zeros, and release with whole_table_free(), also after a failure. */
typedef struct {
    size_t count, width, capacity;
    double **columns; /* width, in the order of selection */
    size_t mark_count, mark_capacity;
    line_mark *marks;
} whole_table;

/* Take the rest of the rows. All the comments are then in the reader's hand. */
int whole_table_read(whole_table *table, emd_reader *reader, emd_error *err) EMD_MUST_USE;

/* Where a row is in the file. */
size_t whole_table_line(const whole_table *table, size_t row);

void whole_table_free(whole_table *table);

#endif
