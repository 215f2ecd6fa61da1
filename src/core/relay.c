#include "core/relay.h"

#include "core/memory.h"

#include <omp.h>
#include <stdatomic.h>

/* Spare slots let a thread go on while an earlier piece is held up. Beyond MOST_THREADS, the serial
 * stages are the limit. */
enum { SLOTS_PER_THREAD = 3, MOST_THREADS = 32, MOST_SLOTS = SLOTS_PER_THREAD * MOST_THREADS };

typedef struct {
    const relay_stages *stages;
    void *context;
    size_t slots;
    omp_lock_t fetching, delivering, working[MOST_SLOTS];
    atomic_size_t fetched, delivered;
    atomic_bool ended, failed;
    emd_error *err;
} relay;

size_t relay_slots(bool threaded)
{
    const size_t threads = threaded && !omp_in_parallel() ? (size_t)omp_get_max_threads() : 1;
    return threads > 1 ? smaller(SLOTS_PER_THREAD * threads, MOST_SLOTS) : 1;
}

static bool acquire(omp_lock_t *lock, bool wait)
{
    if (wait)
        omp_set_lock(lock);
    return wait || omp_test_lock(lock);
}

/* Deliver the pieces that are ready, waiting for the first if asked to. */
static void deliver(relay *r, bool wait)
{
    if (!acquire(&r->delivering, wait))
        return;
    for (; !r->failed && r->delivered < r->fetched; wait = false) {
        const size_t slot = r->delivered % r->slots;
        if (!acquire(&r->working[slot], wait))
            break;
        omp_unset_lock(&r->working[slot]);
        r->failed = r->stages->deliver(r->context, slot, r->err) != 0;
        r->delivered++;
    }
    omp_unset_lock(&r->delivering);
}

/* On success the caller holds the slot's lock. */
static bool fetch(relay *r, size_t *slot)
{
    omp_set_lock(&r->fetching);
    *slot = r->fetched % r->slots;
    const bool may = !r->ended && !r->failed && r->fetched - r->delivered < r->slots;
    const bool found = may && r->stages->fetch(r->context, *slot);
    if (found) {
        omp_set_lock(&r->working[*slot]);
        r->fetched++;
    } else if (may) {
        r->ended = true;
    }
    omp_unset_lock(&r->fetching);
    return found;
}

static void take_part(relay *r)
{
    while (!r->ended && !r->failed) {
        size_t slot;
        const bool found = fetch(r, &slot);
        if (found) {
            r->stages->work(r->context, slot);
            omp_unset_lock(&r->working[slot]);
        }
        deliver(r, !found);
    }
}

static void for_each_lock(relay *r, void (*action)(omp_lock_t *))
{
    action(&r->fetching);
    action(&r->delivering);
    for (size_t slot = 0; slot < r->slots; slot++)
        action(&r->working[slot]);
}

int run_relay(const relay_stages *stages, void *context, size_t slots, emd_error *err)
{
    relay r = {.stages = stages, .context = context, .slots = slots, .err = err};
    for_each_lock(&r, omp_init_lock);
    if (slots > 1) {
#pragma omp parallel num_threads((int)(slots / SLOTS_PER_THREAD))
        take_part(&r);
    } else {
        take_part(&r); /* outside any region, so that the stages may use threads */
    }
    deliver(&r, true);
    for_each_lock(&r, omp_destroy_lock);
    return r.failed ? -1 : 0;
}
