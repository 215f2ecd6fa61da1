#include "table/piece.h"

#include "core/memory.h"
#include "table/stretch.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTED = 60 };

static int cell_fail(piece *part, const excerpt *cell, const char *settings, const char *complaint)
{
    const row_plan *plan = part->plan;
    return EMD_FAIL_FOR(settings, &part->err, EMD_BAD_DATA,
                        "%s:%zu: column \"%.100s\": \"%.*s\" %s", plan->file, cell->line,
                        plan->names[cell->index - plan->dialect.row_labels],
                        (int)smaller(cell->f.length, LONGEST_QUOTED), cell->f.text, complaint);
}

void plan_complete(row_plan *plan)
{
    for (size_t i = plan->dialect.fields; i-- > 0;) {
        field_use *use = &plan->uses[i];
        const bool goes_on = i + 1 < plan->dialect.fields && use[1].selected == use->selected &&
                             use[1].type <= EMD_REAL && use[1].slot == use->slot + use->selected;
        use->taken_for_empty &= !use->selected;
        use->run = use->taken_for_empty ? 0 : goes_on ? use[1].run + 1 : 1;
        const column_facts *column = &plan->dialect.facts[i];
        if (use->selected && use->type <= EMD_REAL && column->high > column->low &&
            plan->watch.width < FOLLOWED)
            plan->watch.slots[plan->watch.width++] = use->slot;
    }
}

static int remember(piece *part, excerpts *list, excerpt seen)
{
    if (reserve(&list->items, &list->capacity, list->count + 1, sizeof seen, &part->err))
        return -1;
    list->items[list->count++] = seen;
    return 0;
}

static int missing(piece *part, const excerpt *cell, bool *dropped)
{
    *dropped = true;
    return part->plan->drop_missing ? 0
                                    : cell_fail(part, cell, "drop-missing", "is a missing value");
}

static int take_number(piece *part, const excerpt *cell, double *x, bool *dropped)
{
    const bool must_be_finite = part->plan->uses[cell->index].type == EMD_FINITE;
    char mark;
    const cell_class holds = field_value(&cell->f, x, &mark);
    if (holds == CELL_TEXT && field_is_amount(&cell->f))
        return cell_fail(
            part, cell, NULL,
            "is not a number: save numbers without units, brackets or separators of thousands");
    if (holds == CELL_TEXT)
        return cell_fail(part, cell, NULL, "is not a number");
    if (must_be_finite && holds == CELL_MISSING)
        return missing(part, cell, dropped);
    if (must_be_finite && isinf(*x))
        return cell_fail(part, cell, NULL, "is not finite");
    if (mark && mark != part->plan->dialect.decimal)
        return cell_fail(part, cell, "decimal",
                         mark == '.' ? "has a point where the decimal mark is a comma"
                                     : "has a comma where the decimal mark is a point");
    part->decimal_is_sure |= mark && !field_may_be_grouped(&cell->f);
    if (mark && !part->decimal_is_sure && !part->doubt.cause) {
        cell_fail(part, cell, "decimal",
                  mark == '.' ? "has an ambiguous point, which may mark a fraction or thousands"
                              : "has an ambiguous comma, which may mark a fraction or thousands");
        part->doubt = part->err;
    }
    return 0;
}

static int take_cell(piece *part, const excerpt *cell, double *row, bool *dropped)
{
    const field_use *use = &part->plan->uses[cell->index];
    if (use->taken_for_empty && field_value(&cell->f, &(double){0}, &(char){0}) == CELL_NUMBER)
        return cell_fail(part, cell, NULL,
                         "is a number in a column that was left out for its empty first rows: name "
                         "the columns to be used");
    if (!use->selected)
        return 0;
    if (use->type == EMD_FINITE || use->type == EMD_REAL)
        return take_number(part, cell, &row[use->slot], dropped);
    if (use->type == EMD_NAME && cell->f.length == 0)
        return missing(part, cell, dropped);
    if (use->type == EMD_LABEL && part->plan->drop_missing &&
        label_is_missing(cell->f.text, cell->f.length))
        return missing(part, cell, dropped);
    row[use->slot] = (double)part->texts.count;
    return remember(part, &part->texts, *cell);
}

/* Take a text that is the same as in the row above, and move *p to its end. */
INLINE bool take_repeat(const piece *part, size_t width, const char **p, double *cell)
{
    if (part->rows == 0)
        return false;
    *cell = *(cell - width);
    const field *above = &part->texts.items[(int64_t)*cell].f;
    if (above->quoted || above->length == 0 || strncmp(*p, above->text, above->length) != 0)
        return false;
    *p += above->length;
    return true;
}

