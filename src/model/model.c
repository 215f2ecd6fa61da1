#include <emd/model.h>

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

emd_model *emd_model_new(const char *name, const emd_predictor *predictor, void *definition,
                         emd_loss loss, emd_error *err)
{
    char *copy = copy_text(name, strlen(name), err);
    emd_model *model = copy ? allocate(1, sizeof *model, err) : NULL;
    if (!model) {
        free(copy);
        return NULL;
    }
    *model = (emd_model){copy, predictor, definition, .law = emd_loss_law(&loss), .loss = loss};
    return model;
}

static void free_names(size_t count, char **names)
{
    for (size_t i = 0; i < count; i++)
        free(names[i]);
    free(names);
}

void emd_model_free(emd_model *model)
{
    if (!model)
        return;
    if (model->predictor->free_definition)
        model->predictor->free_definition(model->definition);
    for (size_t j = 0; j < model->parameter_count; j++)
        free(model->parameters[j].name);
    free(model->parameters);
    free_names(model->input_count, model->inputs);
    free_names(model->output_count, model->outputs);
    free(model->censored);
    free(model->name);
    free(model);
}

emd_parameter *emd_model_add_parameter(emd_model *model, const char *name, emd_role role,
                                       emd_error *err)
{
    size_t capacity = model->parameter_count;
    if (reserve(&model->parameters, &capacity, capacity + 1, sizeof *model->parameters, err))
        return NULL;
    char *copy = copy_text(name, strlen(name), err);
    if (!copy)
        return NULL;
    emd_parameter *added = &model->parameters[model->parameter_count++];
    *added = (emd_parameter){copy, role, .start = NAN, .low = -INFINITY, .high = INFINITY};
    return added;
}

static int add_name(size_t *count, char ***names, const char *name, emd_error *err)
{
    size_t capacity = *count;
    if (reserve(names, &capacity, *count + 1, sizeof **names, err))
        return -1;
    char *copy = copy_text(name, strlen(name), err);
    if (!copy)
        return -1;
    (*names)[(*count)++] = copy;
    return 0;
}

int emd_model_add_input(emd_model *model, const char *column, emd_error *err)
{
    return add_name(&model->input_count, &model->inputs, column, err);
}

int emd_model_add_output(emd_model *model, const char *column, emd_error *err)
{
    return add_name(&model->output_count, &model->outputs, column, err);
}

int emd_model_set_censored(emd_model *model, const char *column, emd_error *err)
{
    free(model->censored);
    model->censored = copy_text(column, strlen(column), err);
    return model->censored ? 0 : -1;
}

emd_parameter *emd_model_parameter(emd_model *model, const char *name)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        if (strcmp(model->parameters[j].name, name) == 0)
            return &model->parameters[j];
    return NULL;
}

bool emd_model_fits_scale(const emd_model *model)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        if (model->parameters[j].role == EMD_SCALE || model->parameters[j].role == EMD_SCALE_FACTOR)
            return true;
    return false;
}
