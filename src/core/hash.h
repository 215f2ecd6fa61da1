#ifndef CORE_HASH_H
#define CORE_HASH_H

#include <stdint.h>

#define HASH_START 0xcbf29ce484222325U

/* FNV-1a, through the terminator so that ("ab", "c") and ("a", "bc") differ. */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    while (*text++);
    return hash;
}

#endif
