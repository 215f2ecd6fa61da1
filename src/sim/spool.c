#include "sim/spool.h"

#include "core/memory.h"
#include "core/temporary.h"

#include <stdlib.h>
#include <string.h>

int spool_open(spool *queues, size_t queue_count, size_t record_size, size_t held, emd_error *err)
{
    const size_t block = held / (queue_count * record_size) + 1;
    *queues = (spool){.queue_count = queue_count, .record_size = record_size, .block = block};
    queues->blocks = allocate((queue_count + 1) * block, record_size, err);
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
    const uint64_t bytes = queues->block * queues->record_size;
    if (!queues->file) {
        if (!(queues->file = temporary_open(err)))
            return -1;
        setbuf(queues->file, NULL);
    }
    return fseeko(queues->file, (off_t)((index * queues->queue_count + queue) * bytes), SEEK_SET)
               ? temporary_fail(err)
               : 0;
}

void *spool_add(spool *queues, size_t queue, emd_error *err)
{
    const size_t size = queues->block * queues->record_size;
    char *last = queues->blocks + queue * size;
    const uint64_t length = queues->lengths[queue], used = length % queues->block;
    if (length > 0 && used == 0) {
        if (seek_block(queues, queue, length / queues->block - 1, err))
            return NULL;
        if (fwrite(last, 1, size, queues->file) != size) {
            temporary_fail(err);
            return NULL;
        }
    }
    queues->lengths[queue]++;
    return last + used * queues->record_size;
}

uint64_t spool_block_count(const spool *queues, size_t queue)
{
    const uint64_t length = queues->lengths[queue];
    return length ? (length + queues->block - 1) / queues->block : 1;
}

const void *spool_block(spool *queues, size_t queue, uint64_t index, size_t *count, emd_error *err)
{
    const size_t size = queues->block * queues->record_size;
    if (index + 1 == spool_block_count(queues, queue)) {
        *count = (size_t)(queues->lengths[queue] - index * queues->block);
        return queues->blocks + queue * size;
    }
    char *spare = queues->blocks + queues->queue_count * size;
    *count = queues->block;
    if (seek_block(queues, queue, index, err))
        return NULL;
    if (fread(spare, 1, size, queues->file) != size) {
        temporary_fail(err);
        return NULL;
    }
    return spare;
}

int spool_copy(spool *queues, size_t queue, uint64_t first, size_t count, void *records,
               emd_error *err)
{
    const size_t size = queues->record_size;
    for (size_t done = 0; done < count;) {
        size_t held;
        const char *block = spool_block(queues, queue, (first + done) / queues->block, &held, err);
        if (!block)
            return -1;
        const size_t skipped = (size_t)((first + done) % queues->block);
        const size_t taken = smaller(held - skipped, count - done);
        memcpy((char *)records + done * size, block + skipped * size, taken * size);
        done += taken;
    }
    return 0;
}
