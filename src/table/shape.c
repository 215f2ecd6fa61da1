#include "table/shape.h"

#include "core/memory.h"
#include "table/field.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Wide tables are judged by fewer lines. */
enum { SAMPLE_BYTES = 1 << 16, FEWEST_LINES = 4, FEWEST_RISING = 8, MOST_RISING = 4 };

typedef struct {
    const source *in;
    size_t count;
    const char *lines[SAMPLE_LINES]; /* neither blank nor comments */
    bool after_blank[SAMPLE_LINES];
    bool is_cut; /* at the limit of lines or bytes */
} sample;

/* A cursor: for (walk w = {line, separator}; step(&w);) visits w.f, the field numbered w.index. */
typedef struct {
    const char *p;
    char separator;
    bool last;
    size_t taken, index;
    field f;
    cell_class holds;
    double x;
    char mark;
} walk;

static walk walk_along(const char *line, char separator)
{
    return (walk){.p = line, .separator = separator};
}

static bool step(walk *w)
{
    if (w->last)
        return false;
    w->p = field_scan(w->p, w->separator, &w->f, &w->last);
    w->holds = field_value(&w->f, &w->x, &w->mark);
    w->index = w->taken++;
    return true;
}

size_t count_fields(const char *line, char separator)
{
    const char *stop = line + strcspn(line, "\"\n");
    if (*stop == '\n' && separator != ' ')
        return count_bytes(line, stop, separator) + 1;
    size_t count = 0;
    field f;
    for (bool last = false; !last; count++)
        line = field_scan(line, separator, &f, &last);
    return count;
}

/* The number of fields up to the last that is not empty. */
static size_t count_filled(const char *line, char separator)
{
    size_t count = 0, taken = 0;
    field f;
    for (bool last = false; !last;) {
        line = field_scan(line, separator, &f, &last);
        taken++;
        count = f.length > 0 || f.quoted ? taken : count;
    }
    return count;
}

/* Returns false if the window is too small to hold a fair sample. */
static bool take_sample(sample *s)
{
    bool blank = false;
    s->count = 0;
    for (const char *p = s->in->text, *end; (end = line_end(p, 0, s->in->at_end)); p = end + 1) {
        const line_class class = line_classify(&p);
        if (class == LINE_ROW) {
            s->after_blank[s->count] = blank;
            s->lines[s->count++] = p;
            s->is_cut = s->count == SAMPLE_LINES ||
                        (s->count >= FEWEST_LINES && end - s->lines[0] > SAMPLE_BYTES);
            if (s->is_cut)
                return true;
        }
        blank = class == LINE_BLANK;
    }
    return s->in->at_end ||
           (s->count > 0 && (size_t)(s->in->end - s->in->text) >= EMD_MAX_LINE_BYTES);
}

static size_t line_number(const sample *s, size_t line)
{
    return s->in->line + count_newlines(s->in->text, s->lines[line]);
}

/* How many lines have as many fields as one of the last two, whichever is commoner. */
static size_t agreement(const sample *s, char separator, size_t *fields)
{
    size_t counts[SAMPLE_LINES], best = 0;
    for (size_t i = 0; i < s->count; i++)
        counts[i] = count_fields(s->lines[i], separator);
    *fields = 1;
    for (size_t back = 1; back <= smaller(2, s->count); back++) {
        const size_t wanted = counts[s->count - back];
        size_t lines = 0;
        for (size_t i = 0; i < s->count; i++)
            lines += counts[i] == wanted;
        if (wanted > 1 && lines > best) {
            best = lines;
            *fields = wanted;
        }
    }
    return best;
}

/* How many lines are one number each, with or without a decimal comma. */
static size_t count_lone_numbers(const sample *s, bool with_comma)
{
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++) {
        walk w = walk_along(s->lines[i], '\t');
        count += step(&w) && w.last && w.holds != CELL_TEXT &&
                 (w.mark == ',' && !w.f.quoted) == with_comma;
    }
    return count;
}

static bool has_blank_beside_mark(const char *line)
{
    for (const char *p = line; *(p += strcspn(p, ",;\n")) != '\n'; p++)
        if (p[1] == ' ' || (p > line && p[-1] == ' '))
            return true;
    return false;
}

