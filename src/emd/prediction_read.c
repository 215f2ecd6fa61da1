/* Which columns of a table are the observations, the predictions, their scales and the groups. */
#include <emd/prediction_table.h>

#include "core/memory.h"
#include "emd/scatter.h"

#include <emd/number.h>
#include <emd/table.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_SLOT SIZE_MAX

static const char held_out_suffix[] = ".held_out";

/* A slot is a place among the selected columns. */
typedef struct {
    size_t values, scales;
} model_slots;

typedef struct {
    emd_prediction_table *table;
    emd_reader *reader;
    const emd_prediction_request *request;
    size_t *slots;       /* per column: its slot plus 1, or 0. Several models may share a column. */
    model_slots *models; /* beside table->models */
    const char *observed_name;
    size_t observed_slot, scale_slot, group_slot;
} reading;

static int fail_at(const reading *job, size_t line, emd_error *err)
{
    return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(job->reader), line);
}

static int use_column(reading *job, const char *name, emd_cell_type type, const char *role,
                      size_t *slot, emd_error *err)
{
    size_t column;
    if (emd_reader_find(job->reader, name, &column, err))
        return -1;
    if (!job->slots[column]) {
        if (emd_reader_select(job->reader, column, type, err))
            return -1;
        emd_reader_set_role(job->reader, column, role);
        job->slots[column] = emd_reader_rows(job->reader)->width;
    }
    *slot = job->slots[column] - 1;
    return 0;
}

/* The column that a record such as "# group subject" names, or NULL. */
static const char *recorded_column(const emd_reader *reader, const char *key)
{
    const emd_comment *record = emd_reader_record(reader, key, NULL);
    return record && record->field_count > 1 ? emd_reader_renamed(reader, record->fields[1]) : NULL;
}

static int use_observations(reading *job, emd_error *err)
{
    const emd_prediction_request *request = job->request;
    const char *name =
        request->observed ? request->observed : recorded_column(job->reader, "observed");
    job->observed_name = name ? name : "observed";
    if (use_column(job, job->observed_name, EMD_FINITE, "the observations", &job->observed_slot,
                   err) == 0)
        return 0;
    if (!request->observed && !err->settings)
        err->settings = "observed";
    return -1;
}

static int use_shared_columns(reading *job, emd_error *err)
{
    const emd_prediction_request *request = job->request;
    if (use_observations(job, err))
        return -1;
    if (request->scale_column &&
        use_column(job, request->scale_column, EMD_FINITE, "the scale", &job->scale_slot, err))
        return -1;
    const char *group = request->group;
    if (!group && *emd_reader_kind(job->reader))
        group = recorded_column(job->reader, "group");
    if (!group)
        return 0;
    if (use_column(job, group, EMD_TEXT, "the groups", &job->group_slot, err))
        return -1;
    if (job->group_slot == job->observed_slot)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the observations cannot also be the groups");
    return 0;
}

/* For a column X.held_out, the name that X has after renaming, which may lie in `room`. For any
 * other, NULL. */
static const char *held_out_for(const emd_reader *reader, size_t column, char *room, size_t size)
{
    const char *name = emd_reader_name(reader, column);
    const size_t length = strlen(name), suffix = sizeof held_out_suffix - 1;
    if (length <= suffix || length - suffix >= size ||
        strcmp(name + length - suffix, held_out_suffix) != 0)
        return NULL;
    memcpy(room, name, length - suffix);
    room[length - suffix] = '\0';
    return emd_reader_renamed(reader, room);
}

static bool belongs_to_other_column(const emd_reader *reader, size_t column)
{
    char room[1024];
    const char *owner = held_out_for(reader, column, room, sizeof room);
    return owner && emd_reader_has(reader, owner);
}

/* The name of a model's column of held-out predictions, or NULL. */
static const char *find_held_out(const emd_reader *reader, const char *model)
{
    const emd_comment *record = emd_reader_record(reader, "model", model);
    const char *recorded = record ? emd_comment_value(record, "held-out") : NULL;
    if (recorded)
        return emd_reader_renamed(reader, recorded);
    for (size_t column = 0; column < emd_reader_columns(reader); column++) {
        char room[1024];
        const char *owner = held_out_for(reader, column, room, sizeof room);
        if (owner && strcmp(owner, model) == 0)
            return emd_reader_name(reader, column);
    }
    return NULL;
}

