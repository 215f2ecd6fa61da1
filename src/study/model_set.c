/* From a request to a set of models. */
#include <emd/model_set.h>

#include "core/memory.h"
#include "study/assignments.h"
#include "study/model_file.h"

#include <emd/radiation.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The name that a column has in the table, which may differ in letter case; or NULL. */
static const char *find_name(const emd_reader *reader, const char *name, const char *setting,
                             emd_error *err)
{
    size_t column;
    if (emd_reader_find(reader, name, &column, err) == 0)
        return emd_reader_name(reader, column);
    err->settings = setting;
    return NULL;
}

static const char *find_wavelength(const char *given, const emd_reader *reader,
                                   const char *observed, emd_error *err)
{
    if (given || emd_reader_has(reader, "lambda_um"))
        return find_name(reader, given ? given : "lambda_um", "wavelength", err);
    const char *other = NULL;
    size_t others = 0;
    for (size_t c = 0; c < emd_reader_columns(reader); c++)
        if (strcmp(emd_reader_name(reader, c), observed) != 0 &&
            emd_reader_is_variable(reader, c)) {
            other = emd_reader_name(reader, c);
            others++;
        }
    if (others == 1)
        return other;
    const bool is_x = others == 0 && emd_reader_has(reader, "X"); /* like R's row numbers */
    return find_name(reader, is_x ? "X" : "lambda_um", "wavelength", err);
}

static emd_model *parse_model(const char *text, const emd_model_request *request,
                              const emd_reader *reader, assignments *fixed, emd_model_setup setup,
                              emd_error *err)
{
    const char *name = text + strspn(text, " \t"), *rest = name + strcspn(name, "=;");
    size_t length = (size_t)(rest - name);
    while (length > 0 && (name[length - 1] == ' ' || name[length - 1] == '\t'))
        length--;
    assignments_fix(fixed, name, length, &setup);
    if (*rest == '=')
        return emd_model_parse(text, &setup, err);
    for (emd_radiation_law law = 0; emd_radiation_law_names[law]; law++) {
        const char *known = emd_radiation_law_names[law];
        if (strlen(known) != length || strncasecmp(name, known, length) != 0)
            continue;
        const char *column = find_wavelength(request->wavelength, reader, setup.observed, err);
        setup.clauses = rest;
        return column ? emd_radiation_model(law, column, &setup, err) : NULL;
    }
    emd_error_set(err, EMD_BAD_ARGUMENT,
                  "the model \"%.*s\" is not planck, rayleigh-jeans, 'NAME = FORMULA' or @FILE",
                  (int)smaller(strcspn(name, ";\n"), 100), name);
    if (setup.file)
        emd_error_prefix(err, "%s:%zu", setup.file, setup.line);
    return NULL;
}

/* Check the last model against the outputs and the models before it. */
static int check_model(const emd_model_set *set, emd_error *err)
{
    const emd_model *model = set->models[set->count - 1];
    for (size_t other = 0; other + 1 < set->count; other++)
        if (strcmp(set->models[other]->name, model->name) == 0)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "two models are named \"%.100s\"", model->name);
    for (size_t i = 0; i < model->input_count; i++)
        for (size_t k = 0; k < set->output_count; k++)
            if (strcmp(model->inputs[i], set->outputs[k]) == 0)
                return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                                "model \"%.100s\" reads \"%.100s\", which it is to predict",
                                model->name, set->outputs[k]);
    return 0;
}

static char *on_one_line(const char *text, emd_error *err)
{
    char *line = copy_text(text, strlen(text), err);
    for (char *end = line; end && (end = strpbrk(end, "\t\r\n"));)
        *end = ' ';
    return line;
}

static int add_models(emd_model_set *set, const emd_model_request *request,
                      const model_texts *texts, const emd_reader *reader, emd_error *err)
{
    const size_t width = emd_reader_columns(reader);
    const char **names = allocate(width, sizeof *names, err);
    set->models = allocate(texts->count, sizeof(emd_model *), err);
    set->texts = allocate(texts->count, sizeof *set->texts, err);
    set->fits = allocate(texts->count, sizeof *set->fits, err);
    set->split_groups = allocate(texts->count, sizeof *set->split_groups, err);
    int status = -1;
    if (!names || !set->models || !set->texts || !set->fits || !set->split_groups)
        goto done;
    for (size_t c = 0; c < width; c++)
        names[c] = emd_reader_name(reader, c);
    emd_model_setup setup = {.column_count = width,
                             .columns = names,
                             .scale = request->scale,
                             .trials = request->trials,
                             .group = set->group,
                             .observed = set->observed,
                             .output_count = set->output_count,
                             .outputs = (const char *const *)set->outputs,
                             .loss = request->loss};
    if (!(setup.loss.df > 0))
        setup.loss.df = EMD_DEFAULT_DF;
    for (size_t m = 0; m < texts->count; m++) {
        setup.file = texts->items[m].file;
        setup.line = texts->items[m].line;
        emd_model *model =
            parse_model(texts->items[m].text, request, reader, set->assignments, setup, err);
        if (!model)
            goto done;
        set->models[set->count++] = model;
        set->texts[m] = on_one_line(texts->items[m].text, err);
        if (!set->texts[m])
            goto done;
        if (set->censored && emd_model_set_censored(model, set->censored, err))
            goto done;
        if (check_model(set, err)) {
            if (setup.file)
                emd_error_prefix(err, "%s:%zu", setup.file, setup.line);
            goto done;
        }
    }
    status = 0;
done:
    free(names);
    return status;
}

