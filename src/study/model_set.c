/* From the texts of models, starts, fixed values and priors to a set, and the columns it needs. */
#include <emd/model_set.h>

#include "core/memory.h"

#include <emd/number.h>
#include <emd/radiation.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum { START, FIXED, PRIOR } assignment_kind;
static const char *const setting_names[] = {"start", "fix", "prior"};

/* [MODEL:]NAME=VALUE. A plain number is a fixed distribution. */
typedef struct {
    char text[256];
    const char *model, *name;
    emd_distribution value;
} assignment;

static char *trimmed(char *text)
{
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
        *--end = 0;
    return text + strspn(text, " ");
}

static int read_assignment(assignment_kind kind, const char *word, assignment *a, emd_error *err)
{
    const char *equals = strrchr(word, '=');
    if (!equals || (size_t)(equals - word) >= sizeof a->text)
        return EMD_FAIL_FOR(setting_names[kind], err, EMD_BAD_ARGUMENT,
                            "\"%.100s\" is not of the form NAME=VALUE", word);
    snprintf(a->text, sizeof a->text, "%.*s", (int)(equals - word), word);
    char *colon = strrchr(a->text, ':');
    if (colon)
        *colon = 0;
    a->name = trimmed(colon ? colon + 1 : a->text);
    a->model = colon ? trimmed(a->text) : NULL;
    a->value.family = EMD_FIXED;
    const int status = kind == PRIOR ? emd_distribution_parse(equals + 1, &a->value, err)
                                     : emd_number_parse(equals + 1, &a->value.a, err);
    if (status) {
        err->settings = setting_names[kind];
        return -1;
    }
    if (kind == PRIOR && a->value.family == EMD_FIXED)
        return EMD_FAIL_FOR("fix", err, EMD_BAD_ARGUMENT,
                            "\"%.100s\" is not a prior: to hold a parameter, fix it", word);
    return 0;
}

static int refuse_unused(assignment_kind kind, const char *word, emd_error *err)
{
    return EMD_FAIL_FOR(setting_names[kind], err, EMD_BAD_ARGUMENT,
                        "\"%.100s\" names no free parameter of a model", word);
}

/* Returns whether any model has the parameter. */
static bool apply(assignment_kind kind, const assignment *a, emd_model_set *set)
{
    bool used = false;
    for (size_t m = 0; m < set->count; m++) {
        emd_parameter *parameter = emd_model_parameter(set->models[m], a->name);
        if (!parameter || (a->model && strcmp(a->model, set->models[m]->name) != 0))
            continue;
        used = true;
        if (kind == PRIOR) {
            parameter->has_prior = true;
            parameter->prior = a->value;
        } else {
            parameter->start = a->value.a;
        }
    }
    return used;
}

/* Starts or priors. Those for a single model come last, so that they override those for all. */
static int assign(assignment_kind kind, const emd_text_list *words, emd_model_set *set,
                  emd_error *err)
{
    for (int for_one_model = 0; for_one_model <= 1; for_one_model++)
        for (size_t w = 0; w < words->count; w++) {
            assignment a;
            if (read_assignment(kind, words->items[w], &a, err))
                return -1;
            if (for_one_model == (a.model != NULL) && !apply(kind, &a, set))
                return refuse_unused(kind, words->items[w], err);
        }
    return 0;
}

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
                              const emd_reader *reader, const emd_model_setup *setup,
                              emd_error *err)
{
    for (emd_radiation_law law = 0; emd_radiation_law_names[law]; law++)
        if (strcasecmp(text, emd_radiation_law_names[law]) == 0) {
            const char *column = find_wavelength(request->wavelength, reader, setup->observed, err);
            return column ? emd_radiation_model(law, column, setup, err) : NULL;
        }
    if (strchr(text, '='))
        return emd_model_parse(text, setup, err);
    emd_error_set(err, EMD_BAD_ARGUMENT,
                  "the model \"%.100s\" is not planck, rayleigh-jeans or 'NAME = FORMULA'", text);
    return NULL;
}

/* Is this the text of the model with that name? */
static bool defines(const char *text, const char *name)
{
    text += strspn(text, " \t");
    if (strncmp(text, name, strlen(name)) != 0)
        return false;
    text += strlen(name);
    text += strspn(text, " \t");
    return !*text || *text == '=';
}

