#include "core/parallel.h"

#include "core/memory.h"

int run_tasks(size_t count, bool threaded, task_function *task, void *context, emd_error *err)
{
    size_t first_failure = count;
#pragma omp parallel for schedule(dynamic) if (threaded && count > 1)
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
