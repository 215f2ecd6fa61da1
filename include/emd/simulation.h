/* Integrating circuits, with a second-order scheme and a fixed step.
 *
 * A simulation advances several circuits side by side in vector lanes, on the calling thread. A
 * circuit's trajectory is the same to the last bit whatever its neighbours, and however the
 * steps are split between calls. */
#ifndef EMD_SIMULATION_H
#define EMD_SIMULATION_H

#include <emd/circuit.h>

EMD_BEGIN_DECLS

#define EMD_DEFAULT_STEP 0.05 /* ms */
#define EMD_MIN_STEP 1e-4
#define EMD_MAX_STEP 0.2
#define EMD_MAX_DURATION 1e9 /* ms */
#define EMD_MAX_VOLTAGE 1000 /* mV either way: a cell that goes beyond has diverged */
#define EMD_THERMALISING 1e4 /* ms */

/* What a variant and a step fix: 0.9 MB of tables, which threads may share. */
typedef struct emd_integrator emd_integrator;

/* Returns an integrator for emd_integrator_close(), or NULL. */
emd_integrator *emd_integrator_open(emd_variant variant, double step, emd_error *err) EMD_MUST_USE;
void emd_integrator_close(emd_integrator *integrator);

/* The steps in a span of time, which must be a whole number. `what` names it in messages. */
int emd_integrator_steps(const emd_integrator *integrator, const char *what, double span,
                         uint64_t *steps, emd_error *err) EMD_MUST_USE;

/* Give a start to each cell that lacks one: the state that it reaches alone, EMD_THERMALISING
 * after a cold start. A cell that diverges meanwhile fails any circuit that holds it.
 * More than 32 different cells are shared among threads. */
int emd_thermalise(const emd_integrator *integrator, size_t count, emd_cell *cells, emd_error *err)
    EMD_MUST_USE;

/* The same for circuits' cells, each under its circuit's conditions and not the default ones. */
int emd_thermalise_circuits(const emd_integrator *integrator, size_t count,
                            const emd_circuit *circuits, emd_error *err) EMD_MUST_USE;

/* Refuse a circuit whose connections, channels or noise are too fast for the step. */
int emd_integrator_check(const emd_integrator *integrator, const emd_circuit *circuit,
                         emd_error *err) EMD_MUST_USE;

typedef struct emd_simulation emd_simulation;

/* Begin count >= 1 circuits at t = 0. They must have equally many cells, all thermalised, share any
 * channels of one's own, and outlive the simulation, as must the integrator. Each temperature and
 * set of Q10s among them takes 0.5 MB of tables. Returns one for emd_simulation_close(). */
emd_simulation *emd_simulation_open(const emd_integrator *integrator, size_t count,
                                    const emd_circuit *circuits, emd_error *err) EMD_MUST_USE;
void emd_simulation_close(emd_simulation *simulation);

/* Told of spikes step by step, with their times interpolated within the step. */
typedef void emd_spike_handler(void *context, size_t circuit, size_t cell, double time);
void emd_simulation_on_spike(emd_simulation *simulation, emd_spike_handler *handler, void *context);

void emd_simulation_advance(emd_simulation *simulation, uint64_t steps);

/* Fails if this circuit has diverged. Its values then mean nothing, and it has no more spikes;
 * the other circuits are not affected. */
int emd_simulation_check(const emd_simulation *simulation, size_t circuit, emd_error *err)
    EMD_MUST_USE;

double emd_simulation_voltage(const emd_simulation *simulation, size_t circuit, size_t cell);

/* A cell's power is the sum of g (V - E)^2 over its channels and chemical synapses, in nW/cm^2,
 * with g the open conductance. Its mean is of every eighth step since the last call of the first
 * function, which may come at any time; before that call it costs nothing. */
void emd_simulation_meter_power(emd_simulation *simulation);
double emd_simulation_mean_power(const emd_simulation *simulation, size_t circuit, size_t cell);

/* The variables of a cell. Currents are positive outward, except the injected one. */
enum {
    EMD_VOLTAGE,
    EMD_CALCIUM,
    EMD_CALCIUM_REVERSAL,
    EMD_FIRST_GATE,                                      /* add an emd_gate */
    EMD_FIRST_CURRENT = EMD_FIRST_GATE + (int)EMD_GATES, /* add an emd_channel */
    EMD_SYNAPTIC_CURRENT = EMD_FIRST_CURRENT + (int)EMD_CHANNELS,
    EMD_GAP_CURRENT,
    EMD_INJECTED_CURRENT, /* its mean over the coming step */
    EMD_POWER,
    EMD_VARIABLES,

    /* Then come m, h and the current of each channel of one's own. */
    EMD_ALL_VARIABLES = EMD_VARIABLES + 3 * EMD_MAX_OWN_CHANNELS
};

/* The names of the first EMD_VARIABLES in order, then NULL. */
extern const char *const emd_variable_names[];

/* Name one of EMD_ALL_VARIABLES, or return false if the circuit lacks it. */
bool emd_variable_name(const emd_circuit *circuit, size_t variable, char name[EMD_CELL_NAME_SIZE]);

/* "" for a gate. */
const char *emd_variable_unit(size_t variable);

/* Fill in the EMD_VARIABLES present values of each cell of a circuit, a cell after a cell. */
void emd_simulation_state(emd_simulation *simulation, size_t circuit, double *values);

/* The present value of a variable from EMD_VARIABLES on, which the circuit must have. */
double emd_simulation_own_variable(const emd_simulation *simulation, size_t circuit, size_t cell,
                                   size_t variable);

EMD_END_DECLS

#endif
