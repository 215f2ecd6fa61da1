#include "sim/integrator.h"

#include "core/memory.h"
#include "sim/conditions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Bounds on step x conductance. Above the first, the iteration that couples cells converges
 * slowly. Above the others Crank-Nicolson overshoots into false oscillations and spikes; most
 * channels are open only briefly and in part, so they are allowed more. */
#define MAX_GAPS 0.5
#define MAX_STEADY 2.0
#define MAX_GATED 150.0

static void fill_row(const gate_kinetics *at, const circuit_constants *constants, double step,
                     gate_row *row)
{
    _Static_assert(5 * GLUTAMATE_TIME == 2 * ACETYLCHOLINE_TIME, "RELEASE_ROOT serves both");
    *row = (gate_row){0};
    double *others = row->others[0];
    for (int gate = 0; gate <= EMD_M_KCA; gate++) {
        const double kept = exp(-step * gate_speed(constants, gate) / at->tau[gate]);
        const double gained = at->steady[gate] * (1 - kept);
        if (gate < PACKED) {
            row->kept[0][gate] = kept;
            row->gained[0][gate] = gained;
        } else {
            *others++ = kept;
            *others++ = gained;
        }
    }
    row->others[0][RELEASE_STEADY] = at->steady[EMD_S_GLUTAMATE];
    row->others[0][RELEASE_ROOT] =
        exp(-step * gate_speed(constants, EMD_S_GLUTAMATE) / (5 * at->tau[EMD_S_GLUTAMATE]));
}

void exact_row(const emd_integrator *integrator, const circuit_constants *constants, double voltage,
               gate_row *row)
{
    gate_kinetics at;
    kinetics_at(integrator->variant, voltage, &at);
    fill_row(&at, constants, integrator->step, row);
}

/* The coefficients of the parabola through three values, at x = -1/2, 0 and 1/2. */
static void fit_parabola(const double *values, double *terms)
{
    terms[0] = values[1];
    terms[1] = values[2] - values[0];
    terms[2] = 2 * (values[2] + values[0]) - 4 * values[1];
}

/* Complete the parabolas whose values at x = 0 are in place, from those at x = -1/2 and 1/2. */
static void fit_parabolas(const double *below, const double *above, double (*terms)[PACKED])
{
    for (int slot = 0; slot < PACKED; slot++) {
        double fitted[3];
        fit_parabola((double[]){below[slot], terms[0][slot], above[slot]}, fitted);
        terms[1][slot] = fitted[1];
        terms[2][slot] = fitted[2];
    }
}

void fill_table(const emd_integrator *integrator, const circuit_constants *constants,
                gate_row *table)
{
    const gate_kinetics *sample = integrator->samples;
    gate_row below, above;
    fill_row(sample++, constants, integrator->step, &above);
    for (gate_row *row = table; row < table + TABLE_ROWS; row++) {
        below = above;
        fill_row(sample++, constants, integrator->step, row);
        fill_row(sample++, constants, integrator->step, &above);
        fit_parabolas(below.kept[0], above.kept[0], row->kept);
        fit_parabolas(below.gained[0], above.gained[0], row->gained);
        fit_parabolas(below.others[0], above.others[0], row->others);
    }
}

void fill_own_table(const emd_integrator *integrator, const circuit_constants *constants,
                    own_terms *table)
{
    const size_t width = 2 * constants->conditions->channel_count;
    for (size_t i = 0; i < width; i++) {
        const emd_own_gate *gate = &constants->conditions->channels[i / 2].gates[i % 2];
        if (gate->power == 0)
            continue;
        const double step = integrator->step * constants->factor[EMD_Q10_OWN_GATE + i];
        double kept[EMD_GATE_SAMPLES], gained[EMD_GATE_SAMPLES];
        for (size_t sample = 0; sample < EMD_GATE_SAMPLES; sample++) {
            kept[sample] = exp(-step / gate->tau[sample]);
            gained[sample] = gate->steady[sample] * (1 - kept[sample]);
        }
        for (size_t row = 0; row < TABLE_ROWS; row++) {
            fit_parabola(kept + 2 * row, table[row * width + i].kept);
            fit_parabola(gained + 2 * row, table[row * width + i].gained);
        }
    }
}

