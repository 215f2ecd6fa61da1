/* A model's differential equations, as nodes of its graph. */
#ifndef MODEL_EQUATIONS_H
#define MODEL_EQUATIONS_H

#include "model/program.h"

#include <stdatomic.h>

/* The slopes are by each term, and at state_term() by each state. */
typedef struct {
    size_t value, rate, start;
    size_t rate_slopes[EMD_MAX_FORMULA_PARAMETERS], start_slopes[EMD_MAX_FORMULA_PARAMETERS];
} state_nodes;

struct equations {
    size_t time_node, time_input;
    bool has_groups;
    size_t group_input;
    double start_time;
    parameter_set terms;    /* those that the states depend on */
    atomic_size_t failures; /* solutions that were given up */
    size_t count;
    state_nodes states[];
};

/* The graph differentiates by a state as it does by a term. States take the last numbers. */
static inline size_t state_term(size_t state)
{
    return EMD_MAX_FORMULA_PARAMETERS - 1 - state;
}

static inline parameter_set all_states(const equations *system)
{
    return ~(~(parameter_set)0 >> system->count);
}

#endif
