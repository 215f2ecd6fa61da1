#include "model/dynamics.h"

#include "core/memory.h"
#include "model/factor.h"

#include <stdlib.h>
#include <string.h>

/* A flag for each node. */
typedef struct {
    bool *moves; /* it changes with the time or the states */
    bool *marked, *chosen;
} node_flags;

static void mark(bool *marked, size_t root, const size_t *slopes, bool with_slopes)
{
    marked[root] = true;
    for (size_t j = 0; with_slopes && j < EMD_MAX_FORMULA_PARAMETERS; j++)
        marked[slopes[j]] = true;
}

/* Mark all that the rates need, or else the start values, and nothing more. */
static void mark_equations(const dynamics *d, bool rates, bool with_slopes, bool *marked)
{
    memset(marked, 0, d->program->graph.count * sizeof *marked);
    for (const state_nodes *s = d->system->states; s < d->system->states + d->system->count; s++)
        mark(marked, rates ? s->rate : s->start, rates ? s->rate_slopes : s->start_slopes,
             with_slopes);
    mark_operands(&d->program->graph, marked);
}

static int record_rates(const graph *g, const node_flags *flags, bool moving, tape *made,
                        emd_error *err)
{
    for (size_t i = 0; i < g->count; i++)
        flags->chosen[i] = flags->marked[i] && flags->moves[i] == moving;
    return tape_record(g, flags->chosen, made, err);
}

static int record_tapes(dynamics *d, const node_flags *flags, bool with_slopes, emd_error *err)
{
    const graph *g = &d->program->graph;
    bool *marked = flags->marked;
    mark_equations(d, false, with_slopes, marked);
    if (tape_record(g, marked, &d->starts[with_slopes], err))
        return -1;
    mark_equations(d, true, with_slopes, marked);
    if (record_rates(g, flags, false, &d->held[with_slopes], err) ||
        record_rates(g, flags, true, &d->moving[with_slopes], err))
        return -1;
    memset(marked, 0, g->count * sizeof *marked);
    for (size_t k = 0; k < d->program->model->output_count; k++) {
        const output_nodes *output = &d->program->outputs[k];
        mark(marked, output->prediction, output->prediction_slopes, with_slopes);
        mark(marked, output->scale, output->scale_slopes, with_slopes);
        marked[output->trials] = true;
    }
    mark_operands(g, marked);
    return tape_record(g, marked, &d->results[with_slopes], err);
}

static void find_jumps(dynamics *d, const node_flags *flags)
{
    const node *nodes = d->program->graph.nodes;
    const size_t time = d->system->time_node;
    for (const tape_step *s = d->moving[0].steps; s < d->moving[0].steps + d->moving[0].count;
         s++) {
        if (s->op != OP_LESS && s->op != OP_SIGN && s->op != OP_FLOOR)
            continue;
        const size_t other = s->a == time ? s->b : s->a;
        if ((s->a == time || s->b == time) && !flags->moves[other]) {
            d->switches[d->switch_count++] = other;
        } else {
            d->has_jumps = true;
            d->has_pulses |= !(nodes[s->result].parameters & all_states(d->system));
        }
    }
}

/* The input that a leaf reads, or SIZE_MAX. */
static size_t input_of(const formula *program, const node *n)
{
    switch (n->op) {
    case OP_COLUMN:
        return n->a;
    case OP_TEXT_TEST:
        return program->tests[n->a].input;
    case OP_FACTOR:
        return program->terms[n->a].input;
    default:
        return SIZE_MAX;
    }
}

static int list_leaves(dynamics *d, const emd_table *table, emd_error *err)
{
    const formula *program = d->program;
    const emd_predictor_setup all = {.count = table->rows, .table = table};
    for (size_t i = 0; i < program->value_count; i++) {
        const node *n = &program->graph.nodes[i];
        const size_t input = input_of(program, n);
        if (input == SIZE_MAX)
            continue;
        row_leaf *leaf = &d->leaves[d->leaf_count++];
        *leaf = (row_leaf){i, .column = emd_table_column(table, program->model->inputs[input])};
        if (n->op == OP_COLUMN && leaf->column->levels)
            return EMD_FAIL(err, EMD_BAD_DATA, "column \"%.100s\" holds text, not numbers",
                            leaf->column->name);
        if (n->op == OP_TEXT_TEST)
            leaf->wanted = level_of_text(program->tests[n->a].text);
        if (n->op == OP_FACTOR) {
            d->slots[n->a] = find_slots(program, &program->terms[n->a], &all, err);
            if (!d->slots[n->a])
                return -1;
        }
    }
    return 0;
}

static int plan_stops(dynamics *d, const emd_predictor_setup *setup, const node_flags *flags,
                      emd_error *err)
{
    bool *drives = allocate(d->program->model->input_count, sizeof *drives, err);
    if (!drives)
        return -1;
    mark_equations(d, true, false, flags->marked);
    mark_equations(d, false, false, flags->chosen);
    for (const row_leaf *leaf = d->leaves; leaf < d->leaves + d->leaf_count; leaf++) {
        const size_t i = leaf->node;
        if (i != d->system->time_node && (flags->marked[i] || flags->chosen[i]))
            d->is_driven = drives[input_of(d->program, &d->program->graph.nodes[i])] = true;
    }
    const int status = schedule_make(d->program, setup, drives, &d->plan, err);
    free(drives);
    return status;
}

