/* emd-fit: fit models to data by maximum likelihood. */
#include "cli/fit-models.h"

#include "core/memory.h"

#include <emd/fit.h>
#include <stdlib.h>
#include <string.h>

enum { PRINT_PREDICTIONS, PRINT_PARAMETERS };
static const char *const prints[] = {"predictions", "parameters", NULL};

/* The columns that a model adds, in the order of the table. */
enum { PREDICTIONS, SCALES, HELD_OUT, ADDED_COLUMNS };
static const char *const suffixes[ADDED_COLUMNS] = {"", ".scale", ".held_out"};

typedef struct {
    emd_fit fit;
    double scale;                  /* at the first row */
    double *values[ADDED_COLUMNS]; /* NULL where the model has no such column */
    char *names[ADDED_COLUMNS];
} result;

typedef struct {
    model_settings settings;
    cli_choice print;
    model_set set;
    model_rows rows;
    emd_reader *reader;
    result *results;
} job;

static bool is_taken(const job *work, const char *name)
{
    for (size_t c = 0; c < work->set.column_count; c++)
        if (strcmp(work->set.names[c], name) == 0)
            return true;
    for (const result *r = work->results; r < work->results + work->set.count; r++)
        for (int column = 0; column < ADDED_COLUMNS; column++)
            if (r->values[column] && strcmp(r->names[column], name) == 0)
                return true;
    return false;
}

static int add_column(cli *app, const job *work, const emd_model *model, int column, result *out)
{
    const size_t size = strlen(model->name) + strlen(suffixes[column]) + 1;
    if (!(out->names[column] = allocate(size, 1, &app->err)))
        return -1;
    snprintf(out->names[column], size, "%s%s", model->name, suffixes[column]);
    if (is_taken(work, out->names[column]))
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "%s has a column \"%.100s\" already: give the model another name",
                        work->rows.file, out->names[column]);
    out->values[column] = allocate(work->rows.data.count, sizeof(double), &app->err);
    return out->values[column] ? 0 : -1;
}

static int predict(cli *app, const job *work, const emd_model *model, result *out)
{
    const double *parameters = out->fit.parameters;
    emd_data first_row = work->rows.data;
    first_row.count = 1;
    if (add_column(app, work, model, PREDICTIONS, out) ||
        (model->scale_varies && add_column(app, work, model, SCALES, out)) ||
        emd_model_predict(model, parameters, &first_row, out->values[PREDICTIONS], &out->scale,
                          &app->err) ||
        models_predict(app, model, parameters, &work->rows, out->values[PREDICTIONS],
                       out->values[SCALES]))
        return -1;
    if (work->settings.in_sample)
        return 0;
    if (add_column(app, work, model, HELD_OUT, out))
        return -1;
    return models_hold_out(app, model, parameters, &work->rows, out->values[HELD_OUT]);
}

static void record_model(emd_writer *writer, const emd_model *model, const result *fitted)
{
    emd_writer_record(writer, "model");
    emd_writer_field(writer, model->name);
    emd_writer_setting(writer, "loss", emd_loss_names[model->loss.kind]);
    if (model->loss.kind == EMD_STUDENT)
        emd_writer_quantity(writer, "df", model->loss.df);
    if (fitted->values[SCALES])
        emd_writer_setting(writer, "scale-column", fitted->names[SCALES]);
    else
        emd_writer_quantity(writer, "scale", fitted->scale);
    if (model->scale_is_fitted)
        emd_writer_setting(writer, "scale-fitted", "yes");
    if (fitted->values[HELD_OUT])
        emd_writer_setting(writer, "held-out", fitted->names[HELD_OUT]);
    emd_writer_record(writer, "parameters");
    emd_writer_field(writer, model->name);
    for (size_t j = 0; j < model->parameter_count; j++)
        emd_writer_quantity(writer, model->parameters[j].name, fitted->fit.parameters[j]);
}

