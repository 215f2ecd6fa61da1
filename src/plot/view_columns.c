/* Tables with a series in each column: any data, and data beside fitted curves. */
#include "plot/curves.h"
#include "plot/views.h"

#include "core/memory.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

enum { MANY_POINTS = 600 };
static const double tail = 0.01;

/* Cut the n points in ch->x and ch->y to the window, and sort them by x. */
static size_t arrange_points(chart *ch, size_t n)
{
    n = chart_window(ch, n, ch->x, ch->y);
    size_t i = 1;
    while (i < n && ch->x[i - 1] <= ch->x[i])
        i++;
    if (i < n)
        gsl_sort2(ch->x, 1, ch->y, 1, n);
    return n;
}

static size_t gather_points(chart *ch, size_t group, size_t x, size_t y)
{
    chart_gather(ch, group, 0, x, ch->x);
    return arrange_points(ch, chart_gather(ch, group, 0, y, ch->y));
}

static void add_points(chart *ch, size_t n, double hue, range axis)
{
    curves_points(ch, n > MANY_POINTS ? "dots" : "points", hue, n, axis);
}

static void add_data(chart *ch, size_t n, double hue, range axis)
{
    add_points(ch, n, hue, axis);
    curves_beyond(ch, hue, n, axis);
}

static range axis_for(range r, bool logarithmic, double margin)
{
    if (!logarithmic)
        return range_padded(r, margin);
    r = range_padded((range){log(r.low), log(r.high)}, margin);
    return (range){fmax(exp(r.low), DBL_MIN), fmin(exp(r.high), DBL_MAX)};
}

/* With a `model` column each model has a panel in its colour, where the series differ by look. */
static int draw_panel(chart *ch, size_t group, size_t x, size_t first, size_t count,
                      const char *const *names, bool joined)
{
    const bool by_model = ch->a.slot != NO_SLOT;
    char buffer[LABEL_BYTES];
    const char *label = factor_label(&ch->a, group, "", buffer);
    range xs = EMPTY_RANGE, ys = EMPTY_RANGE;
    for (size_t s = 0; s < count; s++) {
        const size_t n = gather_points(ch, group, x, first + s);
        xs = chart_x_range(ch, range_with(xs, n, ch->x));
        ys = joined ? range_with(ys, n, ch->y) : range_union(ys, robust_range(ch, n, ch->y, tail));
    }
    if (curves_check_logarithms(ch, xs, ys))
        return -1;
    ys = axis_for(ys, ch->options->log_y, 0.05);
    for (size_t s = 0; s < count; s++) {
        const size_t n = gather_points(ch, group, x, first + s);
        const double hue = by_model    ? chart_hue(ch, label, group)
                           : count > 1 ? chart_hue(ch, names[s], s)
                                       : HUE_INK;
        const bool second = by_model && s % 2;
        if (group == 0 && count > 1)
            emd_figure_key(ch->figure, names[s],
                           !joined  ? EMD_KEY_POINT
                           : second ? EMD_KEY_DASHED
                                    : EMD_KEY_LINE,
                           "hue(%g)", by_model ? HUE_INK : hue);
        if (joined) {
            curves_line(ch,
                        n > 40   ? (second ? "dashed" : "line")
                        : second ? "ringed"
                                 : "marked",
                        hue, n);
        } else {
            add_data(ch, n, hue, ys);
        }
    }
    curves_panel(ch, label, NULL, axis_for(xs, ch->options->log_x, 0.03), ys);
    return 0;
}

