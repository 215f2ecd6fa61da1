#include "model/names.h"

#include "core/memory.h"
#include "model/equations.h"
#include "model/factor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NO_INPUT SIZE_MAX

/* The place of a name in a list, or else the list's length. */
static size_t find_name(size_t count, char *const *names, const char *name)
{
    size_t i = 0;
    while (i < count && strcmp(names[i], name) != 0)
        i++;
    return i;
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

/* The one column with this name, or failing that with it in another letter case; or NULL. */
static const char *find_column(parser *p, const char *name)
{
    const emd_model_setup *setup = ((const naming *)p->context)->setup;
    size_t column = 0, matches = count_columns(setup, name, false, &column);
    if (matches == 0)
        matches = count_columns(setup, name, true, &column);
    if (matches == 1)
        return setup->columns[column];
    parser_fail(p, "%s column is named \"%.80s\"", matches ? "more than one" : "no", name);
    return NULL;
}

size_t use_input(parser *p, const char *name)
{
    emd_model *model = ((const naming *)p->context)->model;
    const char *column = find_column(p, name);
    if (!column)
        return NO_INPUT;
    const size_t input = find_name(model->input_count, model->inputs, column);
    if (input == model->input_count && emd_model_add_input(model, column, &p->graph->failure))
        return NO_INPUT;
    return input;
}

size_t use_column(parser *p, const char *name)
{
    const size_t input = use_input(p, name);
    return input == NO_INPUT ? NODE_ZERO : graph_leaf(p->graph, OP_COLUMN, input);
}

static size_t use_text_test(parser *p, const reference *used)
{
    const naming *names = p->context;
    formula *program = names->program;
    emd_error *failure = &p->graph->failure;
    const size_t input = use_input(p, used->name);
    if (input == NO_INPUT)
        return NODE_ZERO;
    for (size_t i = 0; i < program->test_count; i++)
        if (program->tests[i].input == input && strcmp(program->tests[i].text, used->text) == 0)
            return graph_leaf(p->graph, OP_TEXT_TEST, i);
    if (reserve(&program->tests, &program->test_capacity, program->test_count + 1,
                sizeof(text_test), failure))
        return NODE_ZERO;
    char *text = copy_text(used->text, strlen(used->text), failure);
    if (!text)
        return NODE_ZERO;
    names->model->reads_text = true;
    program->tests[program->test_count] = (text_test){input, text};
    return graph_leaf(p->graph, OP_TEXT_TEST, program->test_count++);
}

/* A parameter, which unless `input` is NO_INPUT has a value for each of its levels. */
static size_t use_term(parser *p, const char *name, size_t input)
{
    const naming *names = p->context;
    emd_model *model = names->model;
    formula *program = names->program;
    const bool is_factor = input != NO_INPUT;
    const emd_parameter *known = emd_model_parameter(model, name);
    const size_t j = known ? (size_t)(known - model->parameters) : program->term_count;
    if (known && program->terms[j].input != input)
        return parser_fail(p, "\"%.80s\" must have the same column in brackets wherever it is used",
                           name);
    if (!known) {
        if (j == EMD_MAX_FORMULA_PARAMETERS)
            return parser_fail(p, "the limit is %d parameters", EMD_MAX_FORMULA_PARAMETERS);
        if (!emd_model_add_parameter(model, name, EMD_NONLINEAR, &p->graph->failure))
            return NODE_ZERO;
        program->terms[program->term_count++] = (term){j, is_factor, .input = input};
        model->reads_text |= is_factor;
    }
    return graph_leaf(p->graph, is_factor ? OP_FACTOR : OP_PARAMETER, j);
}

/* The same, unless it is held at a value. A factor's levels are held once they are found. */
static size_t use_unknown(parser *p, const char *name, size_t input)
{
    const naming *names = p->context;
    double value;
    if (find_constant(names->setup, name, &value) && input == NO_INPUT)
        return graph_number(p->graph, value);
    return use_term(p, name, input);
}

/* The parameter NAME[OUTPUT]. */
static size_t use_for_output(parser *p, const char *name, size_t output, size_t input)
{
    const naming *names = p->context;
    char *full = indexed_name(name, names->model->outputs[output], &p->graph->failure);
    const size_t result = full ? use_unknown(p, full, input) : NODE_ZERO;
    free(full);
    return result;
}

static size_t use_helper(parser *p, clause *helper)
{
    if (helper->is_open) {
        const char *start = helper->start.at;
        const size_t length = (size_t)(find_unquoted(start, ";") - start);
        return parser_fail(p, "the helper \"%.*s\" depends on itself", (int)smaller(length, 200),
                           start);
    }
    if (!helper->is_known) {
        const place user = p->place;
        p->place = helper->body;
        helper->is_open = true;
        helper->node = parse_formula(p);
        parse_end(p);
        helper->is_open = false;
        helper->is_known = helper->is_used = true;
        p->place = user;
    }
    return helper->node;
}

void names_enter(naming *names, bool in_scale, size_t output)
{
    names->in_scale = in_scale;
    names->output = output;
    for (size_t i = 0; i < names->clauses.count; i++)
        names->clauses.items[i].is_known = false;
}

/* A name that is no column or helper. `output` and `input` are what its brackets hold, if any. */
static size_t use_free_name(parser *p, const char *name, size_t output, size_t input)
{
    const naming *names = p->context;
    const size_t outputs = names->model->output_count;
    const bool is_sigma = strcmp(name, "sigma") == 0;
    if (is_sigma && !names->in_scale)
        return parser_fail(p, "sigma is the noise scale, so give this parameter another name");
    if (names->in_scale && input == NO_INPUT && strcmp(name, "prediction") == 0)
        return names->program->outputs[output < outputs ? output : names->output].prediction;
    if (output < outputs)
        return use_for_output(p, name, output, input);
    if (is_sigma && outputs > 1)
        return use_for_output(p, name, names->output, input);
    return use_unknown(p, name, input);
}

size_t use_sigma(parser *p)
{
    const naming *names = p->context;
    return use_free_name(p, "sigma", names->model->output_count, NO_INPUT);
}

/* NAME[OUTPUT] or NAME[COLUMN]. */
static size_t use_indexed(parser *p, const reference *used)
{
    const emd_model *model = ((const naming *)p->context)->model;
    const size_t output = find_name(model->output_count, model->outputs, used->index);
    if (output < model->output_count && model->output_count > 1)
        return use_free_name(p, used->name, output, NO_INPUT);
    const size_t input = use_input(p, used->index);
    if (input == NO_INPUT)
        return NODE_ZERO;
    return use_free_name(p, used->name, model->output_count, input);
}

size_t resolve_name(parser *p, const reference *used)
{
    const naming *names = p->context;
    const emd_model_setup *setup = names->setup;
    const char *name = used->name;
    if (used->text)
        return use_text_test(p, used);
    clause *helper = used->quoted ? NULL : clause_find(&names->clauses, CLAUSE_HELPER, name, NULL);
    const clause *rate =
        used->quoted ? NULL : clause_find(&names->clauses, CLAUSE_RATE, name, NULL);
    if (rate && used->index)
        return parser_fail(p, "\"%.80s\" is a state, and only a parameter takes brackets", name);
    if (rate)
        return graph_leaf(p->graph, OP_STATE, state_term(rate->state));
    size_t column;
    const bool is_time = names->time && strcmp(name, names->time) == 0;
    const bool is_column =
        used->quoted || is_time || count_columns(setup, name, names->any_case, &column) > 0;
    if (used->index && (helper || is_column))
        return parser_fail(p, "\"%.80s\" is a %s, and only a parameter takes brackets", name,
                           helper ? "helper" : "column");
    if (used->index)
        return use_indexed(p, used);
    if (helper)
        return use_helper(p, helper);
    if (!used->quoted && setup->reserved && strcmp(name, setup->reserved) == 0)
        return use_unknown(p, name, NO_INPUT);
    if (is_column)
        return use_column(p, name);
    if (strcmp(name, "pi") == 0)
        return graph_number(p->graph, M_PI);
    return use_free_name(p, name, names->model->output_count, NO_INPUT);
}

void check_helper_names(parser *p)
{
    const naming *names = p->context;
    for (size_t i = 0; i < names->clauses.count; i++) {
        const clause *c = &names->clauses.items[i];
        const char *name = c->left.name;
        size_t column;
        if (c->kind != CLAUSE_HELPER)
            continue;
        if (count_columns(names->setup, name, false, &column) > 0)
            CLAUSE_FAIL(p, c, "\"%.80s\" is a column, so give this helper another name", name);
        else if (strcmp(name, "sigma") == 0)
            CLAUSE_FAIL(p, c, "write \"scale = FORMULA\" for the noise scale");
        else if (strcmp(name, "pi") == 0 || strcmp(name, "prediction") == 0)
            CLAUSE_FAIL(p, c, "\"%s\" is reserved, so give this helper another name", name);
    }
}

/* Might this parameter have been meant for that column, in another letter case? Not if the formula
 * tells the two apart by using both, or cannot read the column, or for temperature and time. */
static bool could_mean_column(const emd_model *model, const emd_model_setup *setup,
                              const char *parameter, size_t column)
{
    const char *name = setup->columns[column];
    if (strcasecmp(parameter, name) != 0 ||
        find_name(model->input_count, model->inputs, name) < model->input_count)
        return false;
    if (find_name(model->output_count, model->outputs, name) < model->output_count)
        return false;
    if (setup->reserved && strcmp(parameter, setup->reserved) == 0)
        return false;
    return strcmp(parameter, "T") != 0 && strcmp(parameter, "sigma") != 0;
}

int check_letter_case(const emd_model *model, const emd_model_setup *setup, emd_error *err)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        for (size_t c = 0; c < setup->column_count; c++)
            if (could_mean_column(model, setup, model->parameters[j].name, c))
                return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                                "\"%.80s\" is ambiguous: write \"%.80s\" for the "
                                "column, or give the parameter another name",
                                model->parameters[j].name, setup->columns[c]);
    return 0;
}
