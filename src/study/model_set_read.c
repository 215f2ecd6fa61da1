/* Reading the columns that a set of models needs, and showing the models their levels. */
#include <emd/model_set.h>

#include "core/memory.h"
#include "model/likelihood.h"
#include "study/assignments.h"

#include <stdlib.h>
#include <string.h>

/* A column that is needed both as a number and as a label is read as numbers. */
static int need_column(const emd_reader *reader, const char *name, emd_cell_type type,
                       emd_cell_type *types, emd_error *err)
{
    size_t column;
    if (emd_reader_find(reader, name, &column, err))
        return -1;
    if (types[column] == EMD_VERBATIM || type == EMD_FINITE)
        types[column] = type;
    return 0;
}

/* How to read each column: EMD_VERBATIM if it is not needed. */
static int find_types(const emd_model_set *set, const emd_reader *reader, bool observations,
                      emd_cell_type *types, emd_error *err)
{
    for (size_t c = 0; c < emd_reader_columns(reader); c++)
        types[c] = EMD_VERBATIM;
    for (size_t m = 0; m < set->count; m++) {
        const emd_model *model = set->models[m];
        for (size_t i = 0; i < model->input_count; i++) {
            const emd_cell_type type = emd_model_input_is_label(model, i) ? EMD_LABEL : EMD_FINITE;
            if (need_column(reader, model->inputs[i], type, types, err))
                return -1;
        }
    }
    if (!observations)
        return 0;
    for (size_t k = 0; k < set->output_count; k++)
        if (need_column(reader, set->outputs[k], EMD_FINITE, types, err))
            return -1;
    if (set->group && need_column(reader, set->group, EMD_TEXT, types, err))
        return -1;
    return set->censored ? need_column(reader, set->censored, EMD_FINITE, types, err) : 0;
}

static int check_groups(const emd_table *data, const char *name, emd_error *err)
{
    const emd_column *groups = emd_table_column(data, name);
    for (size_t i = 0; groups->levels && i < data->rows; i++) {
        const char *label = groups->levels[(size_t)groups->values[i]];
        if (!*label || strcmp(label, "NA") == 0)
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: column \"%.100s\": the row has no group",
                            data->file, emd_table_line(data, i), name);
    }
    return 0;
}

/* Any other code, such as 1 and 2, could mean either. */
static int check_censoring(const emd_table *data, const char *name, emd_error *err)
{
    const double *marks = emd_table_column(data, name)->values;
    for (size_t i = 0; i < data->rows; i++)
        if (marks[i] != 0 && marks[i] != 1)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "%s:%zu: column \"%.100s\": %g is neither 1, for a censored row, nor 0",
                            data->file, emd_table_line(data, i), name, marks[i]);
    return 0;
}

int emd_model_set_match_levels(emd_model_set *set, const emd_table *data, emd_error *err)
{
    assignments *waiting = set->assignments;
    set->assignments = NULL;
    int status = 0;
    for (size_t m = 0; status == 0 && m < set->count; m++) {
        emd_model *model = set->models[m];
        if (waiting) {
            emd_model_setup setup = {0};
            assignments_fix(waiting, model->name, strlen(model->name), &setup);
            status = emd_model_find_levels(model, data, &setup, err);
        } else {
            status = emd_model_check_levels(model, data, err);
        }
    }
    if (status == 0 && waiting)
        status = assignments_apply(waiting, true, set, err);
    assignments_free(waiting);
    return status;
}

static emd_table *read_columns(emd_model_set *set, emd_reader *reader, bool observations,
                               bool all_columns, emd_error *err)
{
    const size_t width = emd_reader_columns(reader);
    emd_cell_type *types = allocate(width, sizeof *types, err);
    int status = types ? find_types(set, reader, observations, types, err) : -1;
    for (size_t c = 0; status == 0 && c < width; c++)
        if (all_columns || types[c] != EMD_VERBATIM)
            status = emd_reader_select(reader, c, types[c], err);
    free(types);
    emd_table *data = status == 0 ? emd_table_read(reader, err) : NULL;
    if (!data)
        return NULL;
    if (observations && set->group && check_groups(data, set->group, err))
        goto failed;
    if (observations && set->censored && check_censoring(data, set->censored, err))
        goto failed;
    if (emd_model_set_match_levels(set, data, err))
        goto failed;
    for (size_t m = 0; observations && m < set->count; m++)
        if (check_support(set->models[m], data, err))
            goto failed;
    return data;
failed:
    emd_table_free(data);
    return NULL;
}

emd_table *emd_model_set_read(emd_model_set *set, emd_reader *reader, bool all_columns,
                              emd_error *err)
{
    return read_columns(set, reader, true, all_columns, err);
}

emd_table *emd_model_set_read_inputs(emd_model_set *set, emd_reader *reader, emd_error *err)
{
    return read_columns(set, reader, false, true, err);
}

emd_table *emd_model_set_load(emd_model_set *set, const emd_model_request *request,
                              const char *path, emd_error *err)
{
    FILE *in = fopen(path, "re");
    if (!in) {
        emd_error_from_errno(err, path);
        return NULL;
    }
    emd_table *data = NULL;
    emd_reader *reader = emd_reader_open(in, path, NULL, err);
    if (reader && emd_model_set_parse(set, request, reader, err) == 0)
        data = emd_model_set_read(set, reader, false, err);
    emd_reader_close(reader);
    fclose(in);
    return data;
}