static int view_series(chart *ch, bool joined)
{
    const char *names[MOST_LEVELS] = {ch->options->y};
    size_t model, x = NO_SLOT, y, count = 1;
    ch->takes |= TAKES_X | TAKES_Y;
    if (chart_optional(ch, "model", EMD_TEXT, &model) ||
        (names[0] && chart_select(ch, names[0], EMD_REAL, &y)))
        return -1;
    const char *x_name = ch->options->x         ? ch->options->x
                         : ch->table->width > 1 ? chart_first_numeric(ch, ch->table->width)
                                                : NULL;
    if (x_name && chart_select(ch, x_name, EMD_FINITE, &x))
        return -1;
    if (!names[0]) {
        y = ch->slots;
        if (chart_select_series(ch, 0, names, &count))
            return -1;
    }
    if (count == 0)
        return EMD_FAIL(ch->err, EMD_BAD_DATA, "%s:%zu: there are no columns of numbers to draw",
                        ch->table->file, ch->reader ? emd_reader_header_line(ch->reader) : 1);
    char x_label[LABEL_BYTES], y_label[LABEL_BYTES];
    if (chart_load(ch, model, NO_SLOT) ||
        curves_begin(ch,
                     &(curves_layout){
                         .panels = ch->a.count,
                         .most_series = 2 * count * ch->a.count,
                         .x_label = chart_axis_label(ch, x_name ? x_name : "Row", x_label),
                         .y_label = chart_axis_label(ch, count == 1 ? names[0] : "Value", y_label),
                         .log_x = ch->options->log_x,
                         .log_y = ch->options->log_y}))
        return -1;
    for (size_t group = 0; group < ch->a.count; group++)
        if (draw_panel(ch, group, x, y, count, names, joined))
            return -1;
    return 0;
}

int view_lines(chart *ch)
{
    return view_series(ch, true);
}

int view_points(chart *ch)
{
    return view_series(ch, false);
}

/* The models that emd-fit named, or else the numeric columns right of the observations. */
static int select_models(chart *ch, size_t observed_column, const char **names, size_t *count)
{
    if (ch->options->column_count || !chart_record(ch, "model", NULL))
        return chart_select_series(ch, observed_column + 1, names, count);
    *count = 0;
    for (size_t column = 0; column < ch->table->width && *count < MOST_LEVELS; column++) {
        if (!chart_record(ch, "model", ch->table->columns[column].name))
            continue;
        if (chart_select_at(ch, column, EMD_REAL))
            return -1;
        names[(*count)++] = ch->table->columns[column].name;
    }
    return 0;
}

static size_t gather_residuals(chart *ch, size_t x, size_t observed, size_t model)
{
    const size_t n = chart_gather(ch, 0, 0, observed, ch->y);
    chart_gather(ch, 0, 0, model, ch->z);
    chart_gather(ch, 0, 0, x, ch->x);
    for (size_t i = 0; i < n; i++)
        ch->y[i] -= ch->z[i];
    return arrange_points(ch, n);
}

/* Would this model's curve hide the one before it? */
static bool hides_previous(chart *ch, size_t x, size_t slot, range axis)
{
    const size_t n = gather_residuals(ch, x, slot, slot - 1);
    size_t apart = 0;
    for (size_t i = 0; i < n; i++)
        apart += fabs(ch->y[i]) > 0.01 * (axis.high - axis.low);
    return apart < n / 2;
}

/* A model that reads other columns too has several values at one x, and is no curve. */
static bool is_curve(const chart *ch, size_t n, range axis)
{
    for (size_t i = 1; i < n; i++)
        if (ch->x[i] == ch->x[i - 1] &&
            fabs(ch->y[i] - ch->y[i - 1]) > 0.01 * (axis.high - axis.low))
            return false;
    return true;
}

/* The range of the data less its outliers. A value that a model comes near is no outlier. */
static range range_of_data(chart *ch, size_t x, size_t observed, size_t first, size_t count)
{
    range reached = EMPTY_RANGE;
    for (size_t m = 0; m < count; m++)
        reached = range_with(reached, gather_points(ch, 0, x, first + m), ch->y);
    if (reached.low < reached.high)
        reached = range_padded(reached, 0.25);
    const size_t n = gather_points(ch, 0, x, observed);
    range r = robust_range(ch, n, ch->y, tail);
    for (size_t i = 0; i < n; i++)
        if (ch->y[i] >= reached.low && ch->y[i] <= reached.high && (!ch->log_y || ch->y[i] > 0))
            r = range_including(r, ch->y[i]);
    return r;
}

