#include "model/evaluate.h"

#include "core/memory.h"
#include "core/vector.h"

#include <omp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_VALUES = 8 }; /* in a cache line */

static double *register_of(const workspace *space, size_t index)
{
    return space->registers + index * BLOCK_ROWS;
}

VECTORISED static void fill(size_t n, double value, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = value;
}

static void compute(const workspace *space, const node *n, size_t index, size_t count)
{
    double *out = register_of(space, index);
    operation_apply(n->op, count, space->values[n->a], space->values[n->b], out);
    space->values[index] = out;
}

workspace *evaluate_begin(const emd_likelihood *e, size_t thread, const double *parameters,
                          bool slopes, size_t rows)
{
    const struct emd_program *program = e->model->program;
    workspace *space = &e->spaces[thread];
    const size_t steps = slopes ? e->step_count : e->value_step_count;
    if (space->step_count != steps) /* the threads' spaces share cache lines */
        space->step_count = steps;
    for (size_t i = 0; i < (slopes ? e->node_count : program->value_count); i++) {
        const node *n = &program->graph.nodes[i];
        if (n->reads_data || !n->parameters)
            continue;
        double *out = register_of(space, i);
        if (n->op == OP_PARAMETER)
            *out = parameters[n->a];
        else
            compute(space, n, i, 1);
        if (e->in_blocks[i])
            fill(smaller(rows, BLOCK_ROWS), *out, out);
    }
    return space;
}

void evaluate_block(const emd_likelihood *e, workspace *space, size_t first, size_t count)
{
    const double **values = space->values;
    for (const instruction *s = e->steps; s < e->steps + space->step_count; s++) {
        if (s->column)
            values[s->node] = s->column + first;
        else if (s->scalar == NODE_ZERO)
            operation_apply(s->op, count, values[s->a], values[s->b], register_of(space, s->node));
        else
            operation_multiply_add(count, (s->op == OP_SUBTRACT ? -1 : 1) * *values[s->scalar],
                                   values[s->a], values[s->b], register_of(space, s->node));
    }
}

static int make_spaces(emd_likelihood *e, emd_error *err)
{
    const node *nodes = e->model->program->graph.nodes;
    for (workspace *space = e->spaces; space < e->spaces + e->threads; space++) {
        space->registers = allocate_aligned(e->node_count * BLOCK_ROWS, sizeof(double), err);
        space->values = allocate(e->node_count + LINE_VALUES, sizeof *space->values, err);
        if (!space->registers || !space->values)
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
static size_t plan_steps(emd_likelihood *e, bool slopes)
{
    const struct emd_program *program = e->model->program;
    const node *nodes = program->graph.nodes;
    bool *needed = e->in_blocks;
    needed[program->prediction] = needed[program->scale] = true;
    for (size_t j = 0; slopes && j < e->model->parameter_count; j++)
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

static void store_block(const emd_likelihood *e, const workspace *space, size_t first)
{
    const node *nodes = e->model->program->graph.nodes;
    const size_t count = smaller(BLOCK_ROWS, e->data.count - first);
    for (size_t i = 0; i < e->node_count; i++) {
        if (nodes[i].op == OP_COLUMN)
            space->values[i] = e->data.columns[nodes[i].a] + first;
        else if (nodes[i].reads_data && !nodes[i].parameters)
            compute(space, &nodes[i], i, count);
    }
    for (const instruction *s = e->steps; s < e->steps + e->step_count; s++)
        if (s->column && s->op != OP_COLUMN)
            memcpy((double *)s->column + first, space->values[s->node], count * sizeof(double));
}

static int store_columns(emd_likelihood *e, size_t count, emd_error *err)
{
    const size_t stride = (e->data.count / LINE_VALUES + 1) * LINE_VALUES;
    /* allocate_aligned() would touch every page on one thread. */
    if (!(e->stored = allocate(count * stride + LINE_VALUES, sizeof(double), err)))
        return -1;
    const double *next = e->stored + -(uintptr_t)e->stored / sizeof(double) % LINE_VALUES;
    for (instruction *s = e->steps; s < e->steps + e->step_count; s++) {
        if (s->op == OP_COLUMN) {
            s->column = e->data.columns[s->a];
        } else if (!e->model->program->graph.nodes[s->node].parameters) {
            s->column = next;
            next += stride;
        }
    }
#pragma omp parallel for schedule(dynamic, CHUNK_ROWS / BLOCK_ROWS)                                \
    num_threads((int)smaller(e->threads, threads_for_rows(e->data.count)))
    for (size_t first = 0; first < e->data.count; first += BLOCK_ROWS)
        store_block(e, &e->spaces[omp_get_thread_num()], first);
    return 0;
}

size_t threads_for_rows(size_t rows)
{
    return rows < THREADED_ROWS ? 1 : (size_t)omp_get_max_threads();
}

emd_likelihood *evaluator_new(const emd_model *model, const emd_data *data, bool slopes,
                              size_t threads, emd_error *err)
{
    emd_likelihood *e = allocate(1, sizeof *e, err);
    if (!e)
        return NULL;
    const struct emd_program *program = model->program;
    *e = (emd_likelihood){.model = model,
                          .data = *data,
                          .law = emd_loss_law(&model->loss),
                          .node_count = slopes ? program->graph.count : program->value_count,
                          .threads = threads};
    if ((e->in_blocks = allocate(e->node_count, sizeof *e->in_blocks, err)) &&
        (e->steps = allocate(e->node_count, sizeof *e->steps, err)) &&
        (e->spaces = allocate(threads, sizeof *e->spaces, err)) && make_spaces(e, err) == 0 &&
        store_columns(e, plan_steps(e, slopes), err) == 0)
        return e;
    emd_likelihood_free(e);
    return NULL;
}

void emd_likelihood_free(emd_likelihood *likelihood)
{
    if (!likelihood)
        return;

    for (size_t i = 0; likelihood->spaces && i < likelihood->threads; i++) {
        free(likelihood->spaces[i].registers);
        free(likelihood->spaces[i].values);
    }
    free(likelihood->spaces);
    deallocate(likelihood->stored);
    free(likelihood->steps);
    free(likelihood->in_blocks);
    free(likelihood);
}
