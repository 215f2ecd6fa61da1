#include "cli/calibrate-run.h"

#include "cli/journal.h"
#include "core/memory.h"
#include "core/text.h"

#include <emd/compare.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void run_settings_init(run_settings *set)
{
    *set = (run_settings){
        .experiments = 512,
        .c = {5, {0x1p-6, 0x1p-4, 0x1p-2, 1, 16}},
        .paths = EMD_PATH_BLOCK,
        .unit = NAN,
        .shard = {1, 1},
        .options = {
            {"experiments", 'n', "N", &cli_silent_count, &set->experiments,
             "per panel (default: 512, or the paper's number)"},
            {"sensitivity", 'c', "LIST", &cli_positive_set, &set->c, "values of c"},
            {"paths", 0, "M", &cli_count, &set->paths, "paths per model and c"},
            {"res", 0, "N", &cli_count, &set->resolution, "use 2^N equal cells, as in emd-bemd"},
            {"unit", 0, "S", &cli_positive, &set->unit, "divide the losses by S, as in emd-bemd"},
            {"shard", 0, "I/N", &cli_shard_of, &set->shard,
             "run every Nth experiment, from the Ith"},
            {"label", 0, "TEXT", &cli_text, &set->label,
             "the panel's title (default: its settings)"},
            {"resume", 0, NULL, &cli_silent_flag, &set->resume,
             "go on with the run in the -o file"},
            {"replay", 0, "NUMBER", &cli_count, &set->replay,
             "write the losses of that experiment instead"},
            {0}}};
}

void label_options(const cli *app, const char *const *names, char *label)
{
    for (; *names; names++) {
        char *value =
            cli_given(app, *names) ? cli_option_value(cli_find_option(app, *names)) : NULL;
        if (value)
            append_text(label, LABEL_SIZE, " %s=%s", *names, value);
        free(value);
    }
}

typedef struct {
    const run_settings *set;
    journal output;
    char label[LABEL_SIZE];
    emd_context *context;
    size_t left;
    size_t seen, passed; /* of a table's experiments: all so far, and those of an earlier run */
} job;

static int report(void *context, const emd_experiment *experiment, emd_error *err)
{
    job *j = context;
    return journal_add(&j->output, experiment, err);
}

static emd_calibration calibration_of(job *j)
{
    const run_settings *set = j->set;
    return (emd_calibration){.c_count = set->c.count,
                             .c = set->c.values,
                             .paths = set->paths,
                             .resolution = set->resolution,
                             .first = set->pair.count ? set->pair.words[0] : NULL,
                             .second = set->pair.count ? set->pair.words[1] : NULL,
                             .report = report,
                             .data = j,
                             .unit = isnan(set->unit) ? 0 : set->unit};
}

/* Settings that change B tell panels apart, or emd-calplot would pool them. A label is one line. */
static void finish_label(const cli *app, job *j)
{
    label_options(app, (const char *const[]){"paths", "res", "unit", NULL}, j->label);
    if (j->set->label)
        snprintf(j->label, sizeof j->label, "%s", j->set->label);
    for (char *p = j->label; *p; p++)
        *p = (char)((unsigned char)*p < ' ' ? ' ' : *p);
    j->output.label = j->label;
}

static int check_settings(const run_settings *set, size_t panels, emd_error *err)
{
    const char *fault =
        set->experiments > EMD_MAX_EXPERIMENTS      ? "-n: the limit is 10^9"
        : set->pair.count && set->pair.count != 2   ? "--pair: name two models"
        : panels > 1 && (set->label || set->replay) ? "--label and --replay need a single panel"
        : set->replay && set->resume ? "--replay writes a table that cannot be resumed"
                                     : NULL;
    if (fault)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s", fault);
    return emd_check_sampling(&(emd_sampling){set->c.values[0], set->paths, set->resolution}, err);
}

