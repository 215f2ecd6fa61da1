/* Long tables as y against x, with one column naming the panels and another the series. */
#include "plot/curves.h"
#include "plot/views.h"

#include <math.h>
#include <string.h>

typedef struct {
    size_t x, y; /* slots */
    const char *x_label, *y_label;
    const char *panel_prefix, *series_prefix;
    const char *look;
    bool log_x;
    range ys;         /* the least that the axis shows */
    double levels[2]; /* guides, or NaN */
} grouped;

/* Where the series are the panels' own models, as in pairs, they keep the panels' order. */
static size_t rank_of(const chart *ch, size_t series)
{
    if (!ch->a.texts || !ch->b.texts)
        return series;
    const size_t panel = factor_find(&ch->a, factor_label(&ch->b, series, "", NULL));
    return panel < ch->a.count ? panel : series;
}

/* A series takes a model's colour from its own level, or else from its panel's. */
static double hue_of(const chart *ch, size_t panel, size_t series)
{
    char buffer[LABEL_BYTES];
    if (ch->b.slot == NO_SLOT)
        return chart_hue(ch, factor_label(&ch->a, panel, "", buffer), panel);
    return chart_hue(ch, factor_label(&ch->b, series, "", buffer), rank_of(ch, series));
}

static size_t gather_points(chart *ch, const grouped *g, size_t panel, size_t series)
{
    chart_gather(ch, panel, series, g->x, ch->x);
    return chart_window(ch, chart_gather(ch, panel, series, g->y, ch->y), ch->x, ch->y);
}

static int draw_panel(chart *ch, const grouped *g, size_t panel)
{
    range xs = EMPTY_RANGE, ys = g->ys;
    for (size_t s = 0; s < ch->b.count; s++) {
        xs = range_with(xs, chart_gather(ch, panel, s, g->x, ch->x), ch->x);
        ys = range_with(ys, gather_points(ch, g, panel, s), ch->y);
    }
    xs =
        chart_x_range(ch, g->log_x ? (range){xs.low / 1.3, xs.high * 1.3} : range_padded(xs, 0.03));
    ys = range_padded(ys, 0.04);
    if (curves_check_logarithms(ch, xs, ys))
        return -1;
    for (size_t i = 0; i < 2; i++)
        curves_level(ch, g->levels[i], xs);
    for (size_t s = 0; s < ch->b.count; s++) {
        const size_t n = gather_points(ch, g, panel, s);
        if (strcmp(g->look, "points") == 0)
            curves_points(ch, g->look, hue_of(ch, panel, s), n, ys);
        else
            curves_line(ch, g->look, hue_of(ch, panel, s), n);
        curves_beyond(ch, hue_of(ch, panel, s), n, ys);
    }
    char level[LABEL_BYTES], label[LABEL_BYTES];
    snprintf(label, sizeof label, "%.40s%.400s", g->panel_prefix,
             factor_label(&ch->a, panel, "", level));
    curves_panel(ch, label, NULL, xs, ys);
    return 0;
}

static int draw_groups(chart *ch, const grouped *g)
{
    if (curves_begin(ch, &(curves_layout){.panels = ch->a.count,
                                          .most_series = ch->a.count * (2 + 2 * ch->b.count),
                                          .x_label = g->x_label,
                                          .y_label = g->y_label,
                                          .log_x = g->log_x}))
        return -1;
    char buffer[LABEL_BYTES];
    for (size_t rank = 0; ch->b.slot != NO_SLOT && rank < ch->a.count + ch->b.count; rank++)
        for (size_t s = 0; s < ch->b.count; s++)
            if (rank_of(ch, s) == rank)
                emd_figure_key(ch->figure, factor_label(&ch->b, s, g->series_prefix, buffer),
                               EMD_KEY_LINE, "hue(%g)", hue_of(ch, 0, s));
    for (size_t panel = 0; panel < ch->a.count; panel++)
        if (draw_panel(ch, g, panel))
            return -1;
    return 0;
}

static bool is_constant(const chart *ch, size_t slot)
{
    const range r = range_with(EMPTY_RANGE, ch->rows, ch->columns[slot].values);
    return r.low == r.high;
}

int view_pairs(chart *ch)
{
    grouped g = {PAIR_C,   PAIR_BEMD, "Sensitivity c", "B",         "", "",
                 "marked", true,      {0, 1},          {0.05, 0.95}};
    if (load_pairs(ch))
        return -1;
    if (is_constant(ch, PAIR_C))
        return draw_matrices(ch);
    g.panel_prefix = "Chance of winning for ";
    return draw_groups(ch, &g);
}

int view_pareto(chart *ch)
{
    size_t model;
    grouped g = {0, 0, "Observation", "Pareto k", "", "", "points", false, {0, 1}, {0.7, 1}};
    if (chart_select(ch, "model", EMD_TEXT, &model) ||
        chart_select(ch, "observation", EMD_FINITE, &g.x) ||
        chart_select(ch, chart_has(ch, "pareto_k") ? "pareto_k" : "p_waic", EMD_REAL, &g.y) ||
        chart_load(ch, model, NO_SLOT))
        return -1;
    if (!chart_has(ch, "pareto_k"))
        g = (grouped){g.x, g.y,      "Observation", "p_waic", "",
                      "",  "points", false,         {0, 0.4}, {0.4, NAN}};
    else if (chart_record(ch, "draws", NULL))
        g.levels[0] = chart_fact(ch, "draws", NULL, "k_threshold");
    return draw_groups(ch, &g);
}

int view_bursts(chart *ch)
{
    size_t cell, phase, duty_cycle, pattern;
    grouped g = {0,        0,     "Row of the sweep", "Burst period (ms)", "", "",
                 "points", false, EMPTY_RANGE,        {NAN, NAN}};
    if (chart_select(ch, "row", EMD_FINITE, &g.x) || chart_select(ch, "cell", EMD_TEXT, &cell) ||
        chart_select(ch, "period", EMD_REAL, &g.y) || chart_select(ch, "phase", EMD_REAL, &phase) ||
        chart_select(ch, "duty_cycle", EMD_REAL, &duty_cycle) ||
        chart_select(ch, "pattern", EMD_TEXT, &pattern) || chart_load(ch, NO_SLOT, cell))
        return -1;
    return is_constant(ch, g.x) ? draw_phases(ch, phase, duty_cycle, pattern) : draw_groups(ch, &g);
}

int view_bins(chart *ch)
{
    size_t panel, c;
    grouped g = {0, 0, "B", "Mean bconf", "", "c = ", "marked", false, {0, 1}, {0.5, NAN}};
    if (chart_optional(ch, "panel", EMD_TEXT, &panel) || chart_select(ch, "c", EMD_FINITE, &c) ||
        chart_select(ch, "bemd", EMD_FINITE, &g.x) || chart_select(ch, "bconf", EMD_FINITE, &g.y) ||
        chart_load(ch, panel, c))
        return -1;
    return draw_groups(ch, &g);
}

int view_verdicts(chart *ch)
{
    size_t panel;
    grouped g = {0, 0, "Sensitivity c", "Shortfall", "", "", "marked", true, {0, 0}, {0, NAN}};
    if (chart_optional(ch, "panel", EMD_TEXT, &panel) || chart_select(ch, "c", EMD_FINITE, &g.x) ||
        chart_select(ch, "shortfall", EMD_FINITE, &g.y) || chart_load(ch, panel, NO_SLOT))
        return -1;
    return draw_groups(ch, &g);
}
