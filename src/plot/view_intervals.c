/* Estimates with their intervals, a row each: risks, parameters, criteria, and bursts' phases. */
#include "plot/views.h"

#include "core/memory.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name, *note;
    double hue;
    double centre;
    range whiskers, bar;
} interval;

#define NO_RANGE ((range){NAN, NAN})

/* In characters: the most that intervals.gp shows of a name, and what fits beside a panel of the
 * usual width. */
enum { LONGEST_NAME = 48, USUAL_LABELS = 16 };

/* A panel's width in cm, with room for so many names of this length on each row. */
static double widened(double width, size_t names, size_t longest)
{
    const size_t characters = names * smaller(longest, LONGEST_NAME);
    return width + 0.17 * (double)(larger(characters, USUAL_LABELS) - USUAL_LABELS);
}

static int begin_intervals(chart *ch, size_t panels, size_t columns, size_t rows, double width,
                           const char *x_label)
{
    if (emd_figure_use_grid(ch->figure, "intervals", panels, columns, width,
                            fmin(1.6 + 0.55 * (double)rows, 140), ch->err))
        return -1;
    emd_figure_number(ch->figure, "longest_name", 0, LONGEST_NAME);
    emd_figure_arrays(ch->figure, panels, "label last x_low x_high");
    emd_figure_arrays(ch->figure, panels * rows, "name note");
    chart_x_label(ch, x_label);
    return 0;
}

static void begin_panel(chart *ch, const char *label)
{
    emd_figure_text(ch->figure, "label", ++ch->panel, label);
    emd_figure_set(ch->figure, "row, centre, whiskers, bar, hue");
}

static void add_interval(chart *ch, interval item, range *xs)
{
    const double values[] = {
        (double)++ch->series, item.centre,   item.whiskers.low, item.whiskers.high,
        item.bar.low,         item.bar.high, item.hue};
    emd_figure_text(ch->figure, "name", ch->series, item.name);
    emd_figure_text(ch->figure, "note", ch->series, item.note);
    emd_figure_row(ch->figure, COUNT_OF(values), values);
    const range span = range_with(EMPTY_RANGE, 5, values + 1);
    if (chart_in_window(ch, span))
        *xs = range_union(*xs, span);
}

static void end_panel(chart *ch, range xs)
{
    xs = range_padded(chart_x_range(ch, range_padded(xs, 0.06)), 0);
    emd_figure_number(ch->figure, "last", ch->panel, (double)ch->series);
    emd_figure_number(ch->figure, "x_low", ch->panel, xs.low);
    emd_figure_number(ch->figure, "x_high", ch->panel, xs.high);
}

/* The row of the model at level m of ch->b. */
static interval estimate(const chart *ch, size_t m, double centre, double error)
{
    const char *name = factor_label(&ch->b, m, "", NULL);
    return (interval){name,    "", chart_hue(ch, name, m), centre, {centre - error, centre + error},
                      NO_RANGE};
}

int view_summary(chart *ch)
{
    enum { C, RISK, SE, LOW, HIGH, MODEL, VERDICT, BY, COLUMNS };
    static const char *const columns[COLUMNS] = {"c",     "risk",  "se",      "R_q05",
                                                 "R_q95", "model", "verdict", "by"};
    for (size_t i = 0, slot; i < COLUMNS; i++)
        if (chart_select(ch, columns[i], i < MODEL ? EMD_FINITE : EMD_TEXT, &slot))
            return -1;
    if (chart_load(ch, C, MODEL) ||
        begin_intervals(ch, ch->a.count, 1, ch->b.count, widened(12, 2, factor_longest(&ch->b)),
                        "Risk (loss per observation)"))
        return -1;
    emd_figure_key(ch->figure, "mean loss ± standard error", EMD_KEY_POINT, "ink");
    emd_figure_key(ch->figure, "R, from 5% to 95%", EMD_KEY_BAND, "pale(ink)");
    range xs = range_with(EMPTY_RANGE, ch->rows, ch->columns[LOW].values);
    xs = range_with(xs, ch->rows, ch->columns[HIGH].values);
    for (size_t c = 0; c < ch->a.count; c++) {
        char text[LABEL_BYTES];
        begin_panel(ch, factor_label(&ch->a, c, "c = ", text));
        for (size_t m = 0; m < ch->b.count; m++) {
            const size_t row = chart_first_row(ch, c, m);
            if (row == NO_ROW)
                continue;
            interval item = estimate(ch, m, chart_cell(ch, row, RISK), chart_cell(ch, row, SE));
            const char *verdict = chart_text(ch, row, VERDICT);
            snprintf(text, sizeof text, strcmp(verdict, "rejected") ? "%.20s" : "%.20s by %.200s",
                     verdict, chart_text(ch, row, BY));
            item.note = text;
            item.bar = (range){chart_cell(ch, row, LOW), chart_cell(ch, row, HIGH)};
            add_interval(ch, item, &xs);
        }
        end_panel(ch, xs);
    }
    return 0;
}

/* Add a confidence interval. An open end is drawn twice as far out as any other, and is
 * named in the note. */
