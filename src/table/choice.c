/* Choosing the columns that the user has not named, and saying what became of each. */
#include "table/state.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 8, MOST_ROLES = 8 };

void emd_reader_set_role(emd_reader *reader, size_t column, const char *role)
{
    reader->roles[column] = role;
}

int emd_reader_choose(emd_reader *reader, const emd_choice *choice, size_t *count,
                      const size_t **columns, emd_error *err)
{
    size_t first = 0;
    if (choice->observed) {
        if (emd_reader_find(reader, choice->observed, &first, err))
            return -1;
        reader->roles[first++] = "the observations";
    }
    free(reader->chosen);
    if (!(reader->chosen = allocate(reader->columns, sizeof *reader->chosen, err)))
        return -1;
    *columns = reader->chosen;
    *count = 0;
    for (size_t column = first; column < reader->columns; column++)
        if (!emd_reader_is_selected(reader, column) && emd_reader_is_series(reader, column)) {
            reader->chosen[(*count)++] = column;
            reader->roles[column] = choice->role;
        }
    return 0;
}

/* NULL for a column that is left out. */
static const char *role_of(const emd_reader *reader, size_t column)
{
    if (!emd_reader_is_selected(reader, column))
        return NULL;
    return reader->roles[column] ? reader->roles[column] : "data";
}

static bool is_same_role(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Add the names of the columns with this role to the remark, after `lead` if there are any. */
static void list_columns(emd_reader *reader, const char *lead, const char *role)
{
    size_t count = 0;
    for (size_t column = 0; column < reader->columns; column++)
        if (is_same_role(role_of(reader, column), role) && ++count <= MOST_LISTED)
            append_text(reader->remark, sizeof reader->remark, "%s\"%.30s\"",
                        count == 1 ? lead : ", ", emd_reader_name(reader, column));
    if (count > MOST_LISTED)
        append_text(reader->remark, sizeof reader->remark, " and %zu more", count - MOST_LISTED);
}

void reader_give_account(emd_reader *reader)
{
    const char *roles[MOST_ROLES];
    size_t count = 0;
    bool has_roles = false;
    for (size_t column = 0; column < reader->columns; column++) {
        const char *role = role_of(reader, column);
        size_t i = 0;
        while (i < count && !is_same_role(roles[i], role))
            i++;
        if (role && i == count && count < MOST_ROLES)
            roles[count++] = role;
        has_roles |= role && reader->roles[column];
    }
    if (reader->kind[0] || !has_roles)
        return;
    char *remark = reader_remark(reader);
    for (size_t i = 0; i < count; i++) {
        list_columns(reader, i == 0 ? "took " : ", ", roles[i]);
        append_text(remark, sizeof reader->remark, " as %s", roles[i]);
    }
    list_columns(reader, "; left out ", NULL);
    for (char *p = remark; (p = strpbrk(p, "\r\n"));)
        *p = ' ';
}
