#include "table/dialect.h"

#include "core/memory.h"
#include "table/field.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Wide tables are judged by fewer lines. */
enum { SAMPLE_LINES = 200, SAMPLE_BYTES = 1 << 15, FEWEST_LINES = 4 };

typedef struct {
    const source *in;
    size_t count;
    const char *lines[SAMPLE_LINES]; /* neither blank nor comments */
    bool after_blank[SAMPLE_LINES];
} sample;

/* Returns false if the window is too small to hold a fair sample. */
static bool take_sample(sample *s, bool *is_wide)
{
    bool blank = false;
    s->count = 0;
    for (const char *p = s->in->text, *end; (end = line_end(p, 0, s->in->at_end)); p = end + 1) {
        const line_class class = line_classify(&p);
        if (class == LINE_ROW) {
            s->after_blank[s->count] = blank;
            s->lines[s->count++] = p;
            *is_wide = s->count >= FEWEST_LINES && end - s->lines[0] > SAMPLE_BYTES;
            if (*is_wide || s->count == SAMPLE_LINES)
                return true;
        }
        blank = class == LINE_BLANK;
    }
    return s->in->at_end ||
           (s->count > 0 && (size_t)(s->in->end - s->in->text) >= EMD_MAX_LINE_BYTES);
}

static size_t line_number(const sample *s, const char *line)
{
    return s->in->line + count_bytes(s->in->text, line, '\n');
}

/* How many lines have as many fields, two or more, as one of the last two. */
static size_t agreement(const sample *s, char separator, size_t *fields)
{
    size_t counts[SAMPLE_LINES], best = 0;
    for (size_t i = 0; i < s->count; i++)
        counts[i] = count_fields(s->lines[i], separator);
    *fields = 1;
    for (size_t back = 1; back <= smaller(2, s->count); back++) {
        size_t lines = 0;
        for (size_t i = 0; i < s->count; i++)
            lines += counts[i] == counts[s->count - back];
        if (counts[s->count - back] > 1 && lines > best) {
            best = lines;
            *fields = counts[s->count - back];
        }
    }
    return best;
}

static bool has_blank_beside_mark(const char *line)
{
    for (const char *p = line; *(p += strcspn(p, ",;\n")) != '\n'; p++)
        if (p[1] == ' ' || (p > line && p[-1] == ' '))
            return true;
    return false;
}

/* The separator under which most lines agree. Blanks do not count where they only pad another. */
static char choose_separator(const sample *s)
{
    size_t best = 0, best_fields = 1;
    char separator = '\t';
    for (const char *candidate = "\t;, "; *candidate; candidate++) {
        size_t fields;
        const size_t lines = agreement(s, *candidate, &fields);
        const bool pads = *candidate == ' ' && best > 0 &&
                          ((separator == '\t' && fields == best_fields) ||
                           has_blank_beside_mark(s->lines[s->count - 1]));
        if (lines > best && !pads) {
            best = lines;
            best_fields = fields;
            separator = *candidate;
        }
    }
    return separator;
}

/* If each line with a comma reads as one number, such as 1,5, the first of them; else NULL. */
static const char *find_lone_comma(const sample *s)
{
    const char *first = NULL;
    for (size_t i = s->count; i-- > 0;) {
        if (count_fields(s->lines[i], ',') == 1)
            continue;
        cursor c = cursor_at(s->lines[i], '\t');
        if (!cursor_step(&c) || c.mark != ',')
            return NULL;
        first = s->lines[i];
    }
    return first;
}

