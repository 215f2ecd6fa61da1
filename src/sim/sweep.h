/* Variations of a circuit. A row of values, one for each parameter, describes one of them.
 * <emd/run.h> tells how parameters are named. */
#ifndef SIM_SWEEP_H
#define SIM_SWEEP_H

#include "sim/conditions.h"

#include <emd/simulation.h>

typedef struct {
    enum {
        WHOLE_CELL,
        CONDUCTANCE,
        CURRENT,
        STRENGTH,
        SEED,
        TEMPERATURE,
        Q10,
        REVERSAL,
        AMPLITUDE,
        START,
        WIDTH
    } kind;
    size_t index; /* of the cell, the connection, the reversal potential or the input */
    size_t channel;
    q10_set q10s;
} parameter;

typedef struct {
    const emd_integrator *integrator;
    emd_circuit *base; /* a copy, with the connections that the parameters add */
    size_t count;
    const char *const *names;
    parameter parameters[];
} circuit_sweep;

/* Find the parameters, of which there may be none. The arguments must outlive the sweep. Returns
 * one for sweep_close(), or NULL. */
circuit_sweep *sweep_open(const emd_integrator *integrator, const emd_circuit *base, size_t count,
                          const char *const *parameters, emd_error *err) EMD_MUST_USE;
void sweep_close(circuit_sweep *sweep);

/* Is this parameter's value an index into emd_published_names? */
static inline bool sweep_chooses_cell(const circuit_sweep *sweep, size_t column)
{
    return sweep->parameters[column].kind == WHOLE_CELL;
}

/* Refuse a row with a value out of range, or whose circuit the integrator would refuse. */
int sweep_check(const circuit_sweep *sweep, const double *row, emd_error *err) EMD_MUST_USE;

/* The circuits of `count` checked rows, which start `stride` values apart, ready to simulate.
 * Returns an array for free(), which must not outlive the sweep, or NULL. */
emd_circuit *sweep_circuits(const circuit_sweep *sweep, size_t count, const double *rows,
                            size_t stride, emd_error *err) EMD_MUST_USE;

#endif
