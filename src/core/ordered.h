/* Work in parallel, and deliver the results in order.
 *
 * A thread fetches the next piece, works on it while it is in that thread's cache, and then
 * delivers whichever pieces are due. So fetching and delivering each happen in order and one piece
 * at a time, but overlap with the work and with each other. Nothing is delivered after a failure.
 */
#ifndef CORE_ORDERED_H
#define CORE_ORDERED_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>

/* A stream of short pieces, in buffers that the caller keeps. A piece has its slot from being
 * fetched until it has been delivered. */
typedef struct {
    bool (*fetch)(void *data, size_t slot); /* false if no piece is left */
    void (*work)(void *data, size_t slot);
    int (*deliver)(void *data, size_t slot, emd_error *err);
} ordered_stages;

/* How many slots to give run_ordered(). With one slot it starts no threads. */
size_t ordered_slots(bool threaded);

int run_ordered(const ordered_stages *stages, void *data, size_t slots, emd_error *err)
    EMD_MUST_USE;

/* A known number of tasks, which may be long, uneven and fail. Each has `result_size` zeroed bytes
 * for its result. */
typedef struct {
    size_t result_size;
    size_t backlog; /* results per thread that may wait for their turn; 0 for a few */
    int (*fetch)(void *data, size_t index, void *result, emd_error *err); /* may be NULL */
    int (*work)(void *data, size_t index, void *result, emd_error *err);
    int (*deliver)(void *data, void *result, emd_error *err);
    void (*release)(void *result); /* for every task begun, delivered or not; may be NULL */
} ordered_tasks;

/* Run tasks 0 to count - 1 on all threads. If one fails, those before it are still delivered, and
 * the error is that of the earliest to fail. To deliver part of a task before its failure, keep the
 * error in the result and return it from deliver(). */
int run_ordered_tasks(const ordered_tasks *tasks, void *data, size_t count, emd_error *err)
    EMD_MUST_USE;

#endif