static void note_cell(column_facts *column, const cursor *c)
{
    column->cells++;
    column->filled += c->f.length > 0 || c->f.quoted;
    column->has_quotes |= c->f.quoted;
    if (c->holds == CELL_TEXT)
        ++*(field_is_amount(&c->f) ? &column->amounts : &column->words);
    column->gaps += c->holds == CELL_MISSING && c->f.length > 0 && !field_is(&c->f, "NA");
    if (c->holds != CELL_NUMBER)
        return;
    if (column->numbers++ == 0) {
        column->low = column->high = c->x;
    } else {
        column->falls |= c->x < column->last;
        column->repeats |= c->x == column->last;
        column->skips |=
            c->x != column->last + 1 && (c->x != column->low || column->last < c->x + 5);
    }
    column->low = c->x < column->low ? c->x : column->low;
    column->high = c->x > column->high ? c->x : column->high;
    column->last = c->x;
    column->has_fractions |= c->x != floor(c->x);
    column->has_tens |= !c->mark && fabs(c->x) >= 10;
    column->has_groups |= c->mark && field_may_be_grouped(&c->f);
}

/* Gather the facts of the lines from `first` on, and choose the decimal mark: the commoner among
 * numbers in which it cannot mark thousands. Without those, the mark that is usual with this
 * separator is trusted only if it is seen, and no column mixes numbers such as 1.050 and 987. */
static int survey(const sample *s, size_t first, dialect *found, emd_error *err)
{
    if (found->fields > EMD_MAX_COLUMNS)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: %zu columns are more than the limit of %zu",
                        s->in->name, line_number(s, s->lines[0]), found->fields, EMD_MAX_COLUMNS);
    free(found->facts);
    if (!(found->facts = allocate(found->fields, sizeof *found->facts, err)))
        return -1;
    size_t sure[2] = {0}, seen[2] = {0}; /* points and commas */
    bool is_mixed = false;
    for (size_t i = first; i < s->count; i++)
        for (cursor c = cursor_at(s->lines[i], found->separator);
             cursor_step(&c) && c.index < found->fields;) {
            note_cell(&found->facts[c.index], &c);
            seen[c.mark == ','] += c.mark != 0;
            sure[c.mark == ','] += c.mark && !field_may_be_grouped(&c.f);
            is_mixed |= found->facts[c.index].has_groups && found->facts[c.index].has_tens;
        }
    const size_t *votes = sure[0] + sure[1] > 0 ? sure : seen;
    const bool usual = found->separator == ';';
    const bool comma = votes[0] == votes[1] ? usual : votes[1] > votes[0];
    found->decimal = comma ? ',' : '.';
    found->decimal_in_doubt =
        !sure[comma] && (comma != usual || (found->separator != ',' && (is_mixed || !seen[comma])));
    return 0;
}

/* A line's cells in the columns of numbers. */
typedef struct {
    size_t words, fractions;
    column_facts across; /* of the cells other than words, taken from left to right */
} line_facts;

/* A damaged number is no word, but a number that alone in its column is quoted is one. */
static line_facts read_across(const sample *s, size_t line, const dialect *found)
{
    line_facts facts = {0};
    for (cursor c = cursor_at(s->lines[line], found->separator);
         cursor_step(&c) && c.index < found->fields;) {
        const column_facts *column = &found->facts[c.index];
        if (!is_numeric(column) || (c.holds == CELL_TEXT && column->words + column->amounts > 0))
            continue;
        const bool damaged = strspn(c.f.text, "0123456789.,+-eE") >= c.f.length &&
                             strcspn(c.f.text, "0123456789") < c.f.length;
        if (c.holds == CELL_TEXT ? !damaged : c.f.quoted && !column->has_quotes && !c.mark)
            facts.words++;
        else
            note_cell(&facts.across, &c);
        facts.fractions += c.mark != 0;
    }
    return facts;
}

/* Beside a fraction, a word is a bad cell and not a name. */
static bool is_data(const sample *s, size_t line, const dialect *found)
{
    const line_facts facts = read_across(s, line, found);
    return facts.across.filled > 0 &&
           (facts.words == 0 || (facts.fractions >= facts.words && line + 1 < s->count &&
                                 count_fields(s->lines[line], found->separator) == found->fields));
}

