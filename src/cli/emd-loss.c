#include "cli/cli.h"
#include "core/memory.h"
#include "table/whole.h"

#include <emd/loss_table.h>
#include <emd/number.h>
#include <emd/prediction.h>
#include <emd/random.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *observed, *scale_column, *synthetic_path;
    cli_words models;
    cli_choice loss;
    double df;
    cli_numbers scales;
    size_t synthetic_count;
    bool draw;
} settings;

/* The input, a column at a time. Each column is read once, however many models use it. */
typedef struct {
    emd_reader *reader;
    size_t *slots; /* per column of the file: its slot plus 1, or 0 */
    whole_table table;
} columns;

typedef struct {
    emd_prediction prediction;
    size_t slot, scale_slot;
    bool has_scales;
} model;

typedef struct {
    columns input;
    size_t observed_slot;
    emd_loss_table losses;
    model *models; /* beside losses.models */
} job;

static int use_column(columns *input, const char *name, size_t *slot, emd_error *err)
{
    size_t column;
    if (emd_reader_find(input->reader, name, &column, err))
        return -1;
    if (!input->slots[column]) {
        if (emd_reader_select(input->reader, column, EMD_FINITE, err))
            return -1;
        input->slots[column] = emd_reader_rows(input->reader)->width;
    }
    *slot = input->slots[column] - 1;
    return 0;
}

static int add_model(job *work, const char *name, emd_error *err)
{
    const emd_reader *reader = work->input.reader;
    size_t column;
    if (emd_reader_find(reader, name, &column, err))
        return -1;
    if (emd_loss_table_model(&work->losses, emd_reader_name(reader, column), err))
        return 0;
    return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader), emd_reader_header_line(reader));
}

/* Those named, or else those that emd-fit named, or else the numeric columns right of -y. */
static int list_models(job *work, const settings *set, emd_error *err)
{
    const emd_reader *reader = work->input.reader;
    for (size_t i = 0; i < set->models.count; i++)
        if (add_model(work, set->models.words[i], err))
            return -1;
    const bool fitted = emd_reader_record(reader, "model", NULL);
    bool past_observed = false;
    for (size_t column = 0; !set->models.count && column < emd_reader_columns(reader); column++) {
        const char *name = emd_reader_name(reader, column);
        const bool is_model = fitted ? emd_reader_record(reader, "model", name) != NULL
                                     : past_observed && !work->input.slots[column] &&
                                           emd_reader_is_series(reader, column);
        if (is_model && add_model(work, name, err))
            return -1;
        past_observed |= work->input.slots[column] == work->observed_slot + 1;
    }
    if (work->losses.count == 0)
        return EMD_FAIL(
            err, EMD_BAD_DATA,
            "%s:%zu: no column of predictions follows the observations (--models names some)",
            emd_reader_file(reader), emd_reader_header_line(reader));
    if (set->scales.count > 1 && set->scales.count != work->losses.count)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--scale: there are %zu scales for %zu models",
                        set->scales.count, work->losses.count);
    return 0;
}

static int read_positive(const emd_comment *record, const char *name, double *x, emd_error *err)
{
    const char *text = emd_comment_value(record, name);
    if (text && (emd_number_parse(text, x, err) || *x <= 0))
        return EMD_FAIL(err, EMD_BAD_DATA, "%s=%.60s is not a number above 0", name, text);
    return 0;
}

static int read_fitted_noise(const emd_comment *record, emd_prediction *noise, emd_error *err)
{
    const char *name = emd_comment_value(record, "loss");
    size_t kind = 0;
    while (name && emd_loss_names[kind] && strcmp(emd_loss_names[kind], name) != 0)
        kind++;
    if (!emd_loss_names[kind])
        return EMD_FAIL(err, EMD_BAD_DATA, "the loss \"%.60s\" is unknown", name);
    noise->loss.kind = (emd_loss_kind)kind;
    return -(read_positive(record, "df", &noise->loss.df, err) ||
             read_positive(record, "scale", &noise->scale, err));
}

