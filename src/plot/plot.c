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

static bool has_columns(const emd_reader *reader, const char *const *columns)
{
    for (size_t i = 0; i < COUNT_OF(known->columns) && columns[i]; i++)
        if (!emd_reader_has(reader, columns[i]))
            return false;
    return columns[0] != NULL;
}

static int draw(chart *ch)
{
    const char *view = ch->options->view;
    if (ch->options->from >= ch->options->to)
        return EMD_FAIL(ch->err, EMD_BAD_ARGUMENT, "--from must be below --to");
    for (size_t i = 0; view && emd_view_names[i]; i++)
        if (strcmp(view, emd_view_names[i]) == 0)
            return named_views[i](ch);
    if (view)
        return EMD_FAIL(ch->err, EMD_BAD_ARGUMENT, "there is no view named \"%.60s\"", view);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(emd_reader_kind(ch->reader), known[i].kind) == 0)
            return known[i].view(ch);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (has_columns(ch->reader, known[i].columns))
            return known[i].view(ch);
    return view_points(ch);
}

/* Some views choose their figure from the rows, so this comes after the drawing. */
static int check_options(const chart *ch)
{
    const char *file = emd_reader_file(ch->reader);
    if (plot_options_check(ch->options, ch->takes, file, ch->err))
        return -1;
    if (!ch->window_is_hit && !(isnan(ch->options->from) && isnan(ch->options->to)))
        return EMD_FAIL(ch->err, EMD_BAD_ARGUMENT, "--from and --to leave nothing of %s to draw",
                        file);
    return 0;
}

int emd_plot_table(emd_figure *figure, emd_reader *reader, const emd_plot_options *options,
                   emd_error *err)
{
    chart ch = {.figure = figure, .reader = reader, .options = options, .err = err};
    const int status = draw(&ch) ? -1 : check_options(&ch);
    chart_free(&ch);
    return status;
}
