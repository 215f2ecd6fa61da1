#include "emd/prediction_columns.h"

#include "core/memory.h"

#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 1024 };

static const row_source no_source = {NO_SLOT, NAN};

/* A column with such an ending belongs to the column that has the rest of its name. */
static const char *const endings[] = {".held_out", ".scale",   ".trials",  ".low",
                                      ".high",     ".new_low", ".new_high"};

static int fail_at(const column_plan *plan, size_t line, emd_error *err)
{
    return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(plan->reader), line);
}

/* Groups are read as text, and all else as numbers. */
static int use_column(column_plan *plan, const char *name, const char *role, row_source *source,
                      emd_error *err)
{
    size_t column;
    if (emd_reader_find(plan->reader, name, &column, err))
        return -1;
    const bool is_group = source == &plan->groups;
    if (plan->slots[column] && (is_group || plan->slots[column] - 1 == plan->groups.slot))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "the column \"%.100s\" holds numbers that are used, and cannot also be the "
                        "groups",
                        name);
    if (!plan->slots[column]) {
        if (emd_reader_select(plan->reader, column, is_group ? EMD_TEXT : EMD_FINITE, err))
            return -1;
        emd_reader_set_role(plan->reader, column, role);
        plan->slots[column] = emd_reader_rows(plan->reader)->width;
    }
    *source = (row_source){plan->slots[column] - 1, NAN};
    return 0;
}

/* The column that was requested, or else named in a record of ours such as "# group subject". */
static const char *requested_or_recorded(const column_plan *plan, const char *requested,
                                         const char *key)
{
    const emd_comment *record = emd_reader_record(plan->reader, key, NULL);
    if (requested || !*emd_reader_kind(plan->reader) || !record || record->field_count < 2)
        return requested;
    return emd_reader_renamed(plan->reader, record->fields[1]);
}

/* Replace each name by the one that its column has, which may differ in letter case. */
static int use_outputs(column_plan *plan, size_t count, const char **names, emd_error *err)
{
    plan->observed = allocate(count, sizeof *plan->observed, err);
    if (!plan->observed)
        return -1;
    for (size_t k = 0; k < count; k++) {
        size_t column;
        if (emd_reader_find(plan->reader, names[k], &column, err))
            return -1;
        if (plan->slots[column])
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the output \"%.100s\" is named twice",
                            names[k]);
        names[k] = emd_reader_name(plan->reader, column);
        if (use_column(plan, names[k], "the observations", &plan->observed[k], err))
            return -1;
    }
    return emd_prediction_table_name_outputs(plan->table, count, names, err);
}

static int use_observations(column_plan *plan, emd_error *err)
{
    const emd_comment *record = emd_reader_record(plan->reader, "observed", NULL);
    const size_t recorded = record ? record->field_count - 1 : 0;
    const char *requested = plan->request->observed, *given = requested ? requested : "observed";
    char *list = copy_text(given, strlen(given), err);
    const char **names = allocate(larger(recorded, strlen(given) + 1), sizeof *names, err);
    size_t count = 0;
    int status = -1;
    if (!list || !names)
        goto done;
    for (; !requested && count < recorded; count++)
        names[count] = emd_reader_renamed(plan->reader, record->fields[count + 1]);
    const char *separators = emd_reader_has(plan->reader, given) ? "" : ",";
    for (char *rest = count ? NULL : list; rest; count++)
        names[count] = strsep(&rest, separators);
    plan->bracketed = count > 1 || recorded > 1;
    status = use_outputs(plan, count, names, err);
    if (status && !requested && !err->settings)
        err->settings = "observed";
done:
    free(names);
    free(list);
    return status;
}

static bool wants_trials(const emd_prediction_request *request)
{
    for (size_t i = 0; i < request->loss_count; i++)
        if (emd_loss_law(&(emd_loss){.kind = request->losses[i]}).type->has_trials)
            return true;
    return false;
}

static int use_common_trials(column_plan *plan, emd_error *err)
{
    const char *name = plan->request->trials;
    if (!name && wants_trials(plan->request) && emd_reader_has(plan->reader, "trials"))
        name = "trials";
    if (!name)
        return 0;
    double number;
    if (emd_reader_has(plan->reader, name) || emd_number_parse(name, &number, err))
        return use_column(plan, name, "the trials", &plan->common_trials, err);
    if (!(number >= 1 && number == floor(number)))
        return EMD_FAIL_FOR("trials", err, EMD_BAD_ARGUMENT, "%.60s is no number of trials", name);
    plan->common_trials.constant = number;
    return 0;
}

