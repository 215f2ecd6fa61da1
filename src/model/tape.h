/* Part of a graph as a list of steps, to be run on single numbers. */
#ifndef MODEL_TAPE_H
#define MODEL_TAPE_H

#include "model/graph.h"

#include <stdint.h>

typedef struct {
    uint32_t op, result, a, b;
} tape_step;

typedef struct {
    size_t count;
    tape_step *steps; /* for free() */
} tape;

/* Mark the operands of each marked node, and theirs in turn. */
void mark_operands(const graph *g, bool *marked);

/* List the operations among the marked nodes. The leaves are the caller's to fill in. */
int tape_record(const graph *g, const bool *marked, tape *made, emd_error *err) EMD_MUST_USE;

/* `values` has a place for each node of the graph. */
static inline void tape_run(const tape *t, double *values)
{
    for (const tape_step *s = t->steps, *end = s + t->count; s < end; s++) {
        const double *a = &values[s->a], *b = &values[s->b];
        double *result = &values[s->result];
        if (s->op == OP_MULTIPLY)
            *result = *a * *b;
        else if (s->op == OP_SUBTRACT)
            *result = *a - *b;
        else if (s->op == OP_ADD)
            *result = *a + *b;
        else if (s->op == OP_DIVIDE)
            *result = *a / *b;
        else if (s->op == OP_NEGATE)
            *result = -*a;
        else
            operation_apply((operation)s->op, 1, a, b, result);
    }
}

#endif
