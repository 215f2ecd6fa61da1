/* Differential equations joined to a table: all that the threads share while they solve them. */
#ifndef MODEL_DYNAMICS_H
#define MODEL_DYNAMICS_H

#include "model/schedule.h"
#include "model/tape.h"

#define NO_PARAMETER UINT32_MAX

/* A leaf of the graph whose value depends on the row. */
typedef struct {
    size_t node;
    const emd_column *column;
    level wanted; /* by a test on text */
} row_leaf;

/* The node for a rate's slope by a state or by a term. */
typedef struct {
    size_t state, by, node;
} partial;

/* The states' slopes by a term. A factor has as many of these as it has levels in one group. */
typedef struct {
    size_t term;
    uint32_t *slots; /* for a factor: in each group, the level's slot or NO_PARAMETER */
    size_t first_partial, partial_count;
} sensitivity;

/* Pairs of tapes are for values alone, and for values with their slopes. */
typedef struct {
    const formula *program;
    const equations *system;
    schedule plan;
    tape starts[2], results[2];
    tape held[2], moving[2]; /* the rates: what stays the same between two rows, and the rest */

    size_t leaf_count;
    row_leaf *leaves;
    uint32_t *slots[EMD_MAX_FORMULA_PARAMETERS]; /* for each factor, those of the table's rows */
    bool is_driven;                              /* the equations read a row, besides its time */

    size_t switch_count;
    size_t *switches; /* nodes that the rates compare the time with */
    bool has_jumps;   /* the rates can jump at other moments too */
    bool has_pulses;  /* some of which depend on the time alone, so that a step could miss them */

    size_t state_partial_count, partial_count;
    partial *partials; /* first those by states, and then those by each term in turn */
    size_t sensitivity_count, sensitivity_capacity;
    sensitivity *sensitivities;
} dynamics;

/* `d` needs dynamics_close() even on failure. */
int dynamics_open(dynamics *d, const formula *program, const emd_predictor_setup *setup,
                  emd_error *err) EMD_MUST_USE;
void dynamics_close(dynamics *d);

#endif
