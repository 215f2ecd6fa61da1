/* From a model's text to its law and its predictor. */
#include <emd/formula.h>

#include "core/memory.h"
#include "core/text.h"
#include "model/names.h"

#include <ctype.h>
#include <emd/writer.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static clause *take_clause(naming *names, clause_kind kind, const char *index)
{
    clause *found = clause_find(&names->clauses, kind, NULL, index);
    if (found)
        found->is_used = true;
    return found;
}

static void read_loss(parser *p, const clause *c, emd_loss *loss)
{
    p->place = c->body;
    reference law;
    const bool is_word = parse_reference(p, &law) && !law.index;
    char known[256] = "";
    size_t kind = 0;
    for (; emd_loss_names[kind]; kind++) {
        if (is_word && strcasecmp(law.name, emd_loss_names[kind]) == 0)
            break;
        append_text(known, sizeof known, "%s%s", kind ? ", " : "", emd_loss_names[kind]);
    }
    reference_free(&law);
    if (emd_loss_names[kind])
        loss->kind = (emd_loss_kind)kind;
    else
        CLAUSE_FAIL(p, c, "the loss must be one of %s", known);
    parse_end(p);
}

static void read_df(parser *p, const clause *c, emd_loss *loss)
{
    p->place = c->body;
    const size_t index = parse_formula(p);
    parse_end(p);
    const node *df = &p->graph->nodes[index];
    if (df->op != OP_NUMBER || !(df->number > 0) || isinf(df->number))
        CLAUSE_FAIL(p, c, "df must be a number above 0");
    else
        loss->df = df->number;
}

static void read_law(parser *p, naming *names)
{
    emd_loss *loss = &names->model->loss;
    const clause *c = take_clause(names, CLAUSE_LOSS, NULL);
    if (c)
        read_loss(p, c, loss);
    if (loss->kind == EMD_STUDENT && (c = take_clause(names, CLAUSE_DF, NULL)))
        read_df(p, c, loss);
    if (loss->kind == EMD_STUDENT && !(loss->df > 0))
        loss->df = EMD_DEFAULT_DF;
    names->model->law = emd_loss_law(loss);
}

static void read_predictions(parser *p, naming *names, place start)
{
    const size_t count = names->model->output_count;
    p->place = start;
    for (size_t k = 0; k < count; k++) {
        if (k > 0 && !parser_accept(p, ","))
            parser_fail(p, "expected a comma and the formula for \"%.80s\"",
                        names->model->outputs[k]);
        names->program->outputs[k].prediction = parse_formula(p);
    }
    if (count > 1 && parser_accept(p, ","))
        parser_fail(p, "there are only %zu outputs", count);
    parse_end(p);
}

/* An output's scale or trials: from its own clause, or the one for all outputs, or `usual`. */
static size_t read_argument(parser *p, naming *names, clause_kind kind, size_t output,
                            const char *usual)
{
    const clause *c = take_clause(names, kind, names->model->outputs[output]);
    if (!c)
        c = take_clause(names, kind, NULL);
    names_enter(names, kind == CLAUSE_SCALE, output);
    if (!c && !usual)
        return kind == CLAUSE_SCALE ? use_sigma(p) : NODE_ONE;
    p->place = c ? c->body : (place){usual, usual, 0};
    const size_t result = parse_formula(p);
    parse_end(p);
    if (!c && *p->place.at)
        parser_fail(p, "expected an operator");
    if (kind == CLAUSE_TRIALS && p->graph->nodes[result].parameters)
        parser_fail(p, "the trials must be known, but this has a parameter or a misspelt column");
    return result;
}

static void read_arguments(parser *p, naming *names, size_t output)
{
    const emd_model_setup *setup = names->setup;
    const emd_law *law = &names->model->law;
    output_nodes *nodes = &names->program->outputs[output];
    nodes->scale = nodes->trials = NODE_ONE;
    if (emd_law_has_scale(law))
        nodes->scale = read_argument(p, names, CLAUSE_SCALE, output, setup->scale);
    if (law->type->has_trials)
        nodes->trials = read_argument(p, names, CLAUSE_TRIALS, output, setup->trials);
}

/* A clause that nothing reads is a mistake, such as a misspelt "loss". */
static void refuse_unused(parser *p, const naming *names, const clause *c)
{
    const emd_model *model = names->model;
    const char *law = emd_loss_names[model->loss.kind];
    if (c->kind == CLAUSE_HELPER)
        CLAUSE_FAIL(p, c, "\"%.80s\" is not loss, scale, df or trials, and no formula uses it%s",
                    c->left.name, c->start.first_line ? " (a blank line starts a new model)" : "");
    else if (c->kind == CLAUSE_DF || (c->kind == CLAUSE_SCALE && !emd_law_has_scale(&model->law)) ||
             (c->kind == CLAUSE_TRIALS && !model->law.type->has_trials))
        CLAUSE_FAIL(p, c, "the %s loss has no %s", law, c->left.name);
    else
        CLAUSE_FAIL(p, c, "this applies to no output");
}

