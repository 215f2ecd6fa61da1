#include "sim/network.h"

#include "core/memory.h"
#include "sim/conditions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void cold_state(const circuit_constants *constants, double step, emd_cell_state *state)
{
    *state = (emd_cell_state){
        .voltage = -50,
        .calcium = RESTING_CALCIUM,
        .gates = {[EMD_H_NA] = 1, [EMD_H_CAT] = 1, [EMD_H_CAS] = 1, [EMD_H_A] = 1}};
    for (size_t i = 0; i < EMD_MAX_OWN_CHANNELS; i++)
        state->own_gates[i][1] = 1;
    shift_gates(constants, -step / 2, state);
}

static void set_state(const network *net, place at, const emd_cell_state *state)
{
    at.group->voltage[at.lane] = at.group->next_midpoint[at.lane] = state->voltage;
    at.group->calcium[at.lane] = state->calcium;
    at.group->calcium_change[at.lane] = state->calcium_change;
    memcpy(at.group->packed[at.lane], state->gates, sizeof *at.group->packed);
    for (emd_gate gate = EMD_M_KD; gate < EMD_GATES; gate++)
        lanes_of_gate(at.group, gate)[at.lane] = state->gates[gate];
    for (size_t i = 0; i < 2 * net->own_count; i++)
        at.group->own[i / 2].gates[i % 2][at.lane] = state->own_gates[i / 2][i % 2];
}

void network_get_state(const network *net, place at, emd_cell_state *state)
{
    state->voltage = at.group->voltage[at.lane];
    state->calcium = at.group->calcium[at.lane];
    state->calcium_change = at.group->calcium_change[at.lane];
    memcpy(state->gates, at.group->packed[at.lane], sizeof *at.group->packed);
    for (emd_gate gate = EMD_M_KD; gate < EMD_GATES; gate++)
        state->gates[gate] = lanes_of_gate(at.group, gate)[at.lane];
    for (size_t i = 0; i < 2 * net->own_count; i++)
        state->own_gates[i / 2][i % 2] = at.group->own[i / 2].gates[i % 2][at.lane];
}

static void attend_to_cell(network *net, place at, size_t circuit, size_t cell)
{
    const emd_integrator *integrator = net->integrator;
    const circuit_constants *constants = &net->circuits[circuit].constants;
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
        cold_state(constants, integrator->step, &cold);
        set_state(net, at, &cold);
        return;
    }
    if (after < LOWEST_VOLTAGE || after > HIGHEST_VOLTAGE)
        exact_row(integrator, constants, after, &at.group->exact[at.lane]);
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

static bool equally_fast(const circuit_constants *a, const circuit_constants *b, size_t first,
                         size_t count)
{
    for (size_t i = first; i < first + count; i++)
        if (a->factor[i] != b->factor[i])
            return false;
    return true;
}

/* Take the integrator's tables or an earlier circuit's where they serve, and make the others. */
static int provide_tables(const network *net, circuit_tables *own, emd_error *err)
{
    enum { SPEEDS = EMD_Q10_RELEASE + 1 - EMD_Q10_GATE };
    const circuit_constants *constants = &own->constants;
    if (constants->conditions->temperature == EMD_REFERENCE_TEMPERATURE)
        own->table = net->integrator->table;
    for (const circuit_tables *other = net->circuits; other < own; other++) {
        if (equally_fast(constants, &other->constants, EMD_Q10_GATE, SPEEDS))
            own->table = other->table;
        if (equally_fast(constants, &other->constants, EMD_Q10_OWN_GATE, 2 * net->own_count))
            own->own_table = other->own_table;
    }
    if (!own->table) {
        own->table = own->allocated[0] = allocate_aligned(TABLE_ROWS, sizeof(gate_row), err);
        if (!own->table)
            return -1;
        fill_table(net->integrator, constants, own->allocated[0]);
    }
    if (!own->own_table && net->own_count > 0) {
        own->own_table = own->allocated[1] =
            allocate(TABLE_ROWS * (2 * net->own_count), sizeof(own_terms), err);
        if (!own->own_table)
            return -1;
        fill_own_table(net->integrator, constants, own->allocated[1]);
    }
    return 0;
}

