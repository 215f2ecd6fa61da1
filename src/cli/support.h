/* Arrays and text for the filters. Allocation reports its own failure, and free() frees it. */
#ifndef CLI_SUPPORT_H
#define CLI_SUPPORT_H

#include <emd/error.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline void *check_allocation(void *memory, emd_error *err)
{
    if (!memory)
        emd_error_set(err, EMD_NO_MEMORY, "out of memory");
    return memory;
}

/* Zeroed room for `count` items, or NULL. */
EMD_MUST_USE static inline void *allocate(size_t count, size_t size, emd_error *err)
{
    return check_allocation(calloc(larger(count, 1), size), err);
}

/* Make room for `count` items in the growing array whose pointer is at `address`. */
EMD_MUST_USE static inline int reserve(void *address, size_t *capacity, size_t count, size_t size,
                                       emd_error *err)
{
    void *array;
    memcpy(&array, address, sizeof array);
    if (array && count <= *capacity)
        return 0;
    const size_t room = 2 * count + 1;
    if (!(array = check_allocation(realloc(array, room * size), err)))
        return -1;
    memcpy(address, &array, sizeof array);
    *capacity = room;
    return 0;
}

/* A terminated copy of `length` bytes, or NULL. */
EMD_MUST_USE static inline char *copy_text(const char *text, size_t length, emd_error *err)
{
    return check_allocation(strndup(text, length), err);
}

/* Add to the text in a buffer of `size` bytes. What does not fit is cut off. */
EMD_PRINTF(3, 4) static inline void append_text(char *text, size_t size, const char *format, ...)
{
    const size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, size - length, format, arguments);
    va_end(arguments);
}

#endif
