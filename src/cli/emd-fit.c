/* emd-fit: fit models to data by maximum likelihood. */
#include "cli/fit-models.h"

enum { PRINT_PREDICTIONS, PRINT_PARAMETERS };
static const char *const prints[] = {"predictions", "parameters", NULL};

typedef struct {
    model_settings settings;
    cli_choice print;
    emd_model_set set;
    emd_table *data;
    emd_prediction_table fitted, held_out;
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

static int write_predictions(cli *app, job *work)
{
    emd_error *err = &app->err;
    emd_prediction_table *held_out = work->settings.in_sample ? NULL : &work->held_out;
    if (emd_model_set_predict(&work->set, work->data, EMD_IN_SAMPLE, &work->fitted, err))
        return -1;
    if (held_out && emd_model_set_predict(&work->set, work->data, EMD_HOLD_OUT, held_out, err))
        return -1;
    models_warn(app, &work->set);
    emd_writer *writer = cli_write_table(app, "predictions");
    if (!writer)
        return -1;
    return emd_model_set_write(&work->set, work->data, &work->fitted, held_out, writer, err);
}

static int write_parameters(cli *app, const job *work)
{
    emd_writer *writer = cli_write_results(app, "parameters");
    if (!writer)
        return -1;
    emd_writer_columns(writer, 4, (const char *const[]){"model", "parameter", "value", "se"});
    for (size_t m = 0; m < work->set.count; m++) {
        const emd_model *model = work->set.models[m];
        for (size_t j = 0; j < model->parameter_count; j++) {
            emd_writer_text(writer, model->name);
            emd_writer_text(writer, model->parameters[j].name);
            emd_writer_number(writer, work->set.fits[m].parameters[j]);
            emd_writer_number(writer, work->set.fits[m].errors[j]);
        }
    }
    return 0;
}

static int run(cli *app, job *work)
{
    const bool predicts = work->print.index == PRINT_PREDICTIONS;
    if (work->settings.models.count == 0)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "give at least one --model; see --help");
    emd_reader *reader = cli_read_table(app, cli_operand(app, 0));
    if (!reader || models_parse(app, &work->settings, reader, &work->set))
        return -1;
    if (predicts && check_names(app, reader))
        return -1;
    work->data = emd_model_set_read(&work->set, reader, predicts, &app->err);
    if (!work->data || emd_model_set_fit(&work->set, work->data, cli_context(app), &app->err))
        return -1;
    cli_clear_progress(app);
    for (size_t m = 0; m < work->set.count; m++)
        if (work->set.fits[m].exact)
            cli_warn(app, "model \"%s\" fits exactly, so its noise scale is only rounding error",
                     work->set.models[m]->name);
    return predicts ? write_predictions(app, work) : write_parameters(app, work);
}

int main(int argc, char **argv)
{
    job work = {.print = {prints, PRINT_PREDICTIONS}};
    cli_option options[] = {
        [MODEL_OPTION_COUNT] = {"print", 0, "WHAT", &cli_one_of, &work.print, "the table to write"},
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
    emd_model_set_free(&work.set);
    return cli_finish(&app, status);
}
