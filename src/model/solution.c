/* The sensitivity u = dy/dp of dy/dt = f(t, y, p) obeys du/dt = (df/dy) u + df/dp. */
#include "model/solution.h"

#include "core/memory.h"
#include "core/vector.h"

#include <gsl/gsl_errno.h>
#include <stdlib.h>
#include <string.h>

/* Where the rates jump at times that are not known beforehand, a solution has so many steps. */
enum { STEPS_FOR_PULSES = 1000 };

/* The time is kept inside the stretch, so that a switch at either end has no effect within it. */
INLINE void evaluate_rates(solution *s, bool with_slopes, double elapsed, const double *y)
{
    const equations *system = s->d->system;
    const double time = s->origin + elapsed, not_early = time > s->earliest ? time : s->earliest;
    s->values[system->time_node] = not_early < s->latest ? not_early : s->latest;
    for (size_t i = 0; i < system->count; i++)
        s->values[s->state_nodes[i]] = y[i];
    tape_run(&s->d->moving[with_slopes], s->values);
}

static int find_rates(double elapsed, const double *y, double *rates, void *context)
{
    solution *s = context;
    evaluate_rates(s, false, elapsed, y);
    for (size_t i = 0; i < s->d->system->count; i++)
        rates[i] = s->values[s->rate_nodes[i]];
    return GSL_SUCCESS;
}

static int find_rates_and_slopes(double elapsed, const double *y, double *rates, void *context)
{
    solution *s = context;
    const dynamics *d = s->d;
    const size_t n = d->system->count, size = n * (1 + d->sensitivity_count);
    evaluate_rates(s, true, elapsed, y);
    memset(rates, 0, size * sizeof *rates);
    for (size_t i = 0; i < n; i++)
        rates[i] = s->values[s->rate_nodes[i]];
    for (const partial *p = d->partials; p < d->partials + d->state_partial_count; p++) {
        const double slope = solution_slope(s, p->node);
        for (size_t first = n; first < size; first += n)
            rates[first + p->state] += slope * y[first + p->by];
    }
    for (size_t c = 0; c < d->sensitivity_count; c++) {
        const partial *own = d->partials + d->sensitivities[c].first_partial;
        for (size_t k = 0; s->is_active[c] && k < d->sensitivities[c].partial_count; k++)
            rates[(1 + c) * n + own[k].state] += solution_slope(s, own[k].node);
    }
    return GSL_SUCCESS;
}

static void find_jacobian(double elapsed, const double *y, double *matrix, size_t stride,
                          void *context)
{
    solution *s = context;
    const dynamics *d = s->d;
    tape_run(&d->held[true], s->values);
    evaluate_rates(s, true, elapsed, y);
    for (const partial *p = d->partials; p < d->partials + d->state_partial_count; p++)
        matrix[p->state * stride + p->by] = solution_slope(s, p->node);
}

int solution_open(solution *s, const dynamics *d, emd_error *err)
{
    const graph *g = &d->program->graph;
    const size_t n = d->system->count, blocks = 1 + d->sensitivity_count;
    s->d = d;
    s->values = allocate_aligned(g->count, sizeof(double), err);
    s->parameters = allocate_aligned(d->program->model->parameter_count + 1, sizeof(double), err);
    s->is_solved = allocate_aligned(d->plan.group_count + 1, sizeof(bool), err);
    s->is_active = allocate_aligned(blocks, sizeof(bool), err);
    s->kept = allocate(d->plan.count, n * blocks * sizeof(double), err);
    if (!s->values || !s->parameters || !s->is_solved || !s->is_active || !s->kept)
        return -1;
    for (size_t i = 0; i < g->count; i++)
        s->values[i] = g->nodes[i].number;
    for (size_t i = 0; i < n; i++) {
        s->state_nodes[i] = d->system->states[i].value;
        s->rate_nodes[i] = d->system->states[i].rate;
    }
    const ode_problem plain = {n, 1, find_rates, find_jacobian, s, d->has_jumps};
    const ode_problem full = {n, blocks, find_rates_and_slopes, find_jacobian, s, d->has_jumps};
    if (solver_open(&s->solvers[false], plain, err))
        return -1;
    return solver_open(&s->solvers[true], full, err);
}

void solution_close(solution *s)
{
    solver_close(&s->solvers[false]);
    solver_close(&s->solvers[true]);
    free(s->values);
    free(s->parameters);
    free(s->is_solved);
    free(s->is_active);
    free(s->kept);
}

void solution_move(solution *s, const emd_block *run)
{
    const double *parameters = run->parameters;
    const formula *program = s->d->program;
    bool is_same =
        !s->has_failed && run->jacobian == s->with_slopes && run->is_rough == s->is_rough;
    for (size_t j = 0; j < program->term_count; j++) {
        const term *t = &program->terms[j];
        const size_t end = t->first_parameter + (t->is_factor ? t->free_count : 1);
        for (size_t k = t->first_parameter; k < end; k++) {
            if (s->d->system->terms & only_parameter(j))
                is_same &= parameters[k] == s->parameters[k];
            s->parameters[k] = parameters[k];
        }
    }
    s->with_slopes = run->jacobian;
    s->is_rough = run->is_rough;
    s->has_failed = false;
    if (!is_same)
        memset(s->is_solved, 0, s->d->plan.group_count * sizeof *s->is_solved);
    for (size_t i = 0; i < program->value_count; i++) {
        const node *n = &program->graph.nodes[i];
        if (n->op == OP_PARAMETER)
            s->values[i] = parameters[program->terms[n->a].first_parameter];
    }
}

