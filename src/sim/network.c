#include "sim/network.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void cold_state(const emd_integrator *integrator, emd_cell_state *state)
{
    *state = (emd_cell_state){
        .voltage = -50,
        .calcium = RESTING_CALCIUM,
        .gates = {[EMD_H_NA] = 1, [EMD_H_CAT] = 1, [EMD_H_CAS] = 1, [EMD_H_A] = 1}};
    shift_gates(integrator->variant, -integrator->step / 2, state);
}

static void set_state(place at, const emd_cell_state *state)
{
    at.group->voltage[at.lane] = at.group->next_midpoint[at.lane] = state->voltage;
    at.group->calcium[at.lane] = state->calcium;
    at.group->calcium_change[at.lane] = state->calcium_change;
    memcpy(at.group->packed[at.lane], state->gates, sizeof *at.group->packed);
    for (emd_gate gate = EMD_M_KD; gate < EMD_GATES; gate++)
        lanes_of_gate(at.group, gate)[at.lane] = state->gates[gate];
}

void network_get_state(place at, emd_cell_state *state)
{
    state->voltage = at.group->voltage[at.lane];
    state->calcium = at.group->calcium[at.lane];
    state->calcium_change = at.group->calcium_change[at.lane];
    memcpy(state->gates, at.group->packed[at.lane], sizeof *at.group->packed);
    for (emd_gate gate = EMD_M_KD; gate < EMD_GATES; gate++)
        state->gates[gate] = lanes_of_gate(at.group, gate)[at.lane];
}

static void attend_to_cell(network *net, place at, size_t circuit, size_t cell)
{
    const emd_integrator *integrator = net->integrator;
    divergence *diverged = &net->divergences[circuit];
    const double now = (double)net->steps_taken * integrator->step;
    const double after = at.group->voltage[at.lane];
    const double before = at.group->last_voltage[at.lane];
    const double next_calcium = at.group->calcium[at.lane] + at.group->calcium_change[at.lane];
    if (!(fabs(after) <= EMD_MAX_VOLTAGE && next_calcium > 0)) {
        if (now < diverged->time)
            *diverged = (divergence){now, cell};
        /* Harmless values keep the lane from slowing its neighbours. */
        emd_cell_state cold;
        cold_state(integrator, &cold);
        set_state(at, &cold);
        return;
    }
    if (after < LOWEST_VOLTAGE || after > HIGHEST_VOLTAGE)
        exact_row(integrator, after, &at.group->exact[at.lane]);
    if (before < EMD_SPIKE_THRESHOLD && after >= EMD_SPIKE_THRESHOLD && net->on_spike &&
        isinf(diverged->time))
        net->on_spike(net->context, circuit, cell,
                      now - integrator->step * (after - EMD_SPIKE_THRESHOLD) / (after - before));
}

void network_attend(network *net, place first, size_t width)
{
    const size_t end = smaller(first.lane + width, first.group->cell_count);
    for (place at = first; at.lane < end; at.lane++) {
        const size_t position = (size_t)(at.group - net->groups) * LANES + at.lane;
        attend_to_cell(net, at, position % net->circuit_count, position / net->circuit_count);
    }
}

