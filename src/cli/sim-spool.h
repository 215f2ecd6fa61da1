/* Queues of records, written in any order and read back one after another. Each keeps a block in
 * memory and the rest in a temporary file, which they share and open only if they need it. */
#ifndef CLI_SIM_SPOOL_H
#define CLI_SIM_SPOOL_H

#include <emd/error.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    size_t queue_count;
    size_t width, block; /* doubles in a record, and records in a block */
    double *blocks;      /* each queue's last, then one to read into */
    uint64_t *lengths;   /* of the queues, in records */
    FILE *file;
} spool;

/* Release a spool with spool_close(), even after a failure. */
int spool_open(spool *queues, size_t queue_count, size_t width, size_t block, emd_error *err)
    EMD_MUST_USE;
void spool_close(spool *queues);

/* Room for a queue's next record, which the caller fills in, or NULL. */
double *spool_add(spool *queues, size_t queue, emd_error *err) EMD_MUST_USE;

uint64_t spool_block_count(const spool *queues, size_t queue);

/* One of a queue's blocks and how many records it has, or NULL. It lasts until the next call. */
const double *spool_block(spool *queues, size_t queue, uint64_t index, size_t *count,
                          emd_error *err) EMD_MUST_USE;

#endif
