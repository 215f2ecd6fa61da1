/* The predictor of a formula: its graph, run over blocks of rows. */
#include "model/program.h"

#include "core/memory.h"
#include "core/vector.h"
#include "model/factor.h"
#include "model/hints.h"
#include "model/likelihood.h"

#include <omp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_VALUES = 8 }; /* in a cache line */

/* What is done for a node in each block: to find its values, or to compute them. A sum with a term
 * scalar * x is one step, which needs no block of copies of the scalar. */
typedef struct {
    size_t node;
    const double *column; /* all its values, if it reads data alone */
    operation op;
    size_t a, b;
    size_t scalar; /* unless NODE_ZERO, the result is scalar * a + b, or b - scalar * a */
} instruction;

/* The steps for one output. */
typedef struct {
    instruction *steps;
    size_t step_count, value_step_count; /* with the derivatives, and without */
} plan;

/* A thread's room for a factor. */
typedef struct {
    uint32_t levels[BLOCK_ROWS]; /* the Jacobian's column, if some levels are fixed */
    double of_prediction[BLOCK_ROWS], of_scale[BLOCK_ROWS];
    double values[]; /* for each slot */
} factor_space;

/* One thread's room. */
typedef struct {
    double *registers;     /* BLOCK_ROWS for each node */
    const double **values; /* where each node's values for the current block are */
    emd_slopes *jacobian;
    factor_space *factors[EMD_MAX_FORMULA_PARAMETERS]; /* by term */
} thread_space;

/* A test on text, for the table in hand. */
typedef struct {
    double *results; /* for each level of a column of text; NULL for a column of numbers */
    double number;   /* which is then the one to look for */
} lookup;

typedef struct {
    const formula *program;
    const emd_predictor_setup *setup;
    size_t node_count;
    bool *in_blocks;        /* per node: is it a result, or an operand of a step? */
    const double **columns; /* per node: all its values, if it is an input or is stored */
    double *stored;         /* the columns that were computed from the data */
    plan *plans;
    lookup *lookups;
    uint32_t *slots[EMD_MAX_FORMULA_PARAMETERS]; /* for each factor, those of the rows */
    thread_space spaces[];
} evaluator;

static double *register_of(const thread_space *space, size_t index)
{
    return space->registers + index * BLOCK_ROWS;
}

VECTORISED static void fill(size_t n, double value, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = value;
}

static void compute(const thread_space *space, const node *n, size_t index, size_t count)
{
    double *out = register_of(space, index);
    operation_apply(n->op, count, space->values[n->a], space->values[n->b], out);
    space->values[index] = out;
}

VECTORISED static void gather_levels(size_t n, const uint32_t *slots, const double *values,
                                     double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = values[(int32_t)slots[i]];
}

VECTORISED static void test_texts(const lookup *test, size_t n, const double *cells, double *out)
{
    const double *results = test->results, number = test->number;
    if (results) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            out[i] = results[(int32_t)cells[i]];
    } else {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            out[i] = cells[i] == number ? 1 : 0;
    }
}

static void run_test(const evaluator *e, size_t test, size_t first, size_t count, double *out)
{
    const double *cells = e->setup->inputs[e->program->tests[test].input];
    test_texts(&e->lookups[test], count, cells + first, out);
}

static void begin_run(void *workspace, const emd_block *run)
{
    const evaluator *e = workspace;
    const formula *program = e->program;
    const thread_space *space = &e->spaces[run->thread];
    for (size_t i = 0; i < (run->jacobian ? e->node_count : program->value_count); i++) {
        const node *n = &program->graph.nodes[i];
        if (n->op == OP_FACTOR && program->terms[n->a].free_count > 0) {
            const term *factor = &program->terms[n->a];
            memcpy(space->factors[n->a]->values, run->parameters + factor->first_parameter,
                   factor->free_count * sizeof(double));
        }
        if (n->reads_data || !n->parameters)
            continue;
        double *out = register_of(space, i);
        if (n->op == OP_PARAMETER)
            *out = run->parameters[program->terms[n->a].first_parameter];
        else
            compute(space, n, i, 1);
        if (e->in_blocks[i])
            fill(smaller(run->count, BLOCK_ROWS), *out, out);
    }
}

