/* A radix sort from the leading bits. Each pass spreads the values over buckets that span just
 * the range present, so a few passes suffice for any distribution, and at most 64 / 4 for all. */
#include "core/sort.h"

#include "core/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MOST_BITS = 11, FEW_VALUES = 24 };

/* An integer that orders as x does. */
INLINE uint64_t key_of(double x)
{
    const union {
        double value;
        uint64_t bits;
    } number = {x};
    return number.bits ^ (-(number.bits >> 63) | (uint64_t)1 << 63);
}

VECTORISED static uint64_t key_range(size_t n, const double *x, uint64_t *lowest)
{
    uint64_t low = UINT64_MAX, high = 0;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < n; i++) {
        const uint64_t key = key_of(x[i]);
        low = key < low ? key : low;
        high = key > high ? key : high;
    }
    *lowest = low;
    return high - low;
}

static int bit_length(uint64_t x)
{
    return 64 - __builtin_clzll(x);
}

/* Leave x in runs that are in order among themselves, each constant or FEW_VALUES long at most. */
static void spread(size_t n, double *restrict x, double *restrict scratch)
{
    uint64_t low;
    const uint64_t range = key_range(n, x, &low);
    if (range == 0)
        return;
    const int bits = bit_length(n) < MOST_BITS ? bit_length(n) : MOST_BITS;
    const int shift = bit_length(range) > bits ? bit_length(range) - bits : 0;
    const size_t buckets = (size_t)(range >> shift) + 1;

    size_t next[(1 << MOST_BITS) + 1];
    memset(next, 0, (buckets + 1) * sizeof *next);
    for (size_t i = 0; i < n; i++)
        next[((key_of(x[i]) - low) >> shift) + 1]++;
    for (size_t b = 1; b < buckets; b++)
        next[b] += next[b - 1];
    for (size_t i = 0; i < n; i++)
        scratch[next[(key_of(x[i]) - low) >> shift]++] = x[i];
    memcpy(x, scratch, n * sizeof *x);

    for (size_t b = 0, start = 0; b < buckets; start = next[b++])
        if (next[b] - start > FEW_VALUES)
            spread(next[b] - start, x + start, scratch);
}

static void insertion_sort(size_t n, double *x)
{
    for (size_t i = 1; i < n; i++) {
        const double value = x[i];
        size_t j = i;
        for (; j > 0 && x[j - 1] > value; j--)
            x[j] = x[j - 1];
        x[j] = value;
    }
}

static bool is_sorted(size_t n, const double *x)
{
    for (size_t i = 1; i < n; i++)
        if (x[i - 1] > x[i])
            return false;
    return true;
}

void sort_values(size_t n, double *restrict x, double *restrict scratch)
{
    if (is_sorted(n, x))
        return;
    if (n > FEW_VALUES)
        spread(n, x, scratch);
    insertion_sort(n, x);
}
