/* A table in memory: named columns of numbers or of text.
 *
 * Take one from a reader, or describe arrays of your own, which are neither copied nor freed:
 *
 *     const emd_column columns[] = {{.name = "x", .values = x}, {.name = "y", .values = y}};
 *     const emd_table data = {.rows = n, .width = 2, .columns = columns}; */
#ifndef EMD_TABLE_H
#define EMD_TABLE_H

#include <emd/reader.h>

EMD_BEGIN_DECLS

/* In a column of text, row i holds levels[(size_t)values[i]]. The levels that are read come in the
 * order of their first appearance, and differ; those of an EMD_VERBATIM column need do neither. */
typedef struct {
    const char *name;
    const double *values; /* one for each row; NaN for a missing number */
    size_t level_count;
    const char *const *levels; /* NULL in a column of numbers */
} emd_column;

typedef struct {
    size_t rows, width;
    const emd_column *columns; /* width */

    /* The rest may be left as zeros. */
    const char *file; /* labels messages */
    const char *kind; /* as emd_reader_kind() gives it */
    size_t comment_count;
    const emd_comment *comments;
    struct emd_table_store *store; /* the library's */
} emd_table;

/* Read the rest of a reader's rows. The columns are those selected, in the order of selection.
 * The reader keeps its comments and remark, and may be closed before the table is freed or after.
 * Returns a table for emd_table_free(), or NULL. */
emd_table *emd_table_read(emd_reader *reader, emd_error *err) EMD_MUST_USE;

/* The first column with this name exactly, or else in another letter case; or NULL. */
const emd_column *emd_table_column(const emd_table *table, const char *name);

/* Where a row is in the file. In a table that was not read, row + 1. */
size_t emd_table_line(const emd_table *table, size_t row);

/* Take over a column's values, for free(), from a table that was read. The table still shows them.
 */
double *emd_table_take(emd_table *table, size_t column);

/* For a table that was read, or NULL. */
void emd_table_free(emd_table *table);

EMD_END_DECLS

#endif
