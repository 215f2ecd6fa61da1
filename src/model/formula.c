/* From a model's text to its predictor: what the names mean, and what the parameters do. */
#include <emd/formula.h>

#include "core/memory.h"
#include "model/evaluate.h"
#include "model/parse.h"

#include <ctype.h>
#include <emd/writer.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    emd_model *model;
    formula *program;
    const emd_model_setup *setup;
    bool any_case; /* columns match in any letter case */
    bool in_scale;
} naming;

/* The input that is this column, or else the number of inputs. */
static size_t find_input(const emd_model *model, const char *column)
{
    size_t i = 0;
    while (i < model->input_count && strcmp(model->inputs[i], column) != 0)
        i++;
    return i;
}

static size_t use_column(parser *p, const char *column)
{
    const naming *names = p->context;
    const size_t input = find_input(names->model, column);
    if (input == names->model->input_count &&
        emd_model_add_input(names->model, column, &p->graph->failure))
        return NODE_ZERO;
    return graph_leaf(p->graph, OP_COLUMN, input);
}

/* A name that is not data: a constant or a parameter. */
static size_t use_unknown(parser *p, const char *name)
{
    const naming *names = p->context;
    emd_model *model = names->model;
    for (size_t i = names->setup->constant_count; i-- > 0;)
        if (strcmp(names->setup->constants[i].name, name) == 0) {
            if (names->setup->constants_used)
                names->setup->constants_used[i] = true;
            return graph_number(p->graph, names->setup->constants[i].value);
        }
    emd_parameter *parameter = emd_model_parameter(model, name);
    if (!parameter) {
        if (model->parameter_count == EMD_MAX_FORMULA_PARAMETERS)
            return parser_fail(p, "the limit is %d parameters", EMD_MAX_FORMULA_PARAMETERS);
        parameter = emd_model_add_parameter(model, name, EMD_NONLINEAR, &p->graph->failure);
        if (!parameter)
            return NODE_ZERO;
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
        return use_column(p, setup->columns[column]);
    if (matches > 1 || quoted)
        return parser_fail(p, "%s column is named \"%.80s\"", matches ? "more than one" : "no",
                           name);
    if (strcmp(name, "pi") == 0)
        return graph_number(p->graph, M_PI);
    if (names->in_scale && strcmp(name, "prediction") == 0)
        return names->program->prediction;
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

static bool is_scale_factor(const formula *program, parameter_set parameter)
{
    const node *nodes = program->graph.nodes;
    bool separates[EMD_MAX_OPERATIONS + 1];
    for (size_t i = 0; i <= program->scale; i++)
        separates[i] = is_separable(nodes, &nodes[i], parameter, separates);
    return separates[program->scale];
}

/* Parameters in all of which together the prediction is linear. */
static parameter_set find_linear(const formula *program)
{
    const node *nodes = program->graph.nodes;
    parameter_set linear = 0;
    for (size_t j = 0; j < program->parameter_count; j++) {
        const parameter_set joined = linear | only_parameter(j);
        const size_t slope = program->prediction_slopes[j];
        if (slope != NODE_ZERO && !(nodes[slope].parameters & joined))
            linear = joined;
    }
    for (const node *n = nodes; n < nodes + program->value_count; n++)
        if (n->op == OP_LESS || n->op == OP_SIGN)
            linear &= ~n->parameters;
    return linear;
}

static void find_roles(emd_model *model, const formula *program)
{
    const node *nodes = program->graph.nodes, *scale = &nodes[program->scale];
    const parameter_set linear = find_linear(program);
    for (size_t j = 0; j < model->parameter_count; j++) {
        emd_parameter *parameter = &model->parameters[j];
        const parameter_set own = only_parameter(j);
        if (nodes[program->prediction].parameters & own || !(scale->parameters & own)) {
            parameter->role = linear & own ? EMD_LINEAR : EMD_NONLINEAR;
            parameter->also_moves_scale = (scale->parameters & own) != 0;
        } else if (scale->op == OP_PARAMETER) {
            parameter->role = EMD_SCALE;
        } else if (!emd_model_fits_scale(model) && is_scale_factor(program, own)) {
            parameter->role = EMD_SCALE_FACTOR;
        } else {
            parameter->role = EMD_SCALE_SHAPE;
        }
    }
}

static bool has_kinks(const formula *program)
{
    const node *nodes = program->graph.nodes;
    for (const node *n = nodes; n < nodes + program->value_count; n++)
        if (n->parameters && (n->op == OP_ABS || n->op == OP_MIN || n->op == OP_MAX ||
                              n->op == OP_LESS || n->op == OP_SIGN))
            return true;
    return false;
}

/* The formula starts at `at`, within the model's text. */
static int compile(naming *names, const char *text, const char *at, emd_error *err)
{
    emd_model *model = names->model;
    formula *program = names->program;
    graph *g = &program->graph;
    graph_start(g);
    if (!g->failure.cause) {
        parser p = {.graph = g, .text = text, .at = at, .resolve = resolve, .context = names};
        program->prediction = parse_formula(&p);
        names->in_scale = true;
        program->scale = parse_scale(&p, names->setup->scale);
        program->value_count = g->count;
        program->parameter_count = model->parameter_count;
        graph_differentiate(g, program->prediction, program->prediction_slopes);
        graph_differentiate(g, program->scale, program->scale_slopes);
    }
    if (g->failure.cause) {
        *err = g->failure;
        return EMD_FAIL_IN(err, "model \"%.100s\"", model->name);
    }
    model->scale_varies = g->nodes[program->scale].reads_data;
    model->has_kinks = has_kinks(program);
    find_roles(model, program);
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

static int check_name(const char *name, const char *observed, emd_error *err)
{
    if (observed && is_formula_of(name, observed))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "\"%.100s\" is not a name: what stands left of = only names the model, "
                        "whose formula predicts \"%.100s\" itself",
                        name, observed);
    if (emd_name_check(name, err) == 0)
        return 0;
    err->cause = EMD_BAD_ARGUMENT;
    return -1;
}

/* What stands before `equals`, without blanks, for free(); or NULL. */
static char *copy_name(const char *text, const char *equals, emd_error *err)
{
    text += strspn(text, " \t");
    while (equals > text && (equals[-1] == ' ' || equals[-1] == '\t'))
        equals--;
    return copy_text(text, (size_t)(equals - text), err);
}

static emd_model *build(const char *text, const emd_model_setup *setup, bool any_case,
                        emd_error *err)
{
    const char *equals = text + strcspn(text, "=;<>");
    if (*equals != '=') {
        emd_error_set(err, EMD_BAD_ARGUMENT, "\"%.100s\" is not of the form NAME = FORMULA", text);
        return NULL;
    }
    char *name = copy_name(text, equals, err);
    emd_model *model =
        name ? emd_model_new(name, &formula_predictor, NULL, setup->loss, err) : NULL;
    free(name);
    if (!model)
        return NULL;
    model->definition = allocate(1, sizeof(formula), err);
    naming names = {model, model->definition, setup, .any_case = any_case};
    if (!model->definition || check_name(model->name, setup->observed, err) ||
        emd_model_add_output(model, setup->observed ? setup->observed : "observed", err) ||
        compile(&names, text, equals + 1, err)) {
        emd_model_free(model);
        return NULL;
    }
    return model;
}

/* Might this parameter have been meant for that column, in another letter case? Not if the formula
 * tells the two apart by using both, or cannot read the column, or for temperature and time. */
static bool could_mean_column(const emd_model *model, const emd_model_setup *setup,
                              const char *parameter, size_t column)
{
    const char *name = setup->columns[column];
    if (strcasecmp(parameter, name) != 0 || find_input(model, name) < model->input_count)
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
    const formula *program = model->definition;
    const node *prediction = &program->graph.nodes[program->prediction];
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
