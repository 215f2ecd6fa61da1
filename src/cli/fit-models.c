#include "cli/fit-models.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/text.h"

#include <emd/held_out.h>
#include <emd/number.h>
#include <emd/radiation.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void model_options(model_settings *set, cli_option *options)
{
    set->loss = (cli_choice){emd_loss_names, EMD_GAUSSIAN};
    set->df = NAN;
    const cli_option shared[MODEL_OPTION_COUNT] = {
        {"observed", 'y', "COLUMN", &cli_text, &set->observed,
         "the observations (default: observed, else radiance)"},
        {"model", 'm', "MODEL", &cli_repeated, &set->models,
         "planck, rayleigh-jeans or 'NAME = FORMULA'; give one for each model"},
        {"start", 0, "NAME=X,...", &cli_repeated_list, &set->starts,
         "starting values; MODEL:NAME=X is for one model"},
        {"fix", 0, "NAME=X,...", &cli_repeated_list, &set->fixed,
         "hold parameters at these values"},
        {"loss", 0, "NAME", &cli_one_of, &set->loss, "the noise and its loss"},
        {"df", 0, "X", &cli_positive, &set->df,
         "degrees of freedom of the student loss (default: 4)"},
        {"scale", 0, "FORMULA", &cli_text, &set->scale, "the noise scale (default: sigma)"},
        {"wavelength", 'x', "COLUMN", &cli_text, &set->wavelength,
         "wavelengths in um for the two laws (default: lambda_um)"},
        {"group", 0, "COLUMN", &cli_text, &set->group,
         "subjects, runs or sites, whose rows are held out together"},
        {"in-sample", 0, NULL, &cli_flag, &set->in_sample, "make no held-out predictions"}};
    memcpy(options, shared, sizeof shared);
}

/* [MODEL:]NAME=VALUE. A plain number is a fixed distribution. */
typedef struct {
    char text[256];
    const char *model, *name;
    emd_distribution value;
} assignment;

static char *trimmed(char *text)
{
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
        *--end = 0;
    return text + strspn(text, " ");
}

static int read_assignment(const char *option, const char *word, assignment *a, emd_error *err)
{
    const char *equals = strrchr(word, '=');
    if (!equals || (size_t)(equals - word) >= sizeof a->text)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--%s: \"%.100s\" is not of the form NAME=VALUE",
                        option, word);
    snprintf(a->text, sizeof a->text, "%.*s", (int)(equals - word), word);
    char *colon = strrchr(a->text, ':');
    if (colon)
        *colon = 0;
    a->name = trimmed(colon ? colon + 1 : a->text);
    a->model = colon ? trimmed(a->text) : NULL;
    a->value.family = EMD_FIXED;
    return (strcmp(option, "prior") == 0 ? emd_distribution_parse(equals + 1, &a->value, err)
                                         : emd_number_parse(equals + 1, &a->value.a, err))
               ? EMD_FAIL_IN(err, "--%s", option)
               : 0;
}

static int refuse_unused(const char *option, const char *word, emd_error *err)
{
    return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--%s: \"%.100s\" names no free parameter of a model",
                    option, word);
}

/* Starting values or priors. One that is meant for a single model overrides one for all. */
static int assign(const char *option, const cli_words *words, model_set *models, emd_error *err)
{
    for (int specific = 0; specific <= 1; specific++)
        for (size_t w = 0; w < words->count; w++) {
            assignment a;
            if (read_assignment(option, words->words[w], &a, err))
                return -1;
            const bool is_prior = strcmp(option, "prior") == 0;
            if (is_prior && a.value.family == EMD_FIXED)
                return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--prior: to hold a parameter, use --fix");
            bool used = specific != (a.model != NULL);
            for (size_t m = 0; specific == (a.model != NULL) && m < models->count; m++) {
                emd_parameter *parameter = emd_model_parameter(models->models[m], a.name);
                if (!parameter || (a.model && strcmp(a.model, models->models[m]->name) != 0))
                    continue;
                used = true;
                parameter->has_prior |= is_prior;
                if (is_prior)
                    parameter->prior = a.value;
                else
                    parameter->start = a.value.a;
            }
            if (!used)
                return refuse_unused(option, words->words[w], err);
        }
    return 0;
}

static int find_wavelength(const model_settings *set, const emd_reader *reader,
                           const model_set *models, size_t *column, emd_error *err)
{
    if (!set->wavelength && !emd_reader_has(reader, "lambda_um")) {
        size_t others = 0;
        for (size_t c = 0; c < models->column_count; c++)
            if (c != models->observed && emd_reader_is_series(reader, c)) {
                *column = c;
                others++;
            }
        if (others == 1)
            return 0;
        if (others == 0 &&
            emd_reader_has(reader, "X")) /* whole numbers, which look like R's rows */
            return emd_reader_find(reader, "X", column, err);
    }
    return emd_reader_find(reader, set->wavelength ? set->wavelength : "lambda_um", column, err);
}

