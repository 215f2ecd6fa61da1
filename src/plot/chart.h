/* What the views share: a table in hand, its rows in groups, and ranges for the axes. */
#ifndef PLOT_CHART_H
#define PLOT_CHART_H

#include "plot/options.h"

#include <math.h>
#include <stdint.h>

enum { LABEL_BYTES = 512, MOST_LEVELS = 1024 };
#define NO_SLOT SIZE_MAX

/* The distinct values of a column, in order of appearance. No column gives one level. */
typedef struct {
    size_t slot, count;
    bool is_text;
    double values[MOST_LEVELS];
} factor;

typedef struct {
    emd_figure *figure;
    emd_reader *reader;
    const emd_plot_options *options;
    emd_error *err;

    const emd_rows *rows;
    double *x, *y, *z, *scratch; /* room for a column each */

    factor a, b;    /* group (i, j) has the rows at level i of a and level j of b */
    size_t *starts; /* [a.count * b.count + 1], into `order` */
    size_t *order;

    size_t panel, series; /* how many have been begun */
    bool log_x, log_y;
    unsigned takes;     /* the options that the view has honoured */
    bool window_is_hit; /* something lies between --from and --to */
} chart;

void chart_free(chart *ch);

/* Select a column and give its slot. With chart_optional() an absent one gives NO_SLOT. */
int chart_select(chart *ch, const char *name, emd_cell_type type, size_t *slot) EMD_MUST_USE;
int chart_optional(chart *ch, const char *name, emd_cell_type type, size_t *slot) EMD_MUST_USE;

/* Select the columns of --columns, or else the series from `first` on that are not yet
 * selected. Gives their number, and in `names` (MOST_LEVELS) their names. Their slots follow on. */
int chart_select_series(chart *ch, size_t first, const char **names, size_t *count) EMD_MUST_USE;

/* Read the rows, and group them by two slots, either of which may be NO_SLOT. */
int chart_load(chart *ch, size_t a, bool a_is_text, size_t b, bool b_is_text) EMD_MUST_USE;
int chart_regroup(chart *ch, size_t a, bool a_is_text, size_t b, bool b_is_text) EMD_MUST_USE;

/* Copy a group's values of one slot, and return their number. */
size_t chart_gather(const chart *ch, size_t i, size_t j, size_t slot, double *values);

/* The cells of a group's first row, or NULL if it has none. */
const double *chart_first_row(const chart *ch, size_t i, size_t j);

/* A level as text, in `buffer` (LABEL_BYTES) if it is a number, which then gets the prefix. */
const char *chart_level(const chart *ch, const factor *f, size_t level, const char *prefix,
                        char *buffer);

/* The length of the longest level of a factor of text. */
size_t chart_longest_level(const chart *ch, const factor *f);

/* A number in the record that emd_reader_record() finds, or NaN. */
double chart_fact(const chart *ch, const char *key, const char *name, const char *fact);

/* A column's unit, or "". */
const char *chart_unit(const chart *ch, const char *column);

/* "name (unit)", in `buffer`. */
const char *chart_axis_label(const chart *ch, const char *column, char *buffer);

/* Label the horizontal axis with --x-label, or else as usual. */
void chart_x_label(chart *ch, const char *usual);

/* The colour of the model that comes at `index`, from 0, in this table. */
double chart_hue(const chart *ch, const char *name, size_t index);

typedef struct {
    double low, high;
} range;

#define EMPTY_RANGE ((range){INFINITY, -INFINITY})

/* Widened to hold x, if that is finite. */
static inline range range_including(range r, double x)
{
    return isfinite(x) ? (range){x < r.low ? x : r.low, x > r.high ? x : r.high} : r;
}

/* Widen a range to take in the finite values. */
range range_with(range r, size_t n, const double *values);

/* The range of all the values, less those far beyond the span that holds all but a share `tail`
 * at each end. */
range robust_range(const chart *ch, size_t n, const double *values, double tail);

range range_union(range r, range s);

/* With a margin at each end, and never empty. */
range range_padded(range r, double margin);

/* Does any of this span of x lie between --from and --to? A figure of which none does is refused.
 */
bool chart_in_window(chart *ch, range span);

/* Keep only the points between --from and --to, and return their number. */
size_t chart_window(chart *ch, size_t n, double *x, double *y);

/* The range of x, cut to --from and --to. */
range chart_x_range(chart *ch, range r);

#endif
