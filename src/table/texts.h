/* A set of texts, numbered in the order of their first appearance. All zeros is the empty set.
 * Its `items` and `slots` are for free(). */
#ifndef TABLE_TEXTS_H
#define TABLE_TEXTS_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t count, capacity;
    const char **items;
    size_t slot_count, slots_used; /* the first is a power of two */
    struct text_slot {
        uint32_t hash, number; /* the number plus 1; 0 in a free slot */
    } * slots;
} texts;

/* Give the text's number, adding it if it is new, or in any case unless `looks_up`. The text is not
 * copied. */
int texts_add(texts *set, const char *text, bool looks_up, size_t *number, emd_error *err)
    EMD_MUST_USE;

#endif
