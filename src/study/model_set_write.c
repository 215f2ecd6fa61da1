/* A set's predictions as a table, with the records that say how to score them. */
#include <emd/model_set.h>

#include "core/memory.h"
#include "core/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The columns that a model may add for each output. The table has all those of one sort together.
 */
enum { PREDICTIONS, SCALES, TRIALS, HELD_OUT, SORTS };
static const char *const suffixes[SORTS] = {"", ".scale", ".trials", ".held_out"};

typedef struct {
    const emd_model_set *set;
    const emd_table *data;
    const emd_prediction_table *fitted, *held_out;
    size_t outputs;
    char **names; /* [SORTS][models][outputs], NULL where a model has no such column */
    size_t width;
    emd_series *series;
} layout;

static char **name_of(const layout *out, int sort, size_t model, size_t output)
{
    return &out->names[((size_t)sort * out->set->count + model) * out->outputs + output];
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

static emd_prediction part_of(const emd_prediction_table *table, size_t model, size_t output)
{
    if (!table)
        return (emd_prediction){0};
    return emd_prediction_table_part(table, &table->models[model].prediction, output);
}

/* Add the column if the model has it. */
static int add_column(layout *out, int sort, size_t model, size_t output, emd_error *err)
{
    const emd_prediction fitted = part_of(out->fitted, model, output);
    const double *const sorts[SORTS] = {fitted.values, fitted.scales, fitted.trials,
                                        part_of(out->held_out, model, output).values};
    const double *values = sorts[sort];
    if (!values)
        return 0;
    const emd_model *source = out->set->models[model];
    const size_t size = strlen(source->name) + strlen(source->outputs[output]) +
                        strlen(suffixes[sort]) + sizeof "[]";
    char **name = name_of(out, sort, model, output);
    *name = allocate(size, 1, err);
    if (!*name)
        return -1;
    if (out->outputs > 1)
        snprintf(*name, size, "%s[%s]%s", source->name, source->outputs[output], suffixes[sort]);
    else
        snprintf(*name, size, "%s%s", source->name, suffixes[sort]);
    if (is_taken(out, name))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s has a column \"%.100s\" already: give the model another name",
                        out->data->file ? out->data->file : "the table", *name);
    out->series[out->width++] = (emd_series){.values = values, .stride = 1};
    return 0;
}

static int lay_out(layout *out, emd_error *err)
{
    for (; out->width < out->data->width; out->width++) {
        const emd_column *column = &out->data->columns[out->width];
        if (emd_name_check(column->name, err))
            return -1;
        out->series[out->width] = (emd_series){NULL, column->values, 1, column->levels};
    }
    for (int sort = 0; sort < SORTS; sort++)
        for (size_t m = 0; m < out->set->count; m++)
            for (size_t k = 0; k < out->outputs; k++)
                if (add_column(out, sort, m, k, err))
                    return -1;
    return 0;
}

static void record_name(emd_writer *writer, const char *key, const char *name)
{
    emd_writer_record(writer, key);
    emd_writer_field(writer, name);
}

/* How to score a column of predictions. */
static void record_noise(emd_writer *writer, const layout *out, size_t m, size_t output)
{
    const emd_loss *loss = &out->set->models[m]->loss;
    const char *scales = *name_of(out, SCALES, m, output);
    const char *held_out = *name_of(out, HELD_OUT, m, output);
    const emd_prediction fitted = part_of(out->fitted, m, output);
    record_name(writer, "model", *name_of(out, PREDICTIONS, m, output));
    emd_writer_setting(writer, "loss", emd_loss_names[loss->kind]);
    if (loss->kind == EMD_STUDENT)
        emd_writer_quantity(writer, "df", loss->df);
    if (scales)
        emd_writer_setting(writer, "scale-column", scales);
    else if (!isnan(fitted.scale))
        emd_writer_quantity(writer, "scale", fitted.scale);
    if ((held_out ? out->held_out : out->fitted)->models[m].scale_was_fitted)
        emd_writer_setting(writer, "scale-fitted", "yes");
    if (held_out)
        emd_writer_setting(writer, "held-out", held_out);
    if (held_out && all_equal(fitted.count, fitted.values))
        emd_writer_setting(writer, "constant", "yes");
}

static void record_model(emd_writer *writer, const layout *out, size_t m)
{
    const emd_model *model = out->set->models[m];
    for (size_t k = 0; k < out->outputs; k++)
        record_noise(writer, out, m, k);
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
    emd_writer_record(writer, "observed");
    for (size_t k = 0; k < set->models[0]->output_count; k++)
        emd_writer_field(writer, set->models[0]->outputs[k]);
    if (set->models[0]->censored)
        record_name(writer, "censored", set->models[0]->censored);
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
    const size_t outputs = emd_prediction_table_outputs(fitted),
                 added = SORTS * set->count * outputs;
    layout out = {set,
                  data,
                  fitted,
                  held_out,
                  outputs,
                  allocate(added, sizeof(char *), err),
                  .series = allocate(data->width + added, sizeof(emd_series), err)};
    const int status = out.names && out.series ? lay_out(&out, err) : -1;
    if (status)
        goto done;
    record_columns(writer, set, data);
    for (size_t m = 0; m < set->count; m++)
        record_model(writer, &out, m);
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
