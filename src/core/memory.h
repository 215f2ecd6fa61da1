/* Allocation that reports its own failure. free() frees any of it. */
#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include <emd/error.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Zeroed room for `count` items, or NULL. */
void *allocate(size_t count, size_t size, emd_error *err) EMD_MUST_USE;

/* The same, aligned for the widest vectors. */
void *allocate_aligned(size_t count, size_t size, emd_error *err) EMD_MUST_USE;

/* Make room for `count` items in a growing array, whose pointer is at `address`. The new room is
 * not zeroed. On failure the array stays as it was. */
int reserve(void *address, size_t *capacity, size_t count, size_t size, emd_error *err)
    EMD_MUST_USE;

/* A terminated copy of `length` bytes, or NULL. */
char *copy_text(const char *text, size_t length, emd_error *err) EMD_MUST_USE;

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
