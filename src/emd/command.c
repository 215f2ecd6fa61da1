/* Experiments made by a user's command. */
#include <emd/calibrate.h>

#include "core/child.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static int start(child_group *child, const char *command, const emd_experiment *experiment,
                 int output, emd_error *err)
{
    char *script;
    if (asprintf(&script, "export EMD_EXPERIMENT=%" PRIu64 " EMD_SEED=%" PRIu64 "; %s",
                 experiment->number, experiment->seed, command) < 0)
        return EMD_FAIL(err, EMD_NO_MEMORY, "out of memory");
    const int status =
        child_group_start(child, script, environ, (const int[]){-1, output, STDERR_FILENO}, err);
    free(script);
    return status;
}

static int read_losses(FILE *in, const emd_read_options *options, emd_loss_table *losses,
                       emd_error *err)
{
    const bool drops = options && options->drop_missing;
    emd_reader *reader = emd_reader_open(in, "output", options, err);
    const int status = reader ? emd_loss_table_read(losses, reader, drops, err) : -1;
    if (status == 0 && drops)
        emd_loss_table_drop_missing(losses);
    emd_reader_close(reader);
    return status;
}

/* A command that failed is the likelier cause of bad output, unless we cut it off ourselves. */
static int run_command(const emd_command *command, emd_experiment *experiment, emd_error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return EMD_FAIL_ERRNO(err, "pipe");
    FILE *in = fdopen(ends[0], "r");
    child_group child;
    int status = in ? start(&child, command->command, experiment, ends[1], err)
                    : EMD_FAIL_ERRNO(err, "pipe");
    const bool started = status == 0;
    close(ends[1]);
    if (started)
        status = read_losses(in, command->options, &experiment->losses, err);
    const bool read_all = in && feof(in);
    if (in)
        fclose(in);
    else
        close(ends[0]);
    emd_error failure;
    if (started && child_group_wait(&child, "the command", &failure) && read_all) {
        *err = failure;
        status = -1;
    }
    return status;
}

static int simulate(const void *context, size_t count, emd_experiment *experiments, emd_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (run_command(context, &experiments[i], err))
            return EMD_FAIL_IN(err, "experiment %" PRIu64, experiments[i].number);
    return 0;
}

emd_design emd_design_of_command(emd_command *command)
{
    return (emd_design){.simulate = simulate, .context = command, .batch = 1};
}
