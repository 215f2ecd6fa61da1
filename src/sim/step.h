/* One step of a network, written once for vectors of any width.
 *
 * The scheme is staggered and of second order. The gates move from t - dt/2 to t + dt/2, exactly,
 * with the voltage of time t. The voltage then moves from t to t + dt by Crank-Nicolson with those
 * conductances, and the calcium by the midpoint rule.
 *
 * A vector at first holds several gates of one cell, so that a table row is read by plain loads.
 * After a transposition, it holds one quantity of WIDTH cells. Plain loops do not compile to that,
 * so each step-*.c defines the following and then includes this file:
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

/* The blocks of WIDTH cells, in order. Only the last group can have lanes to spare. */
PART place first_block(const network *net)
{
    return (place){net->groups, 0};
}

PART place next_block(place at)
{
    return at.lane + WIDTH < LANES ? (place){at.group, at.lane + WIDTH} : (place){at.group + 1, 0};
}

PART bool holds_cells(place at)
{
    return at.lane < at.group->cell_count;
}

PART void locate(place at, vector voltage)
{
    /* Adding 1.5 x 2^52 rounds to a whole number, which the low bits then hold. */
    const double shift = 0x1.8p52 - LOWEST_VOLTAGE * ROWS_PER_MV;
    const vector scaled = voltage * (double)ROWS_PER_MV, rounded = scaled + shift;
    store(at.group->row + at.lane, (vector)((bits)rounded - 0x4338000000000000));
    store(at.group->row_offset + at.lane, scaled - (rounded - shift));
}

PART vector parabola(const double (*terms)[PACKED], size_t slot, double x)
{
    return (load(terms[2] + slot) * x + load(terms[1] + slot)) * x + load(terms[0] + slot);
}

/* Advance the packed gates and look up the other terms, and return each across WIDTH cells. */
PART void read_table(place at, vector *gates, vector *others)
{
    UNROLLED
    for (size_t i = 0; i < WIDTH; i++) {
        const size_t lane = at.lane + i;
        if (lane >= at.group->cell_count) {
            UNROLLED
            for (size_t slot = 0; slot < PACKED; slot += WIDTH)
                gates[slot + i] = others[slot + i] = (vector){0};
            continue;
        }
        const gate_row *row = __builtin_expect(at.group->row[lane] < TABLE_ROWS, 1)
                                  ? &at.group->table[lane][at.group->row[lane]]
                                  : &at.group->exact[lane];
        const double x = at.group->row_offset[lane];
        double *packed = at.group->packed[lane];
        UNROLLED
        for (size_t slot = 0; slot < PACKED; slot += WIDTH) {
            others[slot + i] = parabola(row->others, slot, x);
            gates[slot + i] =
                parabola(row->kept, slot, x) * load(packed + slot) + parabola(row->gained, slot, x);
            store(packed + slot, gates[slot + i]);
        }
    }
    UNROLLED
    for (size_t slot = 0; slot < PACKED; slot += WIDTH) {
        transpose(others + slot);
        transpose(gates + slot);
    }
}

PART vector advance_gate(place at, emd_gate gate, vector kept, vector gained)
{
    double *lanes = lanes_of_gate(at.group, gate) + at.lane;
    const vector x = kept * load(lanes) + gained;
    store(lanes, x);
    return x;
}

PART void advance_release(place at, vector steady, vector root)
{
    double *glutamate = lanes_of_gate(at.group, EMD_S_GLUTAMATE) + at.lane;
    double *acetylcholine = lanes_of_gate(at.group, EMD_S_ACETYLCHOLINE) + at.lane;
    const vector square = root * root;
    store(glutamate, steady + ((load(glutamate) - steady) * root) * (square * square));
    store(acetylcholine, steady + (load(acetylcholine) - steady) * square);
}

/* g m^3 h. With h = m it is g m^4. */
PART vector conductance(place at, emd_channel channel, vector m, vector h)
{
    return (load(at.group->maximal[channel] + at.lane) * m * h) * (m * m);
}

