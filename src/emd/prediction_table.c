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

double *emd_prediction_table_column(emd_prediction_table *table, emd_error *err)
{
    if (reserve(&table->arrays, &table->array_capacity, table->array_count + 1,
                sizeof *table->arrays, err))
        return NULL;
    double *column = allocate(table->rows, sizeof *column, err);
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
    free(table->models);
    free(table->arrays);
    *table = (emd_prediction_table){0};
}
