#include "plot/thin.h"

#include <math.h>

enum { ACROSS = 2000, UP = 1000 }; /* more than a figure has pixels */
enum { FEW = 3 * ACROSS };         /* a series this short is drawn whole */

/* Which of `count` equal parts of an axis holds the value. */
static inline size_t part_of(double value, range axis, bool logarithmic, size_t count)
{
    const double share = logarithmic ? log(value / axis.low) / log(axis.high / axis.low)
                                     : (value - axis.low) / (axis.high - axis.low);
    return share >= 1 ? count - 1 : share > 0 ? (size_t)(int)(share * (double)count) : 0;
}

void thin_line(const chart *ch, size_t n, const double *x, const double *y)
{
    const range xs = range_with(EMPTY_RANGE, n, x);
    for (size_t first = 0, stop; first < n; first = stop) {
        const size_t strip = part_of(x[first], xs, ch->log_x, ACROSS);
        size_t least = first, greatest = first;
        for (stop = first + 1;
             n > FEW && stop < n && part_of(x[stop], xs, ch->log_x, ACROSS) == strip; stop++) {
            least = y[stop] < y[least] || isnan(y[least]) ? stop : least;
            greatest = y[stop] > y[greatest] || isnan(y[greatest]) ? stop : greatest;
        }
        for (size_t i = first; i < stop; i++)
            if (i == first || i == least || i == greatest || i + 1 == n)
                EMD_FIGURE_ROW(ch->figure, x[i], y[i]);
    }
}

/* As x rises, it is enough to know for each row of cells the last strip with a point in it. */
void thin_points(const chart *ch, size_t n, const double *x, const double *y, range axis,
                 bool beyond)
{
    const range xs = range_with(EMPTY_RANGE, n, x);
    size_t last_strip[UP] = {0};
    for (size_t i = 0; i < n; i++) {
        if (isnan(y[i]) || beyond != (y[i] < axis.low || y[i] > axis.high))
            continue;
        const double shown = fmin(fmax(y[i], axis.low), axis.high);
        const size_t strip = 1 + part_of(x[i], xs, ch->log_x, ACROSS);
        size_t *last = &last_strip[part_of(shown, axis, ch->log_y, UP)];
        if (n <= FEW || *last != strip)
            EMD_FIGURE_ROW(ch->figure, x[i], shown);
        *last = strip;
    }
}
