/* What simulations give: traces, spikes and wiring. */
#include "plot/curves.h"
#include "plot/thin.h"
#include "plot/views.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <math.h>
#include <string.h>

enum { RASTER_COLUMNS = 5000 }; /* spikes nearer than the span over this are drawn as one */

/* "AB", or "AB, row 2" in a sweep. */
static const char *name_in_sweep(const chart *ch, const char *name, size_t level, char *buffer)
{
    char row[LABEL_BYTES];
    snprintf(buffer, LABEL_BYTES, ch->a.count > 1 ? "%.200s, %.100s" : "%.200s", name,
             factor_label(&ch->a, level, "row ", row));
    return buffer;
}

static range time_range(chart *ch, size_t time)
{
    const range times = range_padded(
        chart_x_range(ch, range_with(EMPTY_RANGE, ch->rows, ch->columns[time].values)), 0);
    emd_figure_number(ch->figure, "start", 0, times.low);
    emd_figure_number(ch->figure, "stop", 0, times.high);
    return times;
}

static range range_within(const chart *ch, size_t time, size_t slot, range times)
{
    range r = EMPTY_RANGE;
    const double *t = ch->columns[time].values, *values = ch->columns[slot].values;
    for (size_t row = 0; row < ch->rows; row++)
        if (t[row] >= times.low && t[row] <= times.high)
            r = range_including(r, values[row]);
    return r;
}

/* Data are black, what stands left of them grey, and the models right of them in colour. */
static double trace_hue(const chart *ch, size_t count, const char *const *names, size_t s)
{
    size_t first_model = count;
    while (first_model > 0 && strcmp(names[first_model - 1], "observed") != 0)
        first_model--;
    return s >= first_model       ? chart_hue(ch, names[s], s - first_model)
           : s + 1 == first_model ? HUE_INK
                                  : HUE_GREY;
}

int view_traces(chart *ch)
{
    const char *names[MOST_LEVELS], *x_name = ch->options->x ? ch->options->x : "t";
    size_t row, time, count;
    ch->takes |= TAKES_X;
    if (chart_optional(ch, "row", EMD_FINITE, &row) ||
        chart_select(ch, x_name, EMD_FINITE, &time) || chart_select_series(ch, 0, names, &count) ||
        chart_load(ch, row, NO_SLOT))
        return -1;
    const size_t panels = count * ch->a.count;
    if (count == 0)
        return EMD_FAIL(ch->err, EMD_BAD_DATA, "%s: there are no traces to draw", ch->table->file);
    if (emd_figure_use_grid(ch->figure, "traces", panels, 1, 15,
                            panels == 1   ? 4
                            : panels <= 8 ? 1.7
                                          : 1,
                            ch->err))
        return -1;
    emd_figure_arrays(ch->figure, panels, "label unit hue_of y_low y_high");
    emd_figure_text(ch->figure, "time_unit", 0, chart_unit(ch, x_name));
    const range times = time_range(ch, time);
    range own[MOST_LEVELS];
#pragma omp parallel for if (ch->rows >= THREADED_ITEMS)
    for (size_t s = 0; s < count; s++)
        own[s] = range_within(ch, time, time + 1 + s, times);

    for (size_t p = 1; p <= panels; p++) {
        const size_t level = (p - 1) / count, s = (p - 1) % count;
        const char *unit = chart_unit(ch, names[s]);
        range ys = own[s];
        for (size_t other = 0; strcmp(unit, "mV") == 0 && other < count; other++)
            if (strcmp(chart_unit(ch, names[other]), unit) == 0)
                ys = range_union(ys, own[other]);
        ys = range_padded(ys, 0.02);
        char label[LABEL_BYTES];
        emd_figure_text(ch->figure, "label", p, name_in_sweep(ch, names[s], level, label));
        emd_figure_text(ch->figure, "unit", p, unit);
        emd_figure_number(ch->figure, "hue_of", p, trace_hue(ch, count, names, s));
        emd_figure_number(ch->figure, "y_low", p, ys.low);
        emd_figure_number(ch->figure, "y_high", p, ys.high);
        emd_figure_set(ch->figure, "time, value");
        chart_gather(ch, level, 0, time, ch->x);
        const size_t n = chart_gather(ch, level, 0, time + 1 + s, ch->y);
        thin_line(ch, chart_window(ch, n, ch->x, ch->y), ch->x, ch->y);
    }
    return 0;
}

