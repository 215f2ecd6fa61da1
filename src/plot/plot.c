/* Recognising a table. Columns decide rather than the opening line, so a table that has been
 * through awk or R is still drawn. */
#include <emd/plot.h>

#include "core/memory.h"
#include "plot/views.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const emd_view_names[] = {"traces",    "fits",   "lines", "points",
                                      "histogram", "matrix", NULL};
static int (*const named_views[])(chart *) = {view_traces, view_fits,      view_lines,
                                              view_points, view_histogram, view_matrix};

/* The first whose kind or columns match is drawn. */
static const struct {
    const char *kind;
    const char *columns[4];
    int (*view)(chart *);
} known[] = {{"traces", {NULL}, view_traces},
             {"predictions", {NULL}, view_fits},
             {"spectrum", {NULL}, view_points},
             {"cycles", {NULL}, view_points},
             {"criteria", {NULL}, view_criteria},
             {"paths", {"path", "phi", "q"}, view_paths},
             {"quantiles", {"source", "phi", "q"}, view_quantiles},
             {"summary", {"model", "risk", "verdict"}, view_summary},
             {"samples", {"model", "R"}, view_samples},
             {"pairs", {"c", "a", "b", "bemd"}, view_pairs},
             {"bins", {"n", "bemd", "bconf"}, view_bins},
             {"verdicts", {"c", "shortfall"}, view_verdicts},
             {"ratios", {"criterion", "a", "b", "log10_ratio"}, view_ratios},
             {"values", {"model", "criterion", "value"}, view_estimates},
             {"parameters", {"model", "parameter"}, view_estimates},
             {"pointwise", {"model", "observation", "p_waic"}, view_pareto},
             {"bursts", {"cell", "period", "phase"}, view_bursts},
             {"spikes", {"cell", "t"}, view_raster},
             {"wiring", {"kind", "from", "to", "strength"}, view_wiring},
             {"predictions", {"observed"}, view_fits}};

static bool has_columns(const chart *ch, const char *const *columns)
{
    for (size_t i = 0; i < COUNT_OF(known->columns) && columns[i]; i++)
        if (!chart_has(ch, columns[i]))
            return false;
    return columns[0] != NULL;
}

static int draw(chart *ch)
{
    const char *view = ch->options->view;
    if (ch->options->from >= ch->options->to)
        return EMD_FAIL_FOR("from to", ch->err, EMD_BAD_ARGUMENT,
                            "the window must start below its end");
    for (size_t i = 0; view && emd_view_names[i]; i++)
        if (strcmp(view, emd_view_names[i]) == 0)
            return named_views[i](ch);
    if (view)
        return EMD_FAIL(ch->err, EMD_BAD_ARGUMENT, "there is no view named \"%.60s\"", view);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(ch->table->kind, known[i].kind) == 0)
            return known[i].view(ch);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (has_columns(ch, known[i].columns))
            return known[i].view(ch);
    return view_points(ch);
}

/* Some views choose their figure from the rows, so this comes after the drawing. */
static int check_options(const chart *ch)
{
    const char *file = ch->table->file;
    if (plot_options_check(ch->options, ch->takes, file, ch->err))
        return -1;
    if (!ch->window_is_hit && !(isnan(ch->options->from) && isnan(ch->options->to)))
        return EMD_FAIL_FOR("from to", ch->err, EMD_BAD_ARGUMENT,
                            "the ends of the window leave nothing of %s to draw", file);
    return 0;
}

static int plot(emd_figure *figure, const emd_table *table, emd_reader *reader,
                const emd_plot_options *options, emd_error *err)
{
    chart ch = {.figure = figure, .options = options, .err = err, .table = table, .reader = reader};
    if (!(ch.columns = allocate(table->width + 1, sizeof *ch.columns, err)))
        return -1;
    const int status = draw(&ch) ? -1 : check_options(&ch);
    chart_free(&ch);
    return status;
}

int emd_plot_table(emd_figure *figure, const emd_table *table, const emd_plot_options *options,
                   emd_error *err)
{
    emd_table labelled = *table;
    labelled.file = table->file ? table->file : "table";
    labelled.kind = table->kind ? table->kind : "";
    if (table->rows == 0 || table->width == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: the table is empty", labelled.file);
    return plot(figure, &labelled, NULL, options, err);
}

int emd_plot_read(emd_figure *figure, emd_reader *reader, const emd_plot_options *options,
                  emd_error *err)
{
    const size_t width = emd_reader_columns(reader);
    emd_column *columns = allocate(width, sizeof *columns, err);
    if (!columns)
        return -1;
    for (size_t c = 0; c < width; c++)
        columns[c].name = emd_reader_name(reader, c);
    const emd_table heading = {.width = width,
                               .columns = columns,
                               .file = emd_reader_file(reader),
                               .kind = emd_reader_kind(reader)};
    const int status = plot(figure, &heading, reader, options, err);
    free(columns);
    return status;
}