/* The number of fields up to the last that is not empty. */
static size_t count_filled(const char *line, char separator)
{
    size_t count = 0;
    for (cursor c = cursor_at(line, separator); cursor_step(&c);)
        if (c.f.length > 0 || c.f.quoted)
            count = c.index + 1;
    return count;
}

/* The header among the lines before `data`, or `data` if they are all titles. A name for each
 * column fits best, and then one fewer. Of two that fit alike the first is taken, so that a bad
 * first row is reported, unless it reads as a title. */
static size_t choose_header(const sample *s, size_t data, const dialect *found)
{
    size_t best = data, best_fit = 0;
    for (size_t i = 0; i < data; i++) {
        const size_t names = count_filled(s->lines[i], found->separator);
        const size_t fit = names == found->fields       ? 3
                           : names + 1 == found->fields ? 2
                                                        : names > 1 && i + 1 == data;
        const bool prose = best < i && (found->separator == ' ' || found->fields == 1
                                            ? count_fields(s->lines[best], ' ') > 1
                                            : has_blank_beside_mark(s->lines[best]) &&
                                                  !has_blank_beside_mark(s->lines[i]));
        if (fit > best_fit || (fit > 0 && fit == best_fit && (s->after_blank[i] || prose))) {
            best = i;
            best_fit = fit;
        }
    }
    return best;
}

typedef enum { ROW_IS_DATA, ROW_IS_NAMES, ROW_IS_PANDAS, ROW_IS_EITHER } row_reading;

/* Are a first row's numbers the names of the columns? The facts are those of the rows below. */
static row_reading read_first_row(const sample *s, size_t line, const dialect *found)
{
    enum { RISE_BEYOND_CHANCE = 7 };
    const line_facts facts = read_across(s, line, found);
    const line_facts below = read_across(s, smaller(line + 1, s->count - 1), found);
    const column_facts *row = &facts.across, *index = found->facts;
    const bool from_0 = row->numbers > 0 && !row->skips && row->low == 0 && !facts.fractions;
    cursor corner = cursor_at(s->lines[line], found->separator);
    if (cursor_step(&corner) && corner.f.length == 0 &&
        (from_0 || (index->numbers > 1 && !index->skips && index->low <= 1)))
        return ROW_IS_NAMES;
    if (from_0 && row->numbers == found->fields && found->separator != ' ') {
        for (size_t i = 0; i < found->fields; i++)
            if (found->facts[i].has_fractions)
                return ROW_IS_PANDAS;
        return found->fields == 1 && !index->falls && !index->repeats ? ROW_IS_DATA : ROW_IS_EITHER;
    }
    const bool whole_above_fractions = !facts.fractions && !row->repeats &&
                                       below.fractions >= row->numbers &&
                                       (row->numbers > 2 || (row->numbers == 2 && !row->skips));
    const bool rises_alone =
        row->numbers >= RISE_BEYOND_CHANCE && !row->falls && !row->repeats && below.across.falls;
    return whole_above_fractions || rises_alone ? ROW_IS_EITHER : ROW_IS_DATA;
}

/* Set the header, if there is one, and give the first row's line. */
static int find_header(const sample *s, emd_header_rule rule, dialect *found, size_t *data,
                       emd_error *err)
{
    if (survey(s, s->count / 2, found, err))
        return -1;
    size_t first = 0;
    while (first < s->count && !is_data(s, first, found))
        first++;
    size_t header = choose_header(s, first, found);
    row_reading reading = ROW_IS_DATA;
    if (first < s->count &&
        (header == first || count_filled(s->lines[header], found->separator) != found->fields)) {
        if (first + 1 < s->count && survey(s, first + 1, found, err))
            return -1;
        reading = read_first_row(s, first, found);
    }
    if (reading == ROW_IS_NAMES)
        header = first;
    else if (header == first && first < s->count)
        found->header_is_numbers = rule == EMD_HEADER_YES || reading == ROW_IS_PANDAS;
    if (header < first || reading == ROW_IS_NAMES || found->header_is_numbers)
        found->header = s->lines[header];
    else if (reading == ROW_IS_EITHER)
        return EMD_FAIL_FOR("header", err, EMD_BAD_DATA,
                            "%s:%zu: this row could be data, or numbers that name the columns",
                            s->in->name, line_number(s, s->lines[first]));
    *data = found->header ? header + 1 : first < s->count ? first : 0;
    return 0;
}