/* Half a step ahead, going by its last change. */
PART vector predicted_calcium(place at)
{
    return load(at.group->calcium + at.lane) + 0.5 * load(at.group->calcium_change + at.lane);
}

/* A channel's power is g u^2 - 2 g E u + g E^2 at the midpoint u. Once a cell's channels have been
 * added, `total` and `drive` hold the sums for the first two terms, and this adds the last. */
PART void meter(place at, vector squares)
{
    cell_group *group = at.group;
    const size_t lane = at.lane;
    store(group->channel_total + lane, load(group->total + lane));
    store(group->channel_drive + lane, load(group->drive + lane));
    store(group->power_sum + lane, load(group->power_sum + lane) + squares);
}

/* Advance the gates and sum the cell's own conductances. With u the voltage at mid-step,
 * Crank-Nicolson is (2/dt + sum g) u = (2/dt) V + sum g E + I, or total u = drive. */
PART void open_channels(bool meters_power, double inertia, place at)
{
    cell_group *group = at.group;
    const size_t lane = at.lane;
    const vector e_ca = load(group->reversal[EMD_E_CA] + lane) -
                        load(group->nernst_slope + lane) * logarithm(predicted_calcium(at));
    const vector share = load(group->calcium + lane) / (load(group->calcium + lane) + KCA_CALCIUM);

    vector x[PACKED], terms[PACKED];
    read_table(at, x, terms);
    advance_release(at, terms[RELEASE_STEADY], terms[RELEASE_ROOT]);
    const vector m_kd = advance_gate(at, EMD_M_KD, terms[KD_KEPT], terms[KD_GAINED]);
    const vector m_h = advance_gate(at, EMD_M_H, terms[H_KEPT], terms[H_GAINED]);
    const vector m_kca = advance_gate(at, EMD_M_KCA, terms[KCA_KEPT], terms[KCA_GAINED] * share);

    const vector g_na = conductance(at, EMD_NA, x[EMD_M_NA], x[EMD_H_NA]);
    const vector g_ca = conductance(at, EMD_CAT, x[EMD_M_CAT], x[EMD_H_CAT]) +
                        conductance(at, EMD_CAS, x[EMD_M_CAS], x[EMD_H_CAS]);
    const vector g_k = conductance(at, EMD_A, x[EMD_M_A], x[EMD_H_A]) +
                       conductance(at, EMD_KD, m_kd, m_kd) + conductance(at, EMD_KCA, m_kca, m_kca);
    const vector g_h = load(group->maximal[EMD_H] + lane) * m_h;
    const vector g_leak = load(group->maximal[EMD_LEAK] + lane);
    const vector e_na = load(group->reversal[EMD_E_NA] + lane);
    const vector e_k = load(group->reversal[EMD_E_K] + lane);
    const vector e_h = load(group->reversal[EMD_E_H] + lane);
    const vector e_leak = load(group->reversal[EMD_E_LEAK] + lane);
    store(group->calcium_conductance + lane, g_ca);
    store(group->calcium_reversal + lane, e_ca);
    store(group->total + lane, inertia + g_leak + g_h + g_na + g_ca + g_k);
    store(group->drive + lane, load(group->constant_input + lane) +
                                   inertia * load(group->voltage + lane) + g_leak * e_leak +
                                   g_h * e_h + g_na * e_na + g_ca * e_ca + g_k * e_k);
    if (meters_power)
        meter(at, g_leak * (e_leak * e_leak) + g_h * (e_h * e_h) + g_na * (e_na * e_na) +
                      g_ca * (e_ca * e_ca) + g_k * (e_k * e_k));
}

/* Each lane has its own three coefficients. */
PART vector own_parabola(const double *const *terms, vector x)
{
    return (gather(terms, 2) * x + gather(terms, 1)) * x + gather(terms, 0);
}

/* Advance gate number `index` among the m and h of all one's own channels, and return it. Beyond
 * the table, its first or last row serves. */
