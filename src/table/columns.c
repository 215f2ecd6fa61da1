/* The names of a reader's columns, and choosing among them. */
#include "table/state.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NUMBERED_NAME = 12 };

const char *emd_renamed(const emd_read_options *options, const char *name)
{
    for (size_t i = 0; i < options->rename_count; i++) {
        const char *rule = options->renames[i], *equals = strrchr(rule, '=');
        if (equals && strlen(name) == (size_t)(equals - rule) &&
            strncmp(rule, name, strlen(name)) == 0)
            return equals + 1;
    }
    return name;
}

const char *emd_reader_renamed(const emd_reader *reader, const char *name)
{
    return emd_renamed(&reader->options, name);
}

/* numpy.savetxt writes its header as a comment, separated however the user pleased.
 * Returns the separator that gives a name to each field, or 0. */
static char separator_of_comment(const char *text, const dialect *found)
{
    const char candidates[] = {found->separator, ',', '\t', ';', ' '};
    for (size_t i = found->fields == 1 ? COUNT_OF(candidates) - 1 : 0; i < COUNT_OF(candidates);
         i++)
        if (count_fields(text, candidates[i]) == found->fields)
            return candidates[i];
    return 0;
}

int reader_name_columns(emd_reader *reader, const char *comment, emd_error *err)
{
    const dialect *found = &reader->plan.dialect;
    const char *p = found->header;
    char separator = found->separator;
    if (!p && comment && reader->options.header != EMD_HEADER_NO &&
        (separator = separator_of_comment(comment + 1, found)))
        p = comment + 1;
    reader->has_header = p != NULL;

    const size_t columns = found->fields - found->row_labels;
    const size_t length = p ? (size_t)(reader->in.end - p) : 0;
    reader->plan.names = allocate(columns, sizeof *reader->plan.names, err);
    reader->blocks = allocate(1, sizeof(text_block) + length + columns * NUMBERED_NAME, err);
    if (!reader->plan.names || !reader->blocks)
        return -1;
    char *name = reader->blocks->bytes;
    field f = {.text = ""};
    bool last;
    if (p && found->header_labels)
        p = field_scan(p, separator, &f, &last);
    while (reader->columns < columns) {
        if (p)
            p = field_scan(p, separator, &f, &last);
        if (found->header_labels && reader->label_columns == reader->columns &&
            field_is_unnamed(&f))
            reader->label_columns++;
        if (field_unquote(&f, name) == 0)
            snprintf(name, NUMBERED_NAME, "V%u", (unsigned)reader->columns + 1);
        reader->plan.names[reader->columns++] = emd_reader_renamed(reader, name);
        name += strlen(name) + 1;
    }
    return 0;
}

size_t emd_reader_columns(const emd_reader *reader)
{
    return reader->columns;
}

const char *emd_reader_name(const emd_reader *reader, size_t column)
{
    return reader->plan.names[column];
}

bool emd_reader_has_header(const emd_reader *reader)
{
    return reader->has_header;
}

bool emd_reader_has_row_labels(const emd_reader *reader)
{
    return reader->plan.dialect.row_labels;
}

size_t emd_reader_header_line(const emd_reader *reader)
{
    return reader->header_line;
}

bool emd_reader_is_numeric(const emd_reader *reader, size_t column)
{
    return column >= reader->label_columns && is_numeric(facts_of(reader, column));
}

/* What read.csv() and readr call row numbers that had no name: X, X.1, ...1 and so on. */
static bool is_index_from_r(const emd_reader *reader, size_t column)
{
    const char *name = reader->plan.names[column];
    const column_facts *facts = facts_of(reader, column);
    const size_t prefix = strncmp(name, "X.", 2) == 0 ? 2 : strncmp(name, "...", 3) == 0 ? 3 : 0;
    return (prefix ? !name[prefix + strspn(name + prefix, "0123456789")]
                   : strcmp(name, "X") == 0) &&
           column + 1 < reader->columns && (facts->numbers >= 8 || reader->plan.dialect.is_wide) &&
           !(facts->has_fractions || facts->falls || facts->repeats);
}

bool emd_reader_is_variable(const emd_reader *reader, size_t column)
{
    static const char *const counters[] = {"id",        "index", "row",  "date", "datetime",
                                           "timestamp", "chain", "draw", "iter", "iteration"};
    const char *name = reader->plan.names[column];
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        if (strcasecmp(name + (*name == '.'), counters[i]) == 0)
            return false;
    const size_t length = strlen(name);
    return !is_index_from_r(reader, column) && !is_empty(facts_of(reader, column)) &&
           (length <= 2 || strcmp(name + length - 2, "__") != 0) &&
           emd_reader_is_numeric(reader, column);
}

/* How many columns have the name exactly, or else in any letter case. Gives the last. */
static size_t count_matches(const emd_reader *reader, const char *name, size_t *column)
{
    size_t count = 0;
    for (int exact = 1; exact >= 0 && count == 0; exact--)
        for (size_t i = 0; i < reader->columns; i++)
            if ((exact ? strcmp : strcasecmp)(reader->plan.names[i], name) == 0) {
                *column = i;
                count++;
            }
    return count;
}

bool emd_reader_has(const emd_reader *reader, const char *name)
{
    size_t column;
    return count_matches(reader, name, &column) > 0;
}

int emd_reader_find(const emd_reader *reader, const char *name, size_t *column, emd_error *err)
{
    const size_t count = count_matches(reader, name, column);
    if (count == 1)
        return 0;
    enum { LIST_BYTES = 400 };
    char list[LIST_BYTES + 100] = "";
    size_t listed = 0;
    for (; listed < reader->columns && strlen(list) < LIST_BYTES; listed++)
        append_text(list, sizeof list, "%s\"%.80s\"", listed ? ", " : "",
                    reader->plan.names[listed]);
    return EMD_FAIL_FOR(reader->has_header ? NULL : "header", err, EMD_BAD_DATA,
                        "%s:%zu: %s column is named \"%.100s\"; the columns are %s%s%s",
                        reader->in.name, reader->header_line, count ? "more than one" : "no", name,
                        list, listed < reader->columns ? ", ..." : "",
                        reader->has_header ? "" : ", as the first row was taken for data");
}

int emd_reader_select(emd_reader *reader, size_t column, emd_cell_type type, emd_error *err)
{
    if (column >= reader->columns || reader->pieces)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s: column %zu cannot be selected", reader->in.name,
                        column + 1);
    field_use *use = use_of(reader, column);
    if (use->selected)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s: column \"%.100s\" is asked for twice",
                        reader->in.name, reader->plan.names[column]);
    *use = (field_use){true, false, type, (uint32_t)reader->plan.width, 1};
    reader->rows.width = ++reader->plan.width;
    return 0;
}

int emd_reader_select_named(emd_reader *reader, const char *name, emd_cell_type type,
                            emd_error *err)
{
    size_t column;
    if (emd_reader_find(reader, name, &column, err))
        return -1;
    return emd_reader_select(reader, column, type, err);
}

bool emd_reader_is_selected(const emd_reader *reader, size_t column)
{
    return use_of(reader, column)->selected;
}
