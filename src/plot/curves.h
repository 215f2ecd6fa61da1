/* Figures that curves.gp draws: panels of series on two axes. */
#ifndef PLOT_CURVES_H
#define PLOT_CURVES_H

#include "plot/chart.h"

/* Colours beside the models', which count from 1. */
enum { HUE_GREY = -1, HUE_INK = 0 };

typedef struct {
    size_t panels, columns; /* 0 columns: near to square */
    size_t most_series;     /* in all panels */
    const char *x_label, *y_label;
    bool log_x, log_y;
    bool banner; /* the first panel fills the top row, and counts as that many */
} curves_layout;

int curves_begin(chart *ch, const curves_layout *layout) EMD_MUST_USE;

/* Fail if a logarithmic axis would have to reach 0. */
int curves_check_logarithms(const chart *ch, range x, range y) EMD_MUST_USE;

/* Begin a series, whose rows the caller adds. `look` is one of those in curves.gp. */
void curves_series(chart *ch, const char *look, double hue);

/* A whole series, from the n points in ch->x and ch->y: joined, or apart within the vertical axis,
 * or marks at its ends for those beyond it. */
void curves_line(chart *ch, const char *look, double hue, size_t n);
void curves_points(chart *ch, const char *look, double hue, size_t n, range axis);
void curves_beyond(chart *ch, double hue, size_t n, range axis);

/* A line across the panel at this y, or up it at this x. */
void curves_level(chart *ch, double y, range x);
void curves_upright(chart *ch, double x, double height, double hue);

/* End a panel, which has the series begun since the last. `y_label` may be NULL for the usual. */
void curves_panel(chart *ch, const char *label, const char *y_label, range x, range y);

#endif
