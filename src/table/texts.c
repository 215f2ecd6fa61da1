#include "table/texts.h"

#include "core/hash.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

/* The slot that holds the text, or the free one where it belongs. */
static size_t *slot_of(const texts *set, const char *text)
{
    const size_t mask = set->slot_count - 1;
    size_t i = (size_t)(hash_text(HASH_START, text) >> 16) & mask;
    while (set->slots[i] && strcmp(set->items[set->slots[i] - 1], text) != 0)
        i = (i + 1) & mask;
    return &set->slots[i];
}

static int grow(texts *set, emd_error *err)
{
    const size_t slot_count = larger(4 * set->slot_count, 64);
    size_t *slots = allocate(slot_count, sizeof *slots, err);
    if (!slots)
        return -1;
    free(set->slots);
    set->slots = slots;
    set->slot_count = slot_count;
    for (size_t i = 0; i < set->count; i++)
        *slot_of(set, set->items[i]) = i + 1;
    return 0;
}

int texts_add(texts *set, const char *text, size_t *number, emd_error *err)
{
    if (2 * set->count >= set->slot_count && grow(set, err))
        return -1;
    size_t *slot = slot_of(set, text);
    if (!*slot) {
        if (reserve(&set->items, &set->capacity, set->count + 1, sizeof *set->items, err) ||
            !(set->items[set->count] = copy_text(text, strlen(text), err)))
            return -1;
        *slot = ++set->count;
    }
    *number = *slot - 1;
    return 0;
}

void texts_free(texts *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->items[i]);
    free(set->items);
    free(set->slots);
}
