/* The tables of assessed panels, with the advice in words. */
#include <emd/curve.h>

#include "core/memory.h"
#include "core/text.h"
#include "emd/advice.h"

#include <emd/number.h>
#include <math.h>

static void write_numbers(emd_writer *writer, size_t count, const double *numbers)
{
    for (size_t i = 0; i < count; i++)
        emd_writer_number(writer, numbers[i]);
}

/* Where the bin's point lies. */
static const char *region_of(const emd_bin *bin)
{
    const double claim = fmax(bin->bemd, 1 - bin->bemd),
                 right = bin->bemd > 0.5 ? bin->bconf : 1 - bin->bconf;
    return right >= claim || bin->bemd == 0.5 ? "safe"
           : right > 1 - claim                ? "overconfident"
                                              : "discouraged";
}

static void write_bins(emd_writer *writer, const emd_curve *curve, const char *label)
{
    for (size_t i = 0; i < curve->bin_count; i++) {
        const emd_bin *bin = &curve->bins[i];
        const double numbers[] = {curve->c, (double)bin->count, bin->bemd,    bin->bconf,
                                  bin->low, bin->high,          (double)i + 1};
        write_numbers(writer, COUNT_OF(numbers), numbers);
        emd_writer_text(writer, region_of(bin));
        emd_writer_text(writer, label);
    }
}

static void write_experiments(emd_writer *writer, const emd_curve *curve, const char *label)
{
    for (size_t i = 0, bin = 0; i < curve->count; i++) {
        if (i == curve->bins[bin].first + curve->bins[bin].count)
            bin++;
        const emd_trial *trial = &curve->trials[i];
        const double numbers[] = {curve->c, (double)bin + 1, trial->experiment, trial->bemd,
                                  trial->bconf};
        write_numbers(writer, COUNT_OF(numbers), numbers);
        emd_writer_text(writer, label);
    }
}

static void write_calls(emd_writer *writer, const emd_calls *calls)
{
    const double numbers[] = {(double)calls->count, (double)calls->wrong, calls->share, calls->low,
                              calls->high};
    write_numbers(writer, COUNT_OF(numbers), numbers);
}

static void write_verdict(emd_writer *writer, const emd_curve *curve, const char *label)
{
    const double numbers[] = {curve->c, (double)curve->count, curve->bins[0].bemd,
                              curve->bins[curve->bin_count - 1].bemd, curve->shortfall};
    write_numbers(writer, COUNT_OF(numbers), numbers);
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
    [EMD_TABLE_OF_BINS] = {{"c", "n", "bemd", "bconf", "low", "high", "bin", "region", "panel"},
                           write_bins},
    [EMD_TABLE_OF_EXPERIMENTS] = {{"c", "bin", "experiment", "bemd", "bconf", "panel"},
                                  write_experiments},
    [EMD_TABLE_OF_VERDICTS] = {{"c", "n", "from", "to", "shortfall", "verdict", "panel", "calls",
                                "wrong", "share", "low", "high"},
                               write_verdict},
    [EMD_TABLE_OF_SUMMARY] = {
        {"c", "n", "calls", "wrong", "share", "low", "high", "verdict", "panel"}, write_summary}};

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

static void advise(emd_writer *writer, const emd_panels *panels)
{
    const emd_advice *advice = &panels->advice;
    if (isnan(advice->c)) {
        char remedy[EMD_REMEDY_SIZE];
        emd_advice_remedy(advice, remedy);
        emd_writer_note(writer, "No value of c is shown to be acceptable%s.",
                        panels->count > 1 ? " in every panel" : "");
        emd_writer_note(writer, "Try %s.", remedy);
        return;
    }
    char list[1024] = "", c[EMD_NUMBER_SIZE];
    const emd_panel *first = panels->panels;
    for (const emd_curve *curve = first->curves; curve < first->curves + first->count; curve++)
        if (emd_panels_accept(panels, curve->c))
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

void emd_panels_write(const emd_panels *panels, emd_panels_table table, emd_writer *writer)
{
    for (const char *const *column = tables[table].columns; *column; column++)
        emd_writer_column(writer, *column);
    for (const emd_panel *panel = panels->panels; panel < panels->panels + panels->count; panel++)
        for (size_t k = 0; k < panel->count; k++)
            tables[table].write(writer, &panel->curves[k], panel->label);
    for (const emd_panel *panel = panels->panels; panel < panels->panels + panels->count; panel++) {
        if (table == EMD_TABLE_OF_BINS || table == EMD_TABLE_OF_EXPERIMENTS)
            note_curves(writer, panel);
        note_design(writer, panel);
    }
    char methods[2 * EMD_METHOD_SIZE];
    if (methods_differ(panels, methods))
        emd_writer_note(writer,
                        "These runs computed B by different methods (%s), so they are not pooled, "
                        "and a c does not mean the same in each.",
                        methods);
    advise(writer, panels);
}
