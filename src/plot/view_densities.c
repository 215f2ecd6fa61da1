/* Distributions: of each model's R, or of any columns. */
#include "plot/curves.h"
#include "plot/views.h"

#include "core/memory.h"
#include "core/sort.h"

#include <math.h>
#include <string.h>

enum { BINS = 160 };
static const double tail = 0.005;

/* Replace each value by (left + 2 own + right) / 4. Repeated k times this is near a Gaussian
 * kernel with a variance of k / 2 bins squared. */
static void smooth(double *density, size_t passes)
{
    while (passes-- > 0) {
        double before = 0;
        for (size_t i = 0; i < BINS; i++) {
            const double own = density[i];
            density[i] = (before + 2 * own + (i + 1 < BINS ? density[i + 1] : 0)) / 4;
            before = own;
        }
    }
}

/* Add the density of the n values in ch->y, and widen `xs` to its bulk. Returns its peak in the
 * window, or 0 for values without spread. The bandwidth is Silverman's. */
static double add_density(chart *ch, size_t n, double hue, range *xs)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (isfinite(ch->y[i]))
            ch->y[count++] = ch->y[i];
    const range bulk = robust_range(ch, count, ch->y, 10 * tail), span = range_padded(bulk, 0.08);
    *xs = range_union(*xs, bulk);
    if (!(bulk.high - bulk.low > 1e-12 * fabs(bulk.high)))
        return 0;
    sort_values(count, ch->y, ch->scratch);
    const double width = (span.high - span.low) / BINS,
                 quartiles = ch->y[3 * count / 4] - ch->y[count / 4];
    const double bandwidth = 0.9 * quartiles / 1.34 * pow((double)count, -0.2) / width;
    double density[BINS] = {0}, peak = 0;
    for (size_t i = 0; i < count; i++)
        if (ch->y[i] >= span.low && ch->y[i] < span.high)
            density[smaller((size_t)((ch->y[i] - span.low) / width), BINS - 1)] +=
                1 / width / (double)count;
    smooth(density, (size_t)(2 * bandwidth * bandwidth) + 1);
    for (int outline = 0; outline < 2; outline++) {
        curves_series(ch, outline ? "line" : "density", hue);
        for (size_t i = 0; i < BINS; i++) {
            const double start = span.low + (double)i * width;
            EMD_FIGURE_ROW(ch->figure, start + 0.5 * width, density[i]);
            if (chart_in_window(ch, (range){start, start + width}))
                peak = fmax(peak, density[i]);
        }
    }
    return peak;
}

/* One narrow distribution must not flatten the others: the axis ends at six times the median peak.
 */
static double top_of(size_t count, double *peaks)
{
    double scratch[MOST_LEVELS];
    sort_values(count, peaks, scratch);
    size_t first = 0;
    while (first < count && peaks[first] == 0)
        first++;
    return first == count ? 1 : 1.06 * fmin(peaks[count - 1], 6 * peaks[(first + count - 1) / 2]);
}

static void draw_samples(chart *ch, size_t c, size_t risk)
{
    double peaks[MOST_LEVELS], only_value[MOST_LEVELS] = {0};
    range xs = EMPTY_RANGE;
    for (size_t m = 0; m < ch->b.count; m++) {
        const size_t n = chart_gather(ch, c, m, risk, ch->y);
        peaks[m] = add_density(ch, n, chart_hue(ch, factor_label(&ch->b, m, "", NULL), m), &xs);
        const bool is_spike =
            n && peaks[m] == 0 && chart_in_window(ch, (range){ch->y[n / 2], ch->y[n / 2]});
        only_value[m] = is_spike ? ch->y[n / 2] : NAN;
    }
    const double top = top_of(ch->b.count, peaks);
    for (size_t m = 0; m < ch->b.count; m++) {
        const char *name = factor_label(&ch->b, m, "", NULL);
        const double mean = chart_fact(ch, "risk", name, "mean");
        curves_upright(ch, mean, top, chart_hue(ch, name, m));
        xs = range_including(xs, mean);
        curves_series(ch, "line", chart_hue(ch, name, m));
        for (int end = 0; end < 2 && !isnan(only_value[m]); end++)
            EMD_FIGURE_ROW(ch->figure, only_value[m], end * top);
    }
    char label[LABEL_BYTES];
    curves_panel(ch, factor_label(&ch->a, c, "c = ", label), NULL,
                 chart_x_range(ch, range_padded(xs, 0.04)), (range){0, top});
}

int view_samples(chart *ch)
{
    size_t c, model, risk;
    if (chart_optional(ch, "c", EMD_FINITE, &c) || chart_select(ch, "model", EMD_TEXT, &model) ||
        chart_select(ch, "R", EMD_FINITE, &risk) || chart_load(ch, c, model) ||
        curves_begin(ch, &(curves_layout){.panels = ch->a.count,
                                          .most_series = 4 * ch->a.count * ch->b.count,
                                          .x_label = "Risk R (loss per observation)",
                                          .y_label = "Density"}))
        return -1;
    for (size_t m = 0; m < ch->b.count; m++) {
        const char *name = factor_label(&ch->b, m, "", NULL);
        emd_figure_key(ch->figure, name, EMD_KEY_LINE, "hue(%g)", chart_hue(ch, name, m));
    }
    if (chart_record(ch, "risk", NULL))
        emd_figure_key(ch->figure, "mean loss", EMD_KEY_DASHED, "ink");
    for (size_t level = 0; level < ch->a.count; level++)
        draw_samples(ch, level, risk);
    return 0;
}

int view_histogram(chart *ch)
{
    const char *names[MOST_LEVELS];
    size_t count;
    if (chart_select_series(ch, 0, names, &count) || chart_load(ch, NO_SLOT, NO_SLOT) ||
        curves_begin(ch, &(curves_layout){.panels = 1,
                                          .most_series = 2 * count,
                                          .x_label = "Value",
                                          .y_label = "Density"}))
        return -1;
    double peaks[MOST_LEVELS];
    range xs = EMPTY_RANGE;
    for (size_t s = 0; s < count; s++) {
        const double hue = chart_hue(ch, names[s], s);
        emd_figure_key(ch->figure, names[s], EMD_KEY_LINE, "hue(%g)", hue);
        peaks[s] = add_density(ch, chart_gather(ch, 0, 0, s, ch->y), hue, &xs);
    }
    curves_panel(ch, "", NULL, chart_x_range(ch, range_padded(xs, 0.04)),
                 (range){0, top_of(count, peaks)});
    return 0;
}
