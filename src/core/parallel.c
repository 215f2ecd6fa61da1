#include "core/parallel.h"

#include "core/memory.h"

#include <math.h>

int run_tasks(size_t count, bool threaded, task_function *task, void *context, emd_error *err)
{
    /* Outside a parallel region, even one of a single thread, a task may use threads itself. */
    if (!threaded || count < 2) {
        for (size_t i = 0; i < count; i++)
            if (task(context, i, err))
                return -1;
        return 0;
    }
    size_t first_failure = count;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        size_t limit;
#pragma omp atomic read
        limit = first_failure;
        emd_error failure;
        if (i > limit || task(context, i, &failure) == 0)
            continue;
#pragma omp critical(failure)
        if (i < first_failure) {
            *err = failure;
#pragma omp atomic write
            first_failure = i;
        }
    }
    return first_failure < count ? -1 : 0;
}

typedef struct {
    size_t n;
    block_function *block;
    void *context;
} blocks;

static int run_block(void *context, size_t index, emd_error *err)
{
    const blocks *b = context;
    const size_t first = index * BLOCK_ITEMS;
    return b->block(b->context, first, smaller(BLOCK_ITEMS, b->n - first), err);
}

int run_blocks(size_t n, block_function *block, void *context, emd_error *err)
{
    return run_tasks((n + BLOCK_ITEMS - 1) / BLOCK_ITEMS, n >= THREADED_ITEMS, run_block,
                     &(blocks){n, block, context}, err);
}

totals run_slices(combination how, slice_function *slice, size_t n, const double *x, double a,
                  double b)
{
    enum { MOST_SLICES = 64 };
    const size_t count = smaller(n / THREADED_ITEMS, MOST_SLICES);
    if (count < 2)
        return slice(n, x, a, b);
    totals parts[MOST_SLICES];
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++)
        parts[i] = slice(n * (i + 1) / count - n * i / count, x + n * i / count, a, b);
    totals all = parts[0];
    for (const totals *part = parts + 1; part < parts + count; part++)
        all = how == SUMS ? (totals){all.first + part->first, all.second + part->second}
                          : (totals){fmax(all.first, part->first), fmax(all.second, part->second)};
    return all;
}