static emd_law_rows predict_block(void *workspace, const emd_block *block)
{
    const evaluator *e = workspace;
    const thread_space *space = &e->spaces[block->thread];
    const size_t first = block->first, count = block->count;
    const plan *own = &e->plans[block->output];
    const instruction *end =
        own->steps + (block->jacobian ? own->step_count : own->value_step_count);
    const double **values = space->values;
    for (const instruction *s = own->steps; s < end; s++) {
        double *out = register_of(space, s->node);
        if (s->column)
            values[s->node] = s->column + first;
        else if (s->scalar != NODE_ZERO)
            operation_multiply_add(count, (s->op == OP_SUBTRACT ? -1 : 1) * *values[s->scalar],
                                   values[s->a], values[s->b], out);
        else if (s->op == OP_FACTOR)
            gather_levels(count, e->slots[s->a] + first, space->factors[s->a]->values, out);
        else if (s->op == OP_TEXT_TEST)
            run_test(e, s->a, first, count, out);
        else
            operation_apply(s->op, count, values[s->a], values[s->b], out);
    }
    const output_nodes *output = &e->program->outputs[block->output];
    return (emd_law_rows){.predicted = values[output->prediction],
                          .scales = e->program->model->scale_varies ? values[output->scale] : NULL,
                          .scale = *values[output->scale],
                          .trials = output->trials == NODE_ONE ? NULL : values[output->trials]};
}

VECTORISED static void zero_fixed_slopes(size_t n, const uint32_t *slots, uint32_t free_count,
                                         const double *slopes, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = slots[i] < free_count ? slopes[i] : 0;
}