/* The separator under which most lines agree on their number of fields. A single column counts
 * as separated by tabs. */
static void choose_separator(const sample *s, shape *found)
{
    size_t best = count_lone_numbers(s, false);
    found->separator = '\t';
    found->fields = 1;
    for (const char *candidate = "\t;, "; *candidate; candidate++) {
        size_t fields;
        const size_t lines = agreement(s, *candidate, &fields);
        if (*candidate == ' ' && found->fields > 1 &&
            ((found->separator == '\t' && fields == found->fields) ||
             has_blank_beside_mark(s->lines[s->count - 1])))
            continue;
        if (lines > best) {
            best = lines;
            found->separator = *candidate;
            found->fields = fields;
        }
    }
}

/* One column of 1,5 cannot be told from two columns, unless a header names two. */
static int settle_lone_comma(const sample *s, const emd_read_options *options, shape *found,
                             emd_error *err)
{
    size_t lines_with_commas = 0;
    for (size_t i = 0; i < s->count; i++)
        lines_with_commas += count_fields(s->lines[i], ',') > 1;
    if (options->decimal == '.' || lines_with_commas > count_lone_numbers(s, true))
        return 0;
    if (options->decimal == ',') {
        found->separator = '\t';
        found->fields = 1;
        return 0;
    }
    size_t i = 0;
    while (i + 1 < s->count && count_fields(s->lines[i], ',') == 1)
        i++;
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "%s:%zu: column 1: the comma in \"%.*s\" is ambiguous: give --decimal comma "
                    "for one column, or --separator comma for two",
                    s->in->name, line_number(s, i), (int)strcspn(s->lines[i], "\r\n"), s->lines[i]);
}

/* Amounts such as 1,234.5, 12% or [4.2] count too, so that they are refused rather than passed
 * over. */
static bool is_amount(const walk *w)
{
    return w->holds == CELL_NUMBER || (w->holds == CELL_TEXT && field_wraps_fraction(&w->f)) ||
           (w->holds == CELL_TEXT && field_has_only(&w->f, "0123456789.,' %$-") &&
            !field_has_only(&w->f, "0123456789. -") && !field_has_only(&w->f, ".,' %$-"));
}

/* A column is numeric if the lines from `first` on show a number in it, or no text at all. */
static void find_numeric_columns(const sample *s, size_t first, shape *found)
{
    bool *has_amount = found->numeric + found->fields;
    memset(found->numeric, true, found->fields * sizeof *found->numeric);
    for (size_t i = first; i < s->count; i++) {
        if (found->separator != ';' && !memchr(has_amount, false, found->fields))
            return;
        for (walk w = walk_along(s->lines[i], found->separator);
             step(&w) && w.index < found->fields;) {
            has_amount[w.index] |= is_amount(&w);
            found->numeric[w.index] =
                has_amount[w.index] || (found->numeric[w.index] && w.holds != CELL_TEXT);
            found->has_decimal_commas |= w.mark == ',' && found->separator == ';';
        }
    }
}

/* Are there numbers, even damaged ones, where the last lines have them, and no words? Beside
 * a fraction, a word is a bad cell and not a name. */
static bool is_data(const sample *s, size_t line, const shape *found)
{
    size_t numbers = 0, fractions = 0, words = 0;
    walk w = walk_along(s->lines[line], found->separator);
    walk below = walk_along(s->lines[s->count - 1], found->separator);
    while (step(&w) && w.index < found->fields) {
        const bool quoted_alone = step(&below) && w.f.quoted && !below.f.quoted && !w.mark;
        if (!found->numeric[w.index] || w.f.length == 0)
            continue;
        const bool damaged = field_is_number_like(&w.f) && field_has_only(&w.f, "0123456789.,+-eE");
        if (quoted_alone || (w.holds == CELL_TEXT && !damaged))
            words++;
        else
            numbers++;
        fractions += w.mark != 0;
    }
    return numbers > 0 &&
           (words == 0 || (fractions >= words && line + 1 < s->count &&
                           count_fields(s->lines[line], w.separator) == found->fields));
}