static void place_cells(network *net, const emd_circuit *circuits)
{
    emd_cell_state cold;
    cold_state(net->integrator, &cold);
    for (size_t g = 0; g < net->group_count; g++) {
        net->groups[g].exact = &net->exact_rows[g * LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            set_state((place){&net->groups[g], lane}, &cold);
    }
    for (size_t k = 0; k < net->circuit_count; k++) {
        net->divergences[k].time = INFINITY;
        for (size_t c = 0; c < circuits[k].cell_count; c++) {
            const emd_cell *cell = &circuits[k].cells[c];
            const place at = place_of(net, k, c);
            set_state(at, &cell->start);
            for (size_t channel = 0; channel < EMD_CHANNELS; channel++)
                at.group->maximal[channel][at.lane] = cell->conductances[channel];
            at.group->constant_input[at.lane] = circuits[k].currents ? circuits[k].currents[c] : 0;
            at.group->cell_count++;
            attend_to_cell(net, at, k, c);
        }
    }
}

/* How many synapses and gaps a cell has been given so far. */
typedef struct {
    size_t synapses, gaps;
} tally;

/* Give a cell one more incoming connection. While the groups have no links, only count it. */
static void add_incoming(network *net, const emd_connection *connection, place from, place to,
                         tally *given)
{
    const variant_constants *variant = net->integrator->variant;
    cell_group *group = to.group;
    const bool is_gap = connection->kind == EMD_GAP;
    const size_t index = is_gap ? group->synapse_count + given->gaps++ : given->synapses++;
    group->synapse_count = larger(group->synapse_count, given->synapses);
    group->gap_count = larger(group->gap_count, given->gaps);
    net->has_gaps |= is_gap;
    if (!group->links)
        return;
    link_set *in = &group->links[index];
    in->conductance[to.lane] = connection->strength * variant->strength_unit;
    if (is_gap) {
        in->source[to.lane] = &from.group->midpoint[from.lane];
    } else {
        const emd_gate opening = EMD_S_GLUTAMATE + connection->kind;
        in->source[to.lane] = &lanes_of_gate(from.group, opening)[from.lane];
        in->drive[to.lane] = in->conductance[to.lane] * variant->reversal[connection->kind];
    }
}

static void connect_all(network *net, const emd_circuit *circuits, tally *tallies)
{
    for (size_t k = 0; k < net->circuit_count; k++) {
        memset(tallies, 0, circuits[k].cell_count * sizeof *tallies);
        for (size_t i = 0; i < circuits[k].connection_count; i++) {
            const emd_connection *connection = &circuits[k].connections[i];
            const place from = place_of(net, k, connection->from);
            const place to = place_of(net, k, connection->to);
            add_incoming(net, connection, from, to, &tallies[connection->to]);
            if (connection->kind == EMD_GAP)
                add_incoming(net, connection, to, from, &tallies[connection->from]);
        }
    }
}

static void complete_link(const cell_group *group, link_set *in)
{
    in->adjacent = true;
    for (size_t lane = 0; lane < LANES; lane++) {
        if (!in->source[lane])
            in->source[lane] = &group->maximal[0][lane];
        in->adjacent &= lane == 0 || in->source[lane] == in->source[lane - 1] + 1;
    }
}

static int place_links(network *net, const emd_circuit *circuits, emd_error *err)
{
    tally *tallies = allocate(circuits->cell_count, sizeof *tallies, err);
    if (!tallies)
        return -1;
    connect_all(net, circuits, tallies);
    size_t count = 0;
    for (size_t g = 0; g < net->group_count; g++)
        count += net->groups[g].synapse_count + net->groups[g].gap_count;
    link_set *next = net->links = allocate_aligned(count, sizeof *net->links, err);
    for (size_t g = 0; net->links && g < net->group_count; g++) {
        net->groups[g].links = next;
        next += net->groups[g].synapse_count + net->groups[g].gap_count;
    }
    connect_all(net, circuits, tallies);
    free(tallies);
    if (!net->links)
        return -1;
    for (cell_group *group = net->groups; group < net->groups + net->group_count; group++)
        for (size_t i = 0; i < group->synapse_count + group->gap_count; i++)
            complete_link(group, &group->links[i]);
    return 0;
}

int network_build(network *net, const emd_integrator *integrator, size_t count,
                  const emd_circuit *circuits, emd_error *err)
{
    net->integrator = integrator;
    net->circuit_count = count;
    net->group_count = (count * circuits->cell_count + LANES - 1) / LANES;
    net->groups = allocate_aligned(net->group_count + 1, sizeof *net->groups, err);
    net->exact_rows = allocate_aligned(net->group_count * LANES, sizeof *net->exact_rows, err);
    net->divergences = allocate(count, sizeof *net->divergences, err);
    if (!net->groups || !net->exact_rows || !net->divergences)
        return -1;
    place_cells(net, circuits);
    return place_links(net, circuits, err);
}

void network_free(network *net)
{
    free(net->groups);
    free(net->links);
    free(net->exact_rows);
    free(net->divergences);
}
