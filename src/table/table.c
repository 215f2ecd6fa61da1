#include <emd/table.h>

#include "core/memory.h"
#include "table/state.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* From this row on, each is on the line after the last, until the next such mark. */
typedef struct {
    size_t row, line;
} line_mark;

typedef struct emd_table_store {
    emd_table table;
    emd_reader *reader; /* shared; it holds the names, the texts and the comments */
    emd_column *columns;
    size_t capacity, mark_count, mark_capacity;
    line_mark *marks;
    struct {
        double *values;
        const char **levels;
    } owned[];
} table_store;

static int append_batch(void *context, const emd_reader *reader, emd_error *err)
{
    table_store *store = context;
    const emd_rows *rows = &reader->rows;
    const size_t first = store->table.rows, capacity = store->capacity;
    for (size_t i = 0; i < rows->count; i++) {
        if (i > 0 && rows->lines[i] == rows->lines[i - 1] + 1)
            continue;
        if (reserve(&store->marks, &store->mark_capacity, store->mark_count + 1, sizeof(line_mark),
                    err))
            return -1;
        store->marks[store->mark_count++] = (line_mark){first + i, rows->lines[i]};
    }
    store->table.rows += rows->count;
    for (size_t slot = 0; slot < rows->width; slot++) {
        double **values = &store->owned[slot].values;
        store->capacity = capacity; /* the columns grow alike */
        if (reserve(values, &store->capacity, store->table.rows, sizeof **values, err))
            return -1;
        emd_rows_column(rows, slot, *values + first);
    }
    return 0;
}

/* The reader numbers the texts of all columns together. Give this one levels of its own. */
static int find_levels(table_store *store, size_t slot, emd_error *err)
{
    const texts *all = &store->reader->cell_texts;
    const char **levels = allocate(smaller(all->count, store->table.rows), sizeof *levels, err);
    uint32_t *ranks = levels ? allocate(all->count, sizeof *ranks, err) : NULL; /* level + 1 */
    store->columns[slot].levels = store->owned[slot].levels = levels;
    if (!ranks)
        return -1;
    double *cells = store->owned[slot].values;
    for (size_t row = 0; row < store->table.rows; row++) {
        const int64_t text = (int64_t)cells[row];
        if (!ranks[text]) {
            levels[store->columns[slot].level_count++] = all->items[text];
            ranks[text] = (uint32_t)store->columns[slot].level_count;
        }
        cells[row] = ranks[text] - 1;
    }
    free(ranks);
    return 0;
}

emd_table *emd_table_read(emd_reader *reader, emd_error *err)
{
    const size_t width = reader->plan.width;
    table_store *store = allocate(1, sizeof *store + width * sizeof *store->owned, err);
    if (!store)
        return NULL;
    store->reader = reader;
    reader->sharers++;
    store->columns = allocate(width, sizeof *store->columns, err);
    emd_table *table = &store->table;
    *table = (emd_table){0, width, store->columns, reader->in.name, reader->kind, .store = store};
    int status = store->columns ? emd_reader_each(reader, append_batch, store, err) : -1;
    table->comment_count = reader->comment_count;
    table->comments = reader->comments;
    for (size_t c = 0; status == 0 && c < reader->columns; c++) {
        const field_use *use = use_of(reader, c);
        if (!use->selected)
            continue;
        emd_column *column = &store->columns[use->slot];
        *column =
            (emd_column){emd_reader_name(reader, c), .values = store->owned[use->slot].values};
        if (use->type == EMD_VERBATIM) {
            column->level_count = reader->cell_texts.count;
            column->levels = reader->cell_texts.items;
        } else if (use->type > EMD_REAL) {
            status = find_levels(store, use->slot, err);
        }
    }
    if (status)
        emd_table_free(table);
    return status ? NULL : table;
}

const emd_column *emd_table_column(const emd_table *table, const char *name)
{
    const emd_column *alike = NULL;
    for (size_t c = 0; c < table->width; c++) {
        if (strcmp(table->columns[c].name, name) == 0)
            return &table->columns[c];
        if (!alike && strcasecmp(table->columns[c].name, name) == 0)
            alike = &table->columns[c];
    }
    return alike;
}

size_t emd_table_line(const emd_table *table, size_t row)
{
    if (!table->store)
        return row + 1;
    const line_mark *mark = table->store->marks + table->store->mark_count - 1;
    while (mark->row > row)
        mark--;
    return mark->line + row - mark->row;
}

double *emd_table_take(emd_table *table, size_t column)
{
    double *values = table->store->owned[column].values;
    table->store->owned[column].values = NULL;
    return values;
}

void emd_table_free(emd_table *table)
{
    if (!table)
        return;
    table_store *store = table->store;
    for (size_t slot = 0; slot < table->width; slot++) {
        free(store->owned[slot].values);
        free(store->owned[slot].levels);
    }
    emd_reader_close(store->reader);
    free(store->columns);
    free(store->marks);
    free(store);
}
