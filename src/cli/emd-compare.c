/* emd-compare: from data and models, or from predictions, to a calibrated verdict in words. */
#include "cli/compare.h"
#include "cli/drawing.h"
#include "cli/predictions.h"
#include "cli/support.h"

#include <emd/analysis_report.h>
#include <emd/number.h>
#include <strings.h>

enum { PRINT_FINDINGS, PRINT_VERDICT, PRINT_METHODS, PRINT_PIPELINE };
static const char *const prints[] = {"findings", "verdict", "methods", "pipeline", NULL};

typedef struct {
    model_settings models;
    prediction_settings predictions;
    const char *c;
    cli_choice print;
    emd_analysis_settings settings;

    emd_model_request request;
    emd_model_set set;
    emd_table *data;
    emd_analysis analysis;
} job;

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot + 1, extension) == 0;
}

static bool names_report(const char *path)
{
    return has_extension(path, "pdf") || has_extension(path, "html") || has_extension(path, "htm");
}

static int take_c(cli *app, job *work)
{
    emd_analysis_settings *settings = &work->settings;
    if (!work->c)
        return 0;
    settings->trusts_advice = strcmp(work->c, "calibrated") == 0;
    if (!settings->trusts_advice &&
        (emd_number_parse(work->c, &settings->c, &app->err) || settings->c <= 0))
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "-c: \"%.100s\" is neither a number above 0 nor \"calibrated\"", work->c);
    return 0;
}

/* Refuse the options that are for the other kind of input. */
static int check_input_options(cli *app, bool has_models)
{
    for (size_t i = 0; i < MODEL_OPTION_COUNT + PREDICTION_ONLY_COUNT; i++) {
        const char *name = app->options[i].name;
        if (!cli_given(app, name))
            continue;
        if (has_models && i >= MODEL_OPTION_COUNT)
            return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                            "--%s is for a table of predictions, and does not go with --model",
                            name);
        if (!has_models && !is_prediction_option(name))
            return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--%s needs --model", name);
    }
    return 0;
}

static int check_options(cli *app, job *work)
{
    const emd_analysis_settings *settings = &work->settings;
    if (take_c(app, work) || check_input_options(app, work->models.models.count > 0))
        return -1;
    if (settings->no_calibration &&
        (settings->trusts_advice || settings->vary || settings->experiments))
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "--no-calibration does not go with -c calibrated, --vary or -n");
    if (drawing_names_figure(app->output_path) && !names_report(app->output_path))
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "-o: a report's name ends with .pdf or .html");
    if (cli_given(app, "format") && work->print.index != PRINT_VERDICT)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--format needs --print verdict");
    if (predictions_share_options(app, &work->predictions, &work->models))
        return -1;
    return predictions_check_usage(app, &work->predictions);
}

static int analyse_models(cli *app, job *work, emd_reader *reader)
{
    if (models_parse(app, &work->models, reader, &work->set))
        return -1;
    work->data = emd_model_set_read(&work->set, reader, false, &app->err);
    if (!work->data || models_request(app, &work->models, &work->request))
        return -1;
    work->settings.request = &work->request;
    work->settings.in_sample = work->models.in_sample;
    if (emd_analyse_models(&work->analysis, &work->set, work->data, &work->settings,
                           cli_context(app), &app->err))
        return -1;
    models_record(&work->models, &work->set); /* without those that failed */
    return 0;
}

static int analyse_predictions(cli *app, job *work, emd_reader *reader)
{
    emd_prediction_table table = {0};
    work->predictions.keeps_fitted = true;
    int status = predictions_read(app, &work->predictions, reader, &table);
    if (status == 0)
        status = emd_analyse_predictions(&work->analysis, &table, &work->settings, cli_context(app),
                                         &app->err);
    emd_prediction_table_free(&table);
    return status;
}

static int print_verdict(cli *app, const emd_judgement *judgement)
{
    emd_writer *writer = cli_write_results(app, "summary");
    if (!writer)
        return -1;
    emd_writer_record(writer, "loss-unit");
    emd_writer_quantity(writer, "s", judgement->comparisons->unit);
    return emd_judgement_write(judgement, writer, NULL, &app->err);
}

