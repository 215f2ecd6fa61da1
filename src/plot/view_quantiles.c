/* Quantile functions, and random paths about them. */
#include "plot/curves.h"
#include "plot/thin.h"
#include "plot/views.h"

#include "core/memory.h"

#include <math.h>
#include <strings.h>

enum { GRID = 512, MOST_PATHS = 100 };
static const double tail = 0.025;

/* The value at `at` of the line through n points, searching on from *i. */
static double interpolate(size_t n, const double *x, const double *y, double at, size_t *i)
{
    while (*i + 2 < n && x[*i + 1] < at)
        ++*i;
    const double width = n > 1 ? x[*i + 1] - x[*i] : 0;
    return width > 0 ? y[*i] + (at - x[*i]) / width * (y[*i + 1] - y[*i]) : y[*i];
}

/* The functions' own knots are drawn, and the band and the axis come from an even grid. */
static void sample_evenly(const chart *ch, size_t n, double *values)
{
    for (size_t k = 0, i = 0; k <= GRID; k++)
        values[k] = n ? interpolate(n, ch->x, ch->y, (double)k / GRID, &i) : NAN;
}

/* The range of a rising function between the window's ends, less its far tails. */
static range range_of_grid(const chart *ch, const double *values)
{
    const size_t first = (size_t)floor(fmin(fmax(ch->options->from, 0), 1) * GRID),
                 last = (size_t)ceil(fmax(fmin(ch->options->to, 1), 0) * GRID);
    const size_t cut = (size_t)(tail * (double)(last - first));
    const double reach = values[last - cut] - values[first + cut];
    if (!(reach > 0))
        return range_with(EMPTY_RANGE, last - first + 1, values + first);
    return (range){fmax(values[first], values[first + cut] - reach / 2),
                   fmin(values[last], values[last - cut] + reach / 2)};
}

/* Add the knots within the window and one on either side, so that the line reaches its ends. */
static void add_function(chart *ch, size_t n, const double *x, const double *y)
{
    for (; n > 1 && x[1] <= ch->options->from; n--, x++, y++)
        continue;
    while (n > 1 && x[n - 2] >= ch->options->to)
        n--;
    if (n > 0 && chart_in_window(ch, (range){x[0], x[n - 1]}))
        thin_line(ch, n, x, y);
}

static void add_source_keys(const chart *ch)
{
    emd_figure_key(ch->figure, "observed", EMD_KEY_LINE, "ink");
    emd_figure_key(ch->figure, "synthetic", EMD_KEY_DASHED, "ink");
}

int view_quantiles(chart *ch)
{
    size_t model, source, phi, q;
    if (chart_select(ch, "model", EMD_TEXT, &model) ||
        chart_select(ch, "source", EMD_TEXT, &source) ||
        chart_select(ch, "phi", EMD_FINITE, &phi) || chart_select(ch, "q", EMD_FINITE, &q) ||
        chart_load(ch, model, source) ||
        curves_begin(ch, &(curves_layout){.panels = ch->a.count,
                                          .most_series = (ch->b.count + 1) * ch->a.count,
                                          .x_label = "Cumulative probability Φ",
                                          .y_label = "Loss"}))
        return -1;
    add_source_keys(ch);
    emd_figure_key(ch->figure, "discrepancy", EMD_KEY_BAND, "pale(ink)");
    for (size_t m = 0; m < ch->a.count; m++) {
        const char *name = factor_label(&ch->a, m, "", NULL);
        const double hue = chart_hue(ch, name, m);
        double grids[2][GRID + 1];
        sample_evenly(ch, 0, grids[0]);
        sample_evenly(ch, 0, grids[1]);
        for (size_t s = 0; s < ch->b.count; s++) {
            const bool synthetic = strcasecmp(factor_label(&ch->b, s, "", NULL), "synthetic") == 0;
            chart_gather(ch, m, s, phi, ch->x);
            const size_t n = chart_gather(ch, m, s, q, ch->y);
            sample_evenly(ch, n, grids[synthetic]);
            curves_series(ch, synthetic ? "dashed" : "line", hue);
            add_function(ch, n, ch->x, ch->y);
        }
        curves_series(ch, "band", hue);
        for (size_t k = 0; k <= GRID; k++)
            EMD_FIGURE_ROW(ch->figure, (double)k / GRID, grids[0][k], grids[1][k]);
        curves_panel(
            ch, name, NULL, chart_x_range(ch, (range){0, 1}),
            range_padded(range_union(range_of_grid(ch, grids[0]), range_of_grid(ch, grids[1])),
                         0.05));
    }
    return 0;
}

