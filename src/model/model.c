/* From a model's text to its program: what the names mean, and the derivatives. */
#include "model/parse.h"

#include "core/memory.h"

#include <ctype.h>
#include <emd/writer.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    emd_model *model;
    const emd_model_setup *setup;
    size_t input_capacity;
    bool any_case; /* columns match in any letter case */
    bool in_scale;
} naming;

emd_parameter *emd_model_parameter(emd_model *model, const char *name)
{
    for (size_t i = 0; i < model->parameter_count; i++)
        if (strcmp(model->parameters[i].name, name) == 0)
            return &model->parameters[i];
    return NULL;
}

static size_t use_column(parser *p, size_t column)
{
    naming *names = p->context;
    emd_model *model = names->model;
    size_t i = 0;
    while (i < model->input_count && model->inputs[i] != column)
        i++;
    if (i == model->input_count && reserve(&model->inputs, &names->input_capacity, i + 1,
                                           sizeof column, &p->graph->failure) == 0)
        model->inputs[model->input_count++] = column;
    return graph_leaf(p->graph, OP_COLUMN, column);
}

/* A name that is not data: a constant or a parameter. */
static size_t use_unknown(parser *p, const char *name)
{
    const naming *names = p->context;
    emd_model *model = names->model;
    for (size_t i = names->setup->constant_count; i-- > 0;)
        if (strcmp(names->setup->constants[i].name, name) == 0) {
            model->constants_used[i] = true;
            return graph_number(p->graph, names->setup->constants[i].value);
        }
    emd_parameter *parameter = emd_model_parameter(model, name);
    if (!parameter) {
        if (model->parameter_count == EMD_MAX_PARAMETERS)
            return parser_fail(p, "the limit is %d parameters", EMD_MAX_PARAMETERS);
        char *copy = copy_text(name, strlen(name), &p->graph->failure);
        if (!copy)
            return NODE_ZERO;
        parameter = &model->parameters[model->parameter_count++];
        *parameter = (emd_parameter){.name = copy, .start = NAN};
    }
    return graph_leaf(p->graph, OP_PARAMETER, (size_t)(parameter - model->parameters));
}

static size_t count_columns(const emd_model_setup *setup, const char *name, bool any_case,
                            size_t *column)
{
    size_t count = 0;
    for (size_t i = 0; i < setup->column_count; i++)
        if ((any_case ? strcasecmp : strcmp)(setup->columns[i], name) == 0) {
            *column = i;
            count++;
        }
    return count;
}

static size_t resolve(parser *p, const char *name, bool quoted)
{
    const naming *names = p->context;
    const emd_model_setup *setup = names->setup;
    if (!quoted && setup->reserved && strcmp(name, setup->reserved) == 0)
        return use_unknown(p, name);
    size_t column = 0, matches = count_columns(setup, name, false, &column);
    if (matches == 0 && (quoted || names->any_case))
        matches = count_columns(setup, name, true, &column);
    if (matches == 1)
        return use_column(p, column);
    if (matches > 1 || quoted)
        return parser_fail(p, "%s column is named \"%.80s\"", matches ? "more than one" : "no",
                           name);
    if (strcmp(name, "pi") == 0)
        return graph_number(p->graph, M_PI);
    if (names->in_scale && strcmp(name, "prediction") == 0)
        return names->model->program->prediction;
    if (!names->in_scale && strcmp(name, "sigma") == 0)
        return parser_fail(p, "sigma is the noise scale, so give this parameter another name");
    return use_unknown(p, name);
}

static size_t parse_scale(parser *p, const char *common)
{
    if (parser_accept(p, ";")) {
        if (!parser_accept(p, "scale") || !parser_accept(p, "="))
            return parser_fail(p, "expected \"scale = FORMULA\"");
    } else if (common) {
        p->text = p->at = common;
    } else {
        return use_unknown(p, "sigma");
    }
    const size_t scale = parse_formula(p);
    return *p->at ? parser_fail(p, "expected an operator") : scale;
}

