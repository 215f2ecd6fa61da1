/* Shaded tables: the matrix of B, and the criteria's ratios. */
#include "plot/views.h"

#include "core/memory.h"

#include <math.h>
#include <string.h>

/* Odds of about 30 to 1 get the deepest shade, as in the paper. */
static const double saturating_ratio = 1.5;

static int begin_grid(chart *ch, size_t panels, size_t rows, size_t columns,
                      size_t longest_row_name, size_t longest_column_name)
{
    const double slant =
        longest_column_name > 6 ? 0.11 * (double)smaller(longest_column_name, 30) : 0;
    if (emd_figure_use_grid(ch->figure, "grid", panels, 0,
                            fmin(0.5 + 0.16 * (double)smaller(longest_row_name, 60) +
                                     1.15 * (double)columns + slant,
                                 140),
                            fmin(0.7 + slant + (rows > 12 ? 0.42 : 0.75) * (double)rows, 140),
                            ch->err))
        return -1;
    emd_figure_number(ch->figure, "row_count", 0, (double)rows);
    emd_figure_number(ch->figure, "column_count", 0, (double)columns);
    emd_figure_arrays(ch->figure, panels, "label");
    emd_figure_arrays(ch->figure, rows, "row_name");
    emd_figure_arrays(ch->figure, columns, "column_name");
    return 0;
}

static int begin_matrices(chart *ch)
{
    const size_t n = ch->b.count, longest = factor_longest(&ch->b);
    if (begin_grid(ch, ch->a.count, n, n, longest, longest))
        return -1;
    emd_figure_text(ch->figure, "style", 0, "%.2f");
    emd_figure_key(ch->figure, "B: the row has the lower risk", EMD_KEY_BAND, "shade(1)");
    emd_figure_key(ch->figure, "the column has", EMD_KEY_BAND, "shade(-1)");
    for (size_t m = 0; m < n; m++) {
        emd_figure_text(ch->figure, "row_name", m + 1, factor_label(&ch->b, m, "", NULL));
        emd_figure_text(ch->figure, "column_name", m + 1, factor_label(&ch->b, m, "", NULL));
    }
    return 0;
}

static void begin_matrix(const chart *ch, size_t c)
{
    char label[LABEL_BYTES];
    emd_figure_text(ch->figure, "label", c + 1, factor_label(&ch->a, c, "c = ", label));
    emd_figure_set(ch->figure, "column, row, B, shade");
}

static void add_contest(const chart *ch, size_t a, size_t b, double bemd)
{
    if (a != b && b < ch->b.count)
        EMD_FIGURE_ROW(ch->figure, (double)b + 1, (double)a + 1, bemd, 2 * bemd - 1);
}

int load_pairs(chart *ch)
{
    static const char *const columns[] = {"c", "a", "b", "bemd"};
    for (size_t i = 0, slot; i < COUNT_OF(columns); i++)
        if (chart_select(ch, columns[i], i == PAIR_A || i == PAIR_B ? EMD_TEXT : EMD_FINITE, &slot))
            return -1;
    return chart_load(ch, PAIR_A, PAIR_B);
}

int draw_matrices(chart *ch)
{
    if (chart_regroup(ch, PAIR_C, PAIR_A) || begin_matrices(ch))
        return -1;
    const char *const *rivals = ch->columns[PAIR_B].levels;
    for (size_t c = 0; c < ch->a.count; c++) {
        begin_matrix(ch, c);
        for (size_t a = 0; a < ch->b.count; a++) {
            chart_gather(ch, c, a, PAIR_B, ch->x);
            for (size_t i = 0, n = chart_gather(ch, c, a, PAIR_BEMD, ch->y); i < n; i++)
                add_contest(ch, a, factor_find(&ch->b, rivals[(size_t)ch->x[i]]), ch->y[i]);
        }
    }
    return 0;
}

/* From pairs, or from the summary's vs_ columns, which come in the order of its rows. */
int view_matrix(chart *ch)
{
    if (!chart_has(ch, "verdict"))
        return load_pairs(ch) ? -1 : draw_matrices(ch);
    size_t c, model;
    if (chart_select(ch, "c", EMD_FINITE, &c) || chart_select(ch, "model", EMD_TEXT, &model))
        return -1;
    for (size_t column = 0; column < ch->table->width; column++)
        if (strncmp(ch->table->columns[column].name, "vs_", 3) == 0 &&
            chart_select_at(ch, column, EMD_FINITE))
            return -1;
    if (chart_load(ch, c, model) || begin_matrices(ch))
        return -1;
    size_t rivals[MOST_LEVELS], count = 0;
    for (size_t slot = model + 1; slot < ch->slots && count < MOST_LEVELS; slot++)
        rivals[count++] = factor_find(&ch->b, chart_renamed(ch, ch->columns[slot].name + 3));
    for (size_t level = 0; level < ch->a.count; level++) {
        begin_matrix(ch, level);
        for (size_t a = 0; a < ch->b.count; a++) {
            const size_t row = chart_first_row(ch, level, a);
            for (size_t i = 0; row != NO_ROW && i < count; i++)
                add_contest(ch, a, rivals[i], chart_cell(ch, row, model + 1 + i));
        }
    }
    return 0;
}

