/* Choosing the columns that the user has not named, and saying what became of each. */
#include "table/state.h"

#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 8 };

void emd_reader_set_role(emd_reader *reader, size_t column, const char *role)
{
    reader->roles[column] = role;
}

/* Are there too many rows for a pattern to be chance? Among losses, only the first is suspect. */
static bool has_enough_rows(const emd_reader *reader, size_t column, size_t rows)
{
    return rows >= (reader->choice.observed || column == reader->chosen[0] ? 5 : 10);
}

/* The range of the observations, or else of the chosen columns that have fractions or, if
 * `any_but_counters`, that do not count. It is empty, with low above high, if there are none. */
static column_facts usual_range(const emd_reader *reader, bool any_but_counters)
{
    if (reader->choice.observed)
        return *facts_of(reader, reader->observed);
    column_facts range = {.low = INFINITY, .high = -INFINITY};
    for (size_t i = 0; i < reader->chosen_count; i++) {
        const column_facts *column = facts_of(reader, reader->chosen[i]);
        if (column->has_fractions || (any_but_counters && column->skips)) {
            range.low = fmin(range.low, column->low);
            range.high = fmax(range.high, column->high);
        }
    }
    return range;
}

/* A counter goes up by one from 0 or 1, unless the data do much the same. */
static bool is_counter(const emd_reader *reader, size_t column, const column_facts *usual)
{
    const column_facts *c = facts_of(reader, column);
    return !c->skips && (c->low == 0 || c->low == 1) && c->high > c->low &&
           (reader->plan.dialect.is_wide || has_enough_rows(reader, column, c->numbers)) &&
           usual->low <= usual->high &&
           fabs(c->low - usual->low) + fabs(c->high - usual->high) > (c->high - c->low) / 2;
}

int emd_reader_choose(emd_reader *reader, const emd_choice *choice, size_t *count,
                      const size_t **columns, emd_error *err)
{
    reader->choice = *choice;
    reader->chosen_count = 0;
    free(reader->chosen);
    if (!(reader->chosen = allocate(reader->columns, sizeof *reader->chosen, err)) ||
        (choice->observed && emd_reader_find(reader, choice->observed, &reader->observed, err)))
        return -1;
    if (choice->observed)
        reader->roles[reader->observed] = "the observations";
    for (size_t c = choice->observed ? reader->observed + 1 : 0; c < reader->columns; c++) {
        use_of(reader, c)->taken_for_empty = is_empty(facts_of(reader, c));
        if (!emd_reader_is_selected(reader, c) && emd_reader_is_variable(reader, c))
            reader->chosen[reader->chosen_count++] = c;
    }
    const column_facts usual = usual_range(reader, true);
    *count = 0;
    for (size_t i = 0; i < reader->chosen_count; i++)
        if (reader->chosen_count == 1 || !is_counter(reader, reader->chosen[i], &usual)) {
            reader->roles[reader->chosen[i]] = choice->role;
            reader->chosen[(*count)++] = reader->chosen[i];
        }
    reader->chosen_count = *count;
    *columns = reader->chosen;
    return 0;
}

static void widen_range(const emd_reader *reader, size_t column, const piece *part)
{
    const field_use *use = use_of(reader, column);
    column_facts *facts = facts_of(reader, column);
    for (size_t row = 0; use->selected && use->type <= EMD_REAL && row < part->rows; row++) {
        const double x = part->cells[row * reader->plan.width + use->slot];
        facts->low = x < facts->low ? x : facts->low;
        facts->high = x > facts->high ? x : facts->high;
        facts->has_fractions |= !facts->has_fractions && x > floor(x);
    }
}

/* The caller may have left a column out, or found another role for it. */
static bool is_taken_as_chosen(const emd_reader *reader, size_t column)
{
    const char *role = reader->roles[column];
    return emd_reader_is_selected(reader, column) &&
           (!role || strcmp(role, reader->choice.role) == 0);
}

int reader_check_ranges(emd_reader *reader, const piece *part, emd_error *err)
{
    if (reader->ranges_overlap || reader->kind[0])
        return 0;
    for (size_t i = 0; i < reader->chosen_count; i++)
        widen_range(reader, reader->chosen[i], part);
    if (reader->choice.observed)
        widen_range(reader, reader->observed, part);
    const column_facts usual = usual_range(reader, false);
    reader->ranges_overlap = true;
    for (size_t i = 0; i < reader->chosen_count && usual.low <= usual.high; i++) {
        const size_t column = reader->chosen[i];
        const column_facts *c = facts_of(reader, column);
        if (!is_taken_as_chosen(reader, column) || c->has_fractions ||
            (c->low <= usual.high && c->high >= usual.low))
            continue;
        reader->ranges_overlap = false;
        if (part->is_last && c->high > c->low && has_enough_rows(reader, column, reader->rows_read))
            return EMD_FAIL_FOR(
                reader->choice.settings, err, EMD_BAD_DATA,
                "%s:%zu: column \"%.100s\" holds whole numbers from %.15g to %.15g, wholly outside "
                "the range of the %s, and may not be one of the %s: remove it, or name them",
                reader->in.name, reader->header_line, emd_reader_name(reader, column), c->low,
                c->high, reader->choice.observed ? "observations" : "others", reader->choice.role);
    }
    return 0;
}

/* "" for a column that is left out. */
static const char *role_of(const emd_reader *reader, size_t column)
{
    if (!emd_reader_is_selected(reader, column))
        return "";
    return reader->roles[column] ? reader->roles[column] : "data";
}

/* Add the names of the columns with this role to the remark, after `lead` if there are any. */
static void list_columns(emd_reader *reader, const char *lead, const char *role)
{
    size_t count = 0;
    for (size_t column = 0; column < reader->columns; column++)
        if (strcmp(role_of(reader, column), role) == 0 && ++count <= MOST_LISTED)
            append_text(reader->remark, sizeof reader->remark, "%s\"%.30s\"",
                        count == 1 ? lead : ", ", emd_reader_name(reader, column));
    if (count > MOST_LISTED)
        append_text(reader->remark, sizeof reader->remark, " and %zu more", count - MOST_LISTED);
}

void reader_give_account(emd_reader *reader)
{
    bool has_roles = false;
    for (size_t column = 0; column < reader->columns; column++)
        has_roles |= reader->roles[column] && emd_reader_is_selected(reader, column);
    if (reader->kind[0] || !has_roles)
        return;
    char *remark = reader_remark(reader);
    const char *listed[MOST_LISTED] = {""};
    for (size_t column = 0, count = 1; column < reader->columns && count < MOST_LISTED; column++) {
        listed[count] = role_of(reader, column);
        size_t i = 0;
        while (strcmp(listed[i], listed[count]) != 0)
            i++;
        if (i == count) {
            list_columns(reader, count == 1 ? "took " : ", ", listed[count]);
            append_text(remark, sizeof reader->remark, " as %s", listed[count++]);
        }
    }
    list_columns(reader, "; left out ", "");
    for (char *p = remark; (p = strpbrk(p, "\r\n"));)
        *p = ' ';
}