/* Is a node of the form f(parameter) g(all else), as sigma*w and sqrt(v/n) are? `separates` has
 * the answers for the nodes before it. */
static bool is_separable(const node *nodes, const node *n, parameter_set parameter,
                         const bool *separates)
{
    if (!(n->parameters & parameter) || (!n->reads_data && n->parameters == parameter))
        return true;
    switch (n->op) {
    case OP_MULTIPLY:
    case OP_DIVIDE:
        return separates[n->a] && separates[n->b];
    case OP_POWER:
        return separates[n->a] && nodes[n->b].op == OP_NUMBER;
    case OP_NEGATE:
    case OP_ABS:
    case OP_SQRT:
        return separates[n->a];
    default:
        return false;
    }
}

static parameter_set find_scale_factor(const emd_model *model)
{
    const struct emd_program *program = model->program;
    const node *nodes = program->graph.nodes;
    const parameter_set own = scale_parameters(program) & ~prediction_parameters(program);
    bool separates[EMD_MAX_OPERATIONS + 1];
    for (size_t j = 0; j < model->parameter_count; j++) {
        if (!(own & only_parameter(j)))
            continue;
        for (size_t i = 0; i <= program->scale; i++)
            separates[i] = is_separable(nodes, &nodes[i], only_parameter(j), separates);
        if (separates[program->scale])
            return only_parameter(j);
    }
    return 0;
}

static void find_structure(const emd_model *model)
{
    struct emd_program *program = model->program;
    const node *nodes = program->graph.nodes;
    for (size_t j = 0; j < model->parameter_count; j++) {
        const parameter_set joined = program->linear | only_parameter(j);
        const size_t slope = program->prediction_slopes[j];
        if (slope != NODE_ZERO && !(nodes[slope].parameters & joined))
            program->linear = joined;
    }
    for (const node *n = nodes; n < nodes + program->value_count; n++) {
        if (n->op == OP_LESS || n->op == OP_SIGN)
            program->linear &= ~n->parameters;
        if (n->parameters && (n->op == OP_ABS || n->op == OP_MIN || n->op == OP_MAX ||
                              n->op == OP_LESS || n->op == OP_SIGN))
            program->has_kinks = true;
    }
}

static int compile(naming *names, const char *text, const char *formula, emd_error *err)
{
    emd_model *model = names->model;
    struct emd_program *program = model->program;
    graph *g = &program->graph;
    graph_start(g);
    if (!g->failure.cause) {
        parser p = {.graph = g, .text = text, .at = formula, .resolve = resolve, .context = names};
        program->prediction = parse_formula(&p);
        names->in_scale = true;
        program->scale = parse_scale(&p, names->setup->scale);
        program->value_count = g->count;
        graph_differentiate(g, program->prediction, program->prediction_slopes);
        graph_differentiate(g, program->scale, program->scale_slopes);
    }
    if (g->failure.cause) {
        *err = g->failure;
        return EMD_FAIL_IN(err, "model \"%.100s\"", model->name);
    }
    model->scale_varies = g->nodes[program->scale].reads_data;
    program->scale_factor = find_scale_factor(model);
    model->scale_is_fitted = program->scale_factor != 0;
    find_structure(model);
    return 0;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

/* Is this name a formula of that column, such as log(y) or y - 1? A hyphen before a word of two
 * letters or more, as in rate-limited, is no minus. */
static bool is_formula_of(const char *name, const char *column)
{
    const size_t length = strlen(column);
    bool has_column = false, has_operator = false;
    for (const char *at = name; *at; at++) {
        if ((at == name || !is_in_word(at[-1])) && strncasecmp(at, column, length) == 0)
            has_column |= !is_in_word(at[length]);
        if (*at == '-')
            has_operator |= !isalpha((unsigned char)at[1]) || !isalpha((unsigned char)at[2]);
        else
            has_operator |= strchr("()[]|+*/^~", *at) != NULL;
    }
    return has_column && has_operator;
}

static int take_name(emd_model *model, const char *text, const char *equals, const char *observed,
                     emd_error *err)
{
    text += strspn(text, " \t");
    while (equals > text && (equals[-1] == ' ' || equals[-1] == '\t'))
        equals--;
    model->name = copy_text(text, (size_t)(equals - text), err);
    if (!model->name)
        return -1;
    if (observed && is_formula_of(model->name, observed))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "\"%.100s\" is not a name: what stands left of = only names the model, "
                        "whose formula predicts \"%.100s\" itself",
                        model->name, observed);
    if (emd_name_check(model->name, err) == 0)
        return 0;
    err->cause = EMD_BAD_ARGUMENT;
    return -1;
}