static const char *ragged(piece *part, const row_plan *plan, const char *line)
{
    const size_t count = count_fields(line, plan->dialect.separator);
    emd_error_set(&part->err, EMD_BAD_DATA, "%s:%zu: the row has %zu field%s where %zu %s expected",
                  plan->file, part->line, count, count == 1 ? "" : "s", plan->dialect.fields,
                  plan->dialect.fields == 1 ? "is" : "are");
    return NULL;
}

/* Only empty fields or a comment may follow the last column. Returns the newline, or NULL. */
static const char *skip_surplus(const char *p, char separator)
{
    field f;
    for (bool last = false; !last;) {
        p = field_scan(p, separator, &f, &last);
        if (f.length > 0)
            return strncmp(f.text, "# ", 2) == 0 && !f.quoted ? line_end(f.text, separator, true)
                                                              : NULL;
    }
    return p;
}

/* Take plain numbers and repeated texts from field *index on. Returns the start of the first other
 * cell, or else sets `last` and returns the newline. */
INLINE const char *take_usual_cells(const piece *part, const row_plan *plan, stretch *words,
                                    const char *p, double *row, size_t *index, bool *last)
{
    const char separator = plan->dialect.separator;
    while (*index < plan->dialect.fields) {
        const field_use *use = &plan->uses[*index];
        while (*p == ' ')
            p++;
        const char *end = p;
        size_t taken = 0;
        if (use->type > EMD_REAL)
            taken = take_repeat(part, plan->width, &end, &row[use->slot]);
        else if (use->run > 0)
            taken = stretch_take(words, &end, use->run, use->selected ? &row[use->slot] : NULL);
        if (taken == 0)
            break;
        const char *next = end;
        while (*next == ' ')
            next++;
        *index += taken;
        if (separator == ' ' ? next > end && *next > ' ' : *next == separator) {
            p = next + (separator != ' ');
            continue;
        }
        next += *next == '\r';
        if (*next == '\n') {
            *last = true;
            return next;
        }
        --*index; /* the last word was only a part of its cell */
        return taken == 1 ? p : words->text + words->places[words->next - 1].start;
    }
    return p;
}

/* Until the decimal mark is sure, numbers that have it go through take_number(). */
static char plain_mark(const piece *part, const row_plan *plan)
{
    return (char)(part->decimal_is_sure && plan->dialect.decimal != plan->dialect.separator
                      ? plan->dialect.decimal
                      : 0);
}

/* Returns the row's newline, or NULL. */
INLINE const char *parse_row(piece *part, const row_plan *plan, stretch *words, const char *line)
{
    const char separator = plan->dialect.separator, *p = line;
    const size_t fields = plan->dialect.fields;
    double *row = part->cells + part->rows * plan->width;
    bool last = false, dropped = false, has_breaks = false;
    size_t index = 0;
    while (!last) {
        p = take_usual_cells(part, plan, words, p, row, &index, &last);
        if (last || index == fields)
            break;
        excerpt cell = {.line = part->line, .index = index};
        p = field_scan(p, separator, &cell.f, &last);
        has_breaks |= cell.f.quoted && memchr(cell.f.text, '\n', cell.f.length);
        index++;
        if (take_cell(part, &cell, row, &dropped))
            return count_fields(line, separator) < fields ? ragged(part, plan, line) : NULL;
        if (plain_mark(part, plan) != words->mark)
            stretch_reset(words, p, part->end, separator, plain_mark(part, plan));
    }
    if (index < fields || (!last && !(p = skip_surplus(p, separator))))
        return ragged(part, plan, line);
    part->lines[part->rows] = part->line;
    for (size_t j = 0; dropped && j < plan->watch.width; j++)
        if (!isnan(row[plan->watch.slots[j]])) {
            part->dropped_totals.sums[j] += row[plan->watch.slots[j]];
            part->dropped_totals.counts[j]++;
        }
    part->rows += !dropped;
    part->empty_at_end = 0;
    part->dropped += dropped;
    if (has_breaks)
        part->line += count_bytes(line, p, '\n');
    return p;
}

INLINE bool repeats_header(const row_plan *plan, const char *p)
{
    return plan->header && *p == *plan->header &&
           strncmp(p, plan->header, plan->header_length) == 0 &&
           p[plan->header_length + (p[plan->header_length] == '\r')] == '\n';
}

/* #3 can be a row's label, and #NV a missing value in some language. Only in a column of numbers
 * is #1.5 surely a row that was commented out. */
