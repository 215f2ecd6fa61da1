/* Tables for people: a grid of texts set in columns, as Markdown, or as LaTeX. */
#ifndef TABLE_LAYOUT_H
#define TABLE_LAYOUT_H

#include <emd/writer.h>
#include <stdbool.h>

typedef struct {
    char *text;
    bool is_number;
} grid_cell;

typedef struct {
    size_t count, capacity;
    grid_cell *cells;
} grid;

/* These two set `err` if they fail, and else leave it alone. */
void grid_add(grid *g, const char *text, bool is_number, emd_error *err);

/* Add x rounded for reading, or an empty cell for NaN. */
void grid_add_number(grid *g, double x, emd_error *err);

void grid_free(grid *g);

/* Write the cells, whose first row is the header, and the notes below them. */
int layout_write(FILE *out, emd_format format, const grid *cells, size_t columns, const grid *notes,
                 emd_error *err) EMD_MUST_USE;

#endif
