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
    const size_t n = ch->b.count, longest = chart_longest_level(ch, &ch->b);
    if (begin_grid(ch, ch->a.count, n, n, longest, longest))
        return -1;
    emd_figure_text(ch->figure, "style", 0, "%.2f");
    emd_figure_key(ch->figure, "B: the row has the lower risk", EMD_KEY_BAND, "shade(1)");
    emd_figure_key(ch->figure, "the column has", EMD_KEY_BAND, "shade(-1)");
    for (size_t m = 0; m < n; m++) {
        emd_figure_text(ch->figure, "row_name", m + 1, chart_level(ch, &ch->b, m, "", NULL));
        emd_figure_text(ch->figure, "column_name", m + 1, chart_level(ch, &ch->b, m, "", NULL));
    }
    return 0;
}

static void begin_matrix(const chart *ch, size_t c)
{
    char label[LABEL_BYTES];
    emd_figure_text(ch->figure, "label", c + 1, chart_level(ch, &ch->a, c, "c = ", label));
    emd_figure_set(ch->figure, "column, row, B, shade");
}

static void add_contest(const chart *ch, size_t a, size_t b, double bemd)
{
    if (a != b && b < ch->b.count)
        EMD_FIGURE_ROW(ch->figure, (double)b + 1, (double)a + 1, bemd, 2 * bemd - 1);
}

int draw_matrices(chart *ch, size_t rival, size_t bemd)
{
    if (begin_matrices(ch))
        return -1;
    for (size_t c = 0; c < ch->a.count; c++) {
        begin_matrix(ch, c);
        for (size_t a = 0; a < ch->b.count; a++) {
            chart_gather(ch, c, a, rival, ch->x);
            for (size_t i = 0, n = chart_gather(ch, c, a, bemd, ch->y); i < n; i++) {
                size_t b = 0;
                while (b < ch->b.count && ch->b.values[b] != ch->x[i])
                    b++;
                add_contest(ch, a, b, ch->y[i]);
            }
        }
    }
    return 0;
}

/* From pairs, or from the summary's vs_ columns, which come in the order of its rows. */
int view_matrix(chart *ch)
{
    if (!emd_reader_has(ch->reader, "verdict"))
        return view_pairs(ch);
    size_t c, model;
    if (chart_select(ch, "c", EMD_FINITE, &c) || chart_select(ch, "model", EMD_TEXT, &model))
        return -1;
    for (size_t column = 0; column < emd_reader_columns(ch->reader); column++)
        if (strncmp(emd_reader_name(ch->reader, column), "vs_", 3) == 0 &&
            emd_reader_select(ch->reader, column, EMD_FINITE, ch->err))
            return -1;
    if (chart_load(ch, c, false, model, true) || begin_matrices(ch))
        return -1;
    size_t rivals[MOST_LEVELS], count = 0;
    for (size_t column = 0; column < emd_reader_columns(ch->reader) && count < MOST_LEVELS;
         column++) {
        const char *name = emd_reader_name(ch->reader, column);
        if (strncmp(name, "vs_", 3) != 0)
            continue;
        size_t b = 0;
        while (b < ch->b.count && strcmp(chart_level(ch, &ch->b, b, "", NULL),
                                         emd_reader_renamed(ch->reader, name + 3)) != 0)
            b++;
        rivals[count++] = b;
    }
    for (size_t level = 0; level < ch->a.count; level++) {
        begin_matrix(ch, level);
        for (size_t a = 0; a < ch->b.count; a++)
            for (size_t i = 0; chart_first_row(ch, level, a) && i < count; i++)
                add_contest(ch, a, rivals[i], chart_first_row(ch, level, a)[model + 1 + i]);
    }
    return 0;
}

enum { CRITERION, A, B, RATIO, SET };

/* A row of the figure is a pair of models on a data set. Each gets a number in place of A's cell.
 */
static size_t number_pairs(const chart *ch, double (*keys)[3])
{
    size_t count = 0;
    for (double *row = ch->rows->cells; row < ch->rows->cells + ch->rows->count * ch->rows->width;
         row += ch->rows->width) {
        const double key[3] = {row[A], row[B], ch->rows->width > SET ? row[SET] : -1};
        size_t i = 0;
        while (i < count && (keys[i][0] != key[0] || keys[i][1] != key[1] || keys[i][2] != key[2]))
            i++;
        if (i == count && count <= MOST_LEVELS)
            memcpy(keys[count++], key, sizeof key);
        row[A] = (double)i;
    }
    return count;
}

static size_t name_pair(const chart *ch, const double *key, bool one_pair, char *text)
{
    const char *set = key[2] < 0 ? "" : emd_reader_text(ch->reader, key[2]);
    snprintf(text, LABEL_BYTES, one_pair && *set ? "%.150s" : "%.150s%s%.150s over %.150s", set,
             *set ? ": " : "", emd_reader_text(ch->reader, key[0]),
             emd_reader_text(ch->reader, key[1]));
    return strlen(text);
}

int view_ratios(chart *ch)
{
    static const char *const columns[SET] = {"criterion", "a", "b", "log10_ratio"};
    size_t slot;
    for (size_t i = 0; i < SET; i++)
        if (chart_select(ch, columns[i], i == RATIO ? EMD_REAL : EMD_TEXT, &slot))
            return -1;
    if (chart_optional(ch, "set", EMD_TEXT, &slot) ||
        chart_load(ch, NO_SLOT, false, NO_SLOT, false))
        return -1;
    double keys[MOST_LEVELS + 1][3] = {{0}};
    const size_t pairs = number_pairs(ch, keys);
    if (chart_regroup(ch, A, false, CRITERION, true))
        return -1;
    bool one_pair = true;
    size_t longest = 0;
    char text[LABEL_BYTES];
    for (size_t i = 0; i < pairs; i++)
        one_pair &= keys[i][0] == keys[0][0] && keys[i][1] == keys[0][1];
    for (size_t i = 0; i < pairs; i++)
        longest = larger(longest, name_pair(ch, keys[i], one_pair, text));
    if (begin_grid(ch, 1, pairs, ch->b.count, longest, chart_longest_level(ch, &ch->b)))
        return -1;

    for (size_t side = 0; side < 2; side++) {
        snprintf(text, sizeof text, "%sfavours %.200s", side ? "" : "log₁₀ ratio ",
                 one_pair ? emd_reader_text(ch->reader, keys[0][side])
                 : side   ? "the second"
                          : "the first");
        emd_figure_key(ch->figure, text, EMD_KEY_BAND, "shade(%d)", side ? -1 : 1);
    }
    emd_figure_text(ch->figure, "style", 0, "");
    emd_figure_text(ch->figure, "label", 1, "");
    emd_figure_set(ch->figure, "column, row, log10 ratio, shade");
    for (size_t j = 0; j < ch->b.count; j++)
        emd_figure_text(ch->figure, "column_name", j + 1, chart_level(ch, &ch->b, j, "", NULL));
    for (size_t i = 0; i < pairs; i++) {
        name_pair(ch, keys[i], one_pair, text);
        emd_figure_text(ch->figure, "row_name", i + 1, text);
        for (size_t j = 0; j < ch->b.count; j++) {
            const double *row = chart_first_row(ch, i, j);
            if (row && !isnan(row[RATIO]))
                EMD_FIGURE_ROW(ch->figure, (double)j + 1, (double)i + 1,
                               fmin(fmax(row[RATIO], -1e300), 1e300),
                               fmin(fmax(row[RATIO] / saturating_ratio, -1), 1));
        }
    }
    return 0;
}
