#include "cli/predictions.h"

typedef struct {
    prediction_settings predictions;
    const char *synthetic_path, *test_path;
    size_t synthetic_count;
    bool baseline, draw;
} settings;

/* What is wrong with the options, or NULL. */
static const char *usage_fault(const cli *app, const settings *set)
{
    if (set->synthetic_path && (set->draw || cli_given(app, "synthetic-count")))
        return "--synthetic takes the place of --draw and --synthetic-count";
    if (set->synthetic_count < 2 || set->synthetic_count > 100000000)
        return "--synthetic-count: it must be from 2 to 10^8";
    if (set->test_path && set->baseline)
        return "--baseline has no predictions for the rows of --test";
    return NULL;
}

static int read_predictions(cli *app, const settings *set, emd_prediction_table *table)
{
    emd_reader *reader = cli_read_table(app, cli_operand(app, 0));
    if (!reader || predictions_read(app, &set->predictions, reader, table))
        return -1;
    if (set->synthetic_path && emd_reader_dropped(reader))
        return EMD_FAIL(&app->err, EMD_BAD_DATA,
                        "%s: with rows dropped, its rows no longer match the data's",
                        cli_input_name(set->synthetic_path));
    return 0;
}

static int fail_in_data(cli *app)
{
    return EMD_FAIL_IN(&app->err, "%s", cli_input_name(cli_operand(app, 0)));
}

static int compute_losses(cli *app, const settings *set, emd_prediction_table *table,
                          emd_loss_table *losses)
{
    emd_error *err = &app->err;
    const emd_synthesis from_law = {set->synthetic_count, set->draw}, none = {0};
    if (emd_prediction_table_losses(table, set->synthetic_path ? &none : &from_law, losses,
                                    cli_context(app), err))
        return fail_in_data(app);
    if (set->synthetic_path) {
        emd_reader *reader = cli_read_table(app, set->synthetic_path);
        if (!reader || emd_prediction_table_read_synthetic(table, reader, losses, err))
            return -1;
    }
    if (set->baseline &&
        (emd_prediction_table_add_baseline(table, err) ||
         emd_prediction_table_losses(table, &from_law, losses, cli_context(app), err)))
        return fail_in_data(app);
    return 0;
}

/* The test rows are read for the data's models, under their losses. */
static int add_test_losses(cli *app, const settings *set, const emd_prediction_table *table,
                           emd_loss_table *losses)
{
    prediction_settings same = set->predictions;
    same.in_sample = true;
    same.group = NULL;
    same.models.count = same.losses.count = table->count;
    for (size_t i = 0; i < table->count; i++) {
        same.models.words[i] = table->models[i].name;
        same.losses.words[i] = emd_loss_names[table->models[i].prediction.loss.kind];
    }
    emd_prediction_table test = {0};
    emd_reader *reader = cli_read_table(app, set->test_path);
    int status = reader ? predictions_read(app, &same, reader, &test) : -1;
    if (status == 0 && emd_prediction_table_test(table, &test, losses, &app->err))
        status = EMD_FAIL_IN(&app->err, "%s", cli_input_name(set->test_path));
    emd_prediction_table_free(&test);
    return status;
}

static void warn(void *app, const emd_finding *finding)
{
    const bool hints = finding->kind == EMD_FOUND_NO_SKILL && !cli_given(app, "baseline");
    cli_warn(app, "%s%s", finding->text, hints ? " (--baseline adds the constant as a model)" : "");
}

static int run(cli *app, const settings *set, emd_prediction_table *table, emd_loss_table *losses)
{
    const char *fault = usage_fault(app, set);
    if (fault)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "%s", fault);
    if (predictions_check_usage(app, &set->predictions))
        return -1;
    if (read_predictions(app, set, table) || compute_losses(app, set, table, losses) ||
        emd_find_in_predictions(table, losses, set->baseline, &(emd_listener){warn, app},
                                &app->err))
        return -1;
    if (set->test_path && add_test_losses(app, set, table, losses))
        return -1;
    emd_writer *writer = cli_write_table(app, "losses");
    if (!writer)
        return -1;
    emd_prediction_table_write_losses(table, losses, writer);
    return 0;
}

int main(int argc, char **argv)
{
    settings set = {.synthetic_count = EMD_DEFAULT_SYNTHETIC_COUNT};
    cli_option options[] = {
        [PREDICTION_OPTION_COUNT] = {"baseline", 0, NULL, &cli_flag, &set.baseline,
                                     "add the best constant as a model"},
        {"synthetic", 0, "FILE", &cli_text, &set.synthetic_path,
         "observations that each model generated, a column per model (default: use the noise law)"},
        {"test", 0, "FILE", &cli_text, &set.test_path,
         "new rows like DATA's, for the test losses that emd-calibrate --exec needs"},
        {"synthetic-count", 0, "N", &cli_count, &set.synthetic_count, "synthetic losses per model"},
        {"draw", 0, NULL, &cli_flag, &set.draw,
         "draw them at random, as the paper does, instead of taking exact quantiles"},
        {0}};
    prediction_options(&set.predictions, options);
    const cli_command command = {
        .name = "emd-loss",
        .usage = "[DATA]",
        .summary = "Compute each model's losses on the observations, and those that it expects of "
                   "itself.\n"
                   "DATA has a column of observations and a column of predictions per model.",
        .example = "emd-loss -y co2 --models line,seasonal fits.csv | emd-ppf | emd-bemd",
        .options = options,
        .shared = CLI_READS_TABLES,
        .most_operands = 1};
    cli app;
    cli_start(&app, &command, argc, argv);
    emd_prediction_table table = {0};
    emd_loss_table losses = {0};
    const int status = run(&app, &set, &table, &losses);
    emd_loss_table_free(&losses);
    emd_prediction_table_free(&table);
    return cli_finish(&app, status);
}
