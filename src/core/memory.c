#include "core/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory, size_t count, size_t size, emd_error *err)
{
    if (!memory)
        emd_error_set(err, EMD_NO_MEMORY, "out of memory (another %.0f kB were needed)",
                      (double)count * (double)size / 1e3);
    return memory;
}

/* Over a terabyte in one piece is a mistake, and the product may have overflowed. */
static bool is_absurd(size_t count, size_t size)
{
    return (double)count * (double)size > 0x1p40;
}

void *allocate(size_t count, size_t size, emd_error *err)
{
    return checked(is_absurd(count, size) ? NULL : calloc(larger(count, 1), size), count, size,
                   err);
}

void *allocate_aligned(size_t count, size_t size, emd_error *err)
{
    void *memory;
    if (is_absurd(count, size) || posix_memalign(&memory, 64, larger(count, 1) * size) != 0)
        return checked(NULL, count, size, err);
    return memset(memory, 0, count * size);
}

int reserve(void *address, size_t *capacity, size_t count, size_t size, emd_error *err)
{
    void *array;
    memcpy(&array, address, sizeof array);
    if (array && count <= *capacity)
        return 0;
    const size_t room = larger(count, *capacity + *capacity / 2 + 8);
    array = checked(is_absurd(room, size) ? NULL : realloc(array, room * size), room, size, err);
    if (!array)
        return -1;
    memcpy(address, &array, sizeof array);
    *capacity = room;
    return 0;
}

char *copy_text(const char *text, size_t length, emd_error *err)
{
    return checked(strndup(text, length), length, 1, err);
}
