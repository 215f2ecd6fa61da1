#include "plot/chart.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/sort.h"

#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void chart_free(chart *ch)
{
    deallocate(ch->x);
    free(ch->starts);
    free(ch->order);
}

int chart_select(chart *ch, const char *name, emd_cell_type type, size_t *slot)
{
    *slot = emd_reader_rows(ch->reader)->width;
    return emd_reader_select_named(ch->reader, name, type, ch->err);
}

int chart_optional(chart *ch, const char *name, emd_cell_type type, size_t *slot)
{
    *slot = NO_SLOT;
    return name && emd_reader_has(ch->reader, name) ? chart_select(ch, name, type, slot) : 0;
}

/* Is this a column MODEL.held_out, beside a column MODEL? */
static bool is_held_out(const emd_reader *reader, size_t column)
{
    const char *name = emd_reader_name(reader, column), *suffix = strrchr(name, '.');
    if (!suffix || strcmp(suffix, ".held_out") != 0)
        return false;
    const size_t length = (size_t)(suffix - name);
    for (size_t other = 0; other < emd_reader_columns(reader); other++) {
        const char *model = emd_reader_name(reader, other);
        if (strlen(model) == length && strncmp(model, name, length) == 0)
            return true;
    }
    return false;
}

int chart_select_series(chart *ch, size_t first, const char **names, size_t *count)
{
    const emd_reader *reader = ch->reader;
    const size_t listed = ch->options->column_count;
    ch->takes |= TAKES_COLUMNS;
    *count = 0;
    for (size_t i = listed ? 0 : first; i < (listed ? listed : emd_reader_columns(reader)); i++) {
        size_t column = i;
        if (listed && emd_reader_find(reader, ch->options->columns[i], &column, ch->err))
            return -1;
        if (emd_reader_is_selected(reader, column) ||
            !(listed || emd_reader_is_series(reader, column)))
            continue;
        if (!listed && is_held_out(reader, column))
            continue;
        if (*count == MOST_LEVELS)
            return EMD_FAIL(ch->err, EMD_BAD_DATA,
                            "%s: there are too many columns to draw: choose with --columns",
                            emd_reader_file(reader));
        if (emd_reader_select(ch->reader, column, EMD_REAL, ch->err))
            return -1;
        names[(*count)++] = emd_reader_name(reader, column);
    }
    return 0;
}

/* The level of a row, which is added if it is new; or MOST_LEVELS. `last` is the likely answer. */
static size_t level_of(factor *f, const double *row, size_t last)
{
    const double value = f->slot == NO_SLOT ? 0 : row[f->slot];
    if (f->count > 0 && f->values[last] == value)
        return last;
    size_t level = 0;
    while (level < f->count && f->values[level] != value)
        level++;
    if (level == f->count && level < MOST_LEVELS)
        f->values[f->count++] = value;
    return level;
}

/* A counting sort, with each row's levels kept meanwhile in x and y. */
int chart_regroup(chart *ch, size_t a, bool a_is_text, size_t b, bool b_is_text)
{
    ch->a = (factor){.slot = a, .is_text = a_is_text};
    ch->b = (factor){.slot = b, .is_text = b_is_text};
    free(ch->starts);
    free(ch->order);
    ch->starts = ch->order = NULL;
    const emd_rows *rows = ch->rows;
    for (size_t row = 0, i = 0, j = 0; row < rows->count; row++) {
        i = level_of(&ch->a, rows->cells + row * rows->width, i);
        j = level_of(&ch->b, rows->cells + row * rows->width, j);
        if (i == MOST_LEVELS || j == MOST_LEVELS)
            return EMD_FAIL(ch->err, EMD_BAD_DATA,
                            "%s:%zu: more than %d groups are too many to draw",
                            emd_reader_file(ch->reader), rows->lines[row], MOST_LEVELS);
        ch->x[row] = (double)i;
        ch->y[row] = (double)j;
    }
    const size_t groups = ch->a.count * ch->b.count;
    if (!(ch->starts = allocate(groups + 2, sizeof *ch->starts, ch->err)) ||
        !(ch->order = allocate(rows->count, sizeof *ch->order, ch->err)))
        return -1;
    for (size_t row = 0; row < rows->count; row++)
        ch->starts[(size_t)ch->x[row] * ch->b.count + (size_t)ch->y[row] + 2]++;
    for (size_t group = 0; group < groups; group++)
        ch->starts[group + 2] += ch->starts[group + 1];
    for (size_t row = 0; row < rows->count; row++)
        ch->order[ch->starts[(size_t)ch->x[row] * ch->b.count + (size_t)ch->y[row] + 1]++] = row;
    return 0;
}

int chart_load(chart *ch, size_t a, bool a_is_text, size_t b, bool b_is_text)
{
    if (!(ch->rows = emd_reader_rest(ch->reader, ch->err)) ||
        !(ch->x = allocate(5 * ch->rows->count, sizeof *ch->x, ch->err)))
        return -1;
    ch->y = ch->x + ch->rows->count;
    ch->z = ch->y + ch->rows->count;
    ch->scratch = ch->z + ch->rows->count; /* two columns, for sorting */
    return chart_regroup(ch, a, a_is_text, b, b_is_text);
}

