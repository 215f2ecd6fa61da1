/* emd-fit: fit models to data by maximum likelihood. */
#include "cli/fit-models.h"

#include <emd/formula.h>
#include <emd/model_set_intervals.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PRINT_PREDICTIONS, PRINT_PARAMETERS, PRINT_COVARIANCE };
static const char *const prints[] = {"predictions", "parameters", "covariance", NULL};

typedef struct {
    model_settings settings;
    cli_choice print;
    bool profile;
    double level;
    const char *predict;

    emd_model_set set;
    emd_table *data;
    emd_prediction_table fitted, held_out;
    emd_interval *intervals; /* for the parameters of one model after another */
    FILE *new_file;          /* the rows to predict; NULL for standard input */
    emd_reader *new_reader;
    emd_table *new_rows;
} job;

/* The data's columns are passed on, so their names must be fit to write. */
static int check_names(cli *app, const emd_reader *reader)
{
    for (size_t c = 0; c < emd_reader_columns(reader); c++)
        if (emd_name_check(emd_reader_name(reader, c), &app->err))
            return EMD_FAIL_IN(&app->err, "%s:%zu", emd_reader_file(reader),
                               emd_reader_header_line(reader));
    return 0;
}

static void warn(void *app, const emd_finding *finding)
{
    cli_warn(app, "%s", finding->text);
}

static int write_predictions(cli *app, job *work)
{
    emd_error *err = &app->err;
    emd_prediction_table *held_out = work->settings.in_sample ? NULL : &work->held_out;
    if (emd_model_set_predict(&work->set, work->data, EMD_IN_SAMPLE, &work->fitted, err))
        return -1;
    if (held_out && emd_model_set_predict(&work->set, work->data, EMD_HOLD_OUT, held_out, err))
        return -1;
    models_warn(app, &work->set);
    emd_find_widened(&work->held_out, &(emd_listener){warn, app});
    emd_writer *writer = cli_write_table(app, "predictions");
    if (!writer)
        return -1;
    return emd_model_set_write(&work->set, work->data, &work->fitted, held_out, writer, err);
}

static void remark_on_limit(cli *app, const emd_model *model, size_t j, emd_limit limit,
                            const char *side)
{
    const char *name = model->parameters[j].name;
    if (limit.kind == EMD_NO_LIMIT)
        cli_warn(app, "model \"%s\": the data set no %s limit on \"%s\"", model->name, side, name);
    else if (limit.kind == EMD_LIMIT_OF_MODEL)
        cli_warn(app, "model \"%s\": the %s limit of \"%s\", %g, is set by %s, not by the data",
                 model->name, side, name, limit.value,
                 emd_parameter_on_bound(&model->parameters[j], limit.value)
                     ? "its bound"
                     : "where the model is defined");
}

static int find_intervals(cli *app, job *work, size_t m, emd_interval *intervals)
{
    const emd_model *model = work->set.models[m];
    emd_fit *fit = &work->set.fits[m];
    const double first_maximum = fit->log_likelihood;
    if (model->law.type->has_edges) {
        emd_wald_intervals(model, fit, work->data->rows, work->level, intervals);
        cli_warn(app,
                 "model \"%s\": a fit under the uniform law has no standard errors or intervals: "
                 "their theory needs a density without edges",
                 model->name);
        return 0;
    }
    if (work->profile || emd_profile_is_quick(model, work->data->rows)) {
        if (emd_profile_intervals(model, work->data, fit, work->level, intervals, cli_context(app),
                                  &app->err))
            return -1;
        cli_clear_progress(app);
    } else {
        emd_wald_intervals(model, fit, work->data->rows, work->level, intervals);
        cli_warn(
            app,
            "model \"%s\": with over %d rows or %d parameters, low and high are Wald's limits, "
            "from the standard errors; --profile gives those of the likelihood",
            model->name, EMD_MOST_PROFILED_ROWS, EMD_MOST_PROFILED_PARAMETERS);
    }
    if (fit->log_likelihood > first_maximum)
        cli_warn(app,
                 "model \"%s\": a profile led to a maximum whose log-likelihood is %.3g higher, "
                 "which is the one shown; to predict from it, give its values to --start",
                 model->name, fit->log_likelihood - first_maximum);
    for (size_t j = 0; j < model->parameter_count; j++) {
        remark_on_limit(app, model, j, intervals[j].low, "lower");
        remark_on_limit(app, model, j, intervals[j].high, "upper");
    }
    return 0;
}