static int replay(cli *app, const run_settings *set, const emd_design *design)
{
    /* Its table may not take the place of a run that is unfinished, or under way. */
    journal earlier = {.app = app};
    const int refusal = journal_open(&earlier, false);
    journal_close(&earlier);
    if (refusal)
        return -1;

    emd_experiment experiment = {.number = set->replay,
                                 .seed = emd_experiment_seed(app->seed, set->replay)};
    emd_writer *writer = design->simulate(design->context, 1, &experiment, &app->err)
                             ? NULL
                             : cli_write_table(app, "losses");
    if (writer) {
        emd_writer_record(writer, "experiment");
        emd_writer_quantity(writer, "seed", (double)experiment.seed);
        if (design->knows_truth)
            emd_writer_setting(writer, "truth", experiment.truth);
        for (size_t i = 0; i < design->condition_count; i++)
            emd_writer_quantity(writer, design->condition_names[i], experiment.conditions[i]);
        emd_loss_table_write(&experiment.losses, writer);
    }
    emd_loss_table_free(&experiment.losses);
    return writer ? 0 : -1;
}

static int fail_other_run(const job *j, emd_error *err)
{
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "%s: its %zu experiments, up to number %" PRIu64
                    ", are not the start of this run",
                    j->output.app->output_path, j->output.found, j->output.last_found);
}

/* Open the output, for `count` panels of `each` experiments. */
static int begin_panels(cli *app, job *j, size_t count, size_t each)
{
    const cli_shard *shard = &j->set->shard;
    const journal *output = &j->output;
    j->output.experiments_on_record = count > 1 ? j->set->experiments : 0;
    if (journal_open(&j->output, j->set->resume))
        return -1;
    if (output->found > count * each ||
        (output->found && each &&
         output->last_found != shard->index + (output->found - 1) % each * shard->count))
        return fail_other_run(j, &app->err);
    j->context = cli_context(app);
    j->left = larger(count * each - output->found, 1);
    return 0;
}

int run_panels(cli *app, const run_settings *set, size_t count, panel_maker *make, void *context)
{
    const cli_shard *shard = &set->shard;
    const size_t each = (set->experiments + shard->count - shard->index) / shard->count;
    emd_design design = {0};
    job j = {set, .output = {app, &set->c, .design = &design}};
    const emd_calibration calibration = calibration_of(&j);
    int status = check_settings(set, count, &app->err);
    for (size_t panel = 0; status == 0 && panel < count; panel++) {
        emd_design_free(&design);
        if ((status = make(app, context, panel, &design, j.label)))
            break;
        finish_label(app, &j);
        if (set->replay) {
            status = replay(app, set, &design);
        } else if (panel > 0 || (status = begin_panels(app, &j, count, each)) == 0) {
            const size_t done =
                smaller(each, j.output.found - smaller(j.output.found, panel * each));
            emd_context step = emd_context_step(j.context, (double)(each - done) / (double)j.left);
            status = emd_calibrate(&calibration, &design, shard->index + done * shard->count,
                                   shard->count, each - done, &step, &app->err);
        }
    }
    if (status == 0 && !set->replay)
        status = journal_finish(&j.output);
    journal_close(&j.output);
    emd_design_free(&design);
    return status;
}

static int wanted(void *context, uint64_t number, emd_error *err)
{
    job *j = context;
    const cli_shard *shard = &j->set->shard;
    if ((j->seen++ >= j->set->experiments && cli_given(j->output.app, "experiments")) ||
        number % shard->count != shard->index % shard->count)
        return 0;
    if (j->passed == j->output.found)
        return 1;
    return ++j->passed == j->output.found && number != j->output.last_found ? fail_other_run(j, err)
                                                                            : 0;
}

int run_table(cli *app, const run_settings *set, const char *path)
{
    if (set->replay)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "--replay needs a study or --exec: a table holds its losses already");
    if (app->read.drop_missing)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--drop-missing works with --exec only");
    const emd_design no_conditions = {0};
    job j = {set, .output = {app, &set->c, .design = &no_conditions}};
    const emd_calibration calibration = calibration_of(&j);
    snprintf(j.label, sizeof j.label, "%s", cli_input_name(path));
    label_options(app, (const char *const[]){"pair", NULL}, j.label);
    finish_label(app, &j);
    int status = -1;
    emd_reader *reader = check_settings(set, 1, &app->err) ? NULL : cli_read_table(app, path);
    if (!reader || journal_open(&j.output, set->resume))
        goto done;
    if (emd_calibrate_table(&calibration, reader, wanted, cli_context(app), &app->err))
        goto done;
    if (j.passed < j.output.found)
        status = fail_other_run(&j, &app->err);
    else
        status = journal_finish(&j.output);
done:
    journal_close(&j.output);
    return status;
}