/* Is the line start, start + 1, ..., after an empty field if `labelled`? */
static bool counts_from(size_t start, const char *line, char separator, bool labelled)
{
    walk w = walk_along(line, separator);
    if (labelled && (!step(&w) || w.f.length > 0 || w.last))
        return false;
    while (step(&w))
        if (w.x != (double)(start + w.index - labelled) || !field_has_only(&w.f, "0123456789"))
            return false;
    return true;
}

/* Is the line's first cell empty, above pandas' index 0, 1, 2, ...? */
static bool heads_an_index(const sample *s, size_t line, char separator)
{
    for (size_t i = line; i < s->count; i++) {
        walk w = walk_along(s->lines[i], separator);
        if (step(&w) && (i == line ? w.f.length > 0 : w.x != (double)(i - line - 1)))
            return false;
    }
    return line + 2 < s->count;
}

/* Is the line 1, 2, ..., above a row of nothing but fractions? */
static bool may_number_models(const sample *s, size_t line, char separator)
{
    if (line + 1 == s->count || !counts_from(1, s->lines[line], separator, false))
        return false;
    walk w = walk_along(s->lines[line + 1], separator);
    while (step(&w))
        if (!w.mark)
            return false;
    return w.taken > 1;
}

static bool has_only_integers(const sample *s, size_t first, char separator)
{
    for (size_t i = first; i < s->count; i++)
        for (walk w = walk_along(s->lines[i], separator); step(&w);)
            if (!field_has_only(&w.f, "-0123456789"))
                return false;
    return true;
}

/* 2 for a name above each column, 1 for one fewer, as above R's row names, else 0. */
static int header_fit(const char *line, const shape *found)
{
    const size_t filled = count_filled(line, found->separator);
    return filled >= found->fields ? (filled == found->fields ? 2 : 0)
                                   : filled + 1 == found->fields;
}

/* The header among the lines before `data`, or `data` if they are all titles. Of two that fit
 * alike the first is taken, so that a bad first row is reported, unless it reads as a title. */
static size_t choose_header(const sample *s, size_t data, const shape *found)
{
    size_t best = data;
    int best_fit = 0;
    for (size_t i = 0; i < data; i++) {
        const int fit = header_fit(s->lines[i], found);
        const bool prose = best < i && (found->separator == ' ' || found->fields == 1
                                            ? count_fields(s->lines[best], ' ') > 1
                                            : has_blank_beside_mark(s->lines[best]) &&
                                                  !has_blank_beside_mark(s->lines[i]));
        if (fit > best_fit || (fit > 0 && fit == best_fit && (s->after_blank[i] || prose))) {
            best = i;
            best_fit = fit;
        }
    }
    if (best_fit == 0 && data > 0 && count_filled(s->lines[data - 1], found->separator) > 1)
        return data - 1;
    return best;
}

/* Find the header's line, which is s->count if there is none, and the first row's. */
static int find_header(const sample *s, emd_header_rule rule, shape *found, size_t *header,
                       size_t *data, emd_error *err)
{
    size_t first = 0;
    while (first < s->count && !is_data(s, first, found))
        first++;
    *header = s->count;
    *data = rule == EMD_HEADER_NO ? 0 : first;
    if (rule == EMD_HEADER_NO)
        return 0;

    const size_t chosen = choose_header(s, first, found);
    const bool named =
        chosen < first && (first == s->count || header_fit(s->lines[chosen], found) == 2);
    if (!named && first < s->count &&
        (counts_from(0, s->lines[first], found->separator, true) ||
         heads_an_index(s, first, found->separator))) {
        *header = first;
    } else if (chosen < first) {
        *header = chosen;
    } else if (first < s->count && rule == EMD_HEADER_YES) {
        *header = first;
        found->header_is_numbers = true;
    } else if (first < s->count && found->separator != ' ') {
        found->header_is_0_1_2 = counts_from(0, s->lines[first], found->separator, false);
        if (found->header_is_0_1_2 ? has_only_integers(s, first, found->separator)
                                   : may_number_models(s, first, found->separator))
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "%s:%zu: this row could be data, or the numbers of the "
                            "columns: give --header no or --header yes",
                            s->in->name, line_number(s, first));
        *header = found->header_is_0_1_2 ? first : s->count;
    }
    *data = *header < s->count ? *header + 1 : first < s->count ? first : 0;
    return 0;
}