static emd_model *parse_model(const char *text, const model_settings *set, const emd_reader *reader,
                              const model_set *models, const emd_model_setup *setup, emd_error *err)
{
    for (emd_radiation_law law = 0; emd_radiation_law_names[law]; law++) {
        size_t column;
        if (strcasecmp(text, emd_radiation_law_names[law]) == 0)
            return find_wavelength(set, reader, models, &column, err)
                       ? NULL
                       : emd_radiation_model(law, models->names[column], setup, err);
    }
    if (strchr(text, '='))
        return emd_model_parse(text, setup, err);
    emd_error_set(err, EMD_BAD_ARGUMENT,
                  "--model: \"%.100s\" is not planck, rayleigh-jeans or 'NAME = FORMULA'", text);
    return NULL;
}

/* Is this the text of the model with that name? */
static bool defines(const char *text, const char *name)
{
    text += strspn(text, " \t");
    if (strncmp(text, name, strlen(name)) != 0)
        return false;
    text += strlen(name);
    text += strspn(text, " \t");
    return !*text || *text == '=';
}

/* Each model's text is parsed with the constants that are meant for it. */
static int add_models(const model_settings *set, const emd_reader *reader, const assignment *fixed,
                      model_set *models, emd_error *err)
{
    emd_constant constants[CLI_MOST_ITEMS];
    bool used[CLI_MOST_ITEMS] = {0};
    const emd_model_setup setup = {
        .column_count = models->column_count,
        .columns = (const char *const *)models->names,
        .constant_count = set->fixed.count,
        .constants = constants,
        .scale = set->scale,
        .observed = models->names[models->observed],
        .loss = {(emd_loss_kind)set->loss.index, isnan(set->df) ? 4 : set->df}};
    while (models->count < set->models.count) {
        const char *text = set->models.words[models->count];
        for (size_t i = 0; i < set->fixed.count; i++)
            constants[i] = (emd_constant){
                !fixed[i].model || defines(text, fixed[i].model) ? fixed[i].name : "",
                fixed[i].value.a};
        emd_model *model = parse_model(text, set, reader, models, &setup, err);
        if (!model)
            return -1;
        models->models[models->count++] = model;
        for (size_t i = 0; i < set->fixed.count; i++)
            used[i] |= model->constants_used[i];
    }
    for (size_t i = 0; i < set->fixed.count; i++)
        if (!used[i])
            return refuse_unused("fix", set->fixed.words[i], err);
    return 0;
}

static int check_models(model_set *models, emd_error *err)
{
    for (size_t m = 0; m < models->count; m++) {
        const emd_model *model = models->models[m];
        for (size_t other = 0; other < m; other++)
            if (strcmp(models->models[other]->name, model->name) == 0)
                return EMD_FAIL(err, EMD_BAD_ARGUMENT, "two models are named \"%.100s\"",
                                model->name);
        for (size_t i = 0; i < model->input_count; i++) {
            if (model->inputs[i] == models->observed)
                return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                                "model \"%.100s\" reads \"%.100s\", which it is to predict",
                                model->name, models->names[models->observed]);
            models->used[model->inputs[i]] = true;
        }
    }
    models->used[models->observed] = true;
    return 0;
}

static int take_columns(const model_settings *set, const emd_reader *reader, model_set *models,
                        emd_error *err)
{
    const char *observed =
        set->observed                                                               ? set->observed
        : !emd_reader_has(reader, "observed") && emd_reader_has(reader, "radiance") ? "radiance"
                                                                                    : "observed";
    if (emd_reader_find(reader, observed, &models->observed, err))
        return set->observed ? -1 : EMD_FAIL_IN(err, "name the observations with -y");
    models->has_groups = set->group != NULL;
    if (set->group && emd_reader_find(reader, set->group, &models->group, err))
        return EMD_FAIL_IN(err, "--group");
    const size_t count = emd_reader_columns(reader);
    if (!(models->names = allocate(count, sizeof *models->names, err)) ||
        !(models->used = allocate(count, sizeof *models->used, err)))
        return -1;
    for (; models->column_count < count; models->column_count++) {
        const char *name = emd_reader_name(reader, models->column_count);
        if (!(models->names[models->column_count] = copy_text(name, strlen(name), err)))
            return -1;
    }
    return 0;
}

