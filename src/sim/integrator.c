#include "sim/integrator.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Bounds on step x conductance. Above the first, the iteration that couples cells converges
 * slowly. Above the others Crank-Nicolson overshoots into false oscillations and spikes; most
 * channels are open only briefly and in part, so they are allowed more. */
#define MAX_GAPS 0.5
#define MAX_STEADY 2.0
#define MAX_GATED 150.0

void exact_row(const emd_integrator *integrator, double voltage, gate_row *row)
{
    _Static_assert(5 * GLUTAMATE_TIME == 2 * ACETYLCHOLINE_TIME, "RELEASE_ROOT serves both");
    gate_kinetics at;
    kinetics_at(integrator->variant, voltage, &at);
    *row = (gate_row){0};
    double *others = row->others[0];
    for (int gate = 0; gate <= EMD_M_KCA; gate++) {
        const double kept = exp(-integrator->step / at.tau[gate]);
        const double gained = at.steady[gate] * (1 - kept);
        if (gate < PACKED) {
            row->kept[0][gate] = kept;
            row->gained[0][gate] = gained;
        } else {
            *others++ = kept;
            *others++ = gained;
        }
    }
    row->others[0][RELEASE_STEADY] = at.steady[EMD_S_GLUTAMATE];
    row->others[0][RELEASE_ROOT] = exp(-integrator->step / (5 * at.tau[EMD_S_GLUTAMATE]));
}

/* Complete the parabolas whose values at x = 0 are in place, from those at x = -1/2 and 1/2. */
static void fit_parabolas(const double *below, const double *above, double (*terms)[PACKED])
{
    for (int slot = 0; slot < PACKED; slot++) {
        terms[1][slot] = above[slot] - below[slot];
        terms[2][slot] = 2 * (above[slot] + below[slot]) - 4 * terms[0][slot];
    }
}

static void fill_table(emd_integrator *integrator)
{
    gate_row below, above;
    exact_row(integrator, LOWEST_VOLTAGE - 0.5 / ROWS_PER_MV, &above);
    for (int i = 0; i < TABLE_ROWS; i++) {
        gate_row *row = &integrator->table[i];
        below = above;
        exact_row(integrator, LOWEST_VOLTAGE + (double)i / ROWS_PER_MV, row);
        exact_row(integrator, LOWEST_VOLTAGE + (i + 0.5) / ROWS_PER_MV, &above);
        fit_parabolas(below.kept[0], above.kept[0], row->kept);
        fit_parabolas(below.gained[0], above.gained[0], row->gained);
        fit_parabolas(below.others[0], above.others[0], row->others);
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
    fill_table(integrator);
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

static int check_cell(const emd_integrator *integrator, const emd_cell *cell, incoming strength,
                      emd_error *err)
{
    const double unit = integrator->variant->strength_unit, *g = cell->conductances;
    const double gated = g[EMD_NA] + g[EMD_CAT] + g[EMD_CAS] + g[EMD_A] + g[EMD_KCA] + g[EMD_KD];
    const struct {
        const char *what;
        double longest_step;
    } bounds[] = {
        {"gap junctions", MAX_GAPS / (unit * strength.gaps)},
        {"synapses, H and leak", MAX_STEADY / (unit * strength.synapses + g[EMD_H] + g[EMD_LEAK])},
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
    for (size_t i = 0; i < circuit->connection_count; i++) {
        const emd_connection *connection = &circuit->connections[i];
        if (connection->kind == EMD_GAP) {
            strengths[connection->from].gaps += connection->strength;
            strengths[connection->to].gaps += connection->strength;
        } else {
            strengths[connection->to].synapses += connection->strength;
        }
    }
    int status = 0;
    for (size_t i = 0; i < circuit->cell_count && status == 0; i++)
        status = check_cell(integrator, &circuit->cells[i], strengths[i], err);
    free(strengths);
    return status;
}
