/* A set of texts, numbered in the order of their first appearance. All zeros is the empty set. */
#ifndef TABLE_TEXTS_H
#define TABLE_TEXTS_H

#include <emd/error.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t count, capacity;
    char **items;
    size_t block_count, block_capacity;
    char **blocks;                 /* that hold the texts */
    size_t slot_count, slots_used; /* the first is a power of two */
    struct text_slot {
        uint32_t hash, number; /* the number plus 1; 0 in a free slot */
    } * slots;
} texts;

/* Give the text's number, adding a copy if it is new. */
int texts_add(texts *set, const char *text, size_t *number, emd_error *err) EMD_MUST_USE;

/* Take over a block of memory, also on failure. Texts in it can then be appended. */
int texts_adopt(texts *set, char *block, emd_error *err) EMD_MUST_USE;

/* Give the text a new number, without a copy or a look for its like. */
int texts_append(texts *set, char *text, size_t *number, emd_error *err) EMD_MUST_USE;

void texts_free(texts *set);

#endif