/* List the rates' slopes at this place among the terms and states, as being by `by`. */
static void list_partials(dynamics *d, size_t place, size_t by)
{
    for (size_t i = 0; i < d->system->count; i++) {
        const size_t slope = d->system->states[i].rate_slopes[place];
        if (slope != NODE_ZERO)
            d->partials[d->partial_count++] = (partial){i, by, slope};
    }
}

static int add_sensitivity(dynamics *d, sensitivity added, emd_error *err)
{
    if ((d->sensitivity_count + 2) * d->system->count > EMD_MAX_SENSITIVITIES)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the limit is %d states and sensitivities together",
                        EMD_MAX_SENSITIVITIES);
    if (reserve(&d->sensitivities, &d->sensitivity_capacity, d->sensitivity_count + 1, sizeof added,
                err))
        return -1;
    if (d->program->terms[added.term].is_factor) {
        added.slots = allocate(d->plan.group_count, sizeof *added.slots, err);
        if (!added.slots)
            return -1;
        for (size_t group = 0; group < d->plan.group_count; group++)
            added.slots[group] = NO_PARAMETER;
    }
    d->sensitivities[d->sensitivity_count++] = added;
    return 0;
}

/* Give each free level that a group meets the first of the factor's sensitivities that it has not
 * used yet. */
static int add_factor_sensitivities(dynamics *d, sensitivity pattern, emd_error *err)
{
    const size_t first = d->sensitivity_count;
    for (const stop *s = d->plan.stops; s < d->plan.stops + d->plan.count; s++) {
        const uint32_t slot = d->slots[pattern.term][s->row];
        if (slot >= d->program->terms[pattern.term].free_count)
            continue;
        size_t c = first;
        while (c < d->sensitivity_count && d->sensitivities[c].slots[s->group] != slot &&
               d->sensitivities[c].slots[s->group] != NO_PARAMETER)
            c++;
        if (c == d->sensitivity_count && add_sensitivity(d, pattern, err))
            return -1;
        d->sensitivities[c].slots[s->group] = slot;
    }
    return 0;
}

static int list_sensitivities(dynamics *d, emd_error *err)
{
    for (size_t j = 0; j < d->program->term_count; j++) {
        if (!(d->system->terms & only_parameter(j)))
            continue;
        sensitivity pattern = {.term = j, .first_partial = d->partial_count};
        list_partials(d, j, j);
        pattern.partial_count = d->partial_count - pattern.first_partial;
        if (d->slots[j] ? add_factor_sensitivities(d, pattern, err)
                        : add_sensitivity(d, pattern, err))
            return -1;
    }
    return 0;
}

int dynamics_open(dynamics *d, const formula *program, const emd_predictor_setup *setup,
                  emd_error *err)
{
    const graph *g = &program->graph;
    const size_t states = program->system->count;
    *d = (dynamics){.program = program,
                    .system = program->system,
                    .leaves = allocate(g->count, sizeof *d->leaves, err),
                    .switches = allocate(g->count, sizeof *d->switches, err),
                    .partials =
                        allocate(states * (states + program->term_count), sizeof(partial), err)};
    bool *moves = allocate(3 * g->count, sizeof *moves, err);
    int status = -1;
    if (!d->leaves || !d->switches || !d->partials || !moves)
        goto done;
    for (size_t i = 0; i < g->count; i++) {
        const node *n = &g->nodes[i];
        moves[i] = n->op >= OP_ADD ? moves[n->a] || moves[n->b]
                                   : n->op == OP_STATE || i == d->system->time_node;
    }
    const node_flags flags = {moves, moves + g->count, moves + 2 * g->count};
    if (record_tapes(d, &flags, false, err) || record_tapes(d, &flags, true, err))
        goto done;
    if (list_leaves(d, setup->table, err) || plan_stops(d, setup, &flags, err))
        goto done;
    find_jumps(d, &flags);
    for (size_t k = 0; k < states; k++)
        list_partials(d, state_term(k), k);
    d->state_partial_count = d->partial_count;
    status = setup->jacobian ? list_sensitivities(d, err) : 0;
done:
    free(moves);
    return status;
}

void dynamics_close(dynamics *d)
{
    schedule_free(&d->plan);
    for (size_t i = 0; i < 2; i++) {
        free(d->starts[i].steps);
        free(d->results[i].steps);
        free(d->held[i].steps);
        free(d->moving[i].steps);
    }
    for (size_t j = 0; j < EMD_MAX_FORMULA_PARAMETERS; j++)
        free(d->slots[j]);
    for (size_t c = 0; c < d->sensitivity_count; c++)
        free(d->sensitivities[c].slots);
    free(d->sensitivities);
    free(d->partials);
    free(d->switches);
    free(d->leaves);
}
