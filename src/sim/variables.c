/* The state variables and currents of a running simulation, all at one instant. */
#include "sim/conditions.h"
#include "sim/simulation.h"

#include <math.h>
#include <string.h>

const char *const emd_variable_names[] = {
    "V",          "Ca",    "E_Ca",    "m_Na",  "h_Na",  "m_CaT", "h_CaT",       "m_CaS",
    "h_CaS",      "m_A",   "h_A",     "m_Kd",  "m_H",   "m_KCa", "s_glutamate", "s_acetylcholine",
    "I_Na",       "I_CaT", "I_CaS",   "I_A",   "I_KCa", "I_Kd",  "I_H",         "I_leak",
    "I_synapses", "I_gap", "I_input", "power", NULL};

/* The variables of a channel of one's own. */
enum { OWN_M, OWN_H, OWN_CURRENT, OWN_VARIABLES };

bool emd_variable_name(const emd_circuit *circuit, size_t variable, char name[EMD_CELL_NAME_SIZE])
{
    if (variable < EMD_VARIABLES) {
        snprintf(name, EMD_CELL_NAME_SIZE, "%s", emd_variable_names[variable]);
        return true;
    }
    const emd_conditions *conditions = conditions_of(circuit);
    const size_t own = (variable - EMD_VARIABLES) / OWN_VARIABLES;
    const size_t part = (variable - EMD_VARIABLES) % OWN_VARIABLES;
    if (own >= conditions->channel_count)
        return false;
    snprintf(name, EMD_CELL_NAME_SIZE, "%c_%s", "mhI"[part], conditions -> channels[own].name);
    return part == OWN_CURRENT || conditions->channels[own].gates[part].power > 0;
}

const char *emd_variable_unit(size_t variable)
{
    if (variable == EMD_POWER)
        return "nW/cm^2";
    if (variable >= EMD_VARIABLES && (variable - EMD_VARIABLES) % OWN_VARIABLES != OWN_CURRENT)
        return "";
    if (variable >= EMD_FIRST_CURRENT)
        return "uA/cm^2";
    return variable >= EMD_FIRST_GATE ? "" : variable == EMD_CALCIUM ? "uM" : "mV";
}

static double cube(double x)
{
    return x * x * x;
}

static void fill_ionic_currents(const circuit_constants *constants, place at, double *values)
{
    const double *x = values + EMD_FIRST_GATE, *e = constants->reversal;
    const double v = values[EMD_VOLTAGE], e_ca = values[EMD_CALCIUM_REVERSAL];
    const struct {
        double open, reversal;
    } channels[EMD_CHANNELS] = {[EMD_NA] = {cube(x[EMD_M_NA]) * x[EMD_H_NA], e[EMD_E_NA]},
                                [EMD_CAT] = {cube(x[EMD_M_CAT]) * x[EMD_H_CAT], e_ca},
                                [EMD_CAS] = {cube(x[EMD_M_CAS]) * x[EMD_H_CAS], e_ca},
                                [EMD_A] = {cube(x[EMD_M_A]) * x[EMD_H_A], e[EMD_E_K]},
                                [EMD_KCA] = {cube(x[EMD_M_KCA]) * x[EMD_M_KCA], e[EMD_E_K]},
                                [EMD_KD] = {cube(x[EMD_M_KD]) * x[EMD_M_KD], e[EMD_E_K]},
                                [EMD_H] = {x[EMD_M_H], e[EMD_E_H]},
                                [EMD_LEAK] = {1, e[EMD_E_LEAK]}};
    for (int i = 0; i < EMD_CHANNELS; i++) {
        const double maximal = at.group->maximal[i][at.lane], force = v - channels[i].reversal;
        values[EMD_FIRST_CURRENT + i] = maximal > 0 ? maximal * (channels[i].open * force) : 0;
        values[EMD_POWER] += values[EMD_FIRST_CURRENT + i] * force;
    }
}

/* V - E */
static double own_driving_force(const circuit_constants *constants, const emd_cell_state *state,
                                size_t own)
{
    const size_t reversal = constants->conditions->channels[own].reversal;
    return state->voltage - (reversal == EMD_E_CA ? calcium_reversal(constants, state->calcium)
                                                  : constants->reversal[reversal]);
}

