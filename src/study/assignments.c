#include "study/assignments.h"

#include "core/memory.h"

#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In the order in which they are applied. */
typedef enum { FIXED, BOUNDS, START, PRIOR, KINDS } assignment_kind;
static const char *const setting_names[KINDS] = {"fix", "bounds", "start", "prior"};

/* [MODEL:]NAME=VALUE */
typedef struct {
    assignment_kind kind;
    char *word, *parts;       /* as it was given, and a copy that is cut up */
    const char *model, *name; /* in `parts`; the first may be NULL */
    emd_distribution value;   /* a number is its `a`; bounds are `a` and `b`, or NaN for none */
} assignment;

/* The fixed values come first, so that `constants` and `used` have the same indices. */
struct emd_assignments {
    size_t count, fixed_count;
    emd_constant *constants;
    bool *used;
    assignment items[];
};

static char *trimmed(char *text)
{
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
        *--end = 0;
    return text + strspn(text, " ");
}

static int read_bound(char *text, double *bound, emd_error *err)
{
    text = trimmed(text);
    *bound = NAN;
    return *text ? emd_number_parse(text, bound, err) : 0;
}

static int read_bounds(assignment *a, char *text, emd_error *err)
{
    char *colon = strchr(text, ':');
    if (!colon)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "\"%.100s\" is not of the form NAME=LOW:HIGH",
                        a->word);
    *colon = 0;
    if (read_bound(text, &a->value.a, err) || read_bound(colon + 1, &a->value.b, err))
        return -1;
    if (a->value.a >= a->value.b)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "in \"%.100s\", LOW must be less than HIGH",
                        a->word);
    return 0;
}

static int read_value(assignment *a, char *text, emd_error *err)
{
    if (a->kind == BOUNDS)
        return read_bounds(a, text, err);
    if (a->kind == PRIOR)
        return emd_distribution_parse(text, &a->value, err);
    return emd_number_parse(text, &a->value.a, err);
}

/* Cut MODEL:NAME in two. A level in brackets may hold colons of its own. */
static void split_target(assignment *a, char *target)
{
    const size_t length = strlen(target);
    const bool has_level = length > 0 && target[length - 1] == ']';
    const char *stop = target + (has_level ? strcspn(target, "[") : length);
    char *colon = NULL;
    for (char *c = target; c < stop; c++)
        if (*c == ':')
            colon = c;
    if (colon)
        *colon = 0;
    a->name = trimmed(colon ? colon + 1 : target);
    a->model = colon ? trimmed(target) : NULL;
}

static int read_assignment(assignment *a, const char *word, emd_error *err)
{
    a->word = copy_text(word, strlen(word), err);
    a->parts = copy_text(word, strlen(word), err);
    if (!a->word || !a->parts)
        return -1;
    char *equals = strrchr(a->parts, '=');
    if (!equals)
        return EMD_FAIL_FOR(setting_names[a->kind], err, EMD_BAD_ARGUMENT,
                            "\"%.100s\" is not of the form NAME=VALUE", word);
    *equals = 0;
    split_target(a, trimmed(a->parts));
    if (read_value(a, equals + 1, err)) {
        err->settings = setting_names[a->kind];
        return -1;
    }
    if (a->kind == PRIOR && a->value.family == EMD_FIXED)
        return EMD_FAIL_FOR("fix", err, EMD_BAD_ARGUMENT,
                            "\"%.100s\" is not a prior: to hold a parameter, fix it", word);
    return 0;
}

assignments *assignments_read(const emd_model_request *request, emd_error *err)
{
    const emd_text_list words[KINDS] = {request->fixed, request->bounds, request->starts,
                                        request->priors};
    size_t count = 0;
    for (assignment_kind kind = 0; kind < KINDS; kind++)
        count += words[kind].count;
    assignments *list = allocate(1, sizeof *list + count * sizeof *list->items, err);
    if (!list)
        return NULL;
    list->fixed_count = request->fixed.count;
    list->constants = allocate(list->fixed_count, sizeof *list->constants, err);
    list->used = allocate(count, sizeof *list->used, err);
    int status = list->constants && list->used ? 0 : -1;
    for (assignment_kind kind = 0; kind < KINDS; kind++)
        for (size_t w = 0; status == 0 && w < words[kind].count; w++) {
            assignment *a = &list->items[list->count++];
            a->kind = kind;
            status = read_assignment(a, words[kind].items[w], err);
        }
    if (status == 0)
        return list;
    assignments_free(list);
    return NULL;
}