static int draw_fits(chart *ch, size_t x, size_t observed, size_t first, size_t count,
                     const char *const *names)
{
    range ys = range_of_data(ch, x, observed, first, count);
    const size_t n = gather_points(ch, 0, x, observed);
    range xs = chart_x_range(ch, range_with(EMPTY_RANGE, n, ch->x)), es = EMPTY_RANGE;
    if (curves_check_logarithms(ch, xs, ys))
        return -1;
    xs = axis_for(xs, ch->options->log_x, 0.02);
    ys = axis_for(ys, ch->options->log_y, 0.05);
    add_data(ch, n, HUE_GREY, ys);
    emd_figure_key(ch->figure, "data", EMD_KEY_POINT, "grey");
    for (size_t m = 0; m < count; m++) {
        const bool dashed = m > 0 && hides_previous(ch, x, first + m, ys);
        const bool joined = is_curve(ch, gather_points(ch, 0, x, first + m), ys);
        const double hue = chart_hue(ch, names[m], m);
        emd_figure_key(ch->figure, names[m],
                       !joined  ? EMD_KEY_POINT
                       : dashed ? EMD_KEY_DASHED
                                : EMD_KEY_LINE,
                       "hue(%g)", hue);
        if (joined)
            curves_line(ch, dashed ? "dashed" : "line", hue, n);
        else
            add_points(ch, n, hue, ys);
        es = range_union(
            es, robust_range(ch, gather_residuals(ch, x, observed, first + m), ch->y, tail));
    }
    curves_panel(ch, "", NULL, xs, ys);
    es = range_padded(es, 0.05);
    for (size_t m = 0; !ch->options->log_y && m < count; m++) {
        add_data(ch, gather_residuals(ch, x, observed, first + m), chart_hue(ch, names[m], m), es);
        curves_level(ch, 0, xs);
        curves_panel(ch, names[m], "Residual", xs, es);
    }
    return 0;
}

static const char *named_by(const chart *ch, const char *option, const char *key,
                            const char *otherwise)
{
    const emd_comment *record = chart_record(ch, key, NULL);
    return option ? option : record ? chart_renamed(ch, record->fields[1]) : otherwise;
}

int view_fits(chart *ch)
{
    const char *y_name = named_by(ch, ch->options->y, "observed", "observed"), *names[MOST_LEVELS];
    size_t column, observed, x = NO_SLOT, count;
    ch->takes |= TAKES_X | TAKES_Y;
    if (chart_find(ch, y_name, &column) || chart_select(ch, y_name, EMD_REAL, &observed))
        return -1;
    const char *x_name = named_by(ch, ch->options->x, "regressor", chart_first_numeric(ch, column));
    if (x_name && chart_select(ch, x_name, EMD_FINITE, &x))
        return -1;
    const size_t first = ch->slots;
    char x_label[LABEL_BYTES], y_label[LABEL_BYTES];
    if (select_models(ch, column, names, &count) || chart_load(ch, NO_SLOT, NO_SLOT))
        return -1;
    const size_t residuals = ch->options->log_y ? 0 : count;
    const size_t columns = residuals <= 2 || residuals == 4 ? smaller(larger(residuals, 1), 2) : 3;
    if (curves_begin(
            ch, &(curves_layout){.panels = columns + residuals,
                                 .columns = columns,
                                 .most_series = 2 + 4 * count,
                                 .x_label = chart_axis_label(ch, x_name ? x_name : "Row", x_label),
                                 .y_label = chart_axis_label(ch, y_name, y_label),
                                 .log_x = ch->options->log_x,
                                 .log_y = ch->options->log_y,
                                 .banner = true}))
        return -1;
    return draw_fits(ch, x, observed, first, count, names);
}
