/* Adding a series to the figure's current set, less what the figure is too small to show. */
#ifndef PLOT_THIN_H
#define PLOT_THIN_H

#include "plot/chart.h"

/* Of a long line, the first, least and greatest point in each narrow strip of the horizontal axis
 * are kept, so no spike is lost. */
void thin_line(const chart *ch, size_t n, const double *x, const double *y);

/* Of many points, one is kept in each cell of about a pixel, so a cloud keeps its look. Those
 * within `axis` are added, or with `beyond` the others, which are moved to its ends. */
void thin_points(const chart *ch, size_t n, const double *x, const double *y, range axis,
                 bool beyond);

#endif
