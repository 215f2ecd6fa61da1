/* Which experiments a run has still to do. */
#include <emd/calibration_run.h>

#include "core/context.h"
#include "core/memory.h"
#include "emd/journal.h"

#include <emd/compare.h>
#include <inttypes.h>

typedef struct {
    emd_calibration_run run; /* the caller's, with its shard explicit, reporting to the journal */
    emd_design design;
    journal output;
    size_t seen, passed; /* of a table's experiments: all so far, and those of an earlier run */
} job;

static int report(void *data, const emd_experiment *experiment, emd_error *err)
{
    job *j = data;
    return journal_add(&j->output, experiment, err);
}

static int begin_job(job *j, const emd_calibration_run *run, emd_error *err)
{
    *j = (job){.run = *run, .output = {.run = &j->run, .design = &j->design}};
    emd_calibration *calibration = &j->run.calibration;
    calibration->report = report;
    calibration->data = j;
    if (run->shard == 0 && run->shards == 0)
        j->run.shard = j->run.shards = 1;
    if (j->run.shard < 1 || j->run.shard > j->run.shards)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "there is no shard %zu of %zu", run->shard,
                        run->shards);
    if (run->experiments > EMD_MAX_EXPERIMENTS)
        return EMD_FAIL_FOR("experiments", err, EMD_BAD_ARGUMENT, "the limit is 10^9 experiments");
    if (calibration->c_count == 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "there are no values of c");
    const emd_sampling sampling = {calibration->c[0], calibration->paths, calibration->resolution};
    return emd_check_sampling(&sampling, err);
}

static void make_one_line(char *label)
{
    for (; *label; label++)
        if ((unsigned char)*label < ' ')
            *label = ' ';
}

static int fail_other_run(const job *j, emd_error *err)
{
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "%s: its %zu experiments, up to number %" PRIu64
                    ", are not the start of this run",
                    j->run.path, j->output.found, j->output.last_found);
}

/* Open the output, for `count` panels of `each` experiments. */
static int open_panels(job *j, size_t count, size_t each, emd_error *err)
{
    j->output.experiments_on_record = count > 1 ? j->run.experiments : 0;
    if (journal_open(&j->output, err))
        return -1;
    const size_t found = j->output.found;
    if (found > count * each)
        return fail_other_run(j, err);
    if (found > 0 && j->output.last_found != j->run.shard + (found - 1) % each * j->run.shards)
        return fail_other_run(j, err);
    return 0;
}

static int run_panels(job *j, size_t count, emd_panel_maker *make, emd_context *context,
                      emd_error *err)
{
    const size_t shard = j->run.shard, shards = j->run.shards;
    const size_t each = (j->run.experiments + shards - shard) / shards;
    for (size_t panel = 0; panel < count; panel++) {
        emd_design_free(&j->design);
        if (make(j->run.data, panel, &j->design, j->output.label, err))
            return -1;
        make_one_line(j->output.label);
        if (panel == 0 && open_panels(j, count, each, err)) /* the header needs a design */
            return -1;
        const size_t found = j->output.found, before = panel * each;
        if (found >= before + each)
            continue;
        const size_t done = found > before ? found - before : 0, left = each - done;
        emd_context step = emd_context_step(context, (double)left / (double)(count * each - found));
        if (emd_calibrate(&j->run.calibration, &j->design, shard + done * shards, shards, left,
                          &step, err))
            return -1;
    }
    return journal_finish(&j->output, err);
}

int emd_run_panels(const emd_calibration_run *run, size_t count, emd_panel_maker *make,
                   emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    job j;
    if (begin_job(&j, run, err))
        return -1;
    const int status = run_panels(&j, count, make, context, err);
    journal_close(&j.output);
    emd_design_free(&j.design);
    return status;
}

static int wanted(void *data, uint64_t number, emd_error *err)
{
    job *j = data;
    j->seen++;
    if (j->run.experiments && j->seen > j->run.experiments)
        return 0;
    if (number % j->run.shards != j->run.shard % j->run.shards)
        return 0;
    if (j->passed == j->output.found)
        return 1;
    j->passed++;
    if (j->passed == j->output.found && number != j->output.last_found)
        return fail_other_run(j, err);
    return 0;
}

int emd_run_table(const emd_calibration_run *run, emd_reader *reader, FILE *input,
                  const char *label, emd_context *context, emd_error *err)
{
    job j;
    if (begin_job(&j, run, err))
        return -1;
    j.output.input = input;
    snprintf(j.output.label, sizeof j.output.label, "%s", label);
    make_one_line(j.output.label);
    int status = journal_open(&j.output, err);
    if (status == 0)
        status = emd_calibrate_table(&j.run.calibration, reader, wanted, context, err);
    if (status == 0)
        status =
            j.passed < j.output.found ? fail_other_run(&j, err) : journal_finish(&j.output, err);
    journal_close(&j.output);
    return status;
}

int emd_check_no_run(const char *path, emd_error *err)
{
    const emd_calibration_run run = {.path = path};
    journal earlier = {.run = &run};
    const int status = journal_open(&earlier, err);
    journal_close(&earlier);
    return status;
}

void emd_experiment_write(const emd_experiment *experiment, const emd_design *design,
                          emd_writer *writer)
{
    emd_writer_record(writer, "experiment");
    emd_writer_quantity(writer, "seed", (double)experiment->seed);
    if (design->knows_truth)
        emd_writer_setting(writer, "truth", experiment->truth);
    for (size_t i = 0; i < design->condition_count; i++)
        emd_writer_quantity(writer, design->condition_names[i], experiment->conditions[i]);
    emd_loss_table_write(&experiment->losses, writer);
}
