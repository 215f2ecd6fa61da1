/* What the views share: a table in hand, its rows in groups, and ranges for the axes. */
#ifndef PLOT_CHART_H
#define PLOT_CHART_H

#include "plot/options.h"

#include <math.h>
#include <stdint.h>

enum { LABEL_BYTES = 512, MOST_LEVELS = 1024 };
#define NO_SLOT SIZE_MAX
#define NO_ROW SIZE_MAX

/* The distinct values of a column, in order of appearance. No column gives one level. */
typedef struct {
    size_t slot, count;
    const char *const *texts; /* that the values index, or NULL */
    double values[MOST_LEVELS];
} factor;

typedef struct {
    emd_figure *figure;
    const emd_plot_options *options;
    emd_error *err;

    const emd_table *table; /* if there is a reader, only its heading */
    emd_reader *reader;     /* NULL, or where the rows are still to be read from */
    emd_table *read;        /* what was read from it */

    size_t rows, slots;
    emd_column *columns;         /* [slots]: those selected, with room for all and one more */
    double *x, *y, *z, *scratch; /* room for a column each */

    factor a, b;    /* group (i, j) has the rows at level i of a and level j of b */
    size_t *starts; /* [a.count * b.count + 1], into `order` */
    size_t *order;

    size_t panel, series; /* how many have been begun */
    bool log_x, log_y;
    unsigned takes;     /* the options that the view has honoured */
    bool window_is_hit; /* something lies between the window's ends */
} chart;

/* Take in the selected columns, and group the rows by two slots, either of which may be NO_SLOT. */
int chart_load(chart *ch, size_t a, size_t b) EMD_MUST_USE;
int chart_regroup(chart *ch, size_t a, size_t b) EMD_MUST_USE;
void chart_free(chart *ch);

static inline double chart_cell(const chart *ch, size_t row, size_t slot)
{
    return ch->columns[slot].values[row];
}

static inline const char *chart_text(const chart *ch, size_t row, size_t slot)
{
    return ch->columns[slot].levels[(size_t)chart_cell(ch, row, slot)];
}

/* Where this text is among a factor's levels, or their count if it is not. */
size_t factor_find(const factor *f, const char *text);

/* Copy a group's values of one slot, and return their number. */
size_t chart_gather(const chart *ch, size_t i, size_t j, size_t slot, double *values);

/* A group's first row, or NO_ROW. */
size_t chart_first_row(const chart *ch, size_t i, size_t j);

/* A level as text, in `buffer` (LABEL_BYTES) if it is a number, which then gets the prefix. */
const char *factor_label(const factor *f, size_t level, const char *prefix, char *buffer);

/* The length of the longest level of a factor of text. */
size_t factor_longest(const factor *f);

/* Label the horizontal axis as the options ask, or else as usual. */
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

/* Does any of this span of x lie between the window's ends? A figure of which none does is refused.
 */
bool chart_in_window(chart *ch, range span);

/* Keep only the points between the window's ends, and return their number. */
size_t chart_window(chart *ch, size_t n, double *x, double *y);

/* The range of x, cut to the window's ends. */
range chart_x_range(chart *ch, range r);

#endif
