/* A radix sort from the leading bits. Each pass spreads the values over buckets that span just
 * the range present, so a few passes suffice for any distribution, and at most 64 / 3 for all. */
#include "core/sort.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/vector.h"

#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    MOST_BITS = 11,
    MOST_BUCKETS = 1 << MOST_BITS,
    FEW_VALUES = 16,
    CARRIED = 6,
    MOST_THREADS = 64
};

/* An integer that orders as x does. */
INLINE uint64_t key_of(double x)
{
    const uint64_t bits = (binary64){x}.bits;
    return bits ^ (-(bits >> 63) | (uint64_t)1 << 63);
}

INLINE double value_of(uint64_t key)
{
    return (binary64){.bits = key ^ (((key >> 63) - 1) | (uint64_t)1 << 63)}.value;
}

typedef struct {
    uint64_t low, high;
} keys;

VECTORISED static keys key_range(size_t n, const double *x)
{
    uint64_t low = UINT64_MAX, high = 0;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < n; i++) {
        const uint64_t key = key_of(x[i]);
        low = key < low ? key : low;
        high = key > high ? key : high;
    }
    return (keys){low, high};
}

static int bit_length(uint64_t x)
{
    return 64 - __builtin_clzll(x);
}

typedef struct {
    uint64_t low;
    int shift;
    size_t count;
} buckets;

/* A bucket for every value or two if one pass allows that, and otherwise for every thousand. */
static buckets buckets_for(size_t n, keys range)
{
    const int wanted = bit_length(n) - (bit_length(n) <= MOST_BITS + 1 ? 1 : 10);
    const int bits = wanted < MOST_BITS ? wanted : MOST_BITS;
    const int length = bit_length(range.high - range.low),
              shift = length > bits ? length - bits : 0;
    return (buckets){range.low, shift, (size_t)((range.high - range.low) >> shift) + 1};
}

INLINE void count_values(size_t n, const double *x, buckets b, size_t *counts)
{
    memset(counts, 0, b.count * sizeof *counts);
    for (size_t i = 0; i < n; i++)
        counts[(key_of(x[i]) - b.low) >> b.shift]++;
}

/* `next` has each bucket's next free place in `to`. */
INLINE void deal(size_t n, const double *x, buckets b, size_t *next, double *to)
{
    for (size_t i = 0; i < n; i++)
        to[next[(key_of(x[i]) - b.low) >> b.shift]++] = x[i];
}

/* Leave x in runs that are in order among themselves, each constant or FEW_VALUES long at most. */
static void spread(size_t n, double *restrict x, double *restrict scratch)
{
    const keys range = key_range(n, x);
    if (range.low == range.high)
        return;
    const buckets b = buckets_for(n, range);
    size_t next[MOST_BUCKETS], fullest = 0;
    count_values(n, x, b, next);
    for (size_t i = 0, start = 0; i < b.count; i++) {
        const size_t count = next[i];
        fullest = larger(fullest, count);
        next[i] = start;
        start += count;
    }
    deal(n, x, b, next, scratch);
    memcpy(x, scratch, n * sizeof *x);
    for (size_t i = 0, start = 0; fullest > FEW_VALUES && i < b.count; start = next[i++])
        if (next[i] - start > FEW_VALUES)
            spread(next[i] - start, x + start, scratch);
}

/* Several passes of a bubble sort at once. That sorts the short runs without a branch, and leaves
 * insertion_sort() few to mispredict. LOO on a matrix of few draws gains a tenth from it. */
INLINE void carry_largest(size_t n, double *x)
{
    uint64_t held[CARRIED] = {0}; /* the largest keys so far, in falling order */
    for (size_t i = 0; i < n + CARRIED; i++) {
        uint64_t key = i < n ? key_of(x[i]) : UINT64_MAX;
#pragma GCC unroll 8
        for (int k = 0; k < CARRIED; k++) {
            const uint64_t other = held[k];
            held[k] = larger(other, key);
            key = smaller(other, key);
        }
        if (i >= CARRIED)
            x[i - CARRIED] = value_of(key);
    }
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

static void sort_serially(size_t n, double *restrict x, double *restrict scratch)
{
    if (n > FEW_VALUES)
        spread(n, x, scratch);
    carry_largest(n, x);
    insertion_sort(n, x);
}

/* One pass from x to `to`, with a slice for each thread. Gives where the buckets end, and returns
 * their number; or 0 if the values are all the same. */
static size_t spread_together(size_t n, const double *x, double *to, size_t *ends)
{
    const size_t *counts[MOST_THREADS];
    keys range = {UINT64_MAX, 0};
    size_t used = 0;
#pragma omp parallel num_threads((int)smaller((size_t)omp_get_max_threads(), MOST_THREADS))
    {
        const size_t thread = (size_t)omp_get_thread_num(), threads = (size_t)omp_get_num_threads();
        const size_t first = n * thread / threads, length = n * (thread + 1) / threads - first;
        const keys own_range = key_range(length, x + first);
#pragma omp critical(key_range)
        range = (keys){smaller(range.low, own_range.low), larger(range.high, own_range.high)};
#pragma omp barrier
        if (range.low < range.high) {
            const buckets b = buckets_for(n, range);
            size_t own[MOST_BUCKETS], next[MOST_BUCKETS];
            count_values(length, x + first, b, own);
            counts[thread] = own;
#pragma omp barrier
            for (size_t i = 0, start = 0; i < b.count; i++)
                for (size_t t = 0; t < threads; start += counts[t++][i])
                    if (t == thread)
                        next[i] = start;
#pragma omp barrier
            deal(length, x + first, b, next, to);
            if (thread + 1 == threads) {
                memcpy(ends, next, b.count * sizeof *next);
                used = b.count;
            }
        }
    }
    return used;
}

/* Threads take a bucket each, but share those that hold much of the work. */
static void sort_any(size_t n, double *restrict x, double *restrict scratch)
{
    if (n < THREADED_ITEMS) {
        sort_serially(n, x, scratch);
        return;
    }
    size_t bounds[MOST_BUCKETS + 1] = {0};
    const size_t count = spread_together(n, x, scratch, bounds + 1);
    const size_t shared = larger(n / 16, THREADED_ITEMS);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        const size_t first = bounds[i], length = bounds[i + 1] - first;
        memcpy(x + first, scratch + first, length * sizeof *x);
        if (length < shared)
            sort_serially(length, x + first, scratch + first);
    }
    for (size_t i = 0; i < count; i++)
        if (bounds[i + 1] - bounds[i] >= shared)
            sort_any(bounds[i + 1] - bounds[i], x + bounds[i], scratch);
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
    if (!is_sorted(n, x))
        sort_any(n, x, scratch);
}
