/* Finding and selecting the columns and records of a chart's table. */
#ifndef PLOT_COLUMNS_H
#define PLOT_COLUMNS_H

#include "plot/chart.h"

bool chart_has(const chart *ch, const char *name);
int chart_find(const chart *ch, const char *name, size_t *column) EMD_MUST_USE;

/* The name of the first column of numbers before `stop` that is not selected, or NULL. */
const char *chart_first_numeric(const chart *ch, size_t stop);

/* Select a column, which gets the next slot. */
int chart_select_at(chart *ch, size_t column, emd_cell_type type) EMD_MUST_USE;

/* The same by name, giving the slot. With chart_optional() an absent column gives NO_SLOT. */
int chart_select(chart *ch, const char *name, emd_cell_type type, size_t *slot) EMD_MUST_USE;
int chart_optional(chart *ch, const char *name, emd_cell_type type, size_t *slot) EMD_MUST_USE;

/* Select the columns that the options list, or else the variables from `first` on that are not yet
 * selected. Gives their number, and in `names` (MOST_LEVELS) their names. */
int chart_select_series(chart *ch, size_t first, const char **names, size_t *count) EMD_MUST_USE;

/* As emd_reader_record() and emd_reader_renamed(). A table in memory has no records. */
const emd_comment *chart_record(const chart *ch, const char *key, const char *name);
const char *chart_renamed(const chart *ch, const char *name);

/* A number in the record that chart_record() finds, or NaN. */
double chart_fact(const chart *ch, const char *key, const char *name, const char *fact);

/* A column's unit, or "". */
const char *chart_unit(const chart *ch, const char *column);

/* "name (unit)", in `buffer`. */
const char *chart_axis_label(const chart *ch, const char *column, char *buffer);

#endif