/* Each model's text is parsed with the fixed values that are meant for it. */
static int add_models(emd_model_set *set, const emd_model_request *request,
                      const emd_reader *reader, emd_error *err)
{
    const size_t count = request->fixed.count, width = emd_reader_columns(reader);
    const char **names = allocate(width, sizeof *names, err);
    assignment *fixed = allocate(count, sizeof *fixed, err);
    emd_constant *constants = allocate(count, sizeof *constants, err);
    bool *used = allocate(count, sizeof *used, err);
    int status = -1;
    if (!names || !fixed || !constants || !used)
        goto done;
    for (size_t c = 0; c < width; c++)
        names[c] = emd_reader_name(reader, c);
    for (size_t i = 0; i < count; i++)
        if (read_assignment(FIXED, request->fixed.items[i], &fixed[i], err))
            goto done;
    emd_model_setup setup = {.column_count = width,
                             .columns = names,
                             .constant_count = count,
                             .constants = constants,
                             .constants_used = used,
                             .scale = request->scale,
                             .observed = set->observed,
                             .loss = request->loss};
    if (!(setup.loss.df > 0))
        setup.loss.df = EMD_DEFAULT_DF;
    for (; set->count < request->models.count; set->count++) {
        const char *text = request->models.items[set->count];
        for (size_t i = 0; i < count; i++) {
            const bool applies = !fixed[i].model || defines(text, fixed[i].model);
            constants[i] = (emd_constant){applies ? fixed[i].name : "", fixed[i].value.a};
        }
        set->models[set->count] = parse_model(text, request, reader, &setup, err);
        if (!set->models[set->count])
            goto done;
    }
    status = 0;
    for (size_t i = 0; status == 0 && i < count; i++)
        if (!used[i])
            status = refuse_unused(FIXED, request->fixed.items[i], err);
done:
    free(names);
    free(fixed);
    free(constants);
    free(used);
    return status;
}

static int check_models(const emd_model_set *set, emd_error *err)
{
    for (size_t m = 0; m < set->count; m++) {
        const emd_model *model = set->models[m];
        for (size_t other = 0; other < m; other++)
            if (strcmp(set->models[other]->name, model->name) == 0)
                return EMD_FAIL(err, EMD_BAD_ARGUMENT, "two models are named \"%.100s\"",
                                model->name);
        for (size_t i = 0; i < model->input_count; i++)
            if (strcmp(model->inputs[i], set->observed) == 0)
                return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                                "model \"%.100s\" reads \"%.100s\", which it is to predict",
                                model->name, set->observed);
    }
    return 0;
}

static char *copy_name(const emd_reader *reader, const char *name, const char *setting,
                       emd_error *err)
{
    name = find_name(reader, name, setting, err);
    return name ? copy_text(name, strlen(name), err) : NULL;
}

static int name_columns(emd_model_set *set, const emd_model_request *request,
                        const emd_reader *reader, emd_error *err)
{
    const bool is_spectrum =
        !emd_reader_has(reader, "observed") && emd_reader_has(reader, "radiance");
    const char *usual = is_spectrum ? "radiance" : "observed";
    set->observed =
        copy_name(reader, request->observed ? request->observed : usual, "observed", err);
    if (!set->observed)
        return request->observed ? -1 : EMD_FAIL_IN(err, "name the observations");
    if (request->group)
        set->group = copy_name(reader, request->group, "group", err);
    return request->group && !set->group ? -1 : 0;
}

int emd_model_set_parse(emd_model_set *set, const emd_model_request *request,
                        const emd_reader *reader, emd_error *err)
{
    const size_t count = request->models.count;
    set->models = allocate(count, sizeof(emd_model *), err);
    set->fits = allocate(count, sizeof *set->fits, err);
    set->split_groups = allocate(count, sizeof *set->split_groups, err);
    if (!set->models || !set->fits || !set->split_groups)
        return -1;
    if (name_columns(set, request, reader, err) || add_models(set, request, reader, err) ||
        check_models(set, err) || assign(START, &request->starts, set, err))
        return -1;
    return assign(PRIOR, &request->priors, set, err);
}

void emd_model_set_free(emd_model_set *set)
{
    for (size_t m = 0; m < set->count; m++) {
        emd_model_free(set->models[m]);
        emd_fit_free(&set->fits[m]);
    }
    free(set->models);
    free(set->fits);
    free(set->split_groups);
    free(set->observed);
    free(set->group);
    *set = (emd_model_set){0};
}

static int need_column(const emd_reader *reader, const char *name, emd_cell_type type,
                       emd_cell_type *types, emd_error *err)
{
    size_t column;
    if (emd_reader_find(reader, name, &column, err))
        return -1;
    types[column] = type;
    return 0;
}

/* How to read each column: EMD_VERBATIM if it is not needed. Groups that a model reads are numbers.
 */
static int find_types(const emd_model_set *set, const emd_reader *reader, emd_cell_type *types,
                      emd_error *err)
{
    for (size_t c = 0; c < emd_reader_columns(reader); c++)
        types[c] = EMD_VERBATIM;
    if (set->group && need_column(reader, set->group, EMD_TEXT, types, err))
        return -1;
    for (size_t m = 0; m < set->count; m++)
        for (size_t i = 0; i < set->models[m]->input_count; i++)
            if (need_column(reader, set->models[m]->inputs[i], EMD_FINITE, types, err))
                return -1;
    return need_column(reader, set->observed, EMD_FINITE, types, err);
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

emd_table *emd_model_set_read(const emd_model_set *set, emd_reader *reader, bool all_columns,
                              emd_error *err)
{
    const size_t width = emd_reader_columns(reader);
    emd_cell_type *types = allocate(width, sizeof *types, err);
    int status = types ? find_types(set, reader, types, err) : -1;
    for (size_t c = 0; status == 0 && c < width; c++)
        if (all_columns || types[c] != EMD_VERBATIM)
            status = emd_reader_select(reader, c, types[c], err);
    free(types);
    emd_table *data = status == 0 ? emd_table_read(reader, err) : NULL;
    if (data && set->group && check_groups(data, set->group, err)) {
        emd_table_free(data);
        return NULL;
    }
    return data;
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