/* The cells on record, so that a silent one has its line too, and then any others. */
static size_t list_cells(const chart *ch, const char **names)
{
    const emd_comment *record = chart_record(ch, "cells", NULL);
    size_t count = 0;
    for (size_t i = 1; record && i < record->field_count && count < MOST_LEVELS; i++)
        names[count++] = chart_renamed(ch, record->fields[i]);
    for (size_t j = 0; j < ch->b.count && count < MOST_LEVELS; j++) {
        names[count] = factor_label(&ch->b, j, "", NULL);
        size_t i = 0;
        while (strcmp(names[i], names[count]) != 0)
            i++;
        count += i == count;
    }
    return count;
}

static void add_spikes(chart *ch, size_t n, double line, double hue, range times)
{
    double last = -INFINITY;
    for (size_t i = 0; i < n; i++)
        if (chart_in_window(ch, (range){ch->x[i], ch->x[i]}) &&
            fabs(ch->x[i] - last) >= (times.high - times.low) / RASTER_COLUMNS)
            EMD_FIGURE_ROW(ch->figure, last = ch->x[i], line, hue);
}

int view_raster(chart *ch)
{
    size_t row, cell, time;
    if (chart_optional(ch, "row", EMD_FINITE, &row) || chart_select(ch, "cell", EMD_TEXT, &cell) ||
        chart_select(ch, "t", EMD_FINITE, &time) || chart_load(ch, row, cell))
        return -1;
    const char *names[MOST_LEVELS];
    const size_t cells = list_cells(ch, names), lines = cells * ch->a.count;
    char text[LABEL_BYTES];
    emd_figure_use(ch->figure, "raster", 16,
                   fmin(2 + (lines > 16 ? 0.35 : 0.7) * (double)lines, 100));
    emd_figure_number(ch->figure, "line_count", 0, (double)lines);
    emd_figure_arrays(ch->figure, lines, "name");
    chart_x_label(ch, chart_axis_label(ch, "t", text));
    const range times = time_range(ch, time);
    emd_figure_set(ch->figure, "time, line, hue");
    for (size_t line = 0; line < lines; line++) {
        const char *name = names[line % cells];
        emd_figure_text(ch->figure, "name", line + 1, name_in_sweep(ch, name, line / cells, text));
        for (size_t j = 0; j < ch->b.count; j++)
            if (strcmp(factor_label(&ch->b, j, "", NULL), name) == 0)
                add_spikes(ch, chart_gather(ch, line / cells, j, time, ch->x), (double)line + 1,
                           chart_hue(ch, name, line % cells), times);
    }
    return 0;
}

int view_wiring(chart *ch)
{
    enum { KIND, FROM, TO, STRENGTH, COLUMNS };
    static const char *const columns[COLUMNS] = {"kind", "from", "to", "strength"};
    static const char *const kinds[] = {"glutamate", "acetylcholine", "gap"};
    for (size_t i = 0, slot; i < COLUMNS; i++)
        if (chart_select(ch, columns[i], i == STRENGTH ? EMD_REAL : EMD_TEXT, &slot))
            return -1;
    if (chart_load(ch, FROM, NO_SLOT))
        return -1;
    const double side = fmin(7 + 0.6 * (double)ch->a.count, 60);
    emd_figure_use(ch->figure, "wiring", side, side + 0.8);
    emd_figure_number(ch->figure, "cells", 0, (double)ch->a.count);
    emd_figure_text(ch->figure, "unit", 0, chart_unit(ch, "strength"));
    emd_figure_arrays(ch->figure, ch->a.count, "name hue_of");
    for (size_t i = 0; i < ch->a.count; i++) {
        emd_figure_text(ch->figure, "name", i + 1, factor_label(&ch->a, i, "", NULL));
        emd_figure_number(ch->figure, "hue_of", i + 1,
                          chart_hue(ch, factor_label(&ch->a, i, "", NULL), i));
    }
    emd_figure_arrays(ch->figure, ch->rows, "kind source target strength");
    size_t links = 0;
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        const size_t before = links;
        for (size_t row = 0; row < ch->rows; row++) {
            if (strcmp(chart_text(ch, row, KIND), kinds[k]) != 0)
                continue;
            emd_figure_text(ch->figure, "kind", ++links, kinds[k]);
            emd_figure_number(ch->figure, "strength", links, chart_cell(ch, row, STRENGTH));
            for (size_t end = FROM; end <= TO; end++)
                emd_figure_number(ch->figure, end == FROM ? "source" : "target", links,
                                  (double)factor_find(&ch->a, chart_text(ch, row, end)) + 1);
        }
        if (links > before)
            emd_figure_key(ch->figure, kinds[k], (emd_key_style)k,
                           k == EMD_KEY_BAND ? "pale(ink)" : "ink");
    }
    emd_figure_number(ch->figure, "links", 0, (double)links);
    return 0;
}