static void set_constants(const network *net, place at, const circuit_tables *tables,
                          const emd_cell *cell)
{
    const circuit_constants *constants = &tables->constants;
    cell_group *group = at.group;
    const size_t lane = at.lane;
    group->table[lane] = tables->table;
    group->own_table[lane] = tables->own_table;
    for (size_t i = 0; i < EMD_CHANNELS; i++)
        group->maximal[i][lane] = cell->conductances[i] * constants->factor[EMD_Q10_CHANNEL + i];
    for (size_t i = 0; i < net->own_count; i++) {
        group->own[i].maximal[lane] =
            cell->own_conductances[i] * constants->factor[EMD_Q10_OWN_CHANNEL + i];
        group->own[i].reversal[lane] = constants->reversal[net->own_channels[i].reversal];
    }
    for (size_t i = 0; i < COUNT_OF(group->reversal); i++)
        group->reversal[i][lane] = constants->reversal[i];
    group->reversal[EMD_E_CA][lane] = calcium_reversal(constants, 1);
    group->nernst_slope[lane] = isnan(constants->reversal[EMD_E_CA]) ? constants->nernst_slope : 0;
    group->calcium_rate[lane] =
        net->integrator->step * constants->factor[EMD_Q10_CALCIUM] / CALCIUM_TAU;
}

/* A lane to spare holds a cold cell with no conductances. */
static void place_cells(network *net, const emd_circuit *circuits)
{
    emd_cell blank = {0};
    cold_state(&net->circuits->constants, net->integrator->step, &blank.start);
    for (size_t g = 0; g < net->group_count; g++) {
        net->groups[g].exact = &net->exact_rows[g * LANES];
        net->groups[g].own = &net->own[g * net->own_count];
        for (place at = {&net->groups[g], 0}; at.lane < LANES; at.lane++) {
            set_state(net, at, &blank.start);
            set_constants(net, at, net->circuits, &blank);
        }
    }
    for (size_t k = 0; k < net->circuit_count; k++) {
        net->divergences[k].time = INFINITY;
        for (size_t c = 0; c < circuits[k].cell_count; c++) {
            const emd_cell *cell = &circuits[k].cells[c];
            const place at = place_of(net, k, c);
            set_state(net, at, &cell->start);
            set_constants(net, at, &net->circuits[k], cell);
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
static void add_incoming(network *net, const circuit_constants *constants,
                         const emd_connection *connection, place from, place to, tally *given)
{
    cell_group *group = to.group;
    const bool is_gap = connection->kind == EMD_GAP;
    const size_t index = is_gap ? group->synapse_count + given->gaps++ : given->synapses++;
    group->synapse_count = larger(group->synapse_count, given->synapses);
    group->gap_count = larger(group->gap_count, given->gaps);
    net->has_gaps |= is_gap;
    if (!group->links)
        return;
    link_set *in = &group->links[index];
    in->conductance[to.lane] = connection_conductance(constants, connection);
    if (is_gap) {
        in->source[to.lane] = &from.group->midpoint[from.lane];
    } else {
        const emd_gate opening = EMD_S_GLUTAMATE + connection->kind;
        in->source[to.lane] = &lanes_of_gate(from.group, opening)[from.lane];
        in->reversal[to.lane] = constants->reversal[EMD_E_GLUTAMATE + connection->kind];
        in->drive[to.lane] = in->conductance[to.lane] * in->reversal[to.lane];
    }
}

static void connect_all(network *net, const emd_circuit *circuits, tally *tallies)
{
    for (size_t k = 0; k < net->circuit_count; k++) {
        const circuit_constants *constants = &net->circuits[k].constants;
        memset(tallies, 0, circuits[k].cell_count * sizeof *tallies);
        for (size_t i = 0; i < circuits[k].connection_count; i++) {
            const emd_connection *connection = &circuits[k].connections[i];
            const place from = place_of(net, k, connection->from);
            const place to = place_of(net, k, connection->to);
            add_incoming(net, constants, connection, from, to, &tallies[connection->to]);
            if (connection->kind == EMD_GAP)
                add_incoming(net, constants, connection, to, from, &tallies[connection->from]);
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
    net->circuits = allocate(count, sizeof *net->circuits, err);
    net->own_count = conditions_of(circuits)->channel_count;
    net->own_channels = conditions_of(circuits)->channels;
    net->own = allocate_aligned(net->group_count * net->own_count, sizeof *net->own, err);
    if (!net->groups || !net->exact_rows || !net->divergences || !net->circuits || !net->own)
        return -1;
    for (size_t k = 0; k < count; k++) {
        constants_under(integrator->variant, conditions_of(&circuits[k]),
                        &net->circuits[k].constants);
        if (provide_tables(net, &net->circuits[k], err))
            return -1;
    }
    place_cells(net, circuits);
    return place_links(net, circuits, err);
}

void network_free(network *net)
{
    for (size_t k = 0; net->circuits && k < net->circuit_count; k++) {
        free(net->circuits[k].allocated[0]);
        free(net->circuits[k].allocated[1]);
    }
    free(net->circuits);
    free(net->own);
    free(net->groups);
    free(net->links);
    free(net->exact_rows);
    free(net->divergences);
}
