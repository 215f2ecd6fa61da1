/* What a library call takes from its context, which may be NULL. */
#ifndef CORE_CONTEXT_H
#define CORE_CONTEXT_H

#include <emd/context.h>

uint64_t context_seed(const emd_context *context);

/* Until the end of the enclosing block, parallel regions have the context's number of threads. */
#define USE_THREADS_OF(context)                                                                    \
    __attribute__((cleanup(restore_threads), unused)) const int threads_before =                   \
        adopt_threads(context)

int adopt_threads(const emd_context *context);
void restore_threads(const int *before);

#endif