PART vector advance_own_gate(const network *net, place at, size_t index)
{
    const cell_group *group = at.group;
    const double *kept[WIDTH], *gained[WIDTH];
    UNROLLED
    for (size_t i = 0; i < WIDTH; i++) {
        uint64_t row = group->row[at.lane + i];
        if (__builtin_expect(row >= TABLE_ROWS, 0))
            row = group->voltage[at.lane + i] < 0 ? 0 : TABLE_ROWS - 1;
        const own_terms *terms = &group->own_table[at.lane + i][row * 2 * net->own_count + index];
        kept[i] = terms->kept;
        gained[i] = terms->gained;
    }
    const vector offset = load(group->row_offset + at.lane);
    vector gain = own_parabola(gained, offset);
    const double half_calcium = net->own_channels[index / 2].gates[index % 2].half_calcium;
    if (half_calcium > 0)
        gain *= load(group->calcium + at.lane) / (load(group->calcium + at.lane) + half_calcium);
    double *lanes = group->own[index / 2].gates[index % 2] + at.lane;
    const vector x = own_parabola(kept, offset) * load(lanes) + gain;
    store(lanes, x);
    return x;
}

/* Add a channel of one's own to what open_channels() has summed. */
PART void open_own_channel(const network *net, bool meters_power, place at, size_t index)
{
    cell_group *group = at.group;
    const size_t lane = at.lane;
    const emd_own_channel *channel = &net->own_channels[index];
    vector g = load(group->own[index].maximal + lane);
    for (size_t gate = 0; gate < 2; gate++) {
        if (channel->gates[gate].power == 0)
            continue;
        const vector x = advance_own_gate(net, at, 2 * index + gate);
        for (unsigned i = 0; i < channel->gates[gate].power; i++)
            g *= x;
    }
    vector reversal = load(group->own[index].reversal + lane);
    if (channel->reversal == EMD_E_CA) {
        reversal = load(group->calcium_reversal + lane);
        store(group->calcium_conductance + lane, load(group->calcium_conductance + lane) + g);
    }
    store(group->total + lane, load(group->total + lane) + g);
    store(group->drive + lane, load(group->drive + lane) + g * reversal);
    if (meters_power)
        meter(at, g * (reversal * reversal));
}

typedef struct {
    vector total, drive;
} balance;

/* Add the synapses and the inputs, once every cell's gates have moved. */
PART balance with_synapses(place at, size_t step)
{
    const cell_group *group = at.group;
    balance sum = {load(group->total + at.lane), load(group->drive + at.lane)};
    if (group->input[0])
        sum.drive += gather(group->input + at.lane, step);
    for (const link_set *in = group->links; in < group->links + group->synapse_count; in++) {
        const vector open = source_of(in, at.lane);
        sum.total += load(in->conductance + at.lane) * open;
        sum.drive += load(in->drive + at.lane) * open;
    }
    return sum;
}

PART vector solve_with_gaps(place at)
{
    balance sum = {load(at.group->total + at.lane), load(at.group->drive + at.lane)};
    const link_set *gaps = at.group->links + at.group->synapse_count;
    for (const link_set *in = gaps; in < gaps + at.group->gap_count; in++) {
        sum.total += load(in->conductance + at.lane);
        sum.drive += load(in->conductance + at.lane) * source_of(in, at.lane);
    }
    return sum.drive / sum.total;
}

/* Solve for all the midpoints together, by Jacobi's iteration from an extrapolated guess. */
PART void couple(const network *net, size_t step)
{
    for (place at = first_block(net); holds_cells(at); at = next_block(at)) {
        const balance sum = with_synapses(at, step);
        store(at.group->total + at.lane, sum.total);
        store(at.group->drive + at.lane, sum.drive);
        store(at.group->midpoint + at.lane,
              2 * load(at.group->voltage + at.lane) - load(at.group->next_midpoint + at.lane));
    }
    for (int pass = 0; pass < GAP_PASSES; pass++) {
        for (place at = first_block(net); pass > 0 && holds_cells(at); at = next_block(at))
            store(at.group->midpoint + at.lane, load(at.group->next_midpoint + at.lane));
        for (place at = first_block(net); holds_cells(at); at = next_block(at))
            store(at.group->next_midpoint + at.lane, solve_with_gaps(at));
    }
}