static double leaf_value(const solution *s, const row_leaf *leaf, size_t row)
{
    const node *n = &s->d->program->graph.nodes[leaf->node];
    if (n->op == OP_COLUMN)
        return leaf->column->values[row];
    if (n->op == OP_TEXT_TEST)
        return level_compare(level_of_row(leaf->column, row), leaf->wanted) == 0;
    const term *factor = &s->d->program->terms[n->a];
    const uint32_t slot = s->d->slots[n->a][row];
    return slot < factor->free_count ? s->parameters[factor->first_parameter + slot]
                                     : factor->values[slot];
}

static void load_row(solution *s, size_t row)
{
    for (const row_leaf *leaf = s->d->leaves; leaf < s->d->leaves + s->d->leaf_count; leaf++)
        s->values[leaf->node] = leaf_value(s, leaf, row);
}

/* Let the inputs of this stop's row drive the equations. */
static void hold_inputs(solution *s, const stop *from)
{
    const dynamics *d = s->d;
    load_row(s, from->row);
    tape_run(&d->held[s->with_slopes], s->values);
    for (size_t c = 0; s->with_slopes && c < d->sensitivity_count; c++) {
        const sensitivity *own = &d->sensitivities[c];
        s->is_active[c] = !own->slots || own->slots[from->group] == d->slots[own->term][from->row];
    }
}

static void set_start_values(solution *s, double *y)
{
    const dynamics *d = s->d;
    const size_t n = d->system->count;
    s->values[d->system->time_node] = d->system->start_time;
    tape_run(&d->starts[s->with_slopes], s->values);
    for (size_t i = 0; i < n; i++) {
        const state_nodes *state = &d->system->states[i];
        y[i] = s->values[state->start];
        for (size_t c = 0; s->with_slopes && c < d->sensitivity_count; c++) {
            const size_t slope = state->start_slopes[d->sensitivities[c].term];
            y[(1 + c) * n + i] = s->is_active[c] ? solution_slope(s, slope) : 0;
        }
    }
}

/* Integrate from one time to another, with a halt at each switch between them. */
static bool cross(solution *s, double from, double to)
{
    while (from < to) {
        double end = to;
        for (size_t k = 0; k < s->d->switch_count; k++) {
            const double moment = s->values[s->d->switches[k]];
            if (moment > from && moment < end)
                end = moment;
        }
        s->origin = from;
        s->earliest = s->d->switch_count ? nextafter(from, end) : from;
        s->latest = s->d->switch_count ? nextafter(end, from) : end;
        if (!solver_advance(&s->solvers[s->with_slopes], end - from))
            return false;
        from = end;
    }
    return true;
}

static void set_units(const solution *s, size_t group, double *units)
{
    for (size_t c = 0; s->with_slopes && c < s->d->sensitivity_count; c++) {
        const sensitivity *own = &s->d->sensitivities[c];
        const uint32_t slot = own->slots ? own->slots[group] : 0;
        const size_t first = s->d->program->terms[own->term].first_parameter;
        const double size = slot == NO_PARAMETER ? 0 : fabs(s->parameters[first + slot]);
        units[c] = size > 1e-9 ? size : 1; /* a parameter near 0 says nothing of its units */
    }
}

static size_t kept_size(const solution *s)
{
    return s->d->system->count * (s->with_slopes ? 1 + s->d->sensitivity_count : 1);
}

static void solve_group(solution *s, size_t group)
{
    const dynamics *d = s->d;
    const stop *stops = d->plan.stops;
    const size_t size = kept_size(s), end = d->plan.group_starts[group + 1];
    solver *engine = &s->solvers[s->with_slopes];
    size_t next = d->plan.group_starts[group];
    double time = d->system->start_time;
    hold_inputs(s, &stops[next]);
    set_start_values(s, engine->y);
    set_units(s, group, engine->units);
    const double span = stops[end - 1].time - time;
    solver_start(engine, d->has_pulses ? span / STEPS_FOR_PULSES : span,
                 s->is_rough && !d->has_jumps);
    for (; next < end && cross(s, time, stops[next].time); next++) {
        time = stops[next].time;
        memcpy(s->kept + next * size, engine->y, size * sizeof(double));
        if (d->is_driven)
            hold_inputs(s, &stops[next]);
    }
    s->has_failed |= next < end;
    if (next < end && !s->is_rough)
        atomic_fetch_add(&d->program->system->failures, 1);
    for (size_t i = next * size; i < end * size; i++)
        s->kept[i] = NAN;
    s->is_solved[group] = true;
}

const double *solution_at(solution *s, size_t index)
{
    const stop *at = &s->d->plan.stops[index];
    if (!s->is_solved[at->group])
        solve_group(s, at->group);
    const double *y = s->kept + index * kept_size(s);
    load_row(s, at->row);
    for (size_t i = 0; i < s->d->system->count; i++)
        s->values[s->state_nodes[i]] = y[i];
    tape_run(&s->d->results[s->with_slopes], s->values);
    return y;
}
