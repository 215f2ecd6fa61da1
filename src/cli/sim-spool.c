#include "cli/sim-spool.h"

#include "core/memory.h"
#include "core/temporary.h"

#include <stdbool.h>
#include <stdlib.h>

int spool_open(spool *queues, size_t queue_count, size_t width, size_t block, emd_error *err)
{
    *queues = (spool){.queue_count = queue_count, .width = width, .block = block};
    queues->blocks = allocate((queue_count + 1) * block * width, sizeof(double), err);
    queues->lengths = allocate(queue_count, sizeof *queues->lengths, err);
    return queues->blocks && queues->lengths ? 0 : -1;
}

void spool_close(spool *queues)
{
    if (queues->file)
        fclose(queues->file);
    free(queues->blocks);
    free(queues->lengths);
}

/* The queues take turns in the file, and a short one leaves holes. Blocks need no buffer. */
static int seek_block(spool *queues, size_t queue, uint64_t index, emd_error *err)
{
    const uint64_t bytes = queues->block * queues->width * sizeof(double);
    if (!queues->file) {
        if (!(queues->file = temporary_open(err)))
            return -1;
        setbuf(queues->file, NULL);
    }
    return fseeko(queues->file, (off_t)((index * queues->queue_count + queue) * bytes), SEEK_SET)
               ? temporary_fail(err)
               : 0;
}

double *spool_add(spool *queues, size_t queue, emd_error *err)
{
    const size_t size = queues->block * queues->width;
    double *last = queues->blocks + queue * size;
    const uint64_t length = queues->lengths[queue], used = length % queues->block;
    if (length > 0 && used == 0) {
        if (seek_block(queues, queue, length / queues->block - 1, err))
            return NULL;
        if (fwrite(last, sizeof *last, size, queues->file) != size) {
            temporary_fail(err);
            return NULL;
        }
    }
    queues->lengths[queue]++;
    return last + used * queues->width;
}

uint64_t spool_block_count(const spool *queues, size_t queue)
{
    return (queues->lengths[queue] + queues->block - 1) / queues->block;
}

const double *spool_block(spool *queues, size_t queue, uint64_t index, size_t *count,
                          emd_error *err)
{
    const size_t size = queues->block * queues->width;
    if (index + 1 == spool_block_count(queues, queue)) {
        *count = (size_t)(queues->lengths[queue] - index * queues->block);
        return queues->blocks + queue * size;
    }
    double *spare = queues->blocks + queues->queue_count * size;
    *count = queues->block;
    if (seek_block(queues, queue, index, err))
        return NULL;
    if (fread(spare, sizeof *spare, size, queues->file) != size) {
        temporary_fail(err);
        return NULL;
    }
    return spare;
}
