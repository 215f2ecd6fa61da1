#include "sim/integrator.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The iteration that couples cells converges quickly while step x conductance stays below this. */
#define MAX_COUPLING 0.5

void *allocate_aligned(size_t count, size_t size, emd_error *err)
{
    const size_t bytes = larger(count, 1) * size;
    void *memory;
    if (posix_memalign(&memory, 64, bytes) == 0)
        return memset(memory, 0, bytes);
    emd_error_set(err, EMD_NO_MEMORY, "out of memory (another %zu kB were needed)", bytes / 1000);
    return NULL;
}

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

static int check_coupling(const emd_integrator *integrator, const emd_circuit *circuit,
                          emd_error *err)
{
    double *totals = allocate(circuit->cell_count, sizeof *totals, err);
    if (!totals)
        return -1;
    for (size_t i = 0; i < circuit->connection_count; i++) {
        const emd_connection *gap = &circuit->connections[i];
        if (gap->kind == EMD_GAP) {
            totals[gap->from] += gap->strength;
            totals[gap->to] += gap->strength;
        }
    }
    size_t most = 0;
    for (size_t cell = 0; cell < circuit->cell_count; cell++)
        most = totals[cell] > totals[most] ? cell : most;
    const double conductance = totals[most] * integrator->variant->strength_unit;
    free(totals);
    if (conductance * integrator->step > MAX_COUPLING)
        return EMD_FAIL(err, EMD_BAD_DATA, "the gap junctions of %s need a step below %.3g ms",
                        circuit->cells[most].name, MAX_COUPLING / conductance);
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
    return check_coupling(integrator, circuit, err);
}