PART vector midpoint_of(const network *net, place at, size_t step)
{
    if (net->has_gaps)
        return load(at.group->next_midpoint + at.lane);
    const balance sum = with_synapses(at, step);
    return sum.drive / sum.total;
}

/* Add the channels' other terms and the synapses' power, before the voltage moves. */
PART void add_power(double inertia, place at, vector midpoint)
{
    cell_group *group = at.group;
    const size_t lane = at.lane;
    const vector open = load(group->channel_total + lane) - inertia;
    const vector drive = load(group->channel_drive + lane) - load(group->constant_input + lane) -
                         inertia * load(group->voltage + lane);
    vector sum = load(group->power_sum + lane) + (open * midpoint - 2 * drive) * midpoint;
    for (const link_set *in = group->links; in < group->links + group->synapse_count; in++) {
        const vector force = midpoint - load(in->reversal + lane);
        sum += load(in->conductance + lane) * source_of(in, lane) * (force * force);
    }
    store(group->power_sum + lane, sum);
}

PART void finish(network *net, double calcium_gain, place at, vector midpoint)
{
    cell_group *group = at.group;
    const size_t lane = at.lane;
    const vector before = load(group->voltage + lane), after = 2 * midpoint - before;
    locate(at, after);
    const vector influx = calcium_gain * load(group->calcium_conductance + lane) *
                          (load(group->calcium_reversal + lane) - midpoint);
    const vector change =
        load(group->calcium_rate + lane) * (influx + (RESTING_CALCIUM - predicted_calcium(at)));
    const vector calcium = load(group->calcium + lane) + change;
    store(group->voltage + lane, after);
    store(group->calcium + lane, calcium);
    store(group->calcium_change + lane, change);

    const bits spiking =
        (bits)(before < EMD_SPIKE_THRESHOLD) & (bits)(after >= EMD_SPIKE_THRESHOLD);
    const bits usual = (bits)(after >= (double)LOWEST_VOLTAGE) &
                       (bits)(after <= (double)HIGHEST_VOLTAGE) & (bits)(calcium + change > 0);
    if (__builtin_expect(any((vector)(spiking | ~usual)), 0)) {
        store(group->last_voltage + lane, before);
        network_attend(net, at, WIDTH);
        locate(at, load(group->voltage + lane));
    }
}

TARGET void KERNEL(network *net, size_t first, size_t steps)
{
    const emd_integrator *integrator = net->integrator;
    const double inertia = 2 / integrator->step;
    const double calcium_gain = integrator->variant->calcium_gain;
    for (place at = first_block(net); net->steps_taken == 0 && holds_cells(at); at = next_block(at))
        locate(at, load(at.group->voltage + at.lane));
    for (size_t step = first; step < first + steps; step++) {
        const bool meters_power = net->meters_power && net->steps_taken == net->next_metered;
        if (meters_power) {
            net->next_metered += METER_STRIDE;
            net->metered_steps++;
        }
        net->steps_taken++;
        for (place at = first_block(net); holds_cells(at); at = next_block(at))
            open_channels(meters_power, inertia, at);
        for (size_t own = 0; own < net->own_count; own++)
            for (place at = first_block(net); holds_cells(at); at = next_block(at))
                open_own_channel(net, meters_power, at, own);
        if (net->has_gaps)
            couple(net, step);
        for (place at = first_block(net); holds_cells(at); at = next_block(at)) {
            const vector midpoint = midpoint_of(net, at, step);
            if (meters_power)
                add_power(inertia, at, midpoint);
            finish(net, calcium_gain, at, midpoint);
        }
    }
}
