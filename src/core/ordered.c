#include "core/ordered.h"

#include "core/memory.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Spare slots let a thread go on while an earlier piece is held up. With short pieces, fetching and
 * delivering cannot keep more than STREAM_THREADS busy. */
enum { SLOTS_PER_THREAD = 3, STREAM_THREADS = 32 };

typedef struct {
    const ordered_stages *stages;
    void *data;
    size_t slots;
    omp_lock_t fetching, delivering;
    omp_lock_t *working; /* one for each slot */
    atomic_size_t fetched, delivered;
    atomic_bool ended, failed;
    emd_error *err;
} queue;

static size_t available_threads(void)
{
    return omp_in_parallel() ? 1 : (size_t)omp_get_max_threads();
}

static bool is_full(queue *q)
{
    return q->fetched - q->delivered >= q->slots;
}

static bool acquire(omp_lock_t *lock, bool wait)
{
    if (wait)
        omp_set_lock(lock);
    return wait || omp_test_lock(lock);
}

/* Deliver the pieces that are ready. An idle thread waits for them until a slot is free. */
static void deliver(queue *q, bool idle)
{
    if (!acquire(&q->delivering, idle))
        return;
    while (!q->failed && q->delivered < q->fetched) {
        const size_t slot = q->delivered % q->slots;
        if (!acquire(&q->working[slot], idle && is_full(q)))
            break;
        omp_unset_lock(&q->working[slot]);
        q->failed = q->stages->deliver(q->data, slot, q->err) != 0;
        q->delivered++;
    }
    omp_unset_lock(&q->delivering);
}

/* On success the caller holds the slot's lock. */
static bool fetch(queue *q, size_t *slot)
{
    bool found = false;
    omp_set_lock(&q->fetching);
    if (!q->ended && !is_full(q) && !q->failed) {
        *slot = q->fetched % q->slots;
        found = q->stages->fetch(q->data, *slot);
        q->ended = !found;
    }
    if (found) {
        omp_set_lock(&q->working[*slot]);
        q->fetched++;
    }
    omp_unset_lock(&q->fetching);
    return found;
}

static void take_part(queue *q)
{
    while (!q->ended && !q->failed) {
        size_t slot;
        const bool found = fetch(q, &slot);
        if (found) {
            q->stages->work(q->data, slot);
            omp_unset_lock(&q->working[slot]);
        }
        deliver(q, !found);
    }
}

static void for_each_lock(queue *q, void (*action)(omp_lock_t *))
{
    action(&q->fetching);
    action(&q->delivering);
    for (size_t slot = 0; slot < q->slots; slot++)
        action(&q->working[slot]);
}

static int run_queue(const ordered_stages *stages, void *data, size_t slots, size_t threads,
                     emd_error *err)
{
    queue q = {.stages = stages, .data = data, .slots = slots, .err = err};
    q.working = allocate(slots, sizeof *q.working, err);
    if (!q.working)
        return -1;
    for_each_lock(&q, omp_init_lock);
    if (threads > 1) {
#pragma omp parallel num_threads((int)threads)
        take_part(&q);
    } else {
        take_part(&q); /* outside any region, so that the stages may use threads */
    }
    deliver(&q, true);
    for_each_lock(&q, omp_destroy_lock);
    free(q.working);
    return q.failed ? -1 : 0;
}

size_t ordered_slots(bool threaded)
{
    const size_t threads = threaded ? smaller(available_threads(), STREAM_THREADS) : 1;
    return threads > 1 ? SLOTS_PER_THREAD * threads : 1;
}

int run_ordered(const ordered_stages *stages, void *data, size_t slots, emd_error *err)
{
    return run_queue(stages, data, slots, slots / SLOTS_PER_THREAD, err);
}

typedef struct {
    size_t index;
    void *result; /* NULL while the slot is free */
    int status;
    emd_error err;
} task;

typedef struct {
    const ordered_tasks *tasks;
    void *data;
    size_t next, count;
    atomic_bool failed; /* so no more are begun */
    task *slots;
} task_list;

static bool fetch_task(void *data, size_t slot)
{
    task_list *list = data;
    if (list->next == list->count || list->failed)
        return false;
    task *t = &list->slots[slot];
    t->index = list->next++;
    t->result = allocate_aligned(1, list->tasks->result_size, &t->err);
    t->status = t->result ? 0 : -1;
    if (t->result && list->tasks->fetch)
        t->status = list->tasks->fetch(list->data, t->index, t->result, &t->err);
    return true;
}

static void work_on_task(void *data, size_t slot)
{
    task_list *list = data;
    task *t = &list->slots[slot];
    if (t->status == 0)
        t->status = list->tasks->work(list->data, t->index, t->result, &t->err);
    if (t->status != 0)
        list->failed = true;
}

static void release_task(const task_list *list, task *t)
{
    if (t->result && list->tasks->release)
        list->tasks->release(t->result);
    free(t->result);
    t->result = NULL;
}

static int deliver_task(void *data, size_t slot, emd_error *err)
{
    task_list *list = data;
    task *t = &list->slots[slot];
    if (t->status == 0)
        t->status = list->tasks->deliver(list->data, t->result, err);
    else
        *err = t->err;
    release_task(list, t);
    return t->status;
}

int run_ordered_tasks(const ordered_tasks *tasks, void *data, size_t count, emd_error *err)
{
    static const ordered_stages stages = {fetch_task, work_on_task, deliver_task};
    const size_t threads = smaller(available_threads(), count);
    const size_t per_thread = tasks->backlog ? 1 + tasks->backlog : SLOTS_PER_THREAD;
    const size_t slots = threads > 1 ? smaller(threads * per_thread, count) : 1;
    task_list list = {.tasks = tasks, .data = data, .count = count};
    list.slots = allocate(slots, sizeof *list.slots, err);
    if (!list.slots)
        return -1;
    const int status = run_queue(&stages, &list, slots, threads, err);
    for (size_t slot = 0; slot < slots; slot++)
        release_task(&list, &list.slots[slot]);
    free(list.slots);
    return status;
}
