#include "cli/drawing.h"

#include <emd/plot_results.h>
#include <math.h>

static const char *const axes[] = {"x", "y", "xy", NULL};

typedef struct {
    drawing figure;
    emd_plot_options plot;
    cli_choice view, log;
    cli_words columns, palette;
} settings;

static int run(cli *app, settings *set, emd_figure *figure)
{
    emd_plot_options *plot = &set->plot;
    plot->view = set->view.index < 0 ? NULL : emd_view_names[set->view.index];
    plot->columns = set->columns.words;
    plot->column_count = set->columns.count;
    plot->palette = set->palette.words;
    plot->palette_count = set->palette.count;
    plot->log_x = set->log.index == 0 || set->log.index == 2;
    plot->log_y = set->log.index >= 1;
    emd_reader *reader =
        drawing_choose_style(app, &set->figure) ? NULL : cli_read_table(app, cli_operand(app, 0));
    if (!reader)
        return -1;
    if (emd_plot_results(figure, reader, plot, set->figure.style.type, app->read.drop_missing,
                         &app->err))
        return -1;
    return drawing_write(app, &set->figure, figure);
}

int main(int argc, char **argv)
{
    settings set = {
        .plot = {.from = NAN, .to = NAN}, .view = {emd_view_names, -1}, .log = {axes, -1}};
    drawing_init(&set.figure);
    const cli_option options[] = {
        {"as", 0, "VIEW", &cli_one_of, &set.view, "instead of the table's usual figure"},
        {"abscissa", 'x', "COLUMN", &cli_text, &set.plot.x, "for traces, fits, lines and points"},
        {"observed", 'y', "COLUMN", &cli_text, &set.plot.y, "the data, likewise"},
        {"columns", 0, "LIST", &cli_word_list, &set.columns, "draw only these traces or series"},
        {"from", 0, "X", &cli_real, &set.plot.from, "where the horizontal axis starts"},
        {"to", 0, "X", &cli_real, &set.plot.to, "where it ends"},
        {"log", 0, "AXES", &cli_one_of, &set.log, "logarithmic axes, for fits, lines and points"},
        {"x-label", 0, "TEXT", &cli_text, &set.plot.x_label, "instead of the usual one"},
        {"y-label", 0, "TEXT", &cli_text, &set.plot.y_label, "likewise"},
        {"palette", 0, "LIST", &cli_word_list, &set.palette,
         "the models in the order of their colours (default: the table's)"},
        {0}};
    const cli_command command = {
        .name = "emd-plot",
        .usage = "[TABLE]",
        .summary = "Draw a table as the figure that suits it, in the terminal or to a file.",
        .example =
            "emd-sim pyloric --seed 246 | emd-loss | emd-bemd --print samples | emd-plot -o R.pdf",
        .options = options,
        .more_options = set.figure.options,
        .shared = CLI_READS_TABLES,
        .most_operands = 1};
    cli app;
    cli_start(&app, &command, argc, argv);
    emd_figure *figure = emd_figure_new(&app.err);
    const int status = figure ? run(&app, &set, figure) : -1;
    emd_figure_free(figure);
    return cli_finish(&app, status);
}