/* A row of a fixed level has no parameter, so it goes to the first, with a slope of 0. */
static void hide_fixed_levels(size_t n, uint32_t free_count, factor_space *room, emd_slopes *column)
{
    const uint32_t *slots = column->levels;
    if (column->of_prediction) {
        zero_fixed_slopes(n, slots, free_count, column->of_prediction, room->of_prediction);
        column->of_prediction = room->of_prediction;
    }
    if (column->of_scale) {
        zero_fixed_slopes(n, slots, free_count, column->of_scale, room->of_scale);
        column->of_scale = room->of_scale;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        room->levels[i] = slots[i] < free_count ? slots[i] : 0;
    column->levels = room->levels;
}

static size_t list_slopes(void *workspace, const emd_block *block, const emd_slopes **columns)
{
    const evaluator *e = workspace;
    const thread_space *space = &e->spaces[block->thread];
    const output_nodes *output = &e->program->outputs[block->output];
    size_t count = 0;
    for (size_t j = 0; j < e->program->term_count; j++) {
        const term *t = &e->program->terms[j];
        if (t->is_factor && t->free_count == 0)
            continue;
        const size_t of_prediction = output->prediction_slopes[j];
        const size_t of_scale = output->scale_slopes[j];
        emd_slopes *column = &space->jacobian[count++];
        *column = (emd_slopes){.parameter = t->first_parameter,
                               .levels = t->is_factor ? e->slots[j] + block->first : NULL,
                               .of_prediction =
                                   of_prediction == NODE_ZERO ? NULL : space->values[of_prediction],
                               .of_scale = of_scale == NODE_ZERO ? NULL : space->values[of_scale]};
        if (t->is_factor && t->free_count < t->levels.count)
            hide_fixed_levels(block->count, (uint32_t)t->free_count, space->factors[j], column);
    }
    *columns = space->jacobian;
    return count;
}

static int make_factor_space(const term *factor, factor_space **room, emd_error *err)
{
    const size_t size = factor->levels.count * sizeof(double);
    *room = allocate(1, sizeof **room + size, err);
    if (!*room)
        return -1;
    memcpy((*room)->values, factor->values, size);
    return 0;
}

static int make_spaces(evaluator *e, emd_error *err)
{
    const formula *program = e->program;
    const node *nodes = program->graph.nodes;
    for (thread_space *space = e->spaces; space < e->spaces + e->setup->threads; space++) {
        space->registers = allocate_aligned(e->node_count * BLOCK_ROWS, sizeof(double), err);
        space->values = allocate(e->node_count + LINE_VALUES, sizeof *space->values, err);
        space->jacobian = allocate(program->term_count + LINE_VALUES, sizeof *space->jacobian, err);
        if (!space->registers || !space->values || !space->jacobian)
            return -1;
        for (size_t i = 0; i < e->node_count; i++) {
            space->values[i] = register_of(space, i);
            if (nodes[i].op == OP_NUMBER)
                fill(BLOCK_ROWS, nodes[i].number, register_of(space, i));
        }
        for (size_t j = 0; j < program->term_count; j++)
            if (program->terms[j].is_factor &&
                make_factor_space(&program->terms[j], &space->factors[j], err))
                return -1;
    }
    return 0;
}

static int make_lookup(const evaluator *e, const text_test *test, lookup *made, emd_error *err)
{
    const emd_column *column =
        emd_table_column(e->setup->table, e->program->model->inputs[test->input]);
    const level wanted = level_of_text(test->text);
    made->number = wanted.text ? NAN : wanted.number;
    if (!column->levels)
        return 0;
    made->results = allocate(column->level_count, sizeof *made->results, err);
    if (!made->results)
        return -1;
    for (size_t i = 0; i < column->level_count; i++)
        made->results[i] = level_compare(level_of_text(column->levels[i]), wanted) == 0;
    return 0;
}

/* Match the model's levels and texts with those of this table. */
static int read_labels(evaluator *e, emd_error *err)
{
    const formula *program = e->program;
    const emd_model *model = program->model;
    for (size_t i = 0; model->reads_text && i < model->input_count; i++)
        if (emd_table_column(e->setup->table, model->inputs[i])->levels &&
            formula_reads_number(program, i))
            return EMD_FAIL(err, EMD_BAD_DATA, "column \"%.100s\" holds text, not numbers",
                            model->inputs[i]);
    for (size_t i = 0; i < program->test_count; i++)
        if (make_lookup(e, &program->tests[i], &e->lookups[i], err))
            return -1;
    for (size_t j = 0; j < program->term_count; j++) {
        if (!program->terms[j].is_factor)
            continue;
        e->slots[j] = find_slots(program, &program->terms[j], e->setup, err);
        if (!e->slots[j])
            return -1;
    }
    return 0;
}

/* Take the node `product` into the step, if it is a scalar times something that varies. */
static bool fuse(const node *nodes, size_t product, size_t addend, instruction *s)
{
    const node *n = &nodes[product];
    if (n->op != OP_MULTIPLY || !n->parameters || nodes[n->a].reads_data == nodes[n->b].reads_data)
        return false;
    const size_t scalar = nodes[n->a].reads_data ? n->b : n->a;
    if (scalar == NODE_ZERO)
        return false;
    *s = (instruction){s->node, NULL, s->op, n->a + n->b - scalar, addend, scalar};
    return true;
}

static instruction step_for(const node *nodes, size_t index)
{
    const node *n = &nodes[index];
    instruction s = {.node = index, .op = n->op, .a = n->a, .b = n->b};
    if (n->parameters && (n->op == OP_ADD || n->op == OP_SUBTRACT) &&
        !fuse(nodes, n->b, n->a, &s) && n->op == OP_ADD)
        fuse(nodes, n->a, n->b, &s);
    return s;
}

/* List the steps that an output's results need. */
static int plan_steps(evaluator *e, const output_nodes *output, plan *made, emd_error *err)
{
    const formula *program = e->program;
    const node *nodes = program->graph.nodes;
    made->steps = allocate(e->node_count, sizeof *made->steps, err);
    bool *needed = made->steps ? allocate(e->node_count, sizeof *needed, err) : NULL;
    if (!needed)
        return -1;
    needed[output->prediction] = needed[output->scale] = needed[output->trials] = true;
    for (size_t j = 0; e->setup->jacobian && j < program->term_count; j++)
        needed[output->prediction_slopes[j]] = needed[output->scale_slopes[j]] = true;
    for (size_t i = e->node_count; i-- > 0;)
        if (needed[i] && nodes[i].reads_data && nodes[i].parameters && nodes[i].op != OP_FACTOR) {
            const instruction s = step_for(nodes, i);
            needed[s.a] = needed[s.b] = true;
        }
    for (size_t i = 0; i < e->node_count; i++) {
        e->in_blocks[i] |= needed[i];
        if (needed[i] && nodes[i].reads_data) {
            made->steps[made->step_count++] = step_for(nodes, i);
            made->value_step_count += i < program->value_count;
        }
    }
    free(needed);
    return 0;
}

/* What depends on the data alone is computed once. A test on text is as quick to do again. */
static bool is_stored(const evaluator *e, size_t index)
{
    const node *n = &e->program->graph.nodes[index];
    return e->in_blocks[index] && n->reads_data && !n->parameters && n->op != OP_COLUMN &&
           n->op != OP_TEXT_TEST;
}

static void store_block(const evaluator *e, const thread_space *space, size_t first)
{
    const node *nodes = e->program->graph.nodes;
    const size_t count = smaller(BLOCK_ROWS, e->setup->count - first);
    for (size_t i = 0; i < e->node_count; i++) {
        if (nodes[i].op == OP_COLUMN)
            space->values[i] = e->columns[i] + first;
        else if (nodes[i].op == OP_TEXT_TEST)
            run_test(e, nodes[i].a, first, count, register_of(space, i));
        else if (nodes[i].reads_data && !nodes[i].parameters)
            compute(space, &nodes[i], i, count);
        if (is_stored(e, i))
            memcpy((double *)e->columns[i] + first, space->values[i], count * sizeof(double));
    }
}

static int store_columns(evaluator *e, emd_error *err)
{
    const node *nodes = e->program->graph.nodes;
    size_t count = 0;
    for (size_t i = 0; i < e->node_count; i++)
        count += is_stored(e, i);
    const size_t stride = (e->setup->count / LINE_VALUES + 1) * LINE_VALUES;
    /* allocate_aligned() would touch every page on one thread. */
    if (!(e->stored = allocate(count * stride + LINE_VALUES, sizeof(double), err)))
        return -1;
    const double *next = e->stored + -(uintptr_t)e->stored / sizeof(double) % LINE_VALUES;
    for (size_t i = 0; i < e->node_count; i++) {
        if (nodes[i].op == OP_COLUMN) {
            e->columns[i] = e->setup->inputs[nodes[i].a];
        } else if (is_stored(e, i)) {
            e->columns[i] = next;
            next += stride;
        }
    }
    for (plan *own = e->plans; own < e->plans + e->program->model->output_count; own++)
        for (instruction *s = own->steps; s < own->steps + own->step_count; s++)
            s->column = e->columns[s->node];
    if (count == 0)
        return 0;
#pragma omp parallel for schedule(dynamic, CHUNK_ROWS / BLOCK_ROWS)                                \
    num_threads((int)smaller(e->setup->threads, threads_for_rows(e->setup->count)))
    for (size_t first = 0; first < e->setup->count; first += BLOCK_ROWS)
        store_block(e, &e->spaces[omp_get_thread_num()], first);
    return 0;
}

static void close_evaluator(void *workspace)
{
    evaluator *e = workspace;
    const formula *program = e->program;
    for (thread_space *space = e->spaces; space < e->spaces + e->setup->threads; space++) {
        free(space->registers);
        free(space->values);
        free(space->jacobian);
        for (size_t j = 0; j < program->term_count; j++)
            free(space->factors[j]);
    }
    for (size_t j = 0; j < program->term_count; j++)
        free(e->slots[j]);
    for (size_t i = 0; e->lookups && i < program->test_count; i++)
        free(e->lookups[i].results);
    for (size_t k = 0; e->plans && k < program->model->output_count; k++)
        free(e->plans[k].steps);
    free(e->lookups);
    free(e->plans);
    free(e->stored);
    free(e->columns);
    free(e->in_blocks);
    free(e);
}

static int prepare(evaluator *e, emd_error *err)
{
    const formula *program = e->program;
    const size_t output_count = program->model->output_count;
    e->node_count = e->setup->jacobian ? program->graph.count : program->value_count;
    e->in_blocks = allocate(e->node_count, sizeof *e->in_blocks, err);
    e->columns = allocate(e->node_count, sizeof *e->columns, err);
    e->plans = allocate(output_count, sizeof *e->plans, err);
    e->lookups = allocate(program->test_count, sizeof *e->lookups, err);
    if (!e->in_blocks || !e->columns || !e->plans || !e->lookups)
        return -1;
    if (read_labels(e, err) || make_spaces(e, err))
        return -1;
    for (size_t k = 0; k < output_count; k++)
        if (plan_steps(e, &program->outputs[k], &e->plans[k], err))
            return -1;
    return store_columns(e, err);
}

static void *open_evaluator(const void *definition, const emd_predictor_setup *setup,
                            emd_error *err)
{
    evaluator *e = allocate(1, sizeof *e + setup->threads * sizeof *e->spaces, err);
    if (!e)
        return NULL;
    e->program = definition;
    e->setup = setup;
    if (prepare(e, err)) {
        close_evaluator(e);
        return NULL;
    }
    return e;
}

void free_formula(void *definition)
{
    formula *program = definition;
    if (!program)
        return;
    for (term *t = program->terms; t < program->terms + program->term_count; t++) {
        levels_free(&t->levels);
        free(t->slots);
        free(t->values);
    }
    for (size_t i = 0; i < program->test_count; i++)
        free(program->tests[i].text);
    free(program->system);
    free(program->tests);
    free(program->outputs);
    free(program->graph.nodes);
    free(program);
}

const emd_predictor formula_predictor = {.open = open_evaluator,
                                         .close = close_evaluator,
                                         .begin = begin_run,
                                         .predict = predict_block,
                                         .jacobian = list_slopes,
                                         .free_definition = free_formula,
                                         .hint = formula_hint,
                                         .why_undefined = formula_why_undefined};
