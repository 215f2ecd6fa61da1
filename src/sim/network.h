/* Several circuits laid out as one network, eight cells to a group, for the vector kernels.
 *
 * Cell c of circuit k is at position c * circuit_count + k. So where eight circuits are wired
 * alike, a group holds the same cell of each, and a synapse joins two groups lane by lane. */
#ifndef SIM_NETWORK_H
#define SIM_NETWORK_H

#include "sim/integrator.h"

enum { LANES = 8 };

/* Power is metered at one step in so many, since all would add a sixth to the time. */
enum { METER_STRIDE = 8 };

/* One incoming connection for each lane. A lane that has none reads a constant, with conductance 0.
 */
typedef struct {
    alignas(64) double conductance[LANES];
    double drive[LANES];         /* a synapse's conductance times its reversal potential */
    double reversal[LANES];      /* only for the power */
    const double *source[LANES]; /* the other cell's gate s, or its `midpoint` for a gap */
    bool adjacent;               /* the sources follow one another in memory */
} link_set;

/* A channel of one's own, across a group's cells. */
typedef struct {
    alignas(64) double maximal[LANES];
    double reversal[LANES], gates[2][LANES];
} own_lanes;

typedef struct {
    alignas(64) double packed[LANES][PACKED]; /* the first gates, a cell after a cell */
    double gates[EMD_GATES - PACKED][LANES];  /* the others; see lanes_of_gate() */
    double voltage[LANES], calcium[LANES], calcium_change[LANES];
    double maximal[EMD_CHANNELS][LANES];
    double constant_input[LANES];

    /* From the conditions of each cell's circuit. E_Ca = reversal - nernst_slope ln [Ca]. */
    double reversal[EMD_E_LEAK + 1][LANES], nernst_slope[LANES], calcium_rate[LANES];
    const gate_row *table[LANES];
    const own_terms *own_table[LANES];

    /* The voltage's place in the table. Beyond the table, its row is in `exact`. */
    uint64_t row[LANES];
    double row_offset[LANES];

    /* Passed between the phases of a step, in which total x midpoint = drive. */
    double total[LANES], drive[LANES], calcium_conductance[LANES], calcium_reversal[LANES];
    double midpoint[LANES], next_midpoint[LANES]; /* only with gap junctions */
    double last_voltage[LANES];                   /* only for network_attend() */

    /* While power is metered: `total` and `drive` without synapses, and the sum over the steps. */
    double channel_total[LANES], channel_drive[LANES], power_sum[LANES];

    const double *input[LANES]; /* the currents of successive steps; NULL throughout if none */
    gate_row *exact;            /* LANES rows, for voltages beyond the table */
    link_set *links;            /* the synapses, then the gaps */
    own_lanes *own;             /* one for each channel of one's own */
    size_t synapse_count, gap_count;
    size_t cell_count;
} cell_group;

static inline double *lanes_of_gate(cell_group *group, emd_gate gate)
{
    return group->gates[gate - PACKED];
}

/* When a cell of a circuit diverged, or an infinite time. */
typedef struct {
    double time;
    size_t cell;
} divergence;

/* Circuits whose gates move equally fast share their tables. */
typedef struct {
    circuit_constants constants;
    const gate_row *table;
    const own_terms *own_table;
    void *allocated[2]; /* those two, where they were made for this circuit */
} circuit_tables;

typedef struct {
    const emd_integrator *integrator;
    size_t circuit_count, group_count;
    cell_group *groups; /* and an empty one after them */
    link_set *links;
    gate_row *exact_rows;
    circuit_tables *circuits; /* circuit_count */
    size_t own_count;
    const emd_own_channel *own_channels;
    own_lanes *own;
    bool has_gaps, meters_power;
    uint64_t steps_taken, next_metered, metered_steps;
    divergence *divergences; /* circuit_count */
    emd_spike_handler *on_spike;
    void *context;
} network;

/* Build a zeroed network. Release it with network_free(), even after a failure. */
int network_build(network *net, const emd_integrator *integrator, size_t count,
                  const emd_circuit *circuits, emd_error *err) EMD_MUST_USE;
void network_free(network *net);

typedef struct {
    cell_group *group;
    size_t lane;
} place;

static inline place place_of(const network *net, size_t circuit, size_t cell)
{
    const size_t position = cell * net->circuit_count + circuit;
    return (place){&net->groups[position / LANES], position % LANES};
}

void network_get_state(const network *net, place at, emd_cell_state *state);

/* V = -50 mV, resting calcium, m = s = 0 and h = 1. */
void cold_state(const circuit_constants *constants, double step, emd_cell_state *state);

/* Take `steps` steps, with the inputs from index `first` on. All are compiled from step.h. */
typedef void network_kernel(network *net, size_t first, size_t steps);
network_kernel step_portable, step_avx2, step_avx512;

/* For the kernels: deal with whatever is unusual in the step that `width` cells have just taken,
 * be it a spike, a voltage beyond the table, or divergence. */
void network_attend(network *net, place first, size_t width);

#endif