static int use_shared_columns(column_plan *plan, emd_error *err)
{
    const emd_prediction_request *request = plan->request;
    if (use_observations(plan, err) || use_common_trials(plan, err))
        return -1;
    if (request->scale_column &&
        use_column(plan, request->scale_column, "the scale", &plan->common_scales, err))
        return -1;
    const char *censored = requested_or_recorded(plan, request->censored, "censored");
    if (censored && use_column(plan, censored, "the marks of censoring", &plan->censored, err))
        return -1;
    const char *group = requested_or_recorded(plan, request->group, "group");
    return group ? use_column(plan, group, "the groups", &plan->groups, err) : 0;
}

/* If the name has that ending, copy the rest of it to `stem`. */
static bool strip_ending(const char *name, const char *ending, char stem[NAME_BYTES])
{
    const size_t length = strlen(name), cut = strlen(ending);
    if (length <= cut || length - cut >= NAME_BYTES || strcmp(name + length - cut, ending) != 0)
        return false;
    snprintf(stem, NAME_BYTES, "%.*s", (int)(length - cut), name);
    return true;
}

static bool belongs_to_other_column(const emd_reader *reader, const char *name)
{
    char stem[NAME_BYTES];
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strip_ending(name, endings[i], stem) &&
            emd_reader_has(reader, emd_reader_renamed(reader, stem)))
            return true;
    return false;
}

/* The column that belongs to `owner` and has that ending; or NULL. It follows a renaming. */
static const char *find_companion(const emd_reader *reader, const char *owner, const char *ending)
{
    char stem[NAME_BYTES];
    for (size_t column = 0; column < emd_reader_columns(reader); column++) {
        const char *name = emd_reader_name(reader, column);
        if (strip_ending(name, ending, stem) &&
            strcmp(emd_reader_renamed(reader, stem), owner) == 0)
            return name;
    }
    return NULL;
}

/* The column that a setting of the record names; or NULL. */
static const char *recorded_column(const emd_reader *reader, const emd_comment *record,
                                   const char *setting)
{
    const char *name = record ? emd_comment_value(record, setting) : NULL;
    return name ? emd_reader_renamed(reader, name) : NULL;
}

/* The name of the column with a model's predictions of an output, which the reader owns; or NULL.
 */
static const char *find_predictions(const column_plan *plan, const char *model, size_t output,
                                    emd_error *err)
{
    char name[NAME_BYTES];
    if (plan->bracketed)
        snprintf(name, sizeof name, "%s[%s]", model, plan->table->outputs[output]);
    size_t column;
    if (emd_reader_find(plan->reader, plan->bracketed ? name : model, &column, err))
        return NULL;
    return emd_reader_name(plan->reader, column);
}

/* Add the model whose predictions of the first output are in that column, if it is such a column.
 * A model that is named twice counts once. */
static int add_model(column_plan *plan, const char *column, emd_error *err)
{
    char ending[NAME_BYTES], stem[NAME_BYTES];
    snprintf(ending, sizeof ending, "[%s]", plan->table->outputs[0]);
    if (plan->bracketed && !strip_ending(column, ending, stem))
        return 0;
    const char *name = plan->bracketed ? stem : column;
    for (size_t i = 0; i < plan->table->count; i++)
        if (strcmp(plan->table->models[i].name, name) == 0)
            return 0;
    if (!emd_prediction_table_add(plan->table, name, err))
        return fail_at(plan, emd_reader_header_line(plan->reader), err);
    return 0;
}

static int add_requested_models(column_plan *plan, emd_error *err)
{
    for (size_t i = 0; i < plan->request->model_count; i++) {
        const char *column = find_predictions(plan, plan->request->models[i], 0, err);
        if (!column || add_model(plan, column, err))
            return -1;
    }
    return 0;
}

static int add_marked_models(column_plan *plan, bool by_record, emd_error *err)
{
    for (size_t column = 0; column < emd_reader_columns(plan->reader); column++) {
        const char *name = emd_reader_name(plan->reader, column);
        if (by_record && !emd_reader_record(plan->reader, "model", name))
            continue;
        if (add_model(plan, name, err))
            return -1;
    }
    return 0;
}

static int add_remaining_columns(column_plan *plan, emd_error *err)
{
    const emd_choice choice = {
        .role = "models", .settings = "models", .observed = plan->table->outputs[0]};
    size_t count;
    const size_t *columns;
    if (emd_reader_choose(plan->reader, &choice, &count, &columns, err))
        return -1;
    for (size_t i = 0; i < count; i++) {
        const char *name = emd_reader_name(plan->reader, columns[i]);
        if (!belongs_to_other_column(plan->reader, name) && add_model(plan, name, err))
            return -1;
    }
    return 0;
}

