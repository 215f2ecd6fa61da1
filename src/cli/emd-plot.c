#include "cli/drawing.h"
#include "core/temporary.h"
#include "plot/options.h"

#include <emd/plot.h>
#include <emd/studies.h>
#include <math.h>

static const char *const axes[] = {"x", "y", "xy", NULL};

typedef struct {
    drawing figure;
    emd_plot_options plot;
    cli_choice view, log;
    cli_words columns, palette;
} settings;

static int plot_calibration(cli *app, const settings *set, emd_reader *reader, emd_figure *figure)
{
    emd_panels all = {0};
    const int status =
        plot_options_check(&set->plot, 0, emd_reader_file(reader), &app->err) ||
        emd_panels_read(&all, reader, emd_reader_file(reader), &app->err) ||
        emd_panels_assess(&all, 0, &app->err) ||
        emd_calibration_figure(figure, all.count, all.panels, set->figure.style.type, &app->err);
    emd_panels_free(&all);
    return -status;
}

static int write_quantiles(cli *app, emd_reader *reader, FILE *out)
{
    emd_error *err = &app->err;
    emd_loss_table losses = {0};
    emd_candidates candidates = {0};
    emd_writer *writer = emd_writer_open(out, "a temporary file", "quantiles", EMD_TSV, err);
    int status = !writer || emd_loss_table_read(&losses, reader, app->read.drop_missing, err);
    emd_loss_table_drop_missing(&losses);
    status = status ||
             emd_candidates_take_losses(&candidates, &losses, emd_reader_file(reader), err) ||
             emd_candidates_write(&candidates, writer, err) || emd_writer_finish(writer, err);
    emd_writer_free(writer);
    emd_candidates_free(&candidates);
    emd_loss_table_free(&losses);
    return -status;
}

/* Losses are drawn as the quantile functions that emd-ppf would make of them. */
static int plot_losses(cli *app, const settings *set, emd_reader *reader, emd_figure *figure)
{
    FILE *file = temporary_open(&app->err);
    if (!file)
        return -1;
    emd_reader *quantiles = NULL;
    if (write_quantiles(app, reader, file) == 0) {
        rewind(file);
        quantiles = emd_reader_open(file, emd_reader_file(reader), NULL, &app->err);
    }
    const int status = quantiles ? emd_plot_table(figure, quantiles, &set->plot, &app->err) : -1;
    emd_reader_close(quantiles);
    fclose(file);
    return status;
}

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
    const bool is_calibration =
        emd_reader_has(reader, "experiment") && emd_reader_has(reader, "bconf");
    const bool is_losses = emd_reader_has(reader, "source") && emd_reader_has(reader, "loss");
    const int status = !plot->view && is_calibration ? plot_calibration(app, set, reader, figure)
                       : !plot->view && is_losses    ? plot_losses(app, set, reader, figure)
                                                  : emd_plot_table(figure, reader, plot, &app->err);
    return status ? -1 : drawing_write(app, &set->figure, figure);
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