/* Options win over emd-fit's record. Its scale holds only for the loss that it was fitted under. */
static int choose_noise(cli *app, const settings *set, job *work, size_t index)
{
    const emd_reader *reader = work->input.reader;
    model *m = &work->models[index];
    emd_prediction *noise = &m->prediction;
    *noise = (emd_prediction){.loss = {(emd_loss_kind)set->loss.index, set->df}, .scale = NAN};
    const char *scale_column = set->scale_column;

    const emd_comment *record = emd_reader_record(reader, "model", work->losses.models[index].name);
    emd_prediction fitted = *noise;
    if (record && read_fitted_noise(record, &fitted, &app->err))
        return EMD_FAIL_IN(&app->err, "%s:%zu", emd_reader_file(reader), record->line);
    if (!cli_given(app, "loss"))
        noise->loss.kind = fitted.loss.kind;
    if (!cli_given(app, "df"))
        noise->loss.df = fitted.loss.df;
    if (cli_given(app, "df") && noise->loss.kind != EMD_STUDENT)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--df needs --loss student");

    if (set->scales.count) {
        noise->scale = set->scales.values[index % set->scales.count];
    } else if (record && !scale_column && noise->loss.kind == fitted.loss.kind &&
               noise->loss.df == fitted.loss.df) {
        noise->scale = fitted.scale;
        scale_column = emd_comment_value(record, "scale-column");
    }
    m->has_scales = scale_column != NULL;
    return scale_column ? use_column(&work->input, emd_reader_renamed(reader, scale_column),
                                     &m->scale_slot, &app->err)
                        : 0;
}

/* Each table from emd-fit has scales of its own, which would not suit the other's rows. */
static int check_one_fit(const emd_reader *reader, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; *emd_reader_kind(reader) && i < rows->comment_count; i++)
        if (rows->comments[i].row > 0 && emd_comment_is(&rows->comments[i], "model"))
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "%s:%zu: a second fit begins, with its own noise: give emd-loss one at "
                            "a time, or give --scale",
                            emd_reader_file(reader), rows->comments[i].line);
    return 0;
}

static int take_columns(columns *input, emd_error *err)
{
    if (whole_table_read(&input->table, input->reader, err))
        return -1;
    if (input->table.count < 2)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: at least two observations are needed",
                        emd_reader_file(input->reader), whole_table_line(&input->table, 0));
    return 0;
}

static int read_input(cli *app, const settings *set, job *work)
{
    emd_error *err = &app->err;
    columns *input = &work->input;
    if (!(input->reader = cli_read_table(app, cli_operand(app, 0))) ||
        !(input->slots = allocate(emd_reader_columns(input->reader), sizeof *input->slots, err)))
        return -1;
    const emd_comment *record =
        cli_given(app, "observed") ? NULL : emd_reader_record(input->reader, "observed", NULL);
    const char *observed =
        record ? emd_reader_renamed(input->reader, record->fields[1]) : set->observed;
    size_t slot;
    if (use_column(input, observed, &work->observed_slot, err))
        return cli_given(app, "observed") ? -1 : EMD_FAIL_IN(err, "name the observations with -y");
    if ((set->scale_column && use_column(input, set->scale_column, &slot, err)) ||
        list_models(work, set, err) ||
        !(work->models = allocate(work->losses.count, sizeof *work->models, err)))
        return -1;
    for (size_t i = 0; i < work->losses.count; i++)
        if (use_column(input, work->losses.models[i].name, &work->models[i].slot, err) ||
            choose_noise(app, set, work, i))
            return -1;
    if (take_columns(input, err))
        return -1;
    return set->scales.count || set->scale_column ? 0 : check_one_fit(input->reader, err);
}

static int fail_in_model(const job *work, const char *path, size_t index, emd_error *err)
{
    return EMD_FAIL_IN(err, "%s: model \"%.100s\"", cli_input_name(path),
                       work->losses.models[index].name);
}

static int compute_observed(cli *app, job *work)
{
    const size_t n = work->input.table.count;
    double *const *values = work->input.table.columns;
    for (size_t i = 0; i < work->losses.count; i++) {
        model *m = &work->models[i];
        m->prediction.count = n;
        m->prediction.values = values[m->slot];
        m->prediction.scales = m->has_scales ? values[m->scale_slot] : NULL;
        double *losses =
            emd_losses_extend(&work->losses.models[i].sets[EMD_OBSERVED], n, &app->err);
        if (!losses ||
            emd_prediction_losses(&m->prediction, values[work->observed_slot], losses, &app->err))
            return fail_in_model(work, cli_operand(app, 0), i, &app->err);
    }
    return 0;
}

static int compute_from_noise(cli *app, const settings *set, job *work)
{
    const size_t n = set->synthetic_count;
    double *noise = allocate(n, sizeof *noise, &app->err);
    int status = noise ? 0 : -1;
    for (size_t i = 0; status == 0 && i < work->losses.count; i++) {
        const emd_prediction *prediction = &work->models[i].prediction;
        const emd_loss *loss = &prediction->loss,
                       *before = &work->models[i - (i > 0)].prediction.loss;
        emd_model_losses *sets = &work->losses.models[i];
        emd_stream stream;
        if (set->draw)
            emd_loss_noise_draws(
                loss, emd_stream_start(&stream, app->seed, "synthetic", sets->name, 0), n, noise);
        else if (i == 0 || loss->kind != before->kind || loss->df != before->df)
            emd_loss_noise_quantiles(loss, n, noise);
        double *losses = emd_losses_extend(&sets->sets[EMD_SYNTHETIC], n, &app->err);
        if (!losses || emd_prediction_synthetic_losses(prediction, n, noise, losses, &app->err))
            status = fail_in_model(work, cli_operand(app, 0), i, &app->err);
    }
    deallocate(noise);
    return status;
}