int models_parse(cli *app, const model_settings *set, const emd_reader *reader, model_set *models)
{
    emd_error *err = &app->err;
    if (!isnan(set->df) && set->loss.index != EMD_STUDENT)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--df needs --loss student");
    assignment *fixed = allocate(set->fixed.count, sizeof *fixed, err);
    int status = fixed ? take_columns(set, reader, models, err) : -1;
    for (size_t i = 0; status == 0 && i < set->fixed.count; i++)
        status = read_assignment("fix", set->fixed.words[i], &fixed[i], err);
    if (status == 0)
        status = add_models(set, reader, fixed, models, err);
    free(fixed);
    return status || check_models(models, err) || assign("start", &set->starts, models, err) ||
                   assign("prior", &set->priors, models, err)
               ? -1
               : 0;
}

static bool is_group(const model_set *models, size_t column)
{
    return models->has_groups && column == models->group;
}

static bool is_needed(const model_set *models, size_t column)
{
    return models->used[column] || is_group(models, column);
}

/* Equal labels have equal cells in EMD_TEXT. */
static emd_cell_type cell_type(const model_set *models, size_t column)
{
    if (models->used[column])
        return EMD_FINITE;
    return is_group(models, column) ? EMD_TEXT : EMD_VERBATIM;
}

static int check_labels(const model_set *models, const emd_reader *reader, const model_rows *rows,
                        emd_error *err)
{
    for (size_t i = 0; !models->used[models->group] && i < rows->data.count; i++)
        if (!*emd_reader_text(reader, rows->groups[i]))
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: column \"%.100s\": the row has no group",
                            rows->file, whole_table_line(&rows->table, i),
                            models->names[models->group]);
    return 0;
}

int models_read(cli *app, const model_set *models, emd_reader *reader, bool pass_on,
                model_rows *rows)
{
    emd_error *err = &app->err;
    for (size_t c = 0; c < models->column_count; c++) {
        int status = 0;
        if (pass_on)
            status = emd_reader_select(reader, c, cell_type(models, c), err);
        else if (is_needed(models, c))
            status = emd_reader_select_named(reader, models->names[c], cell_type(models, c), err);
        if (status)
            return -1;
    }
    const char *file = emd_reader_file(reader);
    if (whole_table_read(&rows->table, reader, err) ||
        !(rows->file = copy_text(file, strlen(file), err)) ||
        !(rows->columns = allocate(models->column_count, sizeof *rows->columns, err)))
        return -1;
    for (size_t c = 0, slot = 0; c < models->column_count; c++)
        if (pass_on || is_needed(models, c))
            rows->columns[c] = rows->table.columns[slot++];
    rows->data = (emd_data){rows->table.count, rows->columns[models->observed], rows->columns};
    if (!models->has_groups)
        return 0;
    rows->groups = rows->columns[models->group];
    return check_labels(models, reader, rows, err);
}

typedef struct {
    const emd_model *model;
    const model_rows *rows;
    const double *values, *scales;
} predicted;

static int check_predictions(void *context, size_t first, size_t count, emd_error *err)
{
    const predicted *p = context;
    for (size_t i = first; i < first + count; i++)
        if (!isfinite(p->values[i]) || (p->scales && !(p->scales[i] > 0 && isfinite(p->scales[i]))))
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: model \"%.100s\" has no %s here",
                            p->rows->file, whole_table_line(&p->rows->table, i), p->model->name,
                            isfinite(p->values[i]) ? "positive noise scale" : "finite prediction");
    return 0;
}

int models_predict(cli *app, const emd_model *model, const double *parameters,
                   const model_rows *rows, double *predictions, double *scales)
{
    if (emd_model_predict(model, parameters, &rows->data, predictions, scales, &app->err))
        return -1;
    return run_blocks(rows->data.count, check_predictions,
                      &(predicted){model, rows, predictions, scales}, &app->err);
}

int models_hold_out(cli *app, const emd_model *model, const double *parameters,
                    const model_rows *rows, double *predictions)
{
    emd_held_out_report report;
    if (emd_model_predict_held_out(model, parameters, &rows->data, rows->groups, predictions,
                                   &report, &app->err)) {
        if (report.failed_row == rows->data.count)
            return -1;
        append_text(app->err.message, sizeof app->err.message,
                    "; give --in-sample to do without held-out predictions");
        return EMD_FAIL_IN(&app->err, "%s:%zu", rows->file,
                           whole_table_line(&rows->table, report.failed_row));
    }
    if (report.split_groups > 0)
        cli_warn(app,
                 "model \"%s\": in %zu group%s, which a parameter belongs to, rows were held out "
                 "one at a time",
                 model->name, report.split_groups, report.split_groups == 1 ? "" : "s");
    return 0;
}

void model_rows_free(model_rows *rows)
{
    whole_table_free(&rows->table);
    free(rows->columns);
    free(rows->file);
}

void models_free(model_set *models)
{
    for (size_t m = 0; m < models->count; m++)
        emd_model_free(models->models[m]);
    for (size_t c = 0; c < models->column_count; c++)
        free(models->names[c]);
    free(models->names);
    free(models->used);
}
