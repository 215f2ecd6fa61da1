/* One step of a network, written once for vectors of any width.
 *
 * The scheme is staggered and of second order. The gates move from t - dt/2 to t + dt/2, exactly,
 * with the voltage of time t. The voltage then moves from t to t + dt by Crank-Nicolson with those
 * conductances, and the calcium by the midpoint rule.
 *
 * A vector of gates holds the slots of one cell, so that a table row is read by plain loads.
 * After a transposition, every other vector holds one quantity of WIDTH cells. Plain loops do not
 * compile to that, so each step-*.c defines the following and then includes this file:
 *     KERNEL, TARGET   the kernel's name, and the attribute that enables its instructions
 *     WIDTH, vector    the lanes in a vector of doubles, and its type
 *     EACH_LANE(f)     f(0), f(1) and so on
 *     transpose(v)     of WIDTH vectors, in place
 *     any(mask)        whether a comparison holds in some lane */
#include "sim/network.h"

#include <math.h>
#include <string.h>

#define PART TARGET static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#define EACH_BLOCK(net, group, lane)                                                               \
    for (cell_group * (group) = (net)->groups, *end_ = (group) + (net)->group_count;               \
         (group) < end_; (group)++)                                                                \
        for (size_t(lane) = 0; (lane) < LANES && (lane) < (group)->cell_count; (lane) += WIDTH)

typedef uint64_t bits __attribute__((vector_size(sizeof(vector))));

/* Passes that bring the cells at a gap junction into agreement. */
enum { GAP_PASSES = 2 };

PART vector load(const double *from)
{
    vector x;
    memcpy(&x, from, sizeof x);
    return x;
}

PART void store(void *to, vector x)
{
    memcpy(to, &x, sizeof x);
}

PART vector gather(const double *const *from, size_t index)
{
#define GATHERED(lane) from[lane][index]
    return (vector){EACH_LANE(GATHERED)};
}

PART vector source_of(const link_set *in, size_t lane)
{
    return in->adjacent ? load(in->source[lane]) : gather(in->source + lane, 0);
}

/* ln x for x > 0, to 1e-12. With x = 2^e m and m near 1, ln m = 2 atanh((m - 1) / (m + 1)). */
PART vector logarithm(vector x)
{
    const uint64_t root_half = 0x3fe6a09e667f3bcd, one = 0x3ff0000000000000;
    const bits shifted = (bits)x + (one - root_half);
    const vector m = (vector)((shifted & 0x000fffffffffffff) + root_half);
    const vector e = (vector)(shifted >> 52 | 0x4330000000000000) - (0x1p52 + 1023);
    const vector z = (m - 1) / (m + 1), z2 = z * z, z4 = z2 * z2;
    const vector low = (2 + 2. / 3 * z2) + (2. / 5 + 2. / 7 * z2) * z4;
    const vector high = (2. / 9 + 2. / 11 * z2) + 2. / 13 * z4;
    return e * M_LN2 + z * (low + high * (z4 * z4));
}

/* Find the table rows, and predict the calcium half a step ahead from its last change. */
PART void prepare(cell_group *group, size_t lane)
{
    /* Adding 2^52 rounds to a whole number, which the low bits then hold. */
    const double shift = 0x1.8p52 - LOWEST_VOLTAGE * ROWS_PER_MV;
    const vector scaled = load(group->voltage + lane) * ROWS_PER_MV, rounded = scaled + shift;
    store(group->row + lane, (vector)((bits)rounded - 0x4338000000000000));
    store(group->row_offset + lane, scaled - (rounded - shift));

    const vector calcium = load(group->calcium + lane);
    const vector predicted = calcium + 0.5 * load(group->calcium_change + lane);
    store(group->midpoint_calcium + lane, predicted);
    store(group->calcium_reversal + lane,
          NERNST_SLOPE * log(OUTER_CALCIUM) - NERNST_SLOPE * logarithm(predicted));
    store(group->calcium_share + lane, calcium / (calcium + KCA_CALCIUM));
}

