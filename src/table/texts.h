/* A set of texts, numbered in the order of their first appearance. All zeros is the empty set. */
#ifndef TABLE_TEXTS_H
#define TABLE_TEXTS_H

#include <emd/error.h>
#include <stddef.h>

typedef struct {
    size_t count, capacity;
    char **items;
    size_t slot_count; /* a power of two */
    size_t *slots;     /* a hash table of numbers plus 1; 0 is free */
} texts;

/* Give the text's number, adding a copy if it is new. */
int texts_add(texts *set, const char *text, size_t *number, emd_error *err) EMD_MUST_USE;

void texts_free(texts *set);

#endif