/* A group's rows hold one path after another, each from phi = 0. Returns the first's length. */
static size_t path_length(const chart *ch, size_t first, size_t n)
{
    size_t stop = first + 1;
    while (stop < n && ch->x[stop] > ch->x[stop - 1])
        stop++;
    return smaller(stop, n) - first;
}

enum { C, MODEL, PHI, Q, OBSERVED, SYNTHETIC, PATH_COLUMNS };

/* The same for every c, so that the panels of a model can be compared. */
static range range_of_paths(const chart *ch, size_t model)
{
    range r = EMPTY_RANGE;
    for (size_t c = 0; c < ch->a.count; c++) {
        const size_t n = chart_gather(ch, c, model, PHI, ch->x);
        double grid[GRID + 1];
        for (size_t slot = OBSERVED; n && slot <= SYNTHETIC; slot++) {
            chart_gather(ch, c, model, slot, ch->y);
            sample_evenly(ch, path_length(ch, 0, n), grid);
            r = range_union(r, range_of_grid(ch, grid));
        }
    }
    return range_padded(r, 0.12);
}

int view_paths(chart *ch)
{
    static const char *const columns[PATH_COLUMNS] = {"c", "model",    "phi",
                                                      "q", "observed", "synthetic"};
    for (size_t i = 0, slot; i < PATH_COLUMNS; i++)
        if (chart_select(ch, columns[i], i == MODEL ? EMD_TEXT : EMD_FINITE, &slot))
            return -1;
    if (chart_load(ch, C, MODEL))
        return -1;
    const size_t panels = ch->a.count * ch->b.count;
    if (curves_begin(ch, &(curves_layout){.panels = panels,
                                          .columns = ch->a.count > 1 ? ch->a.count : 0,
                                          .most_series = 3 * panels,
                                          .x_label = "Cumulative probability Φ",
                                          .y_label = "Loss"}))
        return -1;
    add_source_keys(ch);
    for (size_t panel = 0; panel < panels; panel++) {
        const size_t c = panel % ch->a.count, m = panel / ch->a.count;
        const range losses = range_of_paths(ch, m);
        const char *name = factor_label(&ch->b, m, "", NULL);
        const size_t n = chart_gather(ch, c, m, PHI, ch->x);
        chart_gather(ch, c, m, Q, ch->y);
        curves_series(ch, "faint", chart_hue(ch, name, m));
        for (size_t first = 0, drawn = 0, length; first < n && drawn++ < MOST_PATHS;
             first += length) {
            add_function(ch, length = path_length(ch, first, n), ch->x + first, ch->y + first);
            emd_figure_row(ch->figure, 0, NULL);
        }
        for (size_t slot = OBSERVED; slot <= SYNTHETIC; slot++) {
            chart_gather(ch, c, m, slot, ch->y);
            curves_series(ch, slot == OBSERVED ? "line" : "dashed", HUE_INK);
            add_function(ch, path_length(ch, 0, n), ch->x, ch->y);
        }
        char level[LABEL_BYTES], label[LABEL_BYTES];
        snprintf(label, sizeof label, "%.200s, %.100s", name,
                 factor_label(&ch->a, c, "c = ", level));
        curves_panel(ch, label, NULL, chart_x_range(ch, (range){0, 1}), losses);
    }
    return 0;
}
