/* Work on a stream of pieces, with no barrier between them.
 *
 * A thread fetches the next piece, works on it while it is in that thread's cache, and then
 * delivers whichever pieces are due. So fetching and delivering each happen in order and one piece
 * at a time, but overlap with the work and with each other. */
#ifndef CORE_RELAY_H
#define CORE_RELAY_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>

/* A piece keeps its slot from being fetched until it has been delivered. */
typedef struct {
    bool (*fetch)(void *context, size_t slot); /* false if no piece is left */
    void (*work)(void *context, size_t slot);
    int (*deliver)(void *context, size_t slot, emd_error *err);
} relay_stages;

/* How many slots run_relay() may use. */
size_t relay_slots(bool threaded);

/* Nothing is delivered after a failure. */
int run_relay(const relay_stages *stages, void *context, size_t slots, emd_error *err) EMD_MUST_USE;

#endif