static int write_parameters(cli *app, job *work)
{
    const emd_model_set *set = &work->set;
    size_t count = 0;
    for (size_t m = 0; m < set->count; m++)
        count += set->models[m]->parameter_count;
    work->intervals = calloc(count + 1, sizeof *work->intervals);
    if (!work->intervals)
        return EMD_FAIL(&app->err, EMD_NO_MEMORY, "out of memory");
    for (size_t m = 0, first = 0; m < set->count; first += set->models[m++]->parameter_count)
        if (find_intervals(app, work, m, work->intervals + first))
            return -1;
    emd_writer *writer = cli_write_results(app, "parameters");
    if (!writer)
        return -1;
    emd_writer_record(writer, "intervals");
    emd_writer_quantity(writer, "level", work->level);
    emd_writer_columns(writer, 6,
                       (const char *const[]){"model", "parameter", "value", "se", "low", "high"});
    const emd_interval *interval = work->intervals;
    for (size_t m = 0; m < set->count; m++)
        for (size_t j = 0; j < set->models[m]->parameter_count; j++, interval++) {
            emd_writer_text(writer, set->models[m]->name);
            emd_writer_text(writer, set->models[m]->parameters[j].name);
            emd_writer_number(writer, set->fits[m].parameters[j]);
            emd_writer_number(writer, set->fits[m].errors[j]);
            emd_writer_number(writer, interval->low.value);
            emd_writer_number(writer, interval->high.value);
        }
    return 0;
}

static int write_covariance(cli *app, const job *work)
{
    emd_writer *writer = cli_write_results(app, "covariance");
    return writer ? emd_model_set_write_covariance(&work->set, writer, &app->err) : -1;
}

static int write_bands(cli *app, job *work)
{
    work->new_rows = emd_model_set_read_inputs(&work->set, work->new_reader, &app->err);
    if (!work->new_rows)
        return -1;
    const char *file = emd_reader_file(work->new_reader);
    if (emd_reader_remark(work->new_reader))
        cli_warn(app, "%s", emd_reader_remark(work->new_reader));
    if (emd_reader_dropped(work->new_reader) > 0)
        cli_warn(app, "%s: rows left out for a missing value: %zu", file,
                 emd_reader_dropped(work->new_reader));
    emd_writer *writer = cli_write_results(app, "bands");
    if (!writer)
        return -1;
    return emd_model_set_write_bands(&work->set, work->data ? work->data->rows : 0, work->new_rows,
                                     work->level, writer, cli_context(app), &app->err);
}

static int open_new_rows(cli *app, job *work)
{
    const bool is_stdin = strcmp(work->predict, "-") == 0;
    if (!is_stdin && !(work->new_file = fopen(work->predict, "r")))
        return EMD_FAIL_ERRNO(&app->err, work->predict);
    work->new_reader = emd_reader_open(is_stdin ? stdin : work->new_file,
                                       cli_input_name(work->predict), &app->read, &app->err);
    return work->new_reader ? check_names(app, work->new_reader) : -1;
}

/* Build the models for the new rows alone, and keep them if that leaves nothing to fit. */
static bool needs_no_data(cli *app, job *work)
{
    emd_model_request request;
    bool is_fixed = models_request(app, &work->settings, &request) == 0;
    request.no_observations = true;
    is_fixed =
        is_fixed && emd_model_set_parse(&work->set, &request, work->new_reader, &app->err) == 0;
    for (size_t m = 0; is_fixed && m < work->set.count; m++)
        is_fixed = work->set.models[m]->parameter_count == 0;
    if (!is_fixed)
        emd_model_set_free(&work->set);
    return is_fixed;
}

static void remark_on_fit(cli *app, const emd_model *model, const emd_fit *fit)
{
    if (fit->exact)
        cli_warn(app, "model \"%s\" fits exactly, so its noise scale is only rounding error",
                 model->name);
    if (emd_model_failed_solutions(model) > 0)
        cli_warn(app, "model \"%s\": trial solutions that blew up or ran out of steps: %zu",
                 model->name, emd_model_failed_solutions(model));
    for (size_t j = 0; j < model->parameter_count; j++)
        if (emd_parameter_on_bound(&model->parameters[j], fit->parameters[j]))
            cli_warn(app, "model \"%s\": \"%s\" ends on its bound, %g, and has no standard error",
                     model->name, model->parameters[j].name, fit->parameters[j]);
    size_t j;
    const size_t rival = emd_fit_rival(model, fit, &j);
    if (rival > 0)
        cli_warn(
            app,
            "model \"%s\": another maximum is about as good (log-likelihood %.2f for %.2f), with "
            "\"%s\" at %g for %g; --start chooses between equal ones, and --bounds between any",
            model->name, fit->optimum_log_likelihoods[rival], fit->log_likelihood,
            model->parameters[j].name, fit->optima[rival * model->parameter_count + j],
            fit->parameters[j]);
}

