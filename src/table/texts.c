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

int texts_append(texts *set, char *text, size_t *number, emd_error *err)
{
    if (set->count >= INT32_MAX)
        return EMD_FAIL(err, EMD_NO_MEMORY, "there are too many texts to hold");
    if (set->count == set->capacity &&
        reserve(&set->items, &set->capacity, set->count + 1, sizeof *set->items, err))
        return -1;
    *number = set->count++;
    set->items[*number] = text;
    return 0;
}

int texts_adopt(texts *set, char *block, emd_error *err)
{
    if (reserve(&set->blocks, &set->block_capacity, set->block_count + 1, sizeof block, err)) {
        free(block);
        return -1;
    }
    set->blocks[set->block_count++] = block;
    return 0;
}

int texts_add(texts *set, const char *text, size_t *number, emd_error *err)
{
    if (2 * set->slots_used >= set->slot_count && grow(set, err))
        return -1;
    const uint64_t wide = hash_text(HASH_START, text);
    const uint32_t hash = (uint32_t)(wide ^ wide >> 32);
    struct text_slot *slot = slot_of(set, hash, text);
    if (!slot->number) {
        char *copy = copy_text(text, strlen(text), err);
        if (!copy || texts_adopt(set, copy, err) || texts_append(set, copy, number, err))
            return -1;
        *slot = (struct text_slot){hash, (uint32_t)set->count};
        set->slots_used++;
    }
    *number = slot->number - 1;
    return 0;
}

void texts_free(texts *set)
{
    for (size_t i = 0; i < set->block_count; i++)
        free(set->blocks[i]);
    free(set->blocks);
    deallocate(set->items);
    free(set->slots);
}
