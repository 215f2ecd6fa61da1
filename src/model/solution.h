/* One thread's solutions of differential equations, at one point in the space of parameters. */
#ifndef MODEL_SOLUTION_H
#define MODEL_SOLUTION_H

#include "model/dynamics.h"
#include "model/solver.h"

#include <math.h>

typedef struct {
    const dynamics *d;
    double *values; /* for each node */
    double *parameters;
    bool with_slopes, is_rough, has_failed;
    solver solvers[2]; /* without the slopes, and with them */
    bool *is_solved;   /* for each group */
    double *kept;      /* the solver's y at each stop */

    /* The stretch of time that is being crossed. */
    double origin, earliest, latest;
    bool *is_active; /* for each sensitivity: does its parameter hold in this stretch? */
    size_t state_nodes[EMD_MAX_STATES], rate_nodes[EMD_MAX_STATES];
} solution;

/* `s` starts as zeros, must not move, and needs solution_close() even on failure. */
int solution_open(solution *s, const dynamics *d, emd_error *err) EMD_MUST_USE;
void solution_close(solution *s);

/* Go to the parameters of a run. Solutions that this does not change are kept, unless one failed.
 */
void solution_move(solution *s, const emd_block *run);

/* Set s->values to those of the outputs at a stop, and return its states, followed by their slopes
 * for each sensitivity. The states are NaN from where the solution failed. */
const double *solution_at(solution *s, size_t index);

/* A slope of 0 times infinity, as that of x^b at x = 0, is taken as 0. */
static inline double solution_slope(const solution *s, size_t slope_node)
{
    return isfinite(s->values[slope_node]) ? s->values[slope_node] : 0;
}

#endif
