/* Variations of a circuit. A row of values, one for each parameter, describes one of them.
 *
 * The parameters are named:
 *     LP.Na             a maximal conductance; likewise for the other channels
 *     LP.cell           all the conductances, from a published cell; single ones override it
 *     LP.input          the constant current
 *     AB>LP.glutamate   the strength of a connection, also with acetylcholine or gap; it is added
 *                       if the circuit lacks it
 *     seed              the circuit's seed */
#ifndef EMD_SWEEP_H
#define EMD_SWEEP_H

#include <emd/simulation.h>

/* It never changes once open, so threads may share it. */
typedef struct emd_sweep emd_sweep;

/* Find the parameters, of which there may be none, and thermalise a copy of the circuit. The
 * arguments must outlive the sweep. Returns one for emd_sweep_close(), or NULL. */
emd_sweep *emd_sweep_open(const emd_integrator *integrator, const emd_circuit *base, size_t count,
                          const char *const *parameters, emd_error *err) EMD_MUST_USE;
void emd_sweep_close(emd_sweep *sweep);

/* Is this parameter's value an index into emd_published_names? */
bool emd_sweep_chooses_cell(const emd_sweep *sweep, size_t column);

/* Refuse a row with a value out of range, or whose circuit the integrator would refuse. */
int emd_sweep_check(const emd_sweep *sweep, const double *row, emd_error *err) EMD_MUST_USE;

/* The circuits of `count` checked rows, which start `stride` values apart, ready to simulate.
 * Returns an array for free(), which must not outlive the sweep, or NULL. */
emd_circuit *emd_sweep_circuits(const emd_sweep *sweep, size_t count, const double *rows,
                                size_t stride, emd_error *err) EMD_MUST_USE;

#endif
