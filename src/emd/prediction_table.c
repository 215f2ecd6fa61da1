#include <emd/prediction_table.h>

#include "core/memory.h"
#include "emd/candidates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

emd_predicted_model *emd_prediction_table_add(emd_prediction_table *table, const char *name,
                                              emd_error *err)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->models[i].name, name) == 0) {
            emd_error_set(err, EMD_BAD_DATA, "there are two models named \"%.100s\"", name);
            return NULL;
        }
    if (check_new_model(table->count, name, err) ||
        reserve(&table->models, &table->capacity, table->count + 1, sizeof *table->models, err))
        return NULL;
    char *copy = copy_text(name, strlen(name), err);
    if (!copy)
        return NULL;
    emd_predicted_model *model = &table->models[table->count++];
    *model = (emd_predicted_model){
        .name = copy,
        .prediction = {.count = table->rows, .loss = {EMD_GAUSSIAN, EMD_DEFAULT_DF}, .scale = NAN},
        .risk = NAN};
    return model;
}

int emd_prediction_table_name_outputs(emd_prediction_table *table, size_t count,
                                      const char *const *names, emd_error *err)
{
    table->outputs = allocate(count, sizeof *table->outputs, err);
    if (!table->outputs)
        return -1;
    table->output_count = count;
    for (size_t k = 0; k < count; k++) {
        table->outputs[k] = copy_text(names[k], strlen(names[k]), err);
        if (!table->outputs[k])
            return -1;
    }
    return 0;
}

size_t emd_prediction_table_outputs(const emd_prediction_table *table)
{
    return larger(table->output_count, 1);
}

static bool is_constant(size_t n, const double *x)
{
    for (size_t i = 1; i < n; i++)
        if (x[i] != x[0])
            return false;
    return true;
}

emd_prediction emd_prediction_table_part(const emd_prediction_table *table,
                                         const emd_prediction *prediction, size_t output)
{
    if (table->output_count < 2)
        return *prediction;
    const emd_law_rows all = emd_prediction_rows(prediction, NULL);
    const emd_law_rows rows = emd_law_rows_part(&all, output * table->rows, table->rows);
    emd_prediction part = {rows.count,  rows.predicted, prediction->loss, rows.scale,
                           rows.scales, rows.trials,    rows.censored};
    if (part.scales && (isnan(part.scales[0]) || is_constant(part.count, part.scales))) {
        part.scale = part.scales[0];
        part.scales = NULL;
    }
    return part;
}

double *emd_prediction_table_column(emd_prediction_table *table, emd_error *err)
{
    if (reserve(&table->arrays, &table->array_capacity, table->array_count + 1,
                sizeof *table->arrays, err))
        return NULL;
    double *column =
        allocate(table->rows * emd_prediction_table_outputs(table), sizeof *column, err);
    if (column)
        table->arrays[table->array_count++] = column;
    return column;
}

size_t emd_prediction_table_best(const emd_prediction_table *table)
{
    size_t best = 0;
    for (size_t i = 1; i < table->count; i++)
        if (table->models[i].risk < table->models[best].risk)
            best = i;
    return best;
}

void emd_prediction_table_free(emd_prediction_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->models[i].name);
    for (size_t i = 0; i < table->array_count; i++)
        free(table->arrays[i]);
    for (size_t k = 0; k < table->output_count; k++)
        free(table->outputs[k]);
    free(table->outputs);
    free(table->models);
    free(table->arrays);
    *table = (emd_prediction_table){0};
}
