#include "table/whole.h"

#include "core/memory.h"

#include <stdlib.h>

static int mark_lines(whole_table *table, const emd_rows *rows, emd_error *err)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (i > 0 && rows->lines[i] == rows->lines[i - 1] + 1)
            continue;
        if (reserve(&table->marks, &table->mark_capacity, table->mark_count + 1,
                    sizeof *table->marks, err))
            return -1;
        table->marks[table->mark_count++] = (line_mark){table->count + i, rows->lines[i]};
    }
    return 0;
}

static int append(void *context, const emd_reader *reader, emd_error *err)
{
    whole_table *table = context;
    const emd_rows *rows = emd_reader_rows(reader);
    if (mark_lines(table, rows, err))
        return -1;
    const size_t before = table->capacity;
    for (size_t slot = 0; slot < table->width; slot++) {
        table->capacity = before; /* the columns grow alike */
        if (reserve(&table->columns[slot], &table->capacity, table->count + rows->count,
                    sizeof(double), err))
            return -1;
        emd_rows_column(rows, slot, table->columns[slot] + table->count);
    }
    table->count += rows->count;
    return 0;
}

int whole_table_read(whole_table *table, emd_reader *reader, emd_error *err)
{
    const size_t width = emd_reader_rows(reader)->width;
    if (!(table->columns = allocate(width, sizeof *table->columns, err)))
        return -1;
    table->width = width;
    return emd_reader_each(reader, append, table, err);
}

size_t whole_table_line(const whole_table *table, size_t row)
{
    const line_mark *mark = table->marks + table->mark_count - 1;
    while (mark->row > row)
        mark--;
    return mark->line + row - mark->row;
}

void whole_table_free(whole_table *table)
{
    for (size_t slot = 0; slot < table->width; slot++)
        deallocate(table->columns[slot]);
    free(table->columns);
    free(table->marks);
}
