#include <emd/model_set_intervals.h>

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_listed(size_t count, const char *const *names, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

static void write_matrix(emd_model *model, const emd_fit *fit, size_t count,
                         const char *const *names, emd_writer *writer)
{
    const size_t p = model->parameter_count;
    for (size_t j = 0; j < p; j++) {
        emd_writer_text(writer, model->name);
        emd_writer_text(writer, model->parameters[j].name);
        const double *row = fit->covariance + j * p;
        for (size_t c = 0; c < count; c++) {
            const emd_parameter *other = emd_model_parameter(model, names[c]);
            emd_writer_number(writer, other ? row[other - model->parameters] : NAN);
        }
    }
}

int emd_model_set_write_covariance(const emd_model_set *set, emd_writer *writer, emd_error *err)
{
    size_t most = 0, count = 0;
    for (size_t m = 0; m < set->count; m++)
        most += set->models[m]->parameter_count;
    const char **names = allocate(most, sizeof *names, err);
    if (!names)
        return -1;
    for (size_t m = 0; m < set->count; m++)
        for (size_t j = 0; j < set->models[m]->parameter_count; j++)
            if (!is_listed(count, names, set->models[m]->parameters[j].name))
                names[count++] = set->models[m]->parameters[j].name;
    emd_writer_columns(writer, 2, (const char *const[]){"model", "parameter"});
    emd_writer_columns(writer, count, names);
    for (size_t m = 0; m < set->count; m++)
        write_matrix(set->models[m], &set->fits[m], count, names, writer);
    free(names);
    return emd_writer_check(writer, err);
}

static const char *const suffixes[] = {"", ".low", ".high", ".new_low", ".new_high"};
enum { BANDS = COUNT_OF(suffixes) };

typedef struct {
    const emd_table *wanted;
    size_t width;
    const char **names; /* those past the columns of `wanted` are owned */
    emd_series *series;
} band_table;

static int add_column(band_table *table, const emd_model *model, size_t output, size_t band,
                      const double *values, emd_error *err)
{
    const size_t size = strlen(model->name) + strlen(model->outputs[output]) + sizeof "[].new_high";
    char *name = allocate(size, 1, err);
    if (!name)
        return -1;
    if (model->output_count > 1)
        snprintf(name, size, "%s[%s]%s", model->name, model->outputs[output], suffixes[band]);
    else
        snprintf(name, size, "%s%s", model->name, suffixes[band]);
    const bool is_taken = is_listed(table->width, table->names, name);
    table->names[table->width] = name;
    table->series[table->width++] = (emd_series){.values = values, .stride = 1};
    if (is_taken)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s has a column \"%.100s\" already: give the model another name",
                        table->wanted->file ? table->wanted->file : "the table", name);
    return 0;
}

/* `values` holds one band after another, each for all the outputs. */
static int add_columns(band_table *table, const emd_model *model, const double *values,
                       emd_error *err)
{
    for (size_t output = 0; output < model->output_count; output++)
        for (size_t band = 0; band < BANDS; band++) {
            const size_t first = (band * model->output_count + output) * table->wanted->rows;
            if (add_column(table, model, output, band, values + first, err))
                return -1;
        }
    return 0;
}

int emd_model_set_write_bands(const emd_model_set *set, size_t fitted_rows, const emd_table *wanted,
                              double level, emd_writer *writer, emd_context *context,
                              emd_error *err)
{
    size_t added = 0;
    for (size_t m = 0; m < set->count; m++)
        added += BANDS * set->models[m]->output_count;
    int status = -1;
    band_table table = {.wanted = wanted,
                        .names = allocate(wanted->width + added, sizeof(char *), err),
                        .series = allocate(wanted->width + added, sizeof(emd_series), err)};
    double *values = allocate(added * wanted->rows, sizeof *values, err);
    if (!table.names || !table.series || !values)
        goto done;
    for (; table.width < wanted->width; table.width++) {
        const emd_column *column = &wanted->columns[table.width];
        table.names[table.width] = column->name;
        table.series[table.width] = (emd_series){NULL, column->values, 1, column->levels};
    }
    for (size_t m = 0; m < set->count; m++) {
        const emd_model *model = set->models[m];
        const size_t n = model->output_count * wanted->rows;
        double *own = values + (table.width - wanted->width) * wanted->rows;
        const emd_bands bands = {own, own + n, own + 2 * n, own + 3 * n, own + 4 * n};
        emd_context step = emd_context_step(context, 1 / (double)set->count);
        if (add_columns(&table, model, own, err) ||
            emd_predict_bands(model, &set->fits[m], fitted_rows, wanted, level, &bands, &step, err))
            goto done;
    }
    emd_writer_columns(writer, table.width, table.names);
    emd_writer_rows(writer, wanted->rows, table.series);
    status = emd_writer_check(writer, err);
done:
    for (size_t c = wanted->width; c < table.width; c++)
        free((char *)table.names[c]);
    free(table.names);
    free(table.series);
    free(values);
    return status;
}
