/* From the clauses dS/dt = FORMULA and S(T0) = FORMULA to a model's differential equations. */
#include "model/equations.h"

#include "core/memory.h"
#include "model/names.h"

#include <math.h>
#include <string.h>

/* Give a derivative's clause the next state. `first` is the first such clause. */
static void declare_state(parser *p, naming *names, clause *c, const clause *first)
{
    equations *system = names->program->system;
    const char *name = c->left.name;
    p->place = c->start;
    const size_t time = use_column(p, c->time.name);
    if (c == first)
        system->time_node = time;
    if (time != system->time_node)
        parser_fail(p, "every derivative must be by the same column, \"%.80s\"", first->time.name);
    if (strcmp(name, c->time.name) == 0 || clause_find(&names->clauses, CLAUSE_HELPER, name, NULL))
        parser_fail(p, "\"%.80s\" is the time or a helper, so give this state another name", name);
    if (!clause_find(&names->clauses, CLAUSE_START, name, NULL))
        parser_fail(p, "this state has no start value, such as \"%.80s(0) = 1\"", name);
    c->state = system->count++;
    system->states[c->state].value = graph_leaf(p->graph, OP_STATE, state_term(c->state));
}

void declare_states(parser *p, naming *names)
{
    const clause_list *clauses = &names->clauses;
    const clause *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < clauses->count; i++) {
        const clause *c = &clauses->items[i];
        if (c->kind == CLAUSE_START && !clause_find(clauses, CLAUSE_RATE, c->left.name, NULL))
            CLAUSE_FAIL(p, c, "\"%.80s\" has a start value but no derivative", c->left.name);
        if (c->kind != CLAUSE_RATE)
            continue;
        if (!first)
            first = c;
        if (++count > EMD_MAX_STATES)
            CLAUSE_FAIL(p, c, "the limit is %d states", EMD_MAX_STATES);
    }
    emd_error *failure = &p->graph->failure;
    if (!first || failure->cause)
        return;
    equations *system = allocate(1, sizeof *system + count * sizeof *system->states, failure);
    if (!system)
        return;
    names->program->system = system;
    names->model->predictor = &ode_predictor;
    names->time = first->time.name;
    for (size_t i = 0; i < clauses->count; i++)
        if (clauses->items[i].kind == CLAUSE_RATE)
            declare_state(p, names, &clauses->items[i], first);
    system->time_input = p->graph->nodes[system->time_node].a;
    if (names->setup->group) {
        system->has_groups = names->model->reads_text = true;
        system->group_input = use_input(p, names->setup->group);
    }
}

static size_t read_body(parser *p, clause *c)
{
    c->is_used = true;
    p->place = c->body;
    const size_t result = parse_formula(p);
    parse_end(p);
    return result;
}

/* The start time is NaN until a first clause has given it. */
static void read_start(parser *p, equations *system, clause *c, state_nodes *state)
{
    p->place = c->moment;
    const size_t index = parse_formula(p);
    const node moment = p->graph->nodes[index];
    if (!parser_accept(p, ")") || !parser_accept(p, "=") || moment.op != OP_NUMBER ||
        !isfinite(moment.number))
        CLAUSE_FAIL(p, c, "the time of a start value must be a number");
    if (isnan(system->start_time))
        system->start_time = moment.number;
    if (moment.number != system->start_time)
        CLAUSE_FAIL(p, c, "every start value must be at the same time, %.15g", system->start_time);
    state->start = read_body(p, c);
    if (p->graph->nodes[state->start].parameters & all_states(system))
        CLAUSE_FAIL(p, c, "a start value cannot depend on a state");
}

void read_equations(parser *p, naming *names)
{
    equations *system = names->program->system;
    system->start_time = NAN;
    for (size_t i = 0; i < names->clauses.count; i++) {
        clause *c = &names->clauses.items[i];
        if (c->kind != CLAUSE_RATE && c->kind != CLAUSE_START)
            continue;
        const clause *rate = clause_find(&names->clauses, CLAUSE_RATE, c->left.name, NULL);
        state_nodes *state = &system->states[rate->state];
        if (c == rate)
            state->rate = read_body(p, c);
        else
            read_start(p, system, c, state);
    }
}

void differentiate_equations(formula *program)
{
    equations *system = program->system;
    graph *g = &program->graph;
    if (!g->failure.cause && program->term_count + system->count > EMD_MAX_FORMULA_PARAMETERS)
        emd_error_set(&g->failure, EMD_BAD_ARGUMENT,
                      "the limit is %d parameters and states together", EMD_MAX_FORMULA_PARAMETERS);
    for (state_nodes *state = system->states; state < system->states + system->count; state++) {
        graph_differentiate(g, state->rate, state->rate_slopes);
        graph_differentiate(g, state->start, state->start_slopes);
        system->terms |= g->nodes[state->rate].parameters | g->nodes[state->start].parameters;
    }
    system->terms &= ~all_states(system);
}

size_t emd_model_failed_solutions(const emd_model *model)
{
    const formula *program = formula_of(model);
    return program && program->system ? atomic_load(&program->system->failures) : 0;
}