void assignments_free(assignments *list)
{
    if (!list)
        return;
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].word);
        free(list->items[i].parts);
    }
    free(list->constants);
    free(list->used);
    free(list);
}

static bool is_for(const assignment *a, const char *model, size_t length)
{
    return !a->model || (strlen(a->model) == length && strncmp(a->model, model, length) == 0);
}

void assignments_fix(assignments *list, const char *name, size_t length, emd_model_setup *setup)
{
    for (size_t i = 0; i < list->fixed_count; i++) {
        const assignment *a = &list->items[i];
        list->constants[i] = (emd_constant){is_for(a, name, length) ? a->name : "", a->value.a};
    }
    setup->constant_count = list->fixed_count;
    setup->constants = list->constants;
    setup->constants_used = list->used;
}

static bool is_outside(const emd_parameter *parameter, double value)
{
    return value < parameter->low || value > parameter->high;
}

static void assign(const assignment *a, emd_parameter *parameter)
{
    if (a->kind == START) {
        parameter->start = a->value.a;
    } else if (a->kind == PRIOR) {
        parameter->has_prior = true;
        parameter->prior_is_default = false;
        parameter->prior = a->value;
    } else {
        if (!isnan(a->value.a))
            parameter->low = a->value.a;
        if (!isnan(a->value.b))
            parameter->high = a->value.b;
        if (is_outside(parameter, parameter->start)) /* one that was not meant for these bounds */
            parameter->start = NAN;
    }
}

/* Returns whether any model has the parameter. */
static bool assign_in_models(const assignment *a, emd_model_set *set)
{
    bool used = false;
    for (size_t m = 0; m < set->count; m++) {
        emd_model *model = set->models[m];
        if (!is_for(a, model->name, strlen(model->name)))
            continue;
        for (size_t j = 0; j < model->parameter_count; j++)
            if (emd_name_covers(a->name, model->parameters[j].name)) {
                assign(a, &model->parameters[j]);
                used = true;
            }
    }
    return used;
}

static int check_bounds(const emd_model *model, emd_error *err)
{
    for (size_t j = 0; j < model->parameter_count; j++) {
        const emd_parameter *parameter = &model->parameters[j];
        if (parameter->low >= parameter->high)
            return EMD_FAIL_FOR("bounds", err, EMD_BAD_ARGUMENT,
                                "model \"%.100s\": the bounds of \"%.100s\" leave it no room",
                                model->name, parameter->name);
        if (is_outside(parameter, parameter->start))
            return EMD_FAIL_FOR("start bounds", err, EMD_BAD_ARGUMENT,
                                "model \"%.100s\": the start of \"%.100s\" is outside its bounds",
                                model->name, parameter->name);
    }
    return 0;
}

static bool has_brackets(const assignment *a)
{
    return strchr(a->name, '[') != NULL;
}

/* Those for a single model come last, so that they override those for all. */
static void assign_kind(assignments *list, assignment_kind kind, bool with_brackets,
                        emd_model_set *set)
{
    for (int for_one_model = 0; for_one_model <= 1; for_one_model++)
        for (size_t i = 0; i < list->count; i++) {
            const assignment *a = &list->items[i];
            if (a->kind == kind && has_brackets(a) == with_brackets &&
                for_one_model == (a->model != NULL))
                list->used[i] = assign_in_models(a, set);
        }
}

int assignments_apply(assignments *list, bool with_brackets, emd_model_set *set, emd_error *err)
{
    for (assignment_kind kind = BOUNDS; kind < KINDS; kind++)
        assign_kind(list, kind, with_brackets, set);
    for (size_t i = 0; i < list->count; i++) {
        const assignment *a = &list->items[i];
        if (!list->used[i] && has_brackets(a) == with_brackets)
            return EMD_FAIL_FOR(setting_names[a->kind], err, EMD_BAD_ARGUMENT,
                                "\"%.100s\" names no free parameter of a model", a->word);
    }
    for (size_t m = 0; m < set->count; m++)
        if (check_bounds(set->models[m], err))
            return -1;
    return 0;
}
