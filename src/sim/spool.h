/* Queues of records, written in any order and read back one after another. Each keeps a block in
 * memory and the rest in a temporary file, which they share and open only if they need it. */
#ifndef SIM_SPOOL_H
#define SIM_SPOOL_H

#include <emd/error.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    size_t queue_count;
    size_t record_size, block; /* the bytes in a record, and the records in a block */
    char *blocks;              /* each queue's last, then one to read into */
    uint64_t *lengths;         /* of the queues, in records */
    FILE *file;
} spool;

/* The queues hold about `held` bytes in memory between them. Release a spool with spool_close(),
 * even after a failure. */
int spool_open(spool *queues, size_t queue_count, size_t record_size, size_t held, emd_error *err)
    EMD_MUST_USE;
void spool_close(spool *queues);

/* Room for a queue's next record, which the caller fills in, or NULL. */
void *spool_add(spool *queues, size_t queue, emd_error *err) EMD_MUST_USE;

/* An empty queue has one block, of no records. */
uint64_t spool_block_count(const spool *queues, size_t queue);

/* One of a queue's blocks and how many records it has, or NULL. It lasts until the next call. */
const void *spool_block(spool *queues, size_t queue, uint64_t index, size_t *count, emd_error *err)
    EMD_MUST_USE;

/* Copy `count` of a queue's records, from number `first` on. */
int spool_copy(spool *queues, size_t queue, uint64_t first, size_t count, void *records,
               emd_error *err) EMD_MUST_USE;

#endif