/* The header has the last word on the number of fields; empty ones at the end do not count. It may
 * lack a name above row names: quoted text, words, or whole numbers that differ. Between commas
 * those must rise, since they could be the whole parts of numbers with a decimal comma. */
static void match_header(dialect *found)
{
    while (found->fields > 1 && found->facts[found->fields - 1].filled == 0)
        found->fields--;
    if (!found->header)
        return;
    const column_facts *first = found->facts;
    const bool are_names =
        first->has_quotes || first->numbers == 0 ||
        !(first->has_fractions || first->repeats || (first->falls && found->separator == ','));
    const size_t names = larger(count_filled(found->header, found->separator), 1);
    cursor corner = cursor_at(found->header, found->separator);
    found->header_labels = cursor_step(&corner) && names > 1 && field_is_unnamed(&corner.f);
    const bool short_by_one = !found->header_labels && names + 1 == found->fields && are_names &&
                              count_fields(found->header, found->separator) == names;
    found->row_labels = found->header_labels || short_by_one;
    found->fields = names + short_by_one;
}

static int find_layout(const sample *s, const emd_read_options *options, dialect *found,
                       size_t *data, emd_error *err)
{
    found->separator = (char)(options->separator ? options->separator : choose_separator(s));
    const char *lone = found->separator == ',' && !options->separator ? find_lone_comma(s) : NULL;
    /* R quotes a lone column's name. */
    if (lone && !options->decimal && *s->lines[0] != '"')
        return EMD_FAIL_FOR("decimal separator", err, EMD_BAD_DATA,
                            "%s:%zu: column 1: the comma in \"%.*s\" is ambiguous: it may be a "
                            "decimal mark, or separate two columns",
                            s->in->name, line_number(s, lone), (int)strcspn(lone, "\r\n"), lone);
    if (lone && options->decimal != '.')
        found->separator = '\t';
    agreement(s, found->separator, &found->fields);
    if (options->header != EMD_HEADER_NO && find_header(s, options->header, found, data, err))
        return -1;
    if (survey(s, *data, found, err))
        return -1;
    const size_t surveyed = found->fields;
    match_header(found);
    return found->fields == surveyed ? 0 : survey(s, *data, found, err);
}

int dialect_detect(source *in, const emd_read_options *options, dialect *found, emd_error *err)
{
    sample s = {.in = in};
    while (!take_sample(&s, &found->is_wide))
        if (source_widen(in, err))
            return -1;
    if (s.count == 0)
        return 0;

    /* One of our tables needs no detection, unless a spreadsheet has changed its tabs. */
    const char *top = in->text;
    const bool is_ours =
        line_classify(&top) == LINE_COMMENT && strncmp(top, "# emd-table ", 12) == 0;
    size_t data = 0;
    emd_read_options rules = *options;
    rules.header = is_ours ? EMD_HEADER_YES : options->header;
    const bool is_intact = is_ours && count_fields(s.lines[0], '\t') > 1;
    if (is_intact) {
        found->separator = '\t';
        found->header = s.lines[data++];
        found->fields = larger(count_filled(found->header, '\t'), 1);
    }
    if (is_intact ? survey(&s, data, found, err) : find_layout(&s, &rules, found, &data, err))
        return -1;
    found->data =
        found->header ? line_end(found->header, found->separator, true) + 1 : s.lines[data];
    if (options->decimal)
        found->decimal = options->decimal;
    if (options->decimal || (is_ours && found->decimal == '.'))
        found->decimal_in_doubt = false;
    return 0;
}
