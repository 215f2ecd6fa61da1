#include "cli/sim-spool.h"

#include "core/memory.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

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

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static void fail_on_file(emd_error *err)
{
    emd_error_from_errno(err, temporary_folder());
    emd_error_prefix(err, "a temporary file");
}

/* tmpfile() would ignore TMPDIR. */
static FILE *open_temporary(void)
{
    char *path;
    if (asprintf(&path, "%s/emd-sim.XXXXXX", temporary_folder()) < 0)
        return NULL;
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (file)
        setbuf(file, NULL);
    else if (descriptor >= 0)
        close(descriptor);
    return file;
}

/* The queues take turns in the file, and a short one leaves holes. */
static bool seek_block(spool *queues, size_t queue, uint64_t index)
{
    const uint64_t bytes = queues->block * queues->width * sizeof(double);
    if (!queues->file)
        queues->file = open_temporary();
    return queues->file &&
           fseeko(queues->file, (off_t)((index * queues->queue_count + queue) * bytes), SEEK_SET) ==
               0;
}

double *spool_add(spool *queues, size_t queue, emd_error *err)
{
    const size_t size = queues->block * queues->width;
    double *last = queues->blocks + queue * size;
    const uint64_t length = queues->lengths[queue], used = length % queues->block;
    if (length > 0 && used == 0 &&
        (!seek_block(queues, queue, length / queues->block - 1) ||
         fwrite(last, sizeof *last, size, queues->file) != size)) {
        fail_on_file(err);
        return NULL;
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
    if (seek_block(queues, queue, index) && fread(spare, sizeof *spare, size, queues->file) == size)
        return spare;
    fail_on_file(err);
    return NULL;
}
