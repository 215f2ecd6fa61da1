#include <emd/studies.h>

#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <string.h>

enum { HISTOGRAM_BINS = 20 };

/* The least c above `c` in any panel, or infinity. */
static double next_c(size_t count, const emd_panel *panels, double c)
{
    double next = INFINITY;
    for (size_t p = 0; p < count; p++)
        for (size_t k = 0; k < panels[p].count; k++)
            if (panels[p].curves[k].c > c)
                next = fmin(next, panels[p].curves[k].c);
    return next;
}

/* How many distinct values of c are below this one. */
static size_t rank_of(size_t count, const emd_panel *panels, double limit)
{
    size_t rank = 0;
    for (double c = next_c(count, panels, 0); c < limit; rank++)
        c = next_c(count, panels, c);
    return rank;
}

/* In a terminal a curve's points are letters. */
static char letter_of(size_t rank)
{
    return (char)('a' + rank % 26);
}

static void add_curve(emd_figure *figure, const emd_curve *curve, size_t number, size_t rank,
                      size_t ranks)
{
    emd_figure_number(figure, "shade_of", number, (double)rank / fmax((double)ranks - 1, 1));
    emd_figure_number(figure, "recommended", number, curve->is_recommended);
    emd_figure_text(figure, "mark", number, (const char[]){letter_of(rank), 0});
    emd_figure_set(figure, "B, bconf, and its interval");
    for (const emd_bin *bin = curve->bins; bin < curve->bins + curve->bin_count; bin++)
        EMD_FIGURE_ROW(figure, bin->bemd, bin->bconf, bin->low, bin->high);

    double counts[HISTOGRAM_BINS + 1] = {0}, wins = 0;
    for (const emd_trial *t = curve->trials; t < curve->trials + curve->count; t++) {
        counts[smaller((size_t)(t->bemd * HISTOGRAM_BINS), HISTOGRAM_BINS - 1)]++;
        wins += t->bconf;
    }
    emd_figure_number(figure, "wins", number, wins / (double)curve->count);
    emd_figure_set(figure, "histogram of B");
    EMD_FIGURE_ROW(figure, 0, 0);
    for (size_t i = 0; i <= HISTOGRAM_BINS; i++)
        EMD_FIGURE_ROW(figure, (double)i / HISTOGRAM_BINS, counts[i]);
}

static void add_keys(emd_figure *figure, size_t count, const emd_panel *panels, size_t ranks,
                     bool with_letters)
{
    double c = 0, recommended = NAN;
    for (size_t k = 0; k < panels->count; k++)
        if (panels->curves[k].is_recommended)
            recommended = panels->curves[k].c;
    for (size_t rank = 0; rank < ranks; rank++) {
        char text[64];
        c = next_c(count, panels, c);
        snprintf(text, sizeof text, "c = %s", emd_figure_fraction(c, (char[EMD_FRACTION_SIZE]){0}));
        if (c == recommended)
            append_text(text, sizeof text, ", recommended");
        if (with_letters)
            append_text(text, sizeof text, " (%c)", letter_of(rank));
        emd_figure_key(figure, text, EMD_KEY_LINE, "ramp(%zu / %zu.)", rank, larger(ranks - 1, 1));
    }
    if (with_letters)
        return;
    emd_figure_key(figure, "overconfident", EMD_KEY_BAND, "overconfident");
    emd_figure_key(figure, "discouraged", EMD_KEY_BAND, "discouraged");
}

int emd_calibration_figure(emd_figure *figure, size_t count, const emd_panel *panels,
                           emd_figure_type type, emd_error *err)
{
    const double side = count == 1 ? 10 : count <= 6 ? 6.2 : 5.2;
    const size_t columns = type == EMD_TERMINAL ? smaller(count, 2) : 0;
    if (emd_figure_use_grid(figure, "calibration", count, columns, side,
                            type == EMD_TERMINAL ? 6.5 : side * 1.05, err))
        return -1;
    size_t curves = 0;
    for (size_t p = 0; p < count; p++)
        curves += panels[p].count;
    const size_t ranks = rank_of(count, panels, INFINITY);
    emd_figure_arrays(figure, count, "label remark first last");
    emd_figure_arrays(figure, curves, "shade_of recommended mark wins");
    add_keys(figure, count, panels, ranks, type == EMD_TERMINAL);

    size_t number = 0;
    for (size_t p = 0; p < count; p++) {
        char remark[EMD_FAULTS_SIZE + 48];
        const unsigned faults = panels[p].design_faults;
        snprintf(remark, sizeof remark, "%zu experiments%s", panels[p].curves[0].count,
                 faults ? "; " : "");
        /* There is room for the first fault only. */
        emd_faults_describe(faults & -faults, remark + strlen(remark));
        emd_figure_text(figure, "label", p + 1, panels[p].label);
        emd_figure_text(figure, "remark", p + 1, remark);
        emd_figure_number(figure, "first", p + 1, (double)number + 1);
        for (const emd_curve *curve = panels[p].curves; curve < panels[p].curves + panels[p].count;
             curve++)
            add_curve(figure, curve, ++number, rank_of(count, panels, curve->c), ranks);
        emd_figure_number(figure, "last", p + 1, (double)number);
    }
    return 0;
}