size_t chart_gather(const chart *ch, size_t i, size_t j, size_t slot, double *values)
{
    const size_t *start = ch->starts + i * ch->b.count + j, n = start[1] - start[0];
#pragma omp parallel for if (n >= THREADED_ITEMS)
    for (size_t k = 0; k < n; k++)
        values[k] = slot == NO_SLOT
                        ? (double)k + 1
                        : ch->rows->cells[ch->order[*start + k] * ch->rows->width + slot];
    return n;
}

const double *chart_first_row(const chart *ch, size_t i, size_t j)
{
    const size_t *start = ch->starts + i * ch->b.count + j;
    return start[0] < start[1] ? ch->rows->cells + ch->order[*start] * ch->rows->width : NULL;
}

const char *chart_level(const chart *ch, const factor *f, size_t level, const char *prefix,
                        char *buffer)
{
    const double x = f->values[level];
    if (f->slot == NO_SLOT || f->is_text)
        return f->slot == NO_SLOT ? "" : emd_reader_text(ch->reader, x);
    snprintf(buffer, LABEL_BYTES, "%s%s", prefix,
             emd_figure_fraction(x, (char[EMD_FRACTION_SIZE]){0}));
    return buffer;
}

size_t chart_longest_level(const chart *ch, const factor *f)
{
    size_t longest = 0;
    for (size_t i = 0; i < f->count; i++)
        longest = larger(longest, strlen(emd_reader_text(ch->reader, f->values[i])));
    return longest;
}

double chart_fact(const chart *ch, const char *key, const char *name, const char *fact)
{
    const emd_comment *record = emd_reader_record(ch->reader, key, name);
    const char *text = record ? emd_comment_value(record, fact) : NULL;
    double x;
    return text && emd_number_scan(text, &x) ? x : NAN;
}

const char *chart_unit(const chart *ch, const char *column)
{
    const emd_comment *record = emd_reader_record(ch->reader, "unit", column);
    return record && record->field_count > 2 ? record->fields[2] : "";
}

const char *chart_axis_label(const chart *ch, const char *column, char *buffer)
{
    static const char *const typeset[][2] = {{"lambda_um", "Wavelength"},
                                             {"radiance", "Radiance"},
                                             {"um", "µm"},
                                             {"uM", "µM"},
                                             {"kW/(m^2 sr nm)", "kW m⁻² sr⁻¹ nm⁻¹"},
                                             {"t", "Time"}};
    const char *words[] = {column, chart_unit(ch, column)};
    for (size_t i = 0; *words[1] && i < 2 * COUNT_OF(typeset); i++)
        if (strcmp(words[i % 2], typeset[i / 2][0]) == 0)
            words[i % 2] = typeset[i / 2][1];
    snprintf(buffer, LABEL_BYTES, *words[1] ? "%.200s (%.100s)" : "%.200s", words[0], words[1]);
    return buffer;
}

void chart_x_label(chart *ch, const char *usual)
{
    ch->takes |= TAKES_X_LABEL;
    emd_figure_text(ch->figure, "x_label", 0, ch->options->x_label ? ch->options->x_label : usual);
}

double chart_hue(const chart *ch, const char *name, size_t index)
{
    for (size_t i = 0; i < ch->options->palette_count; i++)
        if (strcmp(ch->options->palette[i], name) == 0)
            return (double)i + 1;
    return (double)(ch->options->palette_count + index + 1);
}

range range_with(range r, size_t n, const double *values)
{
    for (size_t i = 0; i < n; i++)
        r = range_including(r, values[i]);
    return r;
}

range robust_range(const chart *ch, size_t n, const double *values, double tail)
{
    double *sorted = ch->scratch;
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (isfinite(values[i]))
            sorted[count++] = values[i];
    if (count < 10)
        return range_with(EMPTY_RANGE, count, sorted);
    sort_values(count, sorted, sorted + count);
    size_t low = larger((size_t)(tail * (double)count), 1), high = count - 1 - low;
    const double reach = sorted[high] > sorted[low] ? sorted[high] - sorted[low] : INFINITY;
    const range bounds = {sorted[low] - reach, sorted[high] + reach};
    while (low > 0 && sorted[low - 1] >= bounds.low)
        low--;
    while (high + 1 < count && sorted[high + 1] <= bounds.high)
        high++;
    return (range){sorted[low], sorted[high]};
}

range range_union(range r, range s)
{
    return (range){fmin(r.low, s.low), fmax(r.high, s.high)};
}

range range_padded(range r, double margin)
{
    if (!(r.low <= r.high))
        return (range){0, 1};
    const double size = fmax(fabs(r.low), fabs(r.high));
    const double pad = r.high - r.low > 1e-12 * size ? margin * (r.high - r.low)
                       : size > 0                    ? 0.05 * size
                                                     : 1;
    return (range){r.low - pad, r.high + pad};
}

bool chart_in_window(chart *ch, range span)
{
    const bool inside =
        span.low <= span.high && !(span.high < ch->options->from) && !(span.low > ch->options->to);
    ch->window_is_hit |= inside;
    return inside;
}

size_t chart_window(chart *ch, size_t n, double *x, double *y)
{
    size_t kept = 0;
    for (size_t i = 0; i < n; i++)
        if (chart_in_window(ch, (range){x[i], x[i]})) {
            x[kept] = x[i];
            y[kept++] = y[i];
        }
    return kept;
}

range chart_x_range(chart *ch, range r)
{
    const double from = ch->options->from, to = ch->options->to;
    ch->takes |= TAKES_WINDOW;
    return (range){isnan(from) ? fmin(r.low, to) : from, isnan(to) ? fmax(r.high, from) : to};
}
