/* The texts in cells, numbered in the order of their first appearance. */
#include "table/state.h"

#include "core/hash.h"
#include "core/memory.h"

#include <emd/writer.h>
#include <stdlib.h>
#include <string.h>

/* The slot that holds the text, or the free one where it belongs. */
static uint32_t *slot_of(const texts *set, const char *text)
{
    const uint64_t hash = hash_text(HASH_START, text);
    for (size_t i = hash ^ hash >> 32;; i++) {
        uint32_t *slot = &set->slots[i & (set->slot_count - 1)];
        if (!*slot || strcmp(set->items[*slot - 1], text) == 0)
            return slot;
    }
}

static int grow(texts *set, emd_error *err)
{
    texts grown = *set;
    grown.slot_count = larger(2 * set->slot_count, 64);
    if (!(grown.slots = allocate(grown.slot_count, sizeof *grown.slots, err)))
        return -1;
    for (size_t i = 0; i < set->slot_count; i++)
        if (set->slots[i])
            *slot_of(&grown, set->items[set->slots[i] - 1]) = set->slots[i];
    free(set->slots);
    *set = grown;
    return 0;
}

/* Give the text's number. It is added, without a copy, if it is new or is not to be looked up. */
static int add_text(texts *set, const char *text, bool looks_up, size_t *number, emd_error *err)
{
    if (set->count >= INT32_MAX)
        return EMD_FAIL(err, EMD_NO_MEMORY, "there are too many texts to hold");
    if (reserve(&set->items, &set->capacity, set->count + 1, sizeof text, err) ||
        (2 * set->slots_used >= set->slot_count && grow(set, err)))
        return -1;
    uint32_t unlisted = 0, *slot = looks_up ? slot_of(set, text) : &unlisted;
    if (!*slot) {
        set->items[set->count++] = text;
        set->slots_used += looks_up;
        *slot = (uint32_t)set->count;
    }
    *number = *slot - 1;
    return 0;
}

int reader_number_texts(emd_reader *reader, piece *part, emd_error *err)
{
    const row_plan *plan = &reader->plan;
    const size_t known = reader->cell_texts.count;
    for (size_t i = 0; i < part->texts.count; i++) {
        excerpt *cell = &part->texts.items[i];
        const emd_cell_type type = plan->uses[cell->index].type;
        const char *text = type == EMD_NAME ? emd_reader_renamed(reader, cell->copy) : cell->copy;
        if (type == EMD_NAME && emd_name_check(text, err))
            return EMD_FAIL_IN(err, "%s:%zu: column \"%.100s\"", plan->file, cell->line,
                               plan->names[cell->index - plan->dialect.row_labels]);
        if (add_text(&reader->cell_texts, text, type != EMD_VERBATIM, &cell->index, err))
            return -1;
    }
    if (reader->cell_texts.count > known) {
        part->copies->next = reader->blocks;
        reader->blocks = part->copies;
        part->copies = NULL;
    }
    for (size_t f = 0; part->texts.count > 0 && f < plan->dialect.fields; f++) {
        if (!plan->uses[f].selected || plan->uses[f].type <= EMD_REAL)
            continue;
        double *cell = part->cells + plan->uses[f].slot;
        for (size_t row = 0; row < part->rows; row++, cell += plan->width)
            *cell = (double)(int64_t)part->texts.items[(int64_t)*cell].index;
    }
    return 0;
}

const char *emd_reader_text(const emd_reader *reader, double cell)
{
    return reader->cell_texts.items[(size_t)cell];
}