static int fit_data(cli *app, job *work)
{
    const bool passes_columns_on = !work->predict && work->print.index == PRINT_PREDICTIONS;
    if (work->predict && !work->new_file && strcmp(cli_operand(app, 0), "-") == 0)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "the data and the rows to predict cannot both be standard input");
    emd_reader *reader = cli_read_table(app, cli_operand(app, 0));
    if (!reader || models_parse(app, &work->settings, reader, &work->set))
        return -1;
    if (passes_columns_on && check_names(app, reader))
        return -1;
    work->data = emd_model_set_read(&work->set, reader, passes_columns_on, &app->err);
    if (!work->data || emd_model_set_fit(&work->set, work->data, cli_context(app), &app->err))
        return -1;
    cli_clear_progress(app);
    for (size_t m = 0; m < work->set.count; m++)
        remark_on_fit(app, work->set.models[m], &work->set.fits[m]);
    return 0;
}

static int check_options(cli *app, job *work)
{
    const bool prints_parameters = work->print.index == PRINT_PARAMETERS;
    if (work->settings.models.count == 0)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "give at least one --model; see --help");
    if (work->predict && work->print.index != PRINT_PREDICTIONS)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--predict does not go with --print %s",
                        prints[work->print.index]);
    if (work->profile && !prints_parameters)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--profile needs --print parameters");
    if (!isnan(work->level) && !prints_parameters && !work->predict)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "--level needs --print parameters or --predict");
    if (work->level >= 1)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--level must be below 1, as 0.95 is");
    if (isnan(work->level) && (prints_parameters || work->predict))
        work->level = EMD_DEFAULT_LEVEL;
    return 0;
}

static int run(cli *app, job *work)
{
    if (check_options(app, work))
        return -1;
    if (work->predict && open_new_rows(app, work))
        return -1;
    const bool only_simulates =
        work->predict && app->operand_count == 0 && needs_no_data(app, work);
    if (!only_simulates && fit_data(app, work))
        return -1;
    if (work->predict)
        return write_bands(app, work);
    if (work->print.index == PRINT_PARAMETERS)
        return write_parameters(app, work);
    if (work->print.index == PRINT_COVARIANCE)
        return write_covariance(app, work);
    return write_predictions(app, work);
}

int main(int argc, char **argv)
{
    job work = {.print = {prints, PRINT_PREDICTIONS}, .level = NAN};
    cli_option options[] = {
        [MODEL_OPTION_COUNT] = {"print", 0, "WHAT", &cli_one_of, &work.print, "the table to write"},
        {"predict", 0, "FILE", &cli_text, &work.predict,
         "predict the rows of this table, with intervals"},
        {"level", 0, "X", &cli_positive, &work.level,
         "the confidence of intervals (default: 0.95)"},
        {"profile", 0, NULL, &cli_flag, &work.profile,
         "profile the likelihood even of a large fit"},
        {0}};
    model_options(&work.settings, options);
    cli app;
    cli_start(&app,
              &(cli_command){.name = "emd-fit",
                             .usage = "--model MODEL... [DATA]",
                             .summary =
                                 "Fit models by maximum likelihood, and add their fitted and "
                                 "held-out predictions.\nIn a formula, a name that is a "
                                 "column is data, and any other is a parameter.",
                             .example = "emd-fit -y counts --model 'decay = a*exp(-t/tau)' "
                                        "--print parameters data.csv",
                             .options = options,
                             .shared = CLI_READS_TABLES | CLI_SHOWS_RESULTS,
                             .most_operands = 1},
              argc, argv);
    const int status = run(&app, &work);
    emd_prediction_table_free(&work.fitted);
    emd_prediction_table_free(&work.held_out);
    emd_table_free(work.data);
    emd_table_free(work.new_rows);
    emd_reader_close(work.new_reader);
    if (work.new_file)
        fclose(work.new_file);
    free(work.intervals);
    emd_model_set_free(&work.set);
    return cli_finish(&app, status);
}
