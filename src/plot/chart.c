#include "plot/chart.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void chart_free(chart *ch)
{
    emd_table_free(ch->read);
    free(ch->columns);
    free(ch->x);
    free(ch->starts);
    free(ch->order);
}

/* The level of a row, which is added if it is new; or MOST_LEVELS. `last` is the likely answer. */
static size_t level_of(const chart *ch, factor *f, size_t row, size_t last)
{
    const double value = f->slot == NO_SLOT ? 0 : chart_cell(ch, row, f->slot);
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
int chart_regroup(chart *ch, size_t a, size_t b)
{
    ch->a = (factor){.slot = a, .texts = a == NO_SLOT ? NULL : ch->columns[a].levels};
    ch->b = (factor){.slot = b, .texts = b == NO_SLOT ? NULL : ch->columns[b].levels};
    free(ch->starts);
    free(ch->order);
    ch->starts = ch->order = NULL;
    for (size_t row = 0, i = 0, j = 0; row < ch->rows; row++) {
        i = level_of(ch, &ch->a, row, i);
        j = level_of(ch, &ch->b, row, j);
        if (i == MOST_LEVELS || j == MOST_LEVELS)
            return EMD_FAIL(ch->err, EMD_BAD_DATA,
                            "%s:%zu: more than %d groups are too many to draw", ch->table->file,
                            emd_table_line(ch->read ? ch->read : ch->table, row), MOST_LEVELS);
        ch->x[row] = (double)i;
        ch->y[row] = (double)j;
    }
    const size_t groups = ch->a.count * ch->b.count;
    if (!(ch->starts = allocate(groups + 2, sizeof *ch->starts, ch->err)) ||
        !(ch->order = allocate(ch->rows, sizeof *ch->order, ch->err)))
        return -1;
    for (size_t row = 0; row < ch->rows; row++)
        ch->starts[(size_t)ch->x[row] * ch->b.count + (size_t)ch->y[row] + 2]++;
    for (size_t group = 0; group < groups; group++)
        ch->starts[group + 2] += ch->starts[group + 1];
    for (size_t row = 0; row < ch->rows; row++)
        ch->order[ch->starts[(size_t)ch->x[row] * ch->b.count + (size_t)ch->y[row] + 1]++] = row;
    return 0;
}

int chart_load(chart *ch, size_t a, size_t b)
{
    if (ch->reader) {
        if (!(ch->read = emd_table_read(ch->reader, ch->err)))
            return -1;
        memcpy(ch->columns, ch->read->columns, ch->slots * sizeof *ch->columns);
    }
    ch->rows = ch->read ? ch->read->rows : ch->table->rows;
    if (!(ch->x = allocate(ch->rows, 5 * sizeof *ch->x, ch->err)))
        return -1;
    ch->y = ch->x + ch->rows;
    ch->z = ch->y + ch->rows;
    ch->scratch = ch->z + ch->rows; /* two columns, for sorting */
    return chart_regroup(ch, a, b);
}

size_t factor_find(const factor *f, const char *text)
{
    size_t level = 0;
    while (level < f->count && strcmp(f->texts[(size_t)f->values[level]], text) != 0)
        level++;
    return level;
}

size_t chart_gather(const chart *ch, size_t i, size_t j, size_t slot, double *values)
{
    const size_t *start = ch->starts + i * ch->b.count + j, n = start[1] - start[0];
#pragma omp parallel for if (n >= THREADED_ITEMS)
    for (size_t k = 0; k < n; k++)
        values[k] = slot == NO_SLOT ? (double)k + 1 : chart_cell(ch, ch->order[*start + k], slot);
    return n;
}

size_t chart_first_row(const chart *ch, size_t i, size_t j)
{
    const size_t *start = ch->starts + i * ch->b.count + j;
    return start[0] < start[1] ? ch->order[*start] : NO_ROW;
}

const char *factor_label(const factor *f, size_t level, const char *prefix, char *buffer)
{
    const double x = f->values[level];
    if (f->slot == NO_SLOT || f->texts)
        return f->texts ? f->texts[(size_t)x] : "";
    snprintf(buffer, LABEL_BYTES, "%s%s", prefix,
             emd_figure_fraction(x, (char[EMD_FRACTION_SIZE]){0}));
    return buffer;
}

size_t factor_longest(const factor *f)
{
    size_t longest = 0;
    for (size_t i = 0; i < f->count; i++)
        longest = larger(longest, strlen(f->texts[(size_t)f->values[i]]));
    return longest;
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
