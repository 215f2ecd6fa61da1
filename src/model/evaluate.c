#include "model/evaluate.h"

#include "core/memory.h"
#include "core/vector.h"

#include <omp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, LINE_VALUES = CACHE_LINE / sizeof(double) };

static double *register_of(const workspace *space, size_t index)
{
    const size_t to_line = -(uintptr_t)space->registers % CACHE_LINE / sizeof(double);
    return space->registers + to_line + index * BLOCK_ROWS;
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
    const size_t count = slopes ? e->node_count : program->value_count;
    if (space->node_count != count)
        space->node_count = count;
    for (size_t i = 0; i < count; i++) {
        const node *n = &program->graph.nodes[i];
        if (n->reads_data || !n->parameters)
            continue;
        double *out = register_of(space, i);
        if (n->op == OP_PARAMETER)
            *out = parameters[n->a];
        else
            compute(space, n, i, 1);
        if (e->shared[i])
            fill(smaller(rows, BLOCK_ROWS), *out, out);
    }
    return space;
}

void evaluate_block(const emd_likelihood *e, workspace *space, size_t first, size_t count)
{
    const node *nodes = e->model->program->graph.nodes;
    for (size_t i = 0; i < space->node_count; i++) {
        if (nodes[i].op == OP_COLUMN)
            space->values[i] = e->data.columns[nodes[i].a] + first;
        else if (e->stored[i])
            space->values[i] = e->stored[i] + first;
        else if (nodes[i].reads_data && nodes[i].parameters)
            compute(space, &nodes[i], i, count);
    }
}

static int make_spaces(emd_likelihood *e, emd_error *err)
{
    const node *nodes = e->model->program->graph.nodes;
    for (workspace *space = e->spaces; space < e->spaces + e->threads; space++) {
        space->registers = allocate(e->node_count * BLOCK_ROWS + LINE_VALUES, sizeof(double), err);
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

static void mark_shared(emd_likelihood *e, bool slopes)
{
    const struct emd_program *program = e->model->program;
    for (size_t i = 0; i < e->node_count; i++) {
        const node *n = &program->graph.nodes[i];
        if (n->reads_data && n->parameters)
            e->shared[n->a] = e->shared[n->b] = true;
    }
    e->shared[program->prediction] = e->shared[program->scale] = true;
    for (size_t j = 0; slopes && j < e->model->parameter_count; j++)
        e->shared[program->prediction_slopes[j]] = e->shared[program->scale_slopes[j]] = true;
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
        if (e->stored[i])
            memcpy(e->stored[i] + first, space->values[i], count * sizeof(double));
    }
}

static int store_columns(emd_likelihood *e, emd_error *err)
{
    const node *nodes = e->model->program->graph.nodes;
    for (size_t i = 0; i < e->node_count; i++)
        if (e->shared[i] && nodes[i].reads_data && !nodes[i].parameters &&
            nodes[i].op != OP_COLUMN &&
            !(e->stored[i] = allocate(e->data.count, sizeof(double), err)))
            return -1;
#pragma omp parallel for num_threads((int)smaller(e->threads, threads_for_rows(e->data.count)))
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
                          .noise = model->loss,
                          .node_count = slopes ? program->graph.count : program->value_count,
                          .threads = threads};
    if (e->noise.kind == EMD_SQUARED || e->noise.kind == EMD_ABSOLUTE)
        e->noise.kind = e->noise.kind == EMD_SQUARED ? EMD_GAUSSIAN : EMD_LAPLACE;
    if (e->noise.kind == EMD_CAUCHY)
        e->noise = (emd_loss){EMD_STUDENT, 1};
    if ((e->shared = allocate(e->node_count, sizeof *e->shared, err)) &&
        (e->stored = allocate(e->node_count, sizeof *e->stored, err)) &&
        (e->spaces = allocate(threads, sizeof *e->spaces, err))) {
        mark_shared(e, slopes);
        if (make_spaces(e, err) == 0 && store_columns(e, err) == 0)
            return e;
    }
    emd_likelihood_free(e);
    return NULL;
}

void emd_likelihood_free(emd_likelihood *likelihood)
{
    if (!likelihood)
        return;
    for (size_t i = 0; likelihood->stored && i < likelihood->node_count; i++)
        free(likelihood->stored[i]);
    for (size_t i = 0; likelihood->spaces && i < likelihood->threads; i++) {
        free(likelihood->spaces[i].registers);
        free(likelihood->spaces[i].values);
    }
    free(likelihood->spaces);
    free(likelihood->stored);
    free(likelihood->shared);
    free(likelihood);
}