static int list_models(column_plan *plan, emd_error *err)
{
    const bool recorded = emd_reader_record(plan->reader, "model", NULL);
    int status;
    if (plan->request->model_count)
        status = add_requested_models(plan, err);
    else if (recorded || plan->bracketed)
        status = add_marked_models(plan, recorded, err);
    else
        status = add_remaining_columns(plan, err);
    if (status || plan->table->count > 0)
        return status;
    if (plan->bracketed)
        emd_error_set(err, EMD_BAD_DATA, "no column of predictions is named MODEL[%.100s]",
                      plan->table->outputs[0]);
    else
        emd_error_set(err, EMD_BAD_DATA, "no column of predictions follows the observations");
    err->settings = "models";
    return fail_at(plan, emd_reader_header_line(plan->reader), err);
}

static int check_list(const column_plan *plan, size_t count, const char *items, emd_error *err)
{
    if (count > 1 && count != plan->table->count)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "there are %zu %s, but the number of models is %zu",
                        count, items, plan->table->count);
    return 0;
}

static int read_recorded_noise(const emd_comment *record, emd_prediction *noise, emd_error *err)
{
    const char *name = emd_comment_value(record, "loss");
    size_t kind = 0;
    while (name && emd_loss_names[kind] && strcmp(emd_loss_names[kind], name) != 0)
        kind++;
    if (!emd_loss_names[kind])
        return EMD_FAIL(err, EMD_BAD_DATA, "the loss \"%.60s\" is unknown", name);
    noise->loss.kind = (emd_loss_kind)kind;
    const char *df = emd_comment_value(record, "df"), *scale = emd_comment_value(record, "scale");
    if (df && (emd_number_parse(df, &noise->loss.df, err) || noise->loss.df <= 0))
        return EMD_FAIL(err, EMD_BAD_DATA, "df=%.60s is not a number above 0", df);
    const bool may_be_zero = emd_loss_law(&noise->loss).type->allows_zero_scale;
    if (scale && (emd_number_parse(scale, &noise->scale, err) || noise->scale < 0 ||
                  (noise->scale == 0 && !may_be_zero)))
        return EMD_FAIL(err, EMD_BAD_DATA, "scale=%.60s is not a number above 0", scale);
    return 0;
}

/* One model's predictions of one output. */
typedef struct {
    size_t model, output;
    const char *column;
    const emd_comment *record; /* from the fit that made them, or NULL */
    emd_prediction recorded;   /* the loss and the scale in that */
} prediction_column;

static row_source *source_of(const column_plan *plan, const prediction_column *at, int kind)
{
    return &model_sources(plan, at->model, kind)[at->output];
}

static int use_values(column_plan *plan, const prediction_column *at, emd_error *err)
{
    emd_predicted_model *model = &plan->table->models[at->model];
    const char *held_out = recorded_column(plan->reader, at->record, "held-out");
    if (!held_out)
        held_out = find_companion(plan->reader, at->column, ".held_out");
    if (plan->request->in_sample)
        held_out = NULL;
    if (at->output > 0 && model->held_out != (held_out != NULL))
        return EMD_FAIL_FOR("in-sample", err, EMD_BAD_DATA,
                            "%s: model \"%.100s\" has held-out predictions of some outputs only",
                            emd_reader_file(plan->reader), model->name);
    model->held_out = held_out != NULL;

    /* Whole numbers make the reader doubt a column of "models", but are no surprise here. */
    const emd_law law = emd_loss_law(&model->prediction.loss);
    const char *role = emd_law_is_discrete(&law) ? "models of counts" : "models";
    if (plan->request->keeps_fitted &&
        use_column(plan, at->column, role, source_of(plan, at, FITTED), err))
        return -1;
    return use_column(plan, held_out ? held_out : at->column,
                      held_out ? "held-out predictions" : role, source_of(plan, at, PREDICTED),
                      err);
}

/* The request wins over a model's record, whose scale holds only for the loss beside it. */
static int use_scales(column_plan *plan, const prediction_column *at, emd_error *err)
{
    const emd_prediction_request *request = plan->request;
    emd_predicted_model *model = &plan->table->models[at->model];
    const emd_loss *loss = &model->prediction.loss;
    row_source *scales = source_of(plan, at, SCALES);
    if (request->scale_count || request->scale_column) {
        *scales = plan->common_scales;
        if (request->scale_count)
            scales->constant = request->scales[at->model % request->scale_count];
        return 0;
    }
    const char *column = find_companion(plan->reader, at->column, ".scale");
    if (at->record) {
        if (loss->kind != at->recorded.loss.kind || loss->df != at->recorded.loss.df)
            return 0;
        const char *fitted = emd_comment_value(at->record, "scale-fitted");
        model->scale_was_fitted = fitted && strcmp(fitted, "yes") == 0;
        model->refit_scale = model->held_out && model->scale_was_fitted;
        scales->constant = at->recorded.scale;
        column = recorded_column(plan->reader, at->record, "scale-column");
    }
    return column ? use_column(plan, column, "scales", scales, err) : 0;
}

