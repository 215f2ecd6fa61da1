/* The predictor of differential equations: the outputs' formulas, at the solution for each row. */
#include "model/solution.h"

#include "core/memory.h"

#include <stdlib.h>

/* A column of the Jacobian. */
typedef struct {
    double of_prediction[EMD_BLOCK_ROWS], of_scale[EMD_BLOCK_ROWS];
    uint32_t levels[EMD_BLOCK_ROWS];
} column_room;

/* The columns are those that act through the states, and then each term's direct effect. */
typedef struct {
    solution solved;
    double trials[EMD_BLOCK_ROWS];
    column_room *rooms;
    emd_slopes *columns;
} thread_room;

typedef struct {
    dynamics d;
    size_t threads;
    thread_room rooms[];
} ode_workspace;

static void begin_solutions(void *workspace, const emd_block *run)
{
    ode_workspace *w = workspace;
    solution_move(&w->rooms[run->thread].solved, run);
}

/* The chain rule: a result's slopes by the states, times theirs by a parameter. */
static double through_states(const solution *s, const size_t *slopes, const double *sensitivities)
{
    double sum = 0;
    for (size_t k = 0; k < s->d->system->count; k++)
        if (slopes[state_term(k)] != NODE_ZERO)
            sum += solution_slope(s, slopes[state_term(k)]) * sensitivities[k];
    return sum;
}

/* A level with no parameter goes to the first, with slopes of 0. */
static void store_slopes(column_room *room, size_t i, uint32_t slot, double of_prediction,
                         double of_scale)
{
    const bool is_free = slot != NO_PARAMETER;
    room->levels[i] = is_free ? slot : 0;
    room->of_prediction[i] = is_free ? of_prediction : 0;
    room->of_scale[i] = is_free ? of_scale : 0;
}

/* Fill in row i of the Jacobian, for the stop that was just evaluated. */
static void find_slopes(thread_room *own, const output_nodes *output, const stop *at,
                        const double *y, size_t i)
{
    const solution *s = &own->solved;
    const dynamics *d = s->d;
    for (size_t c = 0; c < d->sensitivity_count; c++) {
        const uint32_t *slots = d->sensitivities[c].slots;
        const double *sensitivities = y + (1 + c) * d->system->count;
        store_slopes(&own->rooms[c], i, slots ? slots[at->group] : 0,
                     through_states(s, output->prediction_slopes, sensitivities),
                     through_states(s, output->scale_slopes, sensitivities));
    }
    for (size_t j = 0; j < d->program->term_count; j++) {
        const uint32_t slot = d->slots[j] ? d->slots[j][at->row] : 0;
        const bool is_fixed = d->slots[j] && slot >= d->program->terms[j].free_count;
        store_slopes(&own->rooms[d->sensitivity_count + j], i, is_fixed ? NO_PARAMETER : slot,
                     s->values[output->prediction_slopes[j]], s->values[output->scale_slopes[j]]);
    }
}

static emd_law_rows predict_solutions(void *workspace, const emd_block *block)
{
    ode_workspace *w = workspace;
    thread_room *own = &w->rooms[block->thread];
    const output_nodes *output = &w->d.program->outputs[block->output];
    const double *values = own->solved.values;
    double *predictions = block->room, *scales = block->room + EMD_BLOCK_ROWS;
    for (size_t i = 0; i < block->count; i++) {
        const size_t index = w->d.plan.stop_of[block->first + i];
        const double *y = solution_at(&own->solved, index);
        predictions[i] = values[output->prediction];
        scales[i] = values[output->scale];
        own->trials[i] = values[output->trials];
        if (block->jacobian)
            find_slopes(own, output, &w->d.plan.stops[index], y, i);
    }
    return (emd_law_rows){.predicted = predictions,
                          .scales = w->d.program->model->scale_varies ? scales : NULL,
                          .scale = scales[0],
                          .trials = output->trials == NODE_ONE ? NULL : own->trials};
}

static size_t list_columns(void *workspace, const emd_block *block, const emd_slopes **columns)
{
    const ode_workspace *w = workspace;
    const dynamics *d = &w->d;
    const thread_room *own = &w->rooms[block->thread];
    const output_nodes *output = &d->program->outputs[block->output];
    const node *nodes = d->program->graph.nodes;
    size_t count = 0;
    for (size_t c = 0; c < d->sensitivity_count + d->program->term_count; c++) {
        const bool is_direct = c >= d->sensitivity_count;
        const size_t j = is_direct ? c - d->sensitivity_count : d->sensitivities[c].term;
        const term *t = &d->program->terms[j];
        const parameter_set cause = is_direct ? only_parameter(j) : all_states(d->system);
        const bool moves_prediction = (nodes[output->prediction].parameters & cause) != 0;
        const bool moves_scale = (nodes[output->scale].parameters & cause) != 0;
        if ((t->is_factor && t->free_count == 0) || !(moves_prediction || moves_scale))
            continue;
        const column_room *room = &own->rooms[c];
        own->columns[count++] = (emd_slopes){t->first_parameter, t->is_factor ? room->levels : NULL,
                                             moves_prediction ? room->of_prediction : NULL,
                                             moves_scale ? room->of_scale : NULL};
    }
    *columns = own->columns;
    return count;
}

static void close_solutions(void *workspace)
{
    ode_workspace *w = workspace;
    for (thread_room *own = w->rooms; own < w->rooms + w->threads; own++) {
        solution_close(&own->solved);
        free(own->rooms);
        free(own->columns);
    }
    dynamics_close(&w->d);
    free(w);
}

static void *open_solutions(const void *definition, const emd_predictor_setup *setup,
                            emd_error *err)
{
    const formula *program = definition;
    ode_workspace *w = allocate(1, sizeof *w + setup->threads * sizeof *w->rooms, err);
    if (!w)
        return NULL;
    w->threads = setup->threads;
    if (dynamics_open(&w->d, program, setup, err))
        goto failed;
    const size_t columns = setup->jacobian ? w->d.sensitivity_count + program->term_count : 0;
    for (thread_room *own = w->rooms; own < w->rooms + w->threads; own++) {
        own->rooms = allocate(columns, sizeof *own->rooms, err);
        own->columns = allocate(columns, sizeof *own->columns, err);
        if (!own->rooms || !own->columns || solution_open(&own->solved, &w->d, err))
            goto failed;
    }
    return w;
failed:
    close_solutions(w);
    return NULL;
}

const emd_predictor ode_predictor = {.open = open_solutions,
                                     .close = close_solutions,
                                     .begin = begin_solutions,
                                     .predict = predict_solutions,
                                     .jacobian = list_columns,
                                     .free_definition = free_formula};
