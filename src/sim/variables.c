/* The state variables and currents of a running simulation, all at one instant. */
#include "sim/simulation.h"

#include <math.h>
#include <string.h>

const char *const emd_variable_names[] = {
    "V",          "Ca",    "E_Ca",    "m_Na", "h_Na",  "m_CaT", "h_CaT",       "m_CaS",
    "h_CaS",      "m_A",   "h_A",     "m_Kd", "m_H",   "m_KCa", "s_glutamate", "s_acetylcholine",
    "I_Na",       "I_CaT", "I_CaS",   "I_A",  "I_KCa", "I_Kd",  "I_H",         "I_leak",
    "I_synapses", "I_gap", "I_input", NULL};

const char *emd_variable_unit(size_t variable)
{
    if (variable >= EMD_FIRST_CURRENT)
        return "uA/cm^2";
    return variable >= EMD_FIRST_GATE ? "" : variable == EMD_CALCIUM ? "uM" : "mV";
}

static double cube(double x)
{
    return x * x * x;
}

static void fill_ionic_currents(const double *maximal, double *values)
{
    const double *x = values + EMD_FIRST_GATE;
    const double v = values[EMD_VOLTAGE], e_ca = values[EMD_CALCIUM_REVERSAL];
    const double per_conductance[EMD_CHANNELS] = {
        [EMD_NA] = cube(x[EMD_M_NA]) * x[EMD_H_NA] * (v - E_NA),
        [EMD_CAT] = cube(x[EMD_M_CAT]) * x[EMD_H_CAT] * (v - e_ca),
        [EMD_CAS] = cube(x[EMD_M_CAS]) * x[EMD_H_CAS] * (v - e_ca),
        [EMD_A] = cube(x[EMD_M_A]) * x[EMD_H_A] * (v - E_K),
        [EMD_KCA] = cube(x[EMD_M_KCA]) * x[EMD_M_KCA] * (v - E_K),
        [EMD_KD] = cube(x[EMD_M_KD]) * x[EMD_M_KD] * (v - E_K),
        [EMD_H] = x[EMD_M_H] * (v - E_H),
        [EMD_LEAK] = v - E_LEAK};
    for (int channel = 0; channel < EMD_CHANNELS; channel++)
        values[EMD_FIRST_CURRENT + channel] =
            maximal[channel] > 0 ? maximal[channel] * per_conductance[channel] : 0;
}

static void fill_cell(const network *net, place at, const emd_cell *cell, double *values)
{
    emd_cell_state state;
    network_get_state(at, &state);
    shift_gates(net->integrator->variant, net->integrator->step / 2, &state);
    values[EMD_VOLTAGE] = state.voltage;
    values[EMD_CALCIUM] = state.calcium;
    values[EMD_CALCIUM_REVERSAL] = NERNST_SLOPE * log(OUTER_CALCIUM / state.calcium);
    memcpy(values + EMD_FIRST_GATE, state.gates, sizeof state.gates);
    fill_ionic_currents(cell->conductances, values);
    values[EMD_SYNAPTIC_CURRENT] = values[EMD_GAP_CURRENT] = 0;
    values[EMD_INJECTED_CURRENT] = at.group->constant_input[at.lane];
    if (at.group->input[at.lane])
        values[EMD_INJECTED_CURRENT] += at.group->input[at.lane][net->steps_taken % STRETCH];
}

static void add_connection(const variant_constants *variant, const emd_connection *connection,
                           double *values)
{
    double *from = values + connection->from * EMD_VARIABLES;
    double *to = values + connection->to * EMD_VARIABLES;
    const double conductance = connection->strength * variant->strength_unit;
    if (connection->kind == EMD_GAP) {
        const double current = conductance * (to[EMD_VOLTAGE] - from[EMD_VOLTAGE]);
        to[EMD_GAP_CURRENT] += current;
        from[EMD_GAP_CURRENT] -= current;
    } else {
        const double open = from[EMD_FIRST_GATE + EMD_S_GLUTAMATE + connection->kind];
        to[EMD_SYNAPTIC_CURRENT] +=
            conductance * open * (to[EMD_VOLTAGE] - variant->reversal[connection->kind]);
    }
}

void emd_simulation_state(emd_simulation *simulation, size_t circuit, double *values)
{
    const network *net = &simulation->net;
    const emd_circuit *own = &simulation->circuits[circuit];
    stimulus_prepare(&simulation->inputs, net);
    for (size_t cell = 0; cell < own->cell_count; cell++)
        fill_cell(net, place_of(net, circuit, cell), &own->cells[cell],
                  values + cell * EMD_VARIABLES);
    for (size_t i = 0; i < own->connection_count; i++)
        add_connection(net->integrator->variant, &own->connections[i], values);
}
