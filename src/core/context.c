#include "core/context.h"

#include "core/memory.h"

#include <omp.h>

uint64_t context_seed(const emd_context *context)
{
    return context ? context->seed : EMD_DEFAULT_SEED;
}

/* OpenMP keeps this number for each calling thread, so other callers are not affected. */
int adopt_threads(const emd_context *context)
{
    const int before = omp_get_max_threads();
    if (context && context->threads)
        omp_set_num_threads((int)smaller(context->threads, EMD_MAX_THREADS));
    return before;
}

void restore_threads(const int *before)
{
    omp_set_num_threads(*before);
}

emd_context emd_context_step(emd_context *job, double share)
{
    return (emd_context){
        .seed = context_seed(job), .threads = job ? job->threads : 0, .whole = job, .share = share};
}

int emd_context_advance(emd_context *context, double share, emd_error *err)
{
    for (; context && context->whole; context = context->whole)
        share *= context->share;
    if (!context || !context->progress)
        return 0;
    bool cancelled;
#pragma omp critical(progress)
    {
        context->done += share;
        if (!context->cancelled)
            context->cancelled = !context->progress(context->data, context->done);
        cancelled = context->cancelled;
    }
    return cancelled ? EMD_FAIL(err, EMD_CANCELLED, "the job was cancelled") : 0;
}
