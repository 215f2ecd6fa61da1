#include "cli/drawing.h"
#include "cli/support.h"

#include <emd/studies.h>
#include <unistd.h>

/* In the order of emd_panels_table. */
static const char *const prints[] = {"bins", "experiments", "verdicts", NULL};

enum { PANELS_PER_PAGE = 16 };

typedef struct {
    drawing figure;
    cli_choice print;
    cli_numbers c;
    size_t bin_size, page;
} settings;

static int draw(cli *app, settings *set, const emd_panels *all)
{
    const size_t first = set->page ? (set->page - 1) * PANELS_PER_PAGE : 0;
    if (first >= all->count)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--page: there are only %zu panels",
                        all->count);
    const size_t count = set->page ? smaller(PANELS_PER_PAGE, all->count - first) : all->count;
    emd_figure *figure = emd_figure_new(&app->err);
    if (!figure)
        return -1;
    int status = emd_calibration_figure(figure, count, all->panels + first, set->figure.style.type,
                                        &app->err);
    if (status == 0)
        status = drawing_write(app, &set->figure, figure);
    emd_figure_free(figure);
    return status;
}

/* Beside a figure the table goes to standard output, unless that holds a script or a picture. */
static int report_beside_figure(cli *app, const settings *set, const emd_panels *all)
{
    const bool taken =
        !app->output_path && (set->figure.script || set->figure.style.type != EMD_TERMINAL);
    const bool for_people = set->print.index < 0 || isatty(STDOUT_FILENO);
    const emd_format format = app->format.index >= 0 ? (emd_format)app->format.index
                              : for_people           ? EMD_ALIGNED
                                                     : EMD_TSV;
    const emd_panels_table table =
        set->print.index < 0 ? EMD_TABLE_OF_VERDICTS : (emd_panels_table)set->print.index;
    emd_writer *writer =
        emd_writer_open(taken ? stderr : stdout, "stdout", prints[table], format, &app->err);
    if (!writer)
        return -1;
    emd_panels_write(all, set->print.index < 0 && format != EMD_TSV ? EMD_TABLE_OF_SUMMARY : table,
                     writer);
    const int status = emd_writer_finish(writer, &app->err);
    emd_writer_free(writer);
    return status && app->err.cause != EMD_CLOSED_PIPE ? -1 : 0;
}

static int run(cli *app, settings *set, emd_panels *all)
{
    const bool draws = set->print.index < 0 || drawing_names_figure(app->output_path);
    if (draws && drawing_choose_style(app, &set->figure))
        return -1;
    for (size_t i = 0; i < larger(app->operand_count, 1); i++) {
        emd_reader *reader = cli_read_table(app, cli_operand(app, i));
        if (!reader || emd_panels_read(all, reader, cli_input_name(cli_operand(app, i)), &app->err))
            return -1;
    }
    if ((set->c.count && emd_panels_keep(all, set->c.count, set->c.values, &app->err)) ||
        emd_panels_assess(all, set->bin_size, &app->err))
        return -1;
    if (draws)
        return draw(app, set, all) ? -1 : report_beside_figure(app, set, all);
    emd_writer *writer = cli_write_results(app, prints[set->print.index]);
    if (writer)
        emd_panels_write(all, (emd_panels_table)set->print.index, writer);
    return writer ? 0 : -1;
}

int main(int argc, char **argv)
{
    settings set = {.print = {prints, -1}};
    drawing_init(&set.figure);
    const cli_option options[] = {
        {"print", 0, "WHAT", &cli_one_of, &set.print, "write a table instead of a figure"},
        {"sensitivity", 'c', "LIST", &cli_positive_set, &set.c, "keep only these values of c"},
        {"bin-size", 0, "N", &cli_count, &set.bin_size,
         "experiments in a bin (default: a 16th, from 16 to 64)"},
        {"page", 0, "N", &cli_silent_count, &set.page, "draw only the Nth page of 16 panels"},
        {0}};
    const cli_command command = {
        .name = "emd-calplot",
        .usage = "[TABLE]...",
        .summary = "Draw the curves of a calibration, and say which values of c they support.",
        .example = "emd-calibrate pyloric | emd-calplot -o calibration.pdf",
        .options = options,
        .more_options = set.figure.options,
        .shared = CLI_READS_TABLES | CLI_SHOWS_RESULTS,
        .most_operands = SIZE_MAX};
    cli app;
    cli_start(&app, &command, argc, argv);
    emd_panels all = {0};
    const int status = run(&app, &set, &all);
    emd_panels_free(&all);
    return cli_finish(&app, status);
}