/* A default that no model's law takes is a mistake. */
static int check_defaults(const emd_model_set *set, const emd_model_request *request,
                          emd_error *err)
{
    bool has_scale = false, has_trials = false;
    for (size_t m = 0; m < set->count; m++) {
        has_scale |= emd_law_has_scale(&set->models[m]->law);
        has_trials |= set->models[m]->law.type->has_trials;
    }
    if (request->scale && !has_scale)
        return EMD_FAIL_FOR("scale", err, EMD_BAD_ARGUMENT, "no model's loss has a scale");
    if (request->trials && !has_trials)
        return EMD_FAIL_FOR("trials loss", err, EMD_BAD_ARGUMENT, "no model's loss has trials");
    return 0;
}

static char *copy_name(const emd_reader *reader, const char *name, const char *setting,
                       emd_error *err)
{
    name = find_name(reader, name, setting, err);
    return name ? copy_text(name, strlen(name), err) : NULL;
}

/* The column of observations where none is named. */
static const char *usual_output(const emd_reader *reader)
{
    if (emd_reader_columns(reader) == 1)
        return emd_reader_name(reader, 0);
    const bool is_spectrum =
        !emd_reader_has(reader, "observed") && emd_reader_has(reader, "radiance");
    return is_spectrum ? "radiance" : "observed";
}

/* `reader` is NULL if the column need not exist. */
static int add_output(emd_model_set *set, const emd_reader *reader, const char *name,
                      emd_error *err)
{
    char *column =
        reader ? copy_name(reader, name, "observed", err) : copy_text(name, strlen(name), err);
    if (!column)
        return -1;
    set->outputs[set->output_count++] = column;
    set->observed = set->outputs[0];
    for (size_t k = 0; k + 1 < set->output_count; k++)
        if (strcmp(set->outputs[k], column) == 0)
            return EMD_FAIL_FOR("observed", err, EMD_BAD_ARGUMENT, "\"%.100s\" is named twice",
                                column);
    return 0;
}

/* Commas separate the names, unless one column has the whole for its name. */
static int name_outputs(emd_model_set *set, const emd_model_request *request,
                        const emd_reader *reader, emd_error *err)
{
    const char *usual = request->no_observations ? "observed" : usual_output(reader);
    const char *list = request->observed ? request->observed : usual;
    const char *separators = emd_reader_has(reader, list) ? "" : ",";
    set->outputs = allocate(strlen(list) + 1, sizeof *set->outputs, err);
    if (!set->outputs)
        return -1;
    for (;;) {
        const size_t length = strcspn(list, separators);
        char *name = copy_text(list, length, err);
        if (!name)
            return -1;
        const int status = add_output(set, request->no_observations ? NULL : reader, name, err);
        free(name);
        if (status)
            return request->observed ? -1 : EMD_FAIL_IN(err, "name the observations");
        if (!list[length])
            return 0;
        list += length + 1;
        list += strspn(list, " ");
    }
}

static int name_columns(emd_model_set *set, const emd_model_request *request,
                        const emd_reader *reader, emd_error *err)
{
    if (name_outputs(set, request, reader, err))
        return -1;
    if (request->group && !(set->group = copy_name(reader, request->group, "group", err)))
        return -1;
    if (request->censored &&
        !(set->censored = copy_name(reader, request->censored, "censored", err)))
        return -1;
    return 0;
}

int emd_model_set_parse(emd_model_set *set, const emd_model_request *request,
                        const emd_reader *reader, emd_error *err)
{
    model_texts texts = {0};
    int status = -1;
    if (name_columns(set, request, reader, err))
        goto done;
    for (size_t i = 0; i < request->models.count; i++)
        if (model_texts_add(&texts, request->models.items[i], err))
            goto done;
    set->assignments = assignments_read(request, err);
    if (!set->assignments || add_models(set, request, &texts, reader, err) ||
        check_defaults(set, request, err))
        goto done;
    status = assignments_apply(set->assignments, false, set, err);
done:
    model_texts_free(&texts);
    return status;
}

void emd_model_set_remove(emd_model_set *set, size_t index)
{
    emd_model_free(set->models[index]);
    emd_fit_free(&set->fits[index]);
    free(set->texts[index]);
    set->count--;
    for (size_t m = index; m < set->count; m++) {
        set->models[m] = set->models[m + 1];
        set->texts[m] = set->texts[m + 1];
        set->fits[m] = set->fits[m + 1];
        set->split_groups[m] = set->split_groups[m + 1];
    }
}

void emd_model_set_free(emd_model_set *set)
{
    while (set->count > 0)
        emd_model_set_remove(set, set->count - 1);
    for (size_t k = 0; k < set->output_count; k++)
        free(set->outputs[k]);
    assignments_free(set->assignments);
    free(set->models);
    free(set->texts);
    free(set->fits);
    free(set->split_groups);
    free(set->outputs);
    free(set->group);
    free(set->censored);
    *set = (emd_model_set){0};
}
