#include "model/level.h"

#include "core/memory.h"
#include "table/field.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

level level_of_text(const char *text)
{
    double number;
    const char *end = emd_number_scan(text, &number);
    if (!end || *end || !isfinite(number))
        return (level){.text = text};
    /* Distinct long identifiers would round to one number. */
    if (fabs(number) >= 0x1p53)
        return (level){.text = text};
    return (level){.number = number};
}

level level_of_row(const emd_column *column, size_t row)
{
    const double value = column->values[row];
    return column->levels ? level_of_text(column->levels[(size_t)value]) : (level){.number = value};
}

bool level_is_missing(level value)
{
    return value.text ? label_is_missing(value.text, strlen(value.text)) : isnan(value.number);
}

int level_compare(level a, level b)
{
    if (a.text && b.text)
        return strcmp(a.text, b.text);
    if (a.text || b.text)
        return a.text ? 1 : -1;
    if (a.number == b.number)
        return 0;
    return a.number < b.number ? -1 : 1;
}

const char *level_name(level value, char room[EMD_NUMBER_SIZE])
{
    if (value.text)
        return value.text;
    emd_number_format(value.number, room);
    return room;
}

bool levels_find(const level_list *list, level value, size_t *position)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (level_compare(list->items[middle], value) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *position = low;
    return low < list->count && level_compare(list->items[low], value) == 0;
}

int levels_add(level_list *list, level value, emd_error *err)
{
    size_t at;
    if (levels_find(list, value, &at))
        return 0;
    if (reserve(&list->items, &list->capacity, list->count + 1, sizeof value, err))
        return -1;
    if (value.text) {
        value.text = copy_text(value.text, strlen(value.text), err);
        if (!value.text)
            return -1;
    }
    memmove(list->items + at + 1, list->items + at, (list->count - at) * sizeof value);
    list->items[at] = value;
    list->count++;
    return 0;
}

void levels_free(level_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free((char *)list->items[i].text);
    free(list->items);
    *list = (level_list){0};
}