static void write_records(emd_writer *writer, const job *work)
{
    const model_set *set = &work->set;
    const emd_rows *table = emd_reader_rows(work->reader);
    for (const emd_comment *c = table->comments; c < table->comments + table->comment_count; c++)
        if (c->row == 0 && emd_comment_is(c, "unit")) {
            emd_writer_record(writer, "unit");
            for (size_t i = 1; i < c->field_count; i++)
                emd_writer_field(writer, c->fields[i]);
        }
    emd_writer_record(writer, "observed");
    emd_writer_field(writer, set->names[set->observed]);
    if (set->has_groups) {
        emd_writer_record(writer, "group");
        emd_writer_field(writer, set->names[set->group]);
    }
    for (size_t m = 0; m < set->count; m++)
        if (set->models[m]->input_count > 0) {
            emd_writer_record(writer, "regressor");
            emd_writer_field(writer, set->names[set->models[m]->inputs[0]]);
            break;
        }
    for (size_t m = 0; m < set->count; m++)
        record_model(writer, set->models[m], &work->results[m]);
}

/* Name the columns and point at their values. Those that are unused are passed on as text. */
static void lay_out(emd_writer *writer, const job *work, emd_series *series)
{
    const model_set *set = &work->set;
    size_t width = 0;
    emd_writer_columns(writer, set->column_count, (const char *const *)set->names);
    for (; width < set->column_count; width++)
        series[width] = (emd_series){NULL, work->rows.columns[width], 1,
                                     set->used[width] ? NULL : emd_reader_texts(work->reader)};
    for (int column = 0; column < ADDED_COLUMNS; column++)
        for (const result *r = work->results; r < work->results + set->count; r++)
            if (r->values[column]) {
                emd_writer_column(writer, r->names[column]);
                series[width++] = (emd_series){.values = r->values[column], .stride = 1};
            }
}

static int write_predictions(cli *app, job *work)
{
    const model_set *set = &work->set;
    for (size_t c = 0; c < set->column_count; c++)
        if (emd_name_check(set->names[c], &app->err))
            return EMD_FAIL_IN(&app->err, "%s:%zu", work->rows.file,
                               emd_reader_header_line(work->reader));
    for (size_t m = 0; m < set->count; m++)
        if (predict(app, work, set->models[m], &work->results[m]))
            return -1;
    emd_series *series =
        allocate(set->column_count + ADDED_COLUMNS * set->count, sizeof *series, &app->err);
    emd_writer *writer = series ? cli_write_table(app, "predictions") : NULL;
    if (writer) {
        write_records(writer, work);
        lay_out(writer, work, series);
        emd_writer_rows(writer, work->rows.data.count, series);
    }
    free(series);
    return writer ? 0 : -1;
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
            emd_writer_number(writer, work->results[m].fit.parameters[j]);
            emd_writer_number(writer, work->results[m].fit.errors[j]);
        }
    }
    return 0;
}

static int run(cli *app, job *work)
{
    const bool predicts = work->print.index == PRINT_PREDICTIONS;
    if (work->settings.models.count == 0)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "give at least one --model; see --help");
    if (!(work->reader = cli_read_table(app, cli_operand(app, 0))) ||
        models_parse(app, &work->settings, work->reader, &work->set) ||
        models_read(app, &work->set, work->reader, predicts, &work->rows) ||
        !(work->results = allocate(work->set.count, sizeof *work->results, &app->err)))
        return -1;
    emd_progress *progress = cli_progress(app);
    for (size_t m = 0; m < work->set.count; m++) {
        if (emd_model_fit(work->set.models[m], &work->rows.data, &work->results[m].fit, &app->err))
            return EMD_FAIL_IN(&app->err, "%s", work->rows.file);
        emd_progress_add(progress, 1 / (double)work->set.count);
    }
    cli_clear_progress(app);
    for (size_t m = 0; m < work->set.count; m++)
        if (work->results[m].fit.exact)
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
    for (size_t m = 0; work.results && m < work.set.count; m++)
        for (int column = 0; column < ADDED_COLUMNS; column++) {
            deallocate(work.results[m].values[column]);
            free(work.results[m].names[column]);
        }
    free(work.results);
    model_rows_free(&work.rows);
    models_free(&work.set);
    return cli_finish(&app, status);
}