/* The file holds one or more whole replicates of the data, which become losses in place. */
static int compute_from_file(cli *app, const settings *set, job *work)
{
    emd_error *err = &app->err;
    const size_t n = work->input.table.count, dropped = emd_reader_dropped(work->input.reader);
    emd_reader *reader = cli_read_table(app, set->synthetic_path);
    if (!reader || emd_loss_table_read_columns(&work->losses, reader, EMD_SYNTHETIC, err))
        return -1;
    const size_t rows = work->losses.models[0].sets[EMD_SYNTHETIC].count;
    if (dropped || emd_reader_dropped(reader))
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: with rows dropped, its rows no longer match the data's",
                        emd_reader_file(reader));
    if (rows % n != 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: its %zu rows are not whole replicates of the data's %zu",
                        emd_reader_file(reader), rows, n);
    for (size_t i = 0; i < work->losses.count; i++)
        for (size_t first = 0; first < rows; first += n) {
            double *replicate = work->losses.models[i].sets[EMD_SYNTHETIC].values + first;
            if (emd_prediction_losses(&work->models[i].prediction, replicate, replicate, err))
                return fail_in_model(work, set->synthetic_path, i, err);
        }
    return 0;
}

static int write_losses(cli *app, const job *work)
{
    emd_writer *writer = cli_write_table(app, "losses");
    if (!writer)
        return -1;
    for (size_t i = 0; i < work->losses.count; i++) {
        const emd_prediction *prediction = &work->models[i].prediction;
        emd_writer_record(writer, "noise");
        emd_writer_field(writer, work->losses.models[i].name);
        emd_writer_setting(writer, "loss", emd_loss_names[prediction->loss.kind]);
        if (prediction->loss.kind == EMD_STUDENT)
            emd_writer_quantity(writer, "df", prediction->loss.df);
        if (!prediction->scales)
            emd_writer_quantity(writer, "scale", prediction->scale);
    }
    emd_loss_table_write(&work->losses, writer);
    return 0;
}

static int run(cli *app, const settings *set, job *work)
{
    const char *fault = set->scales.count && set->scale_column
                            ? "give --scale or --scale-column, not both"
                        : set->synthetic_path && (set->draw || cli_given(app, "synthetic-count"))
                            ? "--synthetic takes the place of --draw and --synthetic-count"
                        : set->synthetic_count < 2 || set->synthetic_count > 100000000
                            ? "--synthetic-count: it must be from 2 to 10^8"
                        : set->df < 0.1 || set->df > 1e6 ? "--df: it must be from 0.1 to 10^6"
                                                         : NULL;
    if (fault)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "%s", fault);
    return -(read_input(app, set, work) || compute_observed(app, work) ||
             (set->synthetic_path ? compute_from_file : compute_from_noise)(app, set, work) ||
             write_losses(app, work));
}

int main(int argc, char **argv)
{
    settings set = {.observed = "observed",
                    .loss = {emd_loss_names, EMD_GAUSSIAN},
                    .df = 4,
                    .synthetic_count = EMD_DEFAULT_SYNTHETIC_COUNT};
    const cli_option options[] = {
        {"observed", 'y', "COLUMN", &cli_text, &set.observed, "the observations"},
        {"models", 0, "LIST", &cli_word_list, &set.models,
         "the columns of predictions (default: those that emd-fit named, else those right of -y)"},
        {"loss", 0, "NAME", &cli_one_of, &set.loss, "the loss"},
        {"df", 0, "N", &cli_positive, &set.df, "degrees of freedom of the student loss"},
        {"scale", 0, "LIST", &cli_positive_list, &set.scales,
         "the noise scale, one for all or one per model (default: fitted)"},
        {"scale-column", 0, "COLUMN", &cli_text, &set.scale_column,
         "a noise scale for each observation"},
        {"synthetic", 0, "FILE", &cli_text, &set.synthetic_path,
         "observations that each model generated, a column per model (default: use the noise law)"},
        {"synthetic-count", 0, "N", &cli_count, &set.synthetic_count, "synthetic losses per model"},
        {"draw", 0, NULL, &cli_flag, &set.draw,
         "draw them at random, as the paper does, instead of taking exact quantiles"},
        {0}};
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
    job work = {0};
    const int status = run(&app, &set, &work);
    emd_loss_table_free(&work.losses);
    free(work.models);
    free(work.input.slots);
    whole_table_free(&work.input.table);
    return cli_finish(&app, status);
}