/* `start` is where the predictions' formulas begin. */
static void compile(parser *p, naming *names, place start)
{
    formula *program = names->program;
    const size_t output_count = names->model->output_count;
    p->place = start;
    clauses_read(p, &names->clauses);
    if (names->setup->clauses) {
        p->place = (place){names->setup->clauses, names->setup->clauses, start.first_line};
        clauses_read(p, &names->clauses);
    }
    check_helper_names(p);
    declare_states(p, names);
    read_law(p, names);
    read_predictions(p, names, start);
    if (program->system)
        read_equations(p, names);
    for (size_t k = 0; k < output_count; k++)
        read_arguments(p, names, k);
    for (size_t i = 0; i < names->clauses.count; i++)
        if (!names->clauses.items[i].is_used)
            refuse_unused(p, names, &names->clauses.items[i]);
    program->value_count = p->graph->count;
    for (output_nodes *out = program->outputs; out < program->outputs + output_count; out++) {
        graph_differentiate(p->graph, out->prediction, out->prediction_slopes);
        graph_differentiate(p->graph, out->scale, out->scale_slopes);
    }
    if (program->system)
        differentiate_equations(program);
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

static int add_outputs(emd_model *model, const emd_model_setup *setup, emd_error *err)
{
    if (setup->output_count == 0) {
        if (check_name(model->name, setup->observed, err))
            return -1;
        return emd_model_add_output(model, setup->observed ? setup->observed : "observed", err);
    }
    for (size_t k = 0; k < setup->output_count; k++)
        if (check_name(model->name, setup->outputs[k], err) ||
            emd_model_add_output(model, setup->outputs[k], err))
            return -1;
    return 0;
}

/* A model with its outputs and an empty graph, or NULL. */
static emd_model *start_model(const char *text, const char *equals, const emd_model_setup *setup,
                              emd_error *err)
{
    char *name = copy_name(text, equals, err);
    emd_model *model =
        name ? emd_model_new(name, &formula_predictor, NULL, setup->loss, err) : NULL;
    free(name);
    if (!model)
        return NULL;
    formula *program = model->definition = allocate(1, sizeof *program, err);
    if (!program || add_outputs(model, setup, err))
        goto failed;
    program->model = model;
    program->outputs = allocate(model->output_count, sizeof *program->outputs, err);
    if (!program->outputs)
        goto failed;
    graph_start(&program->graph);
    if (!program->graph.failure.cause)
        return model;
    *err = program->graph.failure;
failed:
    emd_model_free(model);
    return NULL;
}

/* Letter case is only ignored if the predictions would otherwise read no data, and be more than a
 * constant each. */
static bool needs_any_case(const emd_model *model, const formula *program)
{
    bool is_compound = false;
    for (size_t k = 0; k < model->output_count; k++) {
        const node *prediction = &program->graph.nodes[program->outputs[k].prediction];
        if (prediction->reads_data)
            return false;
        is_compound |= prediction->op != OP_PARAMETER;
    }
    return is_compound;
}

/* On failure, *line is that of the fault, if it is known. */
static emd_model *build(const char *text, const emd_model_setup *setup, bool any_case, size_t *line,
                        emd_error *err)
{
    const char *equals = text + strcspn(text, "=;<>");
    if (*equals != '=') {
        emd_error_set(err, EMD_BAD_ARGUMENT, "\"%.*s\" is not of the form NAME = FORMULA",
                      (int)smaller(strcspn(text, "\n"), 100), text);
        return NULL;
    }
    emd_model *model = start_model(text, equals, setup, err);
    if (!model)
        return NULL;
    formula *program = model->definition;
    emd_error *failure = &program->graph.failure;
    naming names = {model, program, setup, .any_case = any_case};
    parser p = {.graph = &program->graph, .resolve = resolve_name, .context = &names};
    compile(&p, &names, (place){text, equals + 1, setup->file ? setup->line : 0});
    clauses_free(&names.clauses);
    if (!failure->cause && !any_case && needs_any_case(model, program)) {
        emd_model_free(model);
        return build(text, setup, true, line, err);
    }
    if (failure->cause || (!any_case && check_letter_case(model, setup, failure))) {
        *err = *failure;
        if (p.failed_line)
            *line = p.failed_line;
        emd_error_prefix(err, "model \"%.100s\"", model->name);
        emd_model_free(model);
        return NULL;
    }
    find_roles(model, program);
    return model;
}

static bool is_too_long(const char *text)
{
    return text && strlen(text) > EMD_MAX_FORMULA_BYTES;
}

emd_model *emd_model_parse(const char *text, const emd_model_setup *setup, emd_error *err)
{
    emd_model *model = NULL;
    size_t line = setup->line;
    if (is_too_long(text) || is_too_long(setup->clauses) || is_too_long(setup->scale) ||
        is_too_long(setup->trials))
        emd_error_set(err, EMD_BAD_ARGUMENT, "the limit for a formula is %d bytes",
                      EMD_MAX_FORMULA_BYTES);
    else
        model = build(text, setup, false, &line, err);
    if (!model && setup->file)
        emd_error_prefix(err, "%s:%zu", setup->file, line);
    return model;
}

bool formula_reads_number(const formula *program, size_t input)
{
    const node *nodes = program->graph.nodes;
    for (const node *n = nodes; n < nodes + program->value_count; n++)
        if (n->op == OP_COLUMN && n->a == input)
            return true;
    return false;
}

bool emd_model_input_is_label(const emd_model *model, size_t input)
{
    return formula_of(model) && !formula_reads_number(model->definition, input);
}
