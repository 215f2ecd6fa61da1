/* How a long call is to run: its threads and its seed, who hears of its progress, and whether it
 * is to go on.
 *
 *     emd_context context = {.seed = 7, .threads = 2};
 *
 * A call that takes a context also takes NULL, for EMD_DEFAULT_SEED on OpenMP's usual threads. */
#ifndef EMD_CONTEXT_H
#define EMD_CONTEXT_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

EMD_BEGIN_DECLS

#define EMD_DEFAULT_SEED 1
#define EMD_MAX_THREADS 1024

typedef struct emd_context {
    uint64_t seed;
    size_t threads; /* 0 for OpenMP's usual number. No result depends on it. */

    /* Is told what share of the job is done, from any thread but from one at a time. If it returns
     * false, the call soon fails with EMD_CANCELLED. It may be NULL. */
    bool (*progress)(void *data, double done);
    void *data;

    /* The rest starts as zeros, and belongs to the functions below. */
    struct emd_context *whole;
    double share, done;
    bool cancelled;
} emd_context;

/* The context for a step that is `share` of a job. It lasts as long as `job` does. */
emd_context emd_context_step(emd_context *job, double share);

/* Report that another `share` of this context's work is done. Fails if the job is cancelled. */
int emd_context_advance(emd_context *context, double share, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