PART vector parabola(const double (*terms)[SLOTS], size_t slot, double x)
{
    return (load(terms[2] + slot) * x + load(terms[1] + slot)) * x + load(terms[0] + slot);
}

/* Update the slots of WIDTH cells, and return each slot across those cells. */
PART void advance_slots(const gate_row *table, cell_group *group, size_t lane, vector *gates)
{
    UNROLLED
    for (size_t i = 0; i < WIDTH; i++) {
        const size_t cell = lane + i;
        if (cell >= group->cell_count) {
            UNROLLED
            for (size_t slot = 0; slot < USED_SLOTS; slot += WIDTH)
                gates[slot + i] = (vector){0};
            continue;
        }
        const gate_row *row = __builtin_expect(group->row[cell] < TABLE_ROWS, 1)
                                  ? &table[group->row[cell]]
                                  : &group->exact[cell];
        const double x = group->row_offset[cell];
        UNROLLED
        for (size_t slot = 0; slot < USED_SLOTS; slot += WIDTH) {
            gates[slot + i] = parabola(row->kept, slot, x) * load(group->slots[cell] + slot) +
                              parabola(row->gained, slot, x);
            store(group->slots[cell] + slot, gates[slot + i]);
        }
    }
    UNROLLED
    for (size_t slot = 0; slot < USED_SLOTS; slot += WIDTH)
        transpose(gates + slot);
}

/* g m^3 h. With h = m it is g m^4. */
PART vector conductance(const cell_group *group, size_t lane, emd_channel channel, vector m,
                        vector h)
{
    return (load(group->maximal[channel] + lane) * m) * ((m * m) * h);
}

/* Advance the gates and sum the cell's own conductances. With u the voltage at mid-step,
 * Crank-Nicolson is (2/dt + sum g) u = (2/dt) V + sum g E + I, or total u = drive. */
PART void open_channels(const gate_row *table, double inertia, cell_group *group, size_t lane)
{
    vector x[SLOTS];
    advance_slots(table, group, lane, x);
    const vector m_kca =
        x[KCA_KEPT] * load(group->m_kca + lane) + x[KCA_GAINED] * load(group->calcium_share + lane);
    store(group->m_kca + lane, m_kca);
    store(group->release[EMD_GLUTAMATE] + lane, x[EMD_S_GLUTAMATE]);
    store(group->release[EMD_ACETYLCHOLINE] + lane, x[EMD_S_ACETYLCHOLINE]);

    const vector sodium = conductance(group, lane, EMD_NA, x[EMD_M_NA], x[EMD_H_NA]);
    const vector calcium = conductance(group, lane, EMD_CAT, x[EMD_M_CAT], x[EMD_H_CAT]) +
                           conductance(group, lane, EMD_CAS, x[EMD_M_CAS], x[EMD_H_CAS]);
    const vector potassium = conductance(group, lane, EMD_A, x[EMD_M_A], x[EMD_H_A]) +
                             conductance(group, lane, EMD_KD, x[EMD_M_KD], x[EMD_M_KD]) +
                             conductance(group, lane, EMD_KCA, m_kca, m_kca);
    const vector h = load(group->maximal[EMD_H] + lane) * x[EMD_M_H];
    const vector leak = load(group->maximal[EMD_LEAK] + lane);
    store(group->calcium_conductance + lane, calcium);
    store(group->total + lane, inertia + leak + h + sodium + calcium + potassium);
    store(group->drive + lane,
          load(group->constant_input + lane) + inertia * load(group->voltage + lane) +
              leak * (double)E_LEAK + h * (double)E_H + sodium * (double)E_NA +
              calcium * load(group->calcium_reversal + lane) + potassium * (double)E_K);
}