emd_integrator *emd_integrator_open(emd_variant variant, double step, emd_error *err)
{
    if (!(step >= EMD_MIN_STEP && step <= EMD_MAX_STEP)) {
        emd_error_set(err, EMD_BAD_ARGUMENT, "the step must be from %g to %g ms, not %g",
                      EMD_MIN_STEP, EMD_MAX_STEP, step);
        return NULL;
    }
    emd_integrator *integrator = allocate_aligned(1, sizeof *integrator, err);
    if (!integrator)
        return NULL;
    integrator->variant = constants_of(variant);
    integrator->step = step;
    for (size_t i = 0; i < EMD_GATE_SAMPLES; i++)
        kinetics_at(integrator->variant, emd_gate_sample_voltage(i), &integrator->samples[i]);
    circuit_constants reference;
    constants_under(integrator->variant, &emd_default_conditions, &reference);
    fill_table(integrator, &reference, integrator->table);
    return integrator;
}

void emd_integrator_close(emd_integrator *integrator)
{
    free(integrator);
}

int emd_integrator_steps(const emd_integrator *integrator, const char *what, double span,
                         uint64_t *steps, emd_error *err)
{
    if (!(span >= 0 && span <= EMD_MAX_DURATION))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the %s must be from 0 to %g ms, not %g", what,
                        EMD_MAX_DURATION, span);
    const double exact = span / integrator->step, whole = round(exact);
    if (fabs(exact - whole) > 1e-14 * exact)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "the %s, %.15g ms, is not a whole number of steps of %.15g ms", what, span,
                        integrator->step);
    *steps = (uint64_t)whole;
    return 0;
}

typedef struct {
    double synapses, gaps;
} incoming;

static int check_cell(const emd_integrator *integrator, const circuit_constants *constants,
                      const emd_cell *cell, incoming strength, emd_error *err)
{
    double steady = strength.synapses, gated = 0;
    for (size_t i = 0; i < EMD_CHANNELS; i++) {
        double *sum = i == EMD_H || i == EMD_LEAK ? &steady : &gated;
        *sum += cell->conductances[i] * constants->factor[EMD_Q10_CHANNEL + i];
    }
    for (size_t i = 0; i < constants->conditions->channel_count; i++) {
        const emd_own_gate *gates = constants->conditions->channels[i].gates;
        double *sum = gates[0].power + gates[1].power <= 1 ? &steady : &gated;
        *sum += cell->own_conductances[i] * constants->factor[EMD_Q10_OWN_CHANNEL + i];
    }
    const struct {
        const char *what;
        double longest_step;
    } bounds[] = {{"gap junctions", MAX_GAPS / strength.gaps},
                  {"synapses, H and leak", MAX_STEADY / steady},
                  {"channels", MAX_GATED / gated}};
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        if (integrator->step > fabs(bounds[i].longest_step))
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "the %s of cell %s are so strong that the step must be below %.3g ms",
                            bounds[i].what, cell->name, bounds[i].longest_step);
    return 0;
}

int emd_integrator_check(const emd_integrator *integrator, const emd_circuit *circuit,
                         emd_error *err)
{
    for (size_t i = 0; i < circuit->input_count; i++) {
        const emd_input *input = &circuit->inputs[i];
        if (input->kind == EMD_COLOURED_NOISE && !(input->noise.tau >= integrator->step))
            return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                            "the input's tau, %g ms, is shorter than the step of %g ms",
                            input->noise.tau, integrator->step);
    }
    incoming *strengths = allocate(circuit->cell_count, sizeof *strengths, err);
    if (!strengths)
        return -1;
    circuit_constants constants;
    constants_under(integrator->variant, conditions_of(circuit), &constants);
    for (size_t i = 0; i < circuit->connection_count; i++) {
        const emd_connection *connection = &circuit->connections[i];
        const double strength = connection_conductance(&constants, connection);
        if (connection->kind == EMD_GAP) {
            strengths[connection->from].gaps += strength;
            strengths[connection->to].gaps += strength;
        } else {
            strengths[connection->to].synapses += strength;
        }
    }
    int status = 0;
    for (size_t i = 0; i < circuit->cell_count && status == 0; i++)
        status = check_cell(integrator, &constants, &circuit->cells[i], strengths[i], err);
    free(strengths);
    return status;
}