/* A model that is named twice counts once. */
static int add_model(reading *job, const char *name, emd_error *err)
{
    size_t column;
    if (emd_reader_find(job->reader, name, &column, err))
        return -1;
    name = emd_reader_name(job->reader, column);
    if (job->group_slot != NO_SLOT && job->slots[column] == job->group_slot + 1)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the model \"%.100s\" cannot also be the groups",
                        name);
    for (size_t i = 0; i < job->table->count; i++)
        if (strcmp(job->table->models[i].name, name) == 0)
            return 0;
    if (!emd_prediction_table_add(job->table, name, err))
        return fail_at(job, emd_reader_header_line(job->reader), err);
    return 0;
}

static int add_recorded_models(reading *job, emd_error *err)
{
    for (size_t column = 0; column < emd_reader_columns(job->reader); column++) {
        const char *name = emd_reader_name(job->reader, column);
        if (emd_reader_record(job->reader, "model", name) && add_model(job, name, err))
            return -1;
    }
    return 0;
}

static int add_remaining_columns(reading *job, emd_error *err)
{
    const emd_choice choice = {
        .role = "models", .settings = "models", .observed = job->observed_name};
    size_t count;
    const size_t *columns;
    if (emd_reader_choose(job->reader, &choice, &count, &columns, err))
        return -1;
    for (size_t i = 0; i < count; i++)
        if (!belongs_to_other_column(job->reader, columns[i]) &&
            add_model(job, emd_reader_name(job->reader, columns[i]), err))
            return -1;
    return 0;
}

static int list_models(reading *job, emd_error *err)
{
    const emd_prediction_request *request = job->request;
    for (size_t i = 0; i < request->model_count; i++)
        if (add_model(job, request->models[i], err))
            return -1;
    if (request->model_count == 0) {
        const bool recorded = emd_reader_record(job->reader, "model", NULL);
        if (recorded ? add_recorded_models(job, err) : add_remaining_columns(job, err))
            return -1;
    }
    if (job->table->count == 0) {
        return EMD_FAIL_FOR("models", err, EMD_BAD_DATA,
                            "%s:%zu: no column of predictions follows the observations",
                            emd_reader_file(job->reader), emd_reader_header_line(job->reader));
    }
    if (request->scale_count > 1 && request->scale_count != job->table->count)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "there are %zu scales, but the number of models is %zu",
                        request->scale_count, job->table->count);
    return 0;
}

static int read_positive(const emd_comment *record, const char *name, double *x, emd_error *err)
{
    const char *text = emd_comment_value(record, name);
    if (text && (emd_number_parse(text, x, err) || *x <= 0))
        return EMD_FAIL(err, EMD_BAD_DATA, "%s=%.60s is not a number above 0", name, text);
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
    if (read_positive(record, "df", &noise->loss.df, err))
        return -1;
    return read_positive(record, "scale", &noise->scale, err);
}

/* The request wins over a model's record, whose scale holds only for the loss beside it. */
static int choose_noise(reading *job, size_t index, emd_error *err)
{
    const emd_prediction_request *request = job->request;
    emd_predicted_model *model = &job->table->models[index];
    emd_loss *loss = &model->prediction.loss;
    const emd_comment *record = emd_reader_record(job->reader, "model", model->name);
    emd_prediction recorded = model->prediction;
    if (record && read_recorded_noise(record, &recorded, err))
        return fail_at(job, record->line, err);
    loss->kind = request->has_loss ? request->loss : recorded.loss.kind;
    loss->df = request->df > 0 ? request->df : recorded.loss.df;
    if (request->df > 0 && loss->kind != EMD_STUDENT)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "only the student loss has degrees of freedom");

    job->models[index].scales = job->scale_slot;
    if (request->scale_count)
        model->prediction.scale = request->scales[index % request->scale_count];
    if (request->scale_count || request->scale_column || !record ||
        loss->kind != recorded.loss.kind || loss->df != recorded.loss.df)
        return 0;

    const char *fitted = emd_comment_value(record, "scale-fitted");
    const char *column = emd_comment_value(record, "scale-column");
    model->prediction.scale = recorded.scale;
    model->refit_scale = model->held_out && fitted && strcmp(fitted, "yes") == 0;
    if (!column)
        return 0;
    return use_column(job, emd_reader_renamed(job->reader, column), EMD_FINITE, "scales",
                      &job->models[index].scales, err);
}