enum { CRITERION, A, B, RATIO, SET };

static bool is_same_pair(const chart *ch, size_t row, size_t other)
{
    return chart_cell(ch, row, A) == chart_cell(ch, other, A) &&
           chart_cell(ch, row, B) == chart_cell(ch, other, B);
}

/* A row of the figure is a pair of models on a data set. Number them in ch->z, give the first row
 * of each, and return their count. */
static size_t number_pairs(const chart *ch, size_t set, size_t *firsts)
{
    size_t count = 0;
    for (size_t row = 0; row < ch->rows; row++) {
        size_t i = 0;
        while (i < count &&
               !(is_same_pair(ch, row, firsts[i]) &&
                 (set == NO_SLOT || chart_cell(ch, row, set) == chart_cell(ch, firsts[i], set))))
            i++;
        if (i == count && count <= MOST_LEVELS)
            firsts[count++] = row;
        ch->z[row] = (double)i;
    }
    return count;
}

static size_t name_pair(const chart *ch, size_t row, size_t set_slot, bool one_pair, char *text)
{
    const char *set = set_slot == NO_SLOT ? "" : chart_text(ch, row, set_slot);
    snprintf(text, LABEL_BYTES, one_pair && *set ? "%.150s" : "%.150s%s%.150s over %.150s", set,
             *set ? ": " : "", chart_text(ch, row, A), chart_text(ch, row, B));
    return strlen(text);
}

int view_ratios(chart *ch)
{
    static const char *const columns[SET] = {"criterion", "a", "b", "log10_ratio"};
    size_t set;
    for (size_t i = 0, slot; i < SET; i++)
        if (chart_select(ch, columns[i], i == RATIO ? EMD_REAL : EMD_TEXT, &slot))
            return -1;
    if (chart_optional(ch, "set", EMD_TEXT, &set) || chart_load(ch, NO_SLOT, NO_SLOT))
        return -1;
    size_t firsts[MOST_LEVELS + 1] = {0};
    const size_t pairs = number_pairs(ch, set, firsts);
    ch->columns[ch->slots] = (emd_column){.values = ch->z};
    if (chart_regroup(ch, ch->slots, CRITERION))
        return -1;
    bool one_pair = true;
    size_t longest = 0;
    char text[LABEL_BYTES];
    for (size_t i = 0; i < pairs; i++)
        one_pair &= is_same_pair(ch, firsts[i], 0);
    for (size_t i = 0; i < pairs; i++)
        longest = larger(longest, name_pair(ch, firsts[i], set, one_pair, text));
    if (begin_grid(ch, 1, pairs, ch->b.count, longest, factor_longest(&ch->b)))
        return -1;

    for (size_t side = 0; side < 2; side++) {
        snprintf(text, sizeof text, "%sfavours %.200s", side ? "" : "log₁₀ ratio ",
                 one_pair ? chart_text(ch, 0, A + side)
                 : side   ? "the second"
                          : "the first");
        emd_figure_key(ch->figure, text, EMD_KEY_BAND, "shade(%d)", side ? -1 : 1);
    }
    emd_figure_text(ch->figure, "style", 0, "");
    emd_figure_text(ch->figure, "label", 1, "");
    emd_figure_set(ch->figure, "column, row, log10 ratio, shade");
    for (size_t j = 0; j < ch->b.count; j++)
        emd_figure_text(ch->figure, "column_name", j + 1, factor_label(&ch->b, j, "", NULL));
    for (size_t i = 0; i < pairs; i++) {
        name_pair(ch, firsts[i], set, one_pair, text);
        emd_figure_text(ch->figure, "row_name", i + 1, text);
        for (size_t j = 0; j < ch->b.count; j++) {
            const size_t row = chart_first_row(ch, i, j);
            const double ratio = row == NO_ROW ? NAN : chart_cell(ch, row, RATIO);
            if (!isnan(ratio))
                EMD_FIGURE_ROW(ch->figure, (double)j + 1, (double)i + 1,
                               fmin(fmax(ratio, -1e300), 1e300),
                               fmin(fmax(ratio / saturating_ratio, -1), 1));
        }
    }
    return 0;
}