static int write_report(cli *app, const emd_analysis *analysis)
{
    const emd_report_type type =
        has_extension(app->output_path, "pdf") ? EMD_REPORT_PDF : EMD_REPORT_HTML;
    script_folders folders;
    FILE *out = cli_open_output(app);
    if (!out || emd_analysis_report(analysis, type, drawing_folders(app, NULL, &folders), out,
                                    cli_context(app), &app->err))
        return -1;
    return cli_close_output(app);
}

static int print(cli *app, const job *work)
{
    const emd_analysis *analysis = &work->analysis;
    if (work->print.index == PRINT_VERDICT)
        return print_verdict(app, &analysis->judgement);
    FILE *out = cli_open_output(app);
    if (!out)
        return -1;
    if (work->print.index == PRINT_PIPELINE)
        return compare_write_pipeline(app, analysis, out);
    if (work->print.index == PRINT_METHODS)
        fprintf(out, "%s\n", analysis->methods);
    else
        emd_analysis_write(analysis, out);
    return 0;
}

static int run(cli *app, job *work)
{
    if (check_options(app, work))
        return -1;
    emd_reader *reader = cli_read_table(app, cli_operand(app, 0));
    if (!reader)
        return -1;
    if (strcmp(cli_operand(app, 0), "-") != 0)
        work->settings.source = cli_operand(app, 0);
    const bool has_models = work->models.models.count > 0;
    if ((has_models ? analyse_models : analyse_predictions)(app, work, reader))
        return -1;
    if (names_report(app->output_path) && write_report(app, &work->analysis))
        return -1;
    cli_clear_progress(app);
    return print(app, work);
}

/* Their causes go to standard error too, so that a script's log has them. */
static void report_failures(cli *app, const emd_analysis *analysis)
{
    for (size_t i = 0; i < analysis->failure_count; i++) {
        app->err = analysis->failures[i].cause;
        emd_error_prefix(&app->err, "left out");
        cli_report_failure(app);
    }
}

int main(int argc, char **argv)
{
    job work = {.print = {prints, PRINT_FINDINGS}};
    emd_analysis_settings *settings = &work.settings;
    cli_option options[] = {
        [MODEL_OPTION_COUNT + PREDICTION_ONLY_COUNT] =
            {"sensitivity", 'c', "C", &cli_text, &work.c,
             "a number, or calibrated for the smallest safe c (default: that, but at least 0.25)"},
        {"vary", 0, "LIST", &cli_text, &settings->vary,
         "how replications differ, such as 'offset=normal(0,0.02),noise=loguniform(0.5,2)'"},
        {"experiments", 'n', "N", &cli_count, &settings->experiments,
         "simulated experiments per rival (default: until the advice is settled)"},
        {"no-calibration", 0, NULL, &cli_flag, &settings->no_calibration, "simulate none"},
        {"independent", 0, NULL, &cli_flag, &settings->independent,
         "take the rows as independent, however alike neighbours are"},
        {"print", 0, "WHAT", &cli_one_of, &work.print, "what to write"},
        {0}};
    model_options(&work.models, options);
    prediction_options_beside_models(&work.predictions, options);
    const cli_command command = {
        .name = "emd-compare",
        .usage = "--model MODEL... [DATA] | [PREDICTIONS]",
        .summary = "Say which models the data rule out: fit them, predict held-out rows, calibrate "
                   "and judge.\nWithout --model, the table has a column of predictions per model."
                   "\nWith -o FILE.pdf or -o FILE.html, also write a report with figures.",
        .example =
            "emd-compare data.csv -y rate -m 'mm = Vm*conc/(K + conc)' -m 'line = a + b*conc'",
        .options = options,
        .shared = CLI_READS_TABLES | CLI_SHOWS_RESULTS,
        .most_operands = 1};
    cli app;
    cli_start(&app, &command, argc, argv);
    const int status = run(&app, &work);
    const bool is_partial = status == 0 && work.analysis.failure_count > 0;
    if (is_partial)
        report_failures(&app, &work.analysis);
    emd_analysis_free(&work.analysis);
    emd_table_free(work.data);
    emd_model_set_free(&work.set);
    const int exit_status = cli_finish(&app, status);
    return exit_status == 0 && is_partial ? 1 : exit_status;
}
