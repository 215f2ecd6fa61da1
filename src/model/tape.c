#include "model/tape.h"

#include "core/memory.h"

void mark_operands(const graph *g, bool *marked)
{
    for (size_t i = g->count; i-- > 0;)
        if (marked[i] && g->nodes[i].op >= OP_ADD)
            marked[g->nodes[i].a] = marked[g->nodes[i].b] = true;
}

int tape_record(const graph *g, const bool *marked, tape *made, emd_error *err)
{
    *made = (tape){.steps = allocate(g->count, sizeof *made->steps, err)};
    if (!made->steps)
        return -1;
    for (size_t i = 0; i < g->count; i++) {
        const node *n = &g->nodes[i];
        if (marked[i] && n->op >= OP_ADD)
            made->steps[made->count++] =
                (tape_step){n->op, (uint32_t)i, (uint32_t)n->a, (uint32_t)n->b};
    }
    return 0;
}
