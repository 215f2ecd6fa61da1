/* emd-calibrate predictions: experiments made from observations and predictions. */
#include "cli/calibrate-run.h"
#include "cli/predictions.h"
#include "cli/support.h"

#include <emd/self_calibration.h>

typedef struct {
    prediction_settings predictions;
    const char *vary;
    bool independent;
} settings;

static int make_panel(cli *app, void *study, size_t panel, emd_design *design, char *label)
{
    *design = emd_prediction_study_design(study, panel);
    snprintf(label, EMD_LABEL_SIZE, "%s", EMD_PREDICTIONS_LABEL);
    return label_options(app, (const char *const[]){"vary", "independent", NULL}, label);
}

static int plan_study(cli *app, const run_settings *shared, const settings *set,
                      emd_self_calibration *plan)
{
    *plan = (emd_self_calibration){.experiments =
                                       cli_given(app, "experiments") ? shared->experiments : 0,
                                   .c_count = shared->c.count,
                                   .c = shared->c.values,
                                   .paths = shared->paths,
                                   .resolution = shared->resolution,
                                   .unit = cli_given(app, "unit") ? shared->unit : 0,
                                   .independent = set->independent};
    if ((cli_given(app, "shard") || shared->resume) && !(plan->experiments && plan->c_count))
        return EMD_FAIL(
            &app->err, EMD_BAD_ARGUMENT,
            "--shard and --resume need -n and -c, which otherwise depend on the results");
    if (set->vary && emd_variation_parse(set->vary, &plan->vary, &app->err))
        return EMD_FAIL_IN(&app->err, "--vary");
    return run_check_usage(app, shared, 1) ? -1 : predictions_check_usage(app, &set->predictions);
}

static int read_table(cli *app, const settings *set, emd_prediction_table *table)
{
    emd_reader *reader = cli_read_table(app, cli_operand(app, 0));
    if (!reader || predictions_read(app, &set->predictions, reader, table))
        return -1;
    emd_loss_table losses = {0};
    const int status =
        emd_prediction_table_losses(table, &(emd_synthesis){0}, &losses, NULL, &app->err);
    emd_loss_table_free(&losses);
    return status ? EMD_FAIL_IN(&app->err, "%s", cli_input_name(cli_operand(app, 0))) : 0;
}

static int check_rivals(cli *app, const run_settings *shared, const emd_prediction_table *table,
                        size_t rivals)
{
    const char *file = cli_input_name(cli_operand(app, 0));
    const char *best = table->models[emd_prediction_table_best(table)].name;
    if (rivals == 0)
        return EMD_FAIL(&app->err, EMD_BAD_DATA,
                        "%s: no model predicts otherwise than \"%.100s\", so there is nothing to "
                        "calibrate",
                        file, best);
    if (rivals > 1 && shared->replay)
        return EMD_FAIL(
            &app->err, EMD_BAD_ARGUMENT,
            "--replay needs a single panel: name \"%.100s\" and one rival with --models", best);
    if (rivals + 1 < table->count)
        cli_warn(app, "%s: models that predict just as \"%.100s\" does have no panel", file, best);
    return 0;
}

/* Run until the advice is settled. The table is then that of the -n and -c which were reached. */
static int settle(cli *app, run_settings *shared, emd_prediction_study *study)
{
    emd_panels panels = {0};
    const int status = emd_prediction_study_run(study, &panels, cli_context(app), &app->err);
    if (status == 0) {
        const emd_panel *first = panels.panels;
        shared->experiments = first->curves->count;
        shared->c.count = first->count;
        for (size_t k = 0; k < first->count; k++)
            shared->c.values[k] = first->curves[k].c;
    }
    emd_panels_free(&panels);
    return status;
}

static int run(cli *app, run_settings *shared, const settings *set)
{
    emd_self_calibration plan;
    emd_prediction_table table = {0};
    emd_prediction_study *study = NULL;
    int status = -1;
    if (plan_study(app, shared, set, &plan) || read_table(app, set, &table))
        goto done;
    study = emd_prediction_study_new(&table, &plan, cli_context(app), &app->err);
    if (!study)
        goto done;
    const size_t rivals = emd_prediction_study_rivals(study);
    if (check_rivals(app, shared, &table, rivals) || run_check_usage(app, shared, rivals))
        goto done;
    const bool is_fixed = shared->replay || (plan.experiments && plan.c_count);
    if (!is_fixed && settle(app, shared, study))
        goto done;
    status = run_panels(app, shared, rivals, make_panel, study);
done:
    emd_prediction_study_free(study);
    emd_prediction_table_free(&table);
    return status;
}

int calibrate_predictions(int argc, char **argv)
{
    run_settings shared;
    run_settings_init(&shared);
    shared.c.count = 0;
    shared.options[0].help = "per panel (default: 512 to 4096, until the advice is settled)";
    shared.options[1].help = "values of c (default: a list that holds the answer)";
    settings set = {0};
    cli_option options[] = {[PREDICTION_OPTION_COUNT] = {"vary", 0, "LIST", &cli_text, &set.vary,
                                                         "what differs between replications: "
                                                         "offset=DIST,gain=DIST,noise=DIST"},
                            {"independent", 0, NULL, &cli_flag, &set.independent,
                             "the order of the rows means nothing"},
                            {0}};
    prediction_options(&set.predictions, options);
    const cli_command command = {
        .name = "emd-calibrate",
        .mode = "predictions",
        .usage = "[DATA]",
        .summary =
            "Calibrate c on experiments made from your observations and predictions.\n"
            "DATA is what emd-loss reads. There is a panel for each rival of the best model.",
        .example = "emd-calibrate predictions -y co2 fits.csv | emd-calplot",
        .options = options,
        .more_options = shared.options,
        .shared = CLI_READS_TABLES | CLI_WRITES_IN_PLACE,
        .most_operands = 1};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, run(&app, &shared, &set));
}
