#include "cli/calibrate-run.h"

#include "cli/support.h"

#include <emd/compare.h>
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

int label_options(cli *app, const char *const *names, char *label)
{
    for (; *names; names++) {
        if (!cli_given(app, *names))
            continue;
        char *value = check_allocation(cli_option_value(cli_find_option(app, *names)), &app->err);
        if (!value)
            return -1;
        append_text(label, EMD_LABEL_SIZE, " %s=%s", *names, value);
        free(value);
    }
    return 0;
}

/* What the library's calls back need. */
typedef struct {
    cli *app;
    const run_settings *set;
    panel_maker *make;
    void *context;
} job;

static int describe(void *data, emd_writer *writer, emd_error *err)
{
    const job *j = data;
    if (cli_record_stages(j->app, writer) == 0)
        return 0;
    *err = j->app->err;
    return -1;
}

static void remark(void *data, const char *text)
{
    const job *j = data;
    cli_warn(j->app, "%s", text);
}

/* Settings that change B tell panels apart, or emd-calplot would pool them. */
static int finish_label(const job *j, char *label)
{
    if (!j->set->label)
        return label_options(j->app, (const char *const[]){"paths", "res", "unit", NULL}, label);
    snprintf(label, EMD_LABEL_SIZE, "%s", j->set->label);
    return 0;
}

/* `err` is app->err. */
static int make_panel(void *data, size_t panel, emd_design *design, char *label, emd_error *err)
{
    const job *j = data;
    (void)err;
    return j->make(j->app, j->context, panel, design, label) ? -1 : finish_label(j, label);
}

/* What is wrong with the options, or NULL. */
static const char *usage_fault(const cli *app, const run_settings *set, size_t panels)
{
    if (set->experiments > EMD_MAX_EXPERIMENTS)
        return "-n: the limit is 10^9";
    if (set->pair.count && set->pair.count != 2)
        return "--pair: name two models";
    if (panels > 1 && (set->label || set->replay))
        return "--label and --replay need a single panel";
    if (set->replay && set->resume)
        return "--replay writes a table that cannot be resumed";
    if (set->resume && !app->output_path)
        return "--resume needs -o FILE";
    return NULL;
}

int run_check_usage(cli *app, const run_settings *set, size_t panels)
{
    const char *fault = usage_fault(app, set, panels);
    if (fault)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "%s", fault);
    return emd_check_sampling(&(emd_sampling){set->c.values[0], set->paths, set->resolution},
                              &app->err);
}

static int plan_run(job *j, size_t panels, emd_calibration_run *run)
{
    cli *app = j->app;
    const run_settings *set = j->set;
    if (run_check_usage(app, set, panels))
        return -1;
    *run =
        (emd_calibration_run){.calibration = {.c_count = set->c.count,
                                              .c = set->c.values,
                                              .paths = set->paths,
                                              .resolution = set->resolution,
                                              .first = set->pair.count ? set->pair.words[0] : NULL,
                                              .second = set->pair.count ? set->pair.words[1] : NULL,
                                              .unit = isnan(set->unit) ? 0 : set->unit},
                              .experiments = set->experiments,
                              .shard = set->shard.index,
                              .shards = set->shard.count,
                              .path = app->output_path ? app->output_path : "stdout",
                              .resume = set->resume,
                              .describe = describe,
                              .remark = remark,
                              .data = j};
    if (!cli_output_is_stream(app))
        return 0;
    run->stream = cli_open_output(app);
    return run->stream ? 0 : -1;
}

/* An unfinished run in the way needs more advice than the option's name. */
static int advise_on(int status, emd_error *err)
{
    if (status && err->settings && strcmp(err->settings, "resume") == 0) {
        err->settings = NULL;
        append_text(err->message, sizeof err->message,
                    ": give --resume with the settings in its second line, or remove it");
    }
    return status;
}

static int replay(const job *j, const emd_calibration_run *run)
{
    cli *app = j->app;
    const uint64_t number = j->set->replay;
    emd_experiment experiment = {.number = number, .seed = emd_experiment_seed(app->seed, number)};
    emd_design design = {0};
    char label[EMD_LABEL_SIZE];
    int status = -1;
    if (j->make(app, j->context, 0, &design, label))
        goto done;
    if (!run->stream && emd_check_no_run(run->path, &app->err))
        goto done;
    if (design.simulate(design.context, 1, &experiment, &app->err))
        goto done;
    emd_writer *writer = cli_write_table(app, "losses");
    if (!writer)
        goto done;
    emd_experiment_write(&experiment, &design, writer);
    status = 0;
done:
    emd_loss_table_free(&experiment.losses);
    emd_design_free(&design);
    return status;
}

int run_panels(cli *app, const run_settings *set, size_t count, panel_maker *make, void *context)
{
    job j = {app, set, make, context};
    emd_calibration_run run;
    if (plan_run(&j, count, &run))
        return -1;
    const int status = set->replay
                           ? replay(&j, &run)
                           : emd_run_panels(&run, count, make_panel, cli_context(app), &app->err);
    return advise_on(status, &app->err);
}

int run_table(cli *app, const run_settings *set, const char *path)
{
    if (set->replay)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "--replay needs a study or --exec: a table holds its losses already");
    if (app->read.drop_missing)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--drop-missing works with --exec only");
    job j = {.app = app, .set = set};
    emd_calibration_run run;
    if (plan_run(&j, 1, &run))
        return -1;
    if (!cli_given(app, "experiments"))
        run.experiments = 0;
    char label[EMD_LABEL_SIZE];
    snprintf(label, sizeof label, "%s", cli_input_name(path));
    if (label_options(app, (const char *const[]){"pair", NULL}, label) || finish_label(&j, label))
        return -1;
    emd_reader *reader = cli_read_table(app, path);
    if (!reader)
        return -1;
    return advise_on(emd_run_table(&run, reader, app->input, label, cli_context(app), &app->err),
                     &app->err);
}
