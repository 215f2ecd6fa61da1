#include "table/texts.h"

#include "core/hash.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

/* The slot that holds the text, or the free one where it belongs. NULL is known to be new. */
static struct text_slot *slot_of(const texts *set, uint32_t hash, const char *text)
{
    for (size_t i = hash;; i++) {
        struct text_slot *slot = &set->slots[i & (set->slot_count - 1)];
        if (!slot->number ||
            (text && slot->hash == hash && strcmp(set->items[slot->number - 1], text) == 0))
            return slot;
    }
}

static int grow(texts *set, emd_error *err)
{
    const texts before = *set;
    struct text_slot *slots = allocate(larger(2 * before.slot_count, 64), sizeof *slots, err);
    if (!slots)
        return -1;
    set->slots = slots;
    set->slot_count = larger(2 * before.slot_count, 64);
    for (size_t i = 0; i < before.slot_count; i++)
        if (before.slots[i].number)
            *slot_of(set, before.slots[i].hash, NULL) = before.slots[i];
    free(before.slots);
    return 0;
}

int texts_add(texts *set, const char *text, bool looks_up, size_t *number, emd_error *err)
{
    if (set->count >= INT32_MAX)
        return EMD_FAIL(err, EMD_NO_MEMORY, "there are too many texts to hold");
    if ((set->count == set->capacity &&
         reserve(&set->items, &set->capacity, set->count + 1, sizeof text, err)) ||
        (2 * set->slots_used >= set->slot_count && grow(set, err)))
        return -1;
    *number = set->count;
    if (looks_up) {
        const uint64_t wide = hash_text(HASH_START, text);
        const uint32_t hash = (uint32_t)(wide ^ wide >> 32);
        struct text_slot *slot = slot_of(set, hash, text);
        if (!slot->number) {
            *slot = (struct text_slot){hash, (uint32_t)set->count + 1};
            set->slots_used++;
        }
        *number = slot->number - 1;
    }
    if (*number == set->count)
        set->items[set->count++] = text;
    return 0;
}
