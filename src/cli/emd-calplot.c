#include "cli/drawing.h"
#include "core/memory.h"
#include "core/text.h"

#include <emd/number.h>
#include <emd/studies.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* The summary is the verdicts in fewer columns, for people to read beside a figure. */
enum { BINS, EXPERIMENTS, VERDICTS, SUMMARY };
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

static void write_calls(emd_writer *writer, const emd_calls *calls)
{
    const double numbers[] = {(double)calls->count, (double)calls->wrong, calls->share, calls->low,
                              calls->high};
    for (size_t k = 0; k < COUNT_OF(numbers); k++)
        emd_writer_number(writer, numbers[k]);
}

static void write_verdict(emd_writer *writer, const emd_curve *curve, const char *label)
{
    const double numbers[] = {curve->c, (double)curve->count, curve->bins[0].bemd,
                              curve->bins[curve->bin_count - 1].bemd, curve->shortfall};
    for (size_t k = 0; k < COUNT_OF(numbers); k++)
        emd_writer_number(writer, numbers[k]);
    emd_writer_text(writer, emd_standing_names[curve->standing]);
    emd_writer_text(writer, label);
    write_calls(writer, &curve->calls);
}

static void write_summary(emd_writer *writer, const emd_curve *curve, const char *label)
{
    emd_writer_number(writer, curve->c);
    emd_writer_number(writer, (double)curve->count);
    write_calls(writer, &curve->calls);
    emd_writer_text(writer, emd_standing_names[curve->standing]);
    emd_writer_text(writer, label);
}

static const struct {
    const char *columns[13];
    void (*write)(emd_writer *writer, const emd_curve *curve, const char *label);
} tables[] = {
    [BINS] = {{"c", "n", "bemd", "bconf", "low", "high", "bin", "region", "panel"}, write_bins},
    [EXPERIMENTS] = {{"c", "bin", "experiment", "bemd", "bconf", "panel"}, write_experiments},
    [VERDICTS] = {{"c", "n", "from", "to", "shortfall", "verdict", "panel", "calls", "wrong", "share", "low", "high"}, write_verdict},
    [SUMMARY] = {{"c", "n", "calls", "wrong", "share", "low", "high", "verdict", "panel"}, write_summary}};

static void note_curves(emd_writer *writer, const emd_panel *panel)
{
    for (const emd_curve *curve = panel->curves; curve < panel->curves + panel->count; curve++)
        emd_writer_note(writer, "Panel %s at c = %g: %s; %zu of %zu calls were wrong.",
                        panel->label, curve->c, emd_standing_names[curve->standing],
                        curve->calls.wrong, curve->calls.count);
}

static void note_design(emd_writer *writer, const emd_panel *panel)
{
    char faults[EMD_FAULTS_SIZE];
    emd_faults_describe(panel->design_faults, faults);
    if (panel->design_faults)
        emd_writer_note(writer, "Signs of a poor design in %s: %s.", panel->label, faults);
}

static void note_methods(emd_writer *writer, const emd_panels *all)
{
    const emd_panel *other = emd_panels_other_method(all);
    if (!other)
        return;
    char first[EMD_METHOD_SIZE], second[EMD_METHOD_SIZE];
    emd_method_describe(&all->panels->method, first);
    emd_method_describe(&other->method, second);
    emd_writer_note(writer,
                    "These runs computed B by different methods (%s; %s), so they are not pooled, "
                    "and a c does not mean the same in each.",
                    first, second);
}

static void advise(emd_writer *writer, const emd_panels *all)
{
    const emd_advice *advice = &all->advice;
    if (isnan(advice->c)) {
        char remedy[EMD_REMEDY_SIZE];
        emd_advice_remedy(advice, remedy);
        emd_writer_note(writer, "No value of c is shown to be acceptable%s.",
                        all->count > 1 ? " in every panel" : "");
        emd_writer_note(writer, "Try %s.", remedy);
        return;
    }
    char list[1024] = "", c[EMD_NUMBER_SIZE];
    const emd_panel *first = all->panels;
    for (const emd_curve *curve = first->curves; curve < first->curves + first->count; curve++)
        if (emd_panels_accept(all, curve->c))
            append_text(list, sizeof list, "%s%g", *list ? ", " : "", curve->c);
    emd_writer_note(writer, "Acceptable in every panel: c = %s.", list);
    emd_number_format(advice->c, c);
    emd_writer_note(writer, "Recommended: c = %s.", c);
    if (advice->is_smallest)
        emd_writer_note(writer, "That is at the edge of the list: a smaller c may be acceptable "
                                "too, and would reject more.");
    else if (advice->is_largest)
        emd_writer_note(writer, "That is at the edge of the list: no larger c was tried that "
                                "could confirm it.");
}

static void write_table(emd_writer *writer, const emd_panels *all, int table)
{
    for (const char *const *column = tables[table].columns; *column; column++)
        emd_writer_column(writer, *column);
    for (const emd_panel *panel = all->panels; panel < all->panels + all->count; panel++)
        for (size_t k = 0; k < panel->count; k++)
            tables[table].write(writer, &panel->curves[k], panel->label);
    for (const emd_panel *panel = all->panels; panel < all->panels + all->count; panel++) {
        if (table == BINS || table == EXPERIMENTS)
            note_curves(writer, panel);
        note_design(writer, panel);
    }
    note_methods(writer, all);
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
    if (!figure)
        return -1;
    int status = emd_calibration_figure(figure, count, all->panels + first, set->figure.style.type, &app->err);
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
    const int table = set->print.index < 0 ? VERDICTS : set->print.index;
    emd_writer *writer =
        emd_writer_open(taken ? stderr : stdout, "stdout", prints[table], format, &app->err);
    if (!writer)
        return -1;
    write_table(writer, all, set->print.index < 0 && format != EMD_TSV ? SUMMARY : table);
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