static double own_current(const circuit_constants *constants, place at, const emd_cell_state *state,
                          size_t own)
{
    double g = at.group->own[own].maximal[at.lane];
    for (size_t gate = 0; gate < 2; gate++)
        g *= pow(state->own_gates[own][gate],
                 constants->conditions->channels[own].gates[gate].power);
    return g > 0 ? g * own_driving_force(constants, state, own) : 0;
}

/* The gates are brought level with the voltage. */
static void present_state(const network *net, const circuit_constants *constants, place at,
                          emd_cell_state *state)
{
    network_get_state(net, at, state);
    shift_gates(constants, net->integrator->step / 2, state);
}

static void fill_cell(const network *net, const circuit_constants *constants, place at,
                      double *values)
{
    emd_cell_state state;
    present_state(net, constants, at, &state);
    values[EMD_VOLTAGE] = state.voltage;
    values[EMD_CALCIUM] = state.calcium;
    values[EMD_CALCIUM_REVERSAL] = calcium_reversal(constants, state.calcium);
    memcpy(values + EMD_FIRST_GATE, state.gates, sizeof state.gates);
    values[EMD_POWER] = 0;
    fill_ionic_currents(constants, at, values);
    for (size_t own = 0; own < net->own_count; own++)
        values[EMD_POWER] +=
            own_current(constants, at, &state, own) * own_driving_force(constants, &state, own);
    values[EMD_SYNAPTIC_CURRENT] = values[EMD_GAP_CURRENT] = 0;
    values[EMD_INJECTED_CURRENT] = at.group->constant_input[at.lane];
    if (at.group->input[at.lane])
        values[EMD_INJECTED_CURRENT] += at.group->input[at.lane][net->steps_taken % STRETCH];
}

static void add_connection(const circuit_constants *constants, const emd_connection *connection,
                           double *values)
{
    double *from = values + connection->from * EMD_VARIABLES;
    double *to = values + connection->to * EMD_VARIABLES;
    const double conductance = connection_conductance(constants, connection);
    if (connection->kind == EMD_GAP) {
        const double current = conductance * (to[EMD_VOLTAGE] - from[EMD_VOLTAGE]);
        to[EMD_GAP_CURRENT] += current;
        from[EMD_GAP_CURRENT] -= current;
    } else {
        const double open = from[EMD_FIRST_GATE + EMD_S_GLUTAMATE + connection->kind];
        const double force =
            to[EMD_VOLTAGE] - constants->reversal[EMD_E_GLUTAMATE + connection->kind];
        to[EMD_SYNAPTIC_CURRENT] += conductance * open * force;
        to[EMD_POWER] += conductance * open * force * force;
    }
}

void emd_simulation_state(emd_simulation *simulation, size_t circuit, double *values)
{
    const network *net = &simulation->net;
    const emd_circuit *own = &simulation->circuits[circuit];
    const circuit_constants *constants = &net->circuits[circuit].constants;
    stimulus_prepare(&simulation->inputs, net);
    for (size_t cell = 0; cell < own->cell_count; cell++)
        fill_cell(net, constants, place_of(net, circuit, cell), values + cell * EMD_VARIABLES);
    for (size_t i = 0; i < own->connection_count; i++)
        add_connection(constants, &own->connections[i], values);
}

double emd_simulation_own_variable(const emd_simulation *simulation, size_t circuit, size_t cell,
                                   size_t variable)
{
    const network *net = &simulation->net;
    const circuit_constants *constants = &net->circuits[circuit].constants;
    const place at = place_of(net, circuit, cell);
    const size_t own = (variable - EMD_VARIABLES) / OWN_VARIABLES;
    const size_t part = (variable - EMD_VARIABLES) % OWN_VARIABLES;
    emd_cell_state state;
    present_state(net, constants, at, &state);
    return part == OWN_CURRENT ? own_current(constants, at, &state, own)
                               : state.own_gates[own][part];
}