static int use_model(reading *job, size_t index, emd_error *err)
{
    emd_predicted_model *model = &job->table->models[index];
    const char *held_out = job->request->in_sample ? NULL : find_held_out(job->reader, model->name);
    model->held_out = held_out != NULL;
    if (use_column(job, held_out ? held_out : model->name, EMD_FINITE,
                   held_out ? "held-out predictions" : "models", &job->models[index].values, err))
        return -1;
    return choose_noise(job, index, err);
}

/* Each fit has scales of its own, which would not suit another's rows. */
static int check_one_fit(const reading *job, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(job->reader);
    if (job->request->scale_count || job->request->scale_column || !*emd_reader_kind(job->reader))
        return 0;
    for (size_t i = 0; i < rows->comment_count; i++)
        if (rows->comments[i].row > 0 && emd_comment_is(&rows->comments[i], "model")) {
            emd_error_set(err, EMD_BAD_DATA,
                          "a second fit begins, with its own noise: give one fit at a time, or "
                          "give the scale");
            return fail_at(job, rows->comments[i].line, err);
        }
    return 0;
}

static int check_groups(const reading *job, const emd_table *cells, emd_error *err)
{
    if (job->group_slot == NO_SLOT)
        return 0;
    const emd_column *column = &cells->columns[job->group_slot];
    const double *groups = column->values;
    bool varies = false;
    for (size_t i = 0; i < cells->rows; i++) {
        if (column->levels && is_missing_group(column->levels[(size_t)groups[i]])) {
            emd_error_set(err, EMD_BAD_DATA, "this row has no group");
            return fail_at(job, emd_table_line(cells, i), err);
        }
        varies |= groups[i] != groups[0];
    }
    if (!varies)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: all rows are in one group, and at least two groups are needed",
                        emd_reader_file(job->reader));
    return 0;
}

static int check_rows(const reading *job, const emd_table *cells, emd_error *err)
{
    if (cells->rows < 2) {
        emd_error_set(err, EMD_BAD_DATA, "at least two observations are needed");
        return fail_at(job, emd_table_line(cells, 0), err);
    }
    if (check_one_fit(job, err))
        return -1;
    return check_groups(job, cells, err);
}

static const double *column_in(const emd_prediction_table *table, size_t slot)
{
    return slot == NO_SLOT ? NULL : table->arrays[slot];
}

/* The table takes over the arrays. */
static int take_columns(const reading *job, emd_table *cells, emd_error *err)
{
    emd_prediction_table *table = job->table;
    table->rows = cells->rows;
    if (reserve(&table->arrays, &table->array_capacity, cells->width, sizeof *table->arrays, err))
        return -1;
    for (size_t slot = 0; slot < cells->width; slot++)
        table->arrays[table->array_count++] = emd_table_take(cells, slot);
    table->observed = column_in(table, job->observed_slot);
    table->groups = column_in(table, job->group_slot);
    table->common_scales = column_in(table, job->scale_slot);
    table->common_scale = job->request->scale_count == 1 ? job->request->scales[0] : 0;
    for (size_t i = 0; i < table->count; i++) {
        emd_prediction *prediction = &table->models[i].prediction;
        prediction->count = table->rows;
        prediction->values = column_in(table, job->models[i].values);
        prediction->scales = column_in(table, job->models[i].scales);
    }
    return 0;
}

int emd_prediction_table_read(emd_prediction_table *table, emd_reader *reader,
                              const emd_prediction_request *request, emd_error *err)
{
    int status = -1;
    reading job = {table, reader, request, .scale_slot = NO_SLOT, .group_slot = NO_SLOT};
    emd_table *cells = NULL;
    job.slots = allocate(emd_reader_columns(reader), sizeof *job.slots, err);
    if (!job.slots || use_shared_columns(&job, err) || list_models(&job, err))
        goto done;
    job.models = allocate(table->count, sizeof *job.models, err);
    if (!job.models)
        goto done;
    for (size_t i = 0; i < table->count; i++)
        if (use_model(&job, i, err))
            goto done;
    cells = emd_table_read(reader, err);
    if (!cells || check_rows(&job, cells, err))
        goto done;
    status = take_columns(&job, cells, err);
done:
    emd_table_free(cells);
    free(job.models);
    free(job.slots);
    return status;
}