static emd_model *build(const char *text, const emd_model_setup *setup, bool any_case,
                        emd_error *err)
{
    const char *equals = text + strcspn(text, "=;<>");
    if (*equals != '=') {
        emd_error_set(err, EMD_BAD_ARGUMENT, "\"%.100s\" is not of the form NAME = FORMULA", text);
        return NULL;
    }
    emd_model *model = allocate(1, sizeof *model, err);
    if (!model)
        return NULL;
    model->loss = setup->loss;
    naming names = {.model = model, .setup = setup, .any_case = any_case};
    if ((model->program = allocate(1, sizeof *model->program, err)) &&
        (model->constants_used = allocate(setup->constant_count, sizeof(bool), err)) &&
        take_name(model, text, equals, setup->observed, err) == 0 &&
        compile(&names, text, equals + 1, err) == 0)
        return model;
    emd_model_free(model);
    return NULL;
}

static bool reads_column(const emd_model *model, size_t column)
{
    for (size_t i = 0; i < model->input_count; i++)
        if (model->inputs[i] == column)
            return true;
    return false;
}

/* Might this parameter have been meant for that column, in another letter case? Not if the formula
 * tells the two apart by using both, or cannot read the column, or for temperature and time. */
static bool could_mean_column(const emd_model *model, const emd_model_setup *setup,
                              const char *parameter, size_t column)
{
    const char *name = setup->columns[column];
    if (strcasecmp(parameter, name) != 0 || reads_column(model, column))
        return false;
    if (setup->observed && strcmp(name, setup->observed) == 0)
        return false;
    if (setup->reserved && strcmp(parameter, setup->reserved) == 0)
        return false;
    return strcmp(parameter, "T") != 0 && strcmp(parameter, "sigma") != 0;
}

static int check_letter_case(const emd_model *model, const emd_model_setup *setup, emd_error *err)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        for (size_t c = 0; c < setup->column_count; c++)
            if (could_mean_column(model, setup, model->parameters[j].name, c))
                return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                                "model \"%.100s\": \"%.80s\" is ambiguous: write \"%.80s\" for the "
                                "column, or give the parameter another name",
                                model->name, model->parameters[j].name, setup->columns[c]);
    return 0;
}

emd_model *emd_model_parse(const char *text, const emd_model_setup *setup, emd_error *err)
{
    if (strlen(text) > EMD_MAX_FORMULA_BYTES ||
        (setup->scale && strlen(setup->scale) > EMD_MAX_FORMULA_BYTES)) {
        emd_error_set(err, EMD_BAD_ARGUMENT, "the limit for a formula is %d bytes",
                      EMD_MAX_FORMULA_BYTES);
        return NULL;
    }
    emd_model *model = build(text, setup, false, err);
    if (!model)
        return NULL;
    /* Letter case is only ignored if the prediction would otherwise read no data and be more than
     * one constant. */
    const node *prediction = &model->program->graph.nodes[model->program->prediction];
    if (!prediction->reads_data && prediction->op != OP_PARAMETER) {
        emd_model_free(model);
        return build(text, setup, true, err);
    }
    if (check_letter_case(model, setup, err)) {
        emd_model_free(model);
        return NULL;
    }
    return model;
}

void emd_model_free(emd_model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->parameter_count; i++)
        free(model->parameters[i].name);
    if (model->program)
        free(model->program->graph.nodes);
    free(model->program);
    free(model->constants_used);
    free(model->inputs);
    free(model->name);
    free(model);
}