/* Row names are quoted, or words, or whole numbers that all differ. Between commas they must rise,
 * since they could be the whole parts of numbers with a decimal comma. */
static bool starts_with_row_names(const sample *s, size_t data, char separator)
{
    double numbers[SAMPLE_LINES];
    size_t count = 0;
    for (size_t i = data; i < s->count; i++) {
        walk w = walk_along(s->lines[i], separator);
        if (!step(&w) || w.f.quoted || w.holds == CELL_TEXT)
            continue;
        if (w.mark || isnan(w.x))
            return false;
        for (size_t j = 0; j < count; j++)
            if (separator == ',' ? numbers[j] >= w.x : numbers[j] == w.x)
                return false;
        numbers[count++] = w.x;
    }
    return data < s->count;
}

/* The header has the last word on the number of fields. Empty ones at the end do not count. */
static void match_header(const sample *s, size_t data, shape *found)
{
    size_t filled = 0;
    for (size_t i = data; i < s->count && filled < found->fields; i++)
        filled =
            larger(filled, smaller(found->fields, count_filled(s->lines[i], found->separator)));
    if (!found->header) {
        found->fields = larger(filled, 1);
        return;
    }
    const size_t names = larger(count_filled(found->header, found->separator), 1);
    walk w = walk_along(found->header, found->separator);
    step(&w);
    found->header_labels = names > 1 && field_is_unnamed(&w.f);
    const bool short_by_one = !found->header_labels && names + 1 == filled &&
                              count_fields(found->header, found->separator) == names &&
                              starts_with_row_names(s, data, found->separator);
    found->row_labels = found->header_labels || short_by_one;
    found->fields = names + short_by_one;
}

/* Does the field hold whole numbers that rise, over too many rows for chance? */
static bool rises(const sample *s, size_t first, size_t index, char separator)
{
    double before = -1;
    for (size_t i = first; i < s->count; i++) {
        walk w = walk_along(s->lines[i], separator);
        while (step(&w) && w.index < index)
            continue;
        if (w.index != index || w.mark || !(w.x > before))
            return false;
        before = w.x;
    }
    return s->count - first >= FEWEST_RISING || s->is_cut;
}

static int make_room(const sample *s, shape *found, emd_error *err)
{
    if (found->fields > EMD_MAX_COLUMNS)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: %zu columns are more than the limit of %zu",
                        s->in->name, line_number(s, 0), found->fields, EMD_MAX_COLUMNS);
    free(found->numeric);
    found->numeric = allocate(2 * found->fields, sizeof *found->numeric, err); /* and scratch */
    return found->numeric ? 0 : -1;
}

int shape_detect(source *in, const emd_read_options *options, shape *found, emd_error *err)
{
    sample s = {.in = in};
    while (!take_sample(&s))
        if (source_widen(in, err))
            return -1;
    if (s.count == 0)
        return 1;

    if (options->separator) {
        found->separator = options->separator;
        agreement(&s, found->separator, &found->fields);
    } else {
        choose_separator(&s, found);
        if (found->separator == ',' && found->fields == 2 &&
            settle_lone_comma(&s, options, found, err))
            return -1;
    }

    size_t header, data;
    if (make_room(&s, found, err))
        return -1;
    find_numeric_columns(&s, s.count / 2, found);
    if (find_header(&s, options->header, found, &header, &data, err))
        return -1;
    found->header = header < s.count ? s.lines[header] : NULL;
    found->data =
        found->header ? line_end(found->header, found->separator, true) + 1 : s.lines[data];
    match_header(&s, data, found);
    if (make_room(&s, found, err))
        return -1;
    find_numeric_columns(&s, data, found);
    while (found->rising < MOST_RISING &&
           rises(&s, data, found->row_labels + found->rising, found->separator))
        found->rising++;
    return 0;
}