static void add_limits(interval *item, double low, double high)
{
    static const char *const notes[2][2] = {{"", "no upper limit"},
                                            {"no lower limit", "no limits"}};
    const double finite[] = {item->whiskers.low, item->whiskers.high, low, high};
    double reach = 0;
    for (size_t i = 0; i < COUNT_OF(finite); i++)
        if (isfinite(finite[i]))
            reach = fmax(reach, fabs(finite[i] - item->centre));
    item->bar.low = isinf(low) ? item->centre - 2 * reach : low;
    item->bar.high = isinf(high) ? item->centre + 2 * reach : high;
    item->note = notes[isinf(low) != 0][isinf(high) != 0];
}

int view_estimates(chart *ch)
{
    const bool posterior = chart_has(ch, "sd");
    size_t quantity, model, value, error, low, high;
    if (chart_select(ch, chart_has(ch, "criterion") ? "criterion" : "parameter", EMD_TEXT,
                     &quantity) ||
        chart_select(ch, "model", EMD_TEXT, &model) ||
        chart_select(ch, posterior ? "mean" : "value", EMD_REAL, &value) ||
        chart_select(ch, posterior ? "sd" : "se", EMD_REAL, &error) ||
        chart_optional(ch, "low", EMD_REAL, &low) || chart_optional(ch, "high", EMD_REAL, &high) ||
        chart_load(ch, quantity, model) ||
        begin_intervals(ch, ch->a.count, smaller(ch->a.count, 2), ch->b.count,
                        widened(8, 1, factor_longest(&ch->b)), ""))
        return -1;
    emd_figure_key(ch->figure,
                   posterior ? "posterior mean ± standard deviation" : "estimate ± standard error",
                   EMD_KEY_POINT, "ink");
    const bool has_limits = low != NO_SLOT && high != NO_SLOT;
    if (has_limits) {
        const double level = chart_fact(ch, "intervals", NULL, "level");
        char key[LABEL_BYTES] = "interval";
        if (!isnan(level))
            snprintf(key, sizeof key, "%g%% interval", 100 * level);
        emd_figure_key(ch->figure, key, EMD_KEY_BAND, "pale(ink)");
    }
    for (size_t q = 0; q < ch->a.count; q++) {
        range xs = EMPTY_RANGE;
        begin_panel(ch, factor_label(&ch->a, q, "", NULL));
        for (size_t m = 0; m < ch->b.count; m++) {
            const size_t row = chart_first_row(ch, q, m);
            if (row == NO_ROW)
                continue;
            interval item = estimate(ch, m, chart_cell(ch, row, value), chart_cell(ch, row, error));
            if (has_limits)
                add_limits(&item, chart_cell(ch, row, low), chart_cell(ch, row, high));
            add_interval(ch, item, &xs);
        }
        end_panel(ch, xs);
    }
    return 0;
}

/* emd-criteria's summary: a row per criterion, and a column per model before the verdict. */
int view_criteria(chart *ch)
{
    const size_t verdict_columns = chart_has(ch, "favours") ? 3 : 1;
    const size_t models = ch->table->width - smaller(ch->table->width, 1 + verdict_columns);
    size_t longest = 0;
    for (size_t column = 1; column <= models; column++)
        longest = larger(longest, strlen(ch->table->columns[column].name));
    for (size_t column = 0; column <= models; column++)
        if (chart_select_at(ch, column, column ? EMD_REAL : EMD_TEXT))
            return -1;
    if (chart_load(ch, 0, NO_SLOT) || begin_intervals(ch, ch->a.count, smaller(ch->a.count, 2),
                                                      models, widened(8, 1, longest), ""))
        return -1;
    for (size_t q = 0; q < ch->a.count; q++) {
        range xs = EMPTY_RANGE;
        begin_panel(ch, factor_label(&ch->a, q, "", NULL));
        for (size_t m = 0; m < models; m++) {
            const char *name = ch->table->columns[m + 1].name;
            add_interval(ch,
                         (interval){name, "", chart_hue(ch, name, m),
                                    chart_cell(ch, chart_first_row(ch, q, 0), m + 1), NO_RANGE,
                                    NO_RANGE},
                         &xs);
        }
        end_panel(ch, xs);
    }
    return 0;
}

int draw_phases(chart *ch, size_t phase, size_t duty_cycle, size_t pattern)
{
    if (begin_intervals(ch, 1, 1, ch->b.count, widened(12, 1, factor_longest(&ch->b)),
                        "Phase (cycles)"))
        return -1;
    range xs = {0, 1};
    begin_panel(ch, "");
    for (size_t m = 0; m < ch->b.count; m++) {
        const size_t row = chart_first_row(ch, 0, m);
        interval item = estimate(ch, m, chart_cell(ch, row, phase), NAN);
        item.note = chart_text(ch, row, pattern);
        item.bar = (range){item.centre, item.centre + chart_cell(ch, row, duty_cycle)};
        add_interval(ch, item, &xs);
    }
    end_panel(ch, xs);
    return 0;
}
