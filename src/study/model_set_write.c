/* A set's predictions as a table, with the records that say how to score them. */
#include <emd/model_set.h>

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

/* The columns that a model may add. The table has all those of one sort together. */
enum { PREDICTIONS, SCALES, HELD_OUT, SORTS };
static const char *const suffixes[SORTS] = {"", ".scale", ".held_out"};

typedef struct {
    const emd_model_set *set;
    const emd_table *data;
    char **names; /* [SORTS][count], NULL where a model has no such column */
    size_t width;
    emd_series *series;
} layout;

static char **name_of(const layout *out, int sort, size_t model)
{
    return &out->names[(size_t)sort * out->set->count + model];
}

static bool is_taken(const layout *out, char *const *name)
{
    for (size_t c = 0; c < out->data->width; c++)
        if (strcmp(out->data->columns[c].name, *name) == 0)
            return true;
    for (char *const *earlier = out->names; earlier < name; earlier++)
        if (*earlier && strcmp(*earlier, *name) == 0)
            return true;
    return false;
}

static int add_column(layout *out, int sort, size_t model, const double *values, emd_error *err)
{
    const char *stem = out->set->models[model]->name;
    const size_t size = strlen(stem) + strlen(suffixes[sort]) + 1;
    char **name = name_of(out, sort, model);
    *name = allocate(size, 1, err);
    if (!*name)
        return -1;
    snprintf(*name, size, "%s%s", stem, suffixes[sort]);
    if (is_taken(out, name))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s has a column \"%.100s\" already: give the model another name",
                        out->data->file ? out->data->file : "the table", *name);
    out->series[out->width++] = (emd_series){.values = values, .stride = 1};
    return 0;
}

static int lay_out(layout *out, const emd_prediction_table *fitted,
                   const emd_prediction_table *held_out, emd_error *err)
{
    for (; out->width < out->data->width; out->width++) {
        const emd_column *column = &out->data->columns[out->width];
        if (emd_name_check(column->name, err))
            return -1;
        out->series[out->width] = (emd_series){NULL, column->values, 1, column->levels};
    }
    for (int sort = 0; sort < SORTS; sort++)
        for (size_t m = 0; m < out->set->count; m++) {
            const double *const values[SORTS] = {
                fitted->models[m].prediction.values, fitted->models[m].prediction.scales,
                held_out ? held_out->models[m].prediction.values : NULL};
            if (values[sort] && add_column(out, sort, m, values[sort], err))
                return -1;
        }
    return 0;
}

static void record_name(emd_writer *writer, const char *key, const char *name)
{
    emd_writer_record(writer, key);
    emd_writer_field(writer, name);
}

static void record_model(emd_writer *writer, const layout *out, size_t m, double scale)
{
    const emd_model *model = out->set->models[m];
    record_name(writer, "model", model->name);
    emd_writer_setting(writer, "loss", emd_loss_names[model->loss.kind]);
    if (model->loss.kind == EMD_STUDENT)
        emd_writer_quantity(writer, "df", model->loss.df);
    if (*name_of(out, SCALES, m))
        emd_writer_setting(writer, "scale-column", *name_of(out, SCALES, m));
    else
        emd_writer_quantity(writer, "scale", scale);
    if (emd_model_fits_scale(model))
        emd_writer_setting(writer, "scale-fitted", "yes");
    if (*name_of(out, HELD_OUT, m))
        emd_writer_setting(writer, "held-out", *name_of(out, HELD_OUT, m));
    record_name(writer, "parameters", model->name);
    for (size_t j = 0; j < model->parameter_count; j++)
        emd_writer_quantity(writer, model->parameters[j].name, out->set->fits[m].parameters[j]);
}

static void record_columns(emd_writer *writer, const emd_model_set *set, const emd_table *data)
{
    for (const emd_comment *c = data->comments; c < data->comments + data->comment_count; c++)
        if (c->row == 0 && emd_comment_is(c, "unit")) {
            emd_writer_record(writer, "unit");
            for (size_t i = 1; i < c->field_count; i++)
                emd_writer_field(writer, c->fields[i]);
        }
    record_name(writer, "observed", set->observed);
    if (set->group)
        record_name(writer, "group", set->group);
    for (size_t m = 0; m < set->count; m++)
        if (set->models[m]->input_count > 0) {
            record_name(writer, "regressor", set->models[m]->inputs[0]);
            break;
        }
}

int emd_model_set_write(const emd_model_set *set, const emd_table *data,
                        const emd_prediction_table *fitted, const emd_prediction_table *held_out,
                        emd_writer *writer, emd_error *err)
{
    const size_t added = SORTS * set->count;
    layout out = {set, data, allocate(added, sizeof(char *), err),
                  .series = allocate(data->width + added, sizeof(emd_series), err)};
    const int status = out.names && out.series ? lay_out(&out, fitted, held_out, err) : -1;
    if (status)
        goto done;
    record_columns(writer, set, data);
    for (size_t m = 0; m < set->count; m++)
        record_model(writer, &out, m, fitted->models[m].prediction.scale);
    for (size_t c = 0; c < data->width; c++)
        emd_writer_column(writer, data->columns[c].name);
    for (size_t i = 0; i < added; i++)
        if (out.names[i])
            emd_writer_column(writer, out.names[i]);
    emd_writer_rows(writer, data->rows, out.series);
done:
    for (size_t i = 0; out.names && i < added; i++)
        free(out.names[i]);
    free(out.names);
    free(out.series);
    return status;
}
