#include "model/evaluate.h"

#include "core/memory.h"
#include "core/vector.h"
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

/* One thread's room. */
typedef struct {
    double *registers;     /* BLOCK_ROWS for each node */
    const double **values; /* where each node's values for the current block are */
    emd_slopes *jacobian;
} thread_space;

typedef struct {
    const formula *program;
    const emd_predictor_setup *setup;
    size_t node_count;
    bool *in_blocks; /* per node: is it a result, or an operand of a step? */
    instruction *steps;
    size_t step_count, value_step_count; /* with the derivatives, and without */
    double *stored;                      /* the columns that were computed from the data */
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

static void begin_run(void *workspace, const emd_block *run)
{
    const evaluator *e = workspace;
    const formula *program = e->program;
    const thread_space *space = &e->spaces[run->thread];
    for (size_t i = 0; i < (run->jacobian ? e->node_count : program->value_count); i++) {
        const node *n = &program->graph.nodes[i];
        if (n->reads_data || !n->parameters)
            continue;
        double *out = register_of(space, i);
        if (n->op == OP_PARAMETER)
            *out = run->parameters[n->a];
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
    const instruction *end = e->steps + (block->jacobian ? e->step_count : e->value_step_count);
    const double **values = space->values;
    for (const instruction *s = e->steps; s < end; s++) {
        if (s->column)
            values[s->node] = s->column + first;
        else if (s->scalar == NODE_ZERO)
            operation_apply(s->op, count, values[s->a], values[s->b], register_of(space, s->node));
        else
            operation_multiply_add(count, (s->op == OP_SUBTRACT ? -1 : 1) * *values[s->scalar],
                                   values[s->a], values[s->b], register_of(space, s->node));
    }
    const formula *program = e->program;
    const bool scale_varies = program->graph.nodes[program->scale].reads_data;
    return (emd_law_rows){.predicted = values[program->prediction],
                          .scales = scale_varies ? values[program->scale] : NULL,
                          .scale = *values[program->scale]};
}

static size_t list_slopes(void *workspace, const emd_block *block, const emd_slopes **columns)
{
    const evaluator *e = workspace;
    const thread_space *space = &e->spaces[block->thread];
    for (size_t j = 0; j < e->program->parameter_count; j++) {
        const size_t of_prediction = e->program->prediction_slopes[j];
        const size_t of_scale = e->program->scale_slopes[j];
        space->jacobian[j] =
            (emd_slopes){j, NULL, of_prediction == NODE_ZERO ? NULL : space->values[of_prediction],
                         of_scale == NODE_ZERO ? NULL : space->values[of_scale]};
    }
    *columns = space->jacobian;
    return e->program->parameter_count;
}

static int make_spaces(evaluator *e, emd_error *err)
{
    const node *nodes = e->program->graph.nodes;
    for (thread_space *space = e->spaces; space < e->spaces + e->setup->threads; space++) {
        space->registers = allocate_aligned(e->node_count * BLOCK_ROWS, sizeof(double), err);
        space->values = allocate(e->node_count + LINE_VALUES, sizeof *space->values, err);
        space->jacobian =
            allocate(e->program->parameter_count + LINE_VALUES, sizeof *space->jacobian, err);
        if (!space->registers || !space->values || !space->jacobian)
            return -1;
        for (size_t i = 0; i < e->node_count; i++) {
            space->values[i] = register_of(space, i);
            if (nodes[i].op == OP_NUMBER)
                fill(BLOCK_ROWS, nodes[i].number, register_of(space, i));
        }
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

/* List the steps that the results need. Returns how many of them need a stored column. */
static size_t plan_steps(evaluator *e, bool slopes)
{
    const formula *program = e->program;
    const node *nodes = program->graph.nodes;
    bool *needed = e->in_blocks;
    needed[program->prediction] = needed[program->scale] = true;
    for (size_t j = 0; slopes && j < program->parameter_count; j++)
        needed[program->prediction_slopes[j]] = needed[program->scale_slopes[j]] = true;
    for (size_t i = e->node_count; i-- > 0;)
        if (needed[i] && nodes[i].reads_data && nodes[i].parameters) {
            const instruction s = step_for(nodes, i);
            needed[s.a] = needed[s.b] = true;
        }
    size_t stored = 0;
    for (size_t i = 0; i < e->node_count; i++)
        if (needed[i] && nodes[i].reads_data) {
            e->steps[e->step_count++] = step_for(nodes, i);
            e->value_step_count += i < program->value_count;
            stored += !nodes[i].parameters && nodes[i].op != OP_COLUMN;
        }
    return stored;
}

static void store_block(const evaluator *e, const thread_space *space, size_t first)
{
    const node *nodes = e->program->graph.nodes;
    const size_t count = smaller(BLOCK_ROWS, e->setup->count - first);
    for (size_t i = 0; i < e->node_count; i++) {
        if (nodes[i].op == OP_COLUMN)
            space->values[i] = e->setup->inputs[nodes[i].a] + first;
        else if (nodes[i].reads_data && !nodes[i].parameters)
            compute(space, &nodes[i], i, count);
    }
    for (const instruction *s = e->steps; s < e->steps + e->step_count; s++)
        if (s->column && s->op != OP_COLUMN)
            memcpy((double *)s->column + first, space->values[s->node], count * sizeof(double));
}

static int store_columns(evaluator *e, size_t count, emd_error *err)
{
    const size_t stride = (e->setup->count / LINE_VALUES + 1) * LINE_VALUES;
    /* allocate_aligned() would touch every page on one thread. */
    if (!(e->stored = allocate(count * stride + LINE_VALUES, sizeof(double), err)))
        return -1;
    const double *next = e->stored + -(uintptr_t)e->stored / sizeof(double) % LINE_VALUES;
    for (instruction *s = e->steps; s < e->steps + e->step_count; s++) {
        if (s->op == OP_COLUMN) {
            s->column = e->setup->inputs[s->a];
        } else if (!e->program->graph.nodes[s->node].parameters) {
            s->column = next;
            next += stride;
        }
    }
#pragma omp parallel for schedule(dynamic, CHUNK_ROWS / BLOCK_ROWS)                                \
    num_threads((int)smaller(e->setup->threads, threads_for_rows(e->setup->count)))
    for (size_t first = 0; first < e->setup->count; first += BLOCK_ROWS)
        store_block(e, &e->spaces[omp_get_thread_num()], first);
    return 0;
}

static void close_evaluator(void *workspace)
{
    evaluator *e = workspace;
    for (size_t i = 0; i < e->setup->threads; i++) {
        free(e->spaces[i].registers);
        free(e->spaces[i].values);
        free(e->spaces[i].jacobian);
    }
    free(e->stored);
    free(e->steps);
    free(e->in_blocks);
    free(e);
}

static void *open_evaluator(const void *definition, const emd_predictor_setup *setup,
                            emd_error *err)
{
    evaluator *e = allocate(1, sizeof *e + setup->threads * sizeof *e->spaces, err);
    if (!e)
        return NULL;
    e->program = definition;
    e->setup = setup;
    e->node_count = setup->jacobian ? e->program->graph.count : e->program->value_count;
    e->in_blocks = allocate(e->node_count, sizeof *e->in_blocks, err);
    e->steps = allocate(e->node_count, sizeof *e->steps, err);
    if (!e->in_blocks || !e->steps || make_spaces(e, err) ||
        store_columns(e, plan_steps(e, setup->jacobian), err)) {
        close_evaluator(e);
        return NULL;
    }
    return e;
}

static void free_formula(void *definition)
{
    formula *program = definition;
    if (program)
        free(program->graph.nodes);
    free(program);
}

const emd_predictor formula_predictor = {.open = open_evaluator,
                                         .close = close_evaluator,
                                         .begin = begin_run,
                                         .predict = predict_block,
                                         .jacobian = list_slopes,
                                         .free_definition = free_formula};
