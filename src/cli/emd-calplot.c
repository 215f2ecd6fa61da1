#include "cli/drawing.h"
#include "core/memory.h"
#include "core/text.h"

#include <emd/studies.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { BINS, EXPERIMENTS, VERDICTS };
static const char *const prints[] = {"bins", "experiments", "verdicts", NULL};

enum { PANELS_PER_PAGE = 16 };

typedef struct {
    drawing figure;
    cli_choice print;
    cli_numbers c;
    size_t bin_size, page;
} settings;

static void write_bins(emd_writer *writer, const emd_curve *curve, const char *label)
{
    for (size_t i = 0; i < curve->bin_count; i++) {
        const emd_bin *bin = &curve->bins[i];
        const double numbers[] = {curve->c, (double)bin->count, bin->bemd,    bin->bconf,
                                  bin->low, bin->high,          (double)i + 1};
        for (size_t k = 0; k < COUNT_OF(numbers); k++)
            emd_writer_number(writer, numbers[k]);
        emd_writer_text(writer, emd_bin_region(bin));
        emd_writer_text(writer, label);
    }
}

static void write_experiments(emd_writer *writer, const emd_curve *curve, const char *label)
{
    for (size_t i = 0, bin = 0; i < curve->count; i++) {
        bin += i == curve->bins[bin].first + curve->bins[bin].count;
        const emd_trial *trial = &curve->trials[i];
        const double numbers[] = {curve->c, (double)bin + 1, trial->experiment, trial->bemd,
                                  trial->bconf};
        for (size_t k = 0; k < COUNT_OF(numbers); k++)
            emd_writer_number(writer, numbers[k]);
        emd_writer_text(writer, label);
    }
}

static void write_verdict(emd_writer *writer, const emd_curve *curve, const char *label)
{
    char verdict[EMD_FAULTS_SIZE];
    emd_faults_describe(curve->faults, verdict);
    const double numbers[] = {curve->c, (double)curve->count, curve->bins[0].bemd,
                              curve->bins[curve->bin_count - 1].bemd, curve->shortfall};
    for (size_t k = 0; k < COUNT_OF(numbers); k++)
        emd_writer_number(writer, numbers[k]);
    emd_writer_text(writer, verdict);
    emd_writer_text(writer, label);
}

static const struct {
    const char *columns[10];
    void (*write)(emd_writer *writer, const emd_curve *curve, const char *label);
} tables[] = {
    [BINS] = {{"c", "n", "bemd", "bconf", "low", "high", "bin", "region", "panel"}, write_bins},
    [EXPERIMENTS] = {{"c", "bin", "experiment", "bemd", "bconf", "panel"}, write_experiments},
    [VERDICTS] = {{"c", "n", "from", "to", "shortfall", "verdict", "panel"}, write_verdict}};

static void note_faults(emd_writer *writer, const emd_panel *panel, bool each_curve)
{
    char faults[EMD_FAULTS_SIZE];
    for (const emd_curve *curve = panel->curves; each_curve && curve < panel->curves + panel->count;
         curve++) {
        emd_faults_describe(curve->faults, faults);
        emd_writer_note(writer, "Panel %s at c = %g: %s.", panel->label, curve->c, faults);
    }
    emd_faults_describe(panel->design_faults, faults);
    if (panel->design_faults)
        emd_writer_note(writer, "Poor design in %s: %s.", panel->label, faults);
}

static bool stops_short(const emd_panels *all, double c)
{
    for (const emd_panel *panel = all->panels; panel < all->panels + all->count; panel++)
        for (const emd_curve *curve = panel->curves; curve < panel->curves + panel->count; curve++)
            if (curve->c == c &&
                (curve->bins[0].bemd > 0.05 || curve->bins[curve->bin_count - 1].bemd < 0.95))
                return true;
    return false;
}

static void advise(emd_writer *writer, const emd_panels *all)
{
    size_t sound = 0;
    for (size_t p = 0; p < all->count; p++)
        sound += !all->panels[p].design_faults;
    char list[1024] = "";
    for (const emd_curve *curve = all->panels->curves;
         curve < all->panels->curves + all->panels->count; curve++)
        if (emd_panels_accept(all, curve->c))
            append_text(list, sizeof list, "%s%g", *list ? ", " : "", curve->c);
    const double c = emd_panels_recommend(all);
    if (sound == 0) {
        emd_writer_note(writer, "No value of c can be chosen from a poor design.");
    } else if (isnan(c)) {
        emd_writer_note(writer, "No value of c is acceptable in every panel: try others.");
    } else {
        emd_writer_note(writer, "Acceptable in every panel%s: c = %s.",
                        sound < all->count ? " of sound design" : "", list);
        emd_writer_note(
            writer, "Recommended: c = %g.%s", c,
            stops_short(all, c)
                ? " A curve stops short of 0.05 or 0.95, so rejections are little tested there."
                : "");
    }
}

static void write_table(emd_writer *writer, const emd_panels *all, int table)
{
    for (const char *const *column = tables[table].columns; *column; column++)
        emd_writer_column(writer, *column);
    for (const emd_panel *panel = all->panels; panel < all->panels + all->count; panel++)
        for (size_t k = 0; k < panel->count; k++)
            tables[table].write(writer, &panel->curves[k], panel->label);
    for (size_t p = 0; p < all->count; p++)
        note_faults(writer, &all->panels[p], table != VERDICTS);
    advise(writer, all);
}

static int draw(cli *app, settings *set, const emd_panels *all)
{
    const size_t first = set->page ? (set->page - 1) * PANELS_PER_PAGE : 0;
    if (first >= all->count)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--page: there are only %zu panels",
                        all->count);
    const size_t count = set->page ? smaller(PANELS_PER_PAGE, all->count - first) : all->count;
    emd_figure *figure = emd_figure_new(&app->err);
    const int status = !figure ||
                       emd_calibration_figure(figure, count, all->panels + first,
                                              set->figure.style.type, &app->err) ||
                       drawing_write(app, &set->figure, figure);
    emd_figure_free(figure);
    return -status;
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
    const int table = set->print.index < 0 ? VERDICTS : set->print.index;
    emd_writer *writer =
        emd_writer_open(taken ? stderr : stdout, "stdout", prints[table], format, &app->err);
    if (!writer)
        return -1;
    write_table(writer, all, table);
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
        write_table(writer, all, set->print.index);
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
