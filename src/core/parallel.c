#include "core/parallel.h"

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