static bool may_be_row(const row_plan *plan, const char *p)
{
    if (p[1] == ' ' || plan->dialect.fields == 1 ||
        count_fields(p, plan->dialect.separator) != plan->dialect.fields)
        return false;
    const bool is_name = plan->uses[0].selected && plan->uses[0].type == EMD_NAME;
    for (cursor c = cursor_at(p + 1, plan->dialect.separator); cursor_step(&c);) {
        if (c.index == 0 && is_numeric(plan->dialect.facts) && !is_name && c.holds != CELL_TEXT)
            return false;
        if (c.index > 0 && c.holds == CELL_NUMBER)
            return true;
    }
    return false;
}

/* A comment, a blank line or a repeated header, from p to the newline at `end`. */
static int parse_other_line(piece *part, line_class class, const char *p, const char *end)
{
    const row_plan *plan = part->plan;
    if (class == LINE_ROW && plan->header_is_guess)
        return EMD_FAIL_FOR("header", &part->err, EMD_BAD_DATA,
                            "%s:%zu: this could be a row or a repeated header", plan->file,
                            part->line);
    if (class == LINE_COMMENT && may_be_row(plan, p))
        return EMD_FAIL(&part->err, EMD_BAD_DATA,
                        "%s:%zu: this could be a row or a comment: put a space after # for a "
                        "comment, or else put the first cell in quotes",
                        plan->file, part->line);
    if (class == LINE_BLANK && plan->dialect.separator != ' ' &&
        memchr(p, plan->dialect.separator, (size_t)(end - p))) {
        part->empty++;
        part->empty_at_end++;
    }
    if (class == LINE_BLANK)
        return 0;
    const field text = {class == LINE_COMMENT ? p : NULL, (size_t)(end - p), false};
    return remember(part, &part->comments, (excerpt){text, part->line, .index = part->rows});
}

static int parse_lines(piece *part, const row_plan *plan)
{
    stretch words;
    stretch_reset(&words, part->text, part->end, plan->dialect.separator, plain_mark(part, plan));
    for (const char *p = part->text; p < part->end; p++, part->line++) {
        const char *start = p;
        const line_class class =
            *p > ',' && *p != ';' && *p < 0x7f ? LINE_ROW : line_classify(&start);
        const bool is_row = class == LINE_ROW && !repeats_header(plan, start);
        p = is_row ? parse_row(part, plan, &words, start) : strchr(start, '\n');
        if (!p || (!is_row && parse_other_line(part, class, start, p)))
            return -1;
    }
    return 0;
}

/* A number that is passed on as text gets a decimal point, unless its comma may mark thousands. */
static void replace_comma(const piece *part, const excerpt *cell)
{
    double x;
    char mark, *comma = strchr(cell->copy, ',');
    if (comma && field_value(&cell->f, &x, &mark) == CELL_NUMBER &&
        (part->decimal_is_sure || !field_may_be_grouped(&cell->f)))
        *comma = '.';
}

static int copy_texts(piece *part, const row_plan *plan)
{
    excerpt *const cells = part->texts.items;
    size_t bytes = 0;
    for (size_t i = 0; i < part->texts.count; i++)
        bytes += cells[i].f.length + 1;
    free(part->copies);
    if (!(part->copies = allocate(1, sizeof *part->copies + bytes, &part->err)))
        return -1;
    char *p = part->copies->bytes;
    for (size_t i = 0; i < part->texts.count; i++) {
        cells[i].copy = p;
        p += field_unquote(&cells[i].f, p) + 1;
        if (plan->dialect.decimal == ',' && plan->uses[cells[i].index].type != EMD_NAME)
            replace_comma(part, &cells[i]);
    }
    return 0;
}

void piece_parse(piece *part, const row_plan *plan)
{
    part->rows = part->dropped = part->comments.count = part->texts.count = 0;
    part->empty = part->empty_at_end = 0;
    part->doubt.cause = 0;
    part->plan = plan;
    part->decimal_is_sure = !plan->dialect.decimal_in_doubt;
    part->dropped_totals = (column_sums){0};
    if (part->status)
        return;
    const size_t rows = smaller(part->end_line - part->line,
                                (size_t)(part->end - part->text) / plan->dialect.fields + 1);
    if (reserve(&part->cells, &part->cell_capacity, rows * plan->width, sizeof(double),
                &part->err) ||
        reserve(&part->lines, &part->line_capacity, rows, sizeof(size_t), &part->err) ||
        parse_lines(part, plan) || copy_texts(part, plan))
        part->status = -1;
}

void piece_free(piece *part)
{
    free(part->buffer.bytes);
    free(part->cells);
    free(part->lines);
    free(part->copies);
    free(part->comments.items);
    free(part->texts.items);
}