/* Add the synapses and the inputs, once every cell's release is known. */
PART void add_synapses(cell_group *group, size_t lane, size_t step)
{
    vector total = load(group->total + lane), drive = load(group->drive + lane);
    if (group->input[0])
        drive += gather(group->input + lane, step);
    for (const link_set *in = group->links; in < group->links + group->synapse_count; in++) {
        const vector open = source_of(in, lane);
        total += load(in->conductance + lane) * open;
        drive += load(in->drive + lane) * open;
    }
    store(group->total + lane, total);
    store(group->drive + lane, drive);
}

PART vector solve_with_gaps(const cell_group *group, size_t lane)
{
    vector total = load(group->total + lane), drive = load(group->drive + lane);
    const link_set *gaps = group->links + group->synapse_count;
    for (const link_set *in = gaps; in < gaps + group->gap_count; in++) {
        total += load(in->conductance + lane);
        drive += load(in->conductance + lane) * source_of(in, lane);
    }
    return drive / total;
}

/* Solve for all the midpoints together, by Jacobi's iteration from an extrapolated guess. */
PART void couple(network *net, size_t step)
{
    EACH_BLOCK(net, group, lane)
    {
        add_synapses(group, lane, step);
        store(group->next_midpoint + lane,
              2 * load(group->voltage + lane) - load(group->midpoint + lane));
    }
    for (int pass = 0; pass < GAP_PASSES; pass++) {
        EACH_BLOCK(net, group, lane)
        store(group->midpoint + lane, load(group->next_midpoint + lane));
        EACH_BLOCK(net, group, lane)
        store(group->next_midpoint + lane, solve_with_gaps(group, lane));
    }
}

PART void finish(network *net, double calcium_rate, double calcium_gain, cell_group *group,
                 size_t lane, vector midpoint)
{
    const vector before = load(group->voltage + lane), after = 2 * midpoint - before;
    const vector influx = calcium_gain * load(group->calcium_conductance + lane) *
                          (load(group->calcium_reversal + lane) - midpoint);
    const vector change =
        calcium_rate * (influx + (RESTING_CALCIUM - load(group->midpoint_calcium + lane)));
    const vector calcium = load(group->calcium + lane) + change;
    store(group->midpoint + lane, midpoint);
    store(group->voltage + lane, after);
    store(group->calcium + lane, calcium);
    store(group->calcium_change + lane, change);

    const bits spiking =
        (bits)(before < EMD_SPIKE_THRESHOLD) & (bits)(after >= EMD_SPIKE_THRESHOLD);
    const bits usual = (bits)(after >= (double)LOWEST_VOLTAGE) &
                       (bits)(after <= (double)HIGHEST_VOLTAGE) & (bits)(calcium + change > 0);
    if (__builtin_expect(any((vector)(spiking | ~usual)), 0)) {
        store(group->last_voltage + lane, before);
        network_attend(net, group, lane, WIDTH);
    }
    prepare(group, lane);
}

TARGET void KERNEL(network *net, size_t first, size_t steps)
{
    const emd_integrator *integrator = net->integrator;
    const double inertia = 2 / integrator->step, calcium_rate = integrator->step / CALCIUM_TAU;
    const double calcium_gain = integrator->variant->calcium_gain;
    if (steps == 0)
        EACH_BLOCK(net, group, lane)
    prepare(group, lane);
    for (size_t step = first; step < first + steps; step++) {
        net->steps_taken++;
        EACH_BLOCK(net, group, lane)
        open_channels(integrator->table, inertia, group, lane);
        if (net->has_gaps)
            couple(net, step);
        EACH_BLOCK(net, group, lane)
        {
            vector midpoint = load(group->next_midpoint + lane);
            if (!net->has_gaps) {
                add_synapses(group, lane, step);
                midpoint = load(group->drive + lane) / load(group->total + lane);
            }
            finish(net, calcium_rate, calcium_gain, group, lane, midpoint);
        }
    }
}