static int use_trials(column_plan *plan, const prediction_column *at, emd_error *err)
{
    row_source *trials = source_of(plan, at, TRIALS);
    const char *column = find_companion(plan->reader, at->column, ".trials");
    if (column && !plan->request->trials)
        return use_column(plan, column, "the trials", trials, err);
    *trials = plan->common_trials;
    return 0;
}

static int use_prediction(column_plan *plan, size_t index, size_t output, emd_error *err)
{
    const emd_prediction_request *request = plan->request;
    emd_predicted_model *model = &plan->table->models[index];
    prediction_column at = {index, output, find_predictions(plan, model->name, output, err),
                            .recorded = {.loss = {EMD_GAUSSIAN, EMD_DEFAULT_DF}, .scale = NAN}};
    if (!at.column)
        return -1;
    at.record = emd_reader_record(plan->reader, "model", at.column);
    if (at.record && read_recorded_noise(at.record, &at.recorded, err))
        return fail_at(plan, at.record->line, err);

    const bool is_constant = at.record && emd_comment_value(at.record, "constant");
    model->is_constant = is_constant && (output == 0 || model->is_constant);

    emd_loss *loss = &model->prediction.loss;
    *loss = at.recorded.loss;
    if (request->loss_count)
        loss->kind = request->losses[index % request->loss_count];
    if (request->df > 0 && loss->kind == EMD_STUDENT)
        loss->df = request->df;
    const emd_law law = emd_loss_law(loss);
    if (use_values(plan, &at, err))
        return -1;
    if (emd_law_has_scale(&law) && use_scales(plan, &at, err))
        return -1;
    return law.type->has_trials ? use_trials(plan, &at, err) : 0;
}

/* A setting that no model can use is likely to be a slip, such as a forgotten loss. */
static int check_settings_are_used(const column_plan *plan, emd_error *err)
{
    const emd_prediction_request *request = plan->request;
    bool student = false, scale = false, trials = false, discrete = false;
    for (size_t i = 0; i < plan->table->count; i++) {
        const emd_loss *loss = &plan->table->models[i].prediction.loss;
        const emd_law law = emd_loss_law(loss);
        student |= loss->kind == EMD_STUDENT;
        scale |= emd_law_has_scale(&law);
        trials |= law.type->has_trials;
        discrete |= emd_law_is_discrete(&law);
    }
    const char *fault = NULL;
    if (request->df > 0 && !student)
        fault = "only the student loss has degrees of freedom";
    else if ((request->scale_count || request->scale_column) && !scale)
        fault = "the poisson and binomial losses have no scale";
    else if (request->trials && !trials)
        fault = "only the binomial loss has trials";
    else if (request->clip > 0 && !discrete)
        fault = "only predictions under the binomial, poisson and negbin losses are clipped";
    return fault ? EMD_FAIL_FOR("loss", err, EMD_BAD_ARGUMENT, "%s", fault) : 0;
}

row_source *model_sources(const column_plan *plan, size_t model, int kind)
{
    return plan->models + (model * MODEL_SOURCES + (size_t)kind) * plan->table->output_count;
}

int plan_columns(column_plan *plan, emd_error *err)
{
    const emd_prediction_table *table = plan->table;
    plan->groups = plan->censored = plan->common_scales = plan->common_trials = no_source;
    plan->slots = allocate(emd_reader_columns(plan->reader), sizeof *plan->slots, err);
    if (!plan->slots || use_shared_columns(plan, err) || list_models(plan, err))
        return -1;
    if (check_list(plan, plan->request->scale_count, "scales", err) ||
        check_list(plan, plan->request->loss_count, "losses", err))
        return -1;
    const size_t sources = table->count * MODEL_SOURCES * table->output_count;
    plan->models = allocate(sources, sizeof *plan->models, err);
    if (!plan->models)
        return -1;
    for (size_t i = 0; i < sources; i++)
        plan->models[i] = no_source;
    for (size_t i = 0; i < table->count; i++)
        for (size_t k = 0; k < table->output_count; k++)
            if (use_prediction(plan, i, k, err))
                return -1;
    return check_settings_are_used(plan, err);
}

void column_plan_free(column_plan *plan)
{
    free(plan->observed);
    free(plan->models);
    free(plan->slots);
}
