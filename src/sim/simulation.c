#include "sim/simulation.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "sim/conditions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* This many cells keep the vector units busy, and their table rows in the nearest cache. */
enum { CELLS_AT_ONCE = 32 };

size_t circuits_per_batch(size_t count, size_t cell_count, size_t threads)
{
    const size_t filling = LANES * larger(CELLS_AT_ONCE / LANES / cell_count, 1);
    return smaller(filling, larger((count + threads - 1) / threads, 1));
}

static network_kernel *fastest_kernel(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq"))
        return step_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return step_avx2;
#endif
    return step_portable;
}

emd_simulation *emd_simulation_open(const emd_integrator *integrator, size_t count,
                                    const emd_circuit *circuits, emd_error *err)
{
    for (size_t k = 0; k < count; k++) {
        if (circuits[k].cell_count != circuits->cell_count) {
            emd_error_set(err, EMD_BAD_ARGUMENT, "the circuits differ in their numbers of cells");
            return NULL;
        }
        const emd_conditions *own = conditions_of(&circuits[k]), *first = conditions_of(circuits);
        if (own->channel_count != first->channel_count || own->channels != first->channels) {
            emd_error_set(err, EMD_BAD_ARGUMENT, "the circuits differ in their channels");
            return NULL;
        }
        if (emd_integrator_check(integrator, &circuits[k], err))
            return NULL;
    }
    emd_simulation *simulation = allocate(1, sizeof *simulation, err);
    if (!simulation)
        return NULL;
    simulation->circuits = circuits;
    simulation->kernel = fastest_kernel();
    if (network_build(&simulation->net, integrator, count, circuits, err) ||
        stimulus_build(&simulation->inputs, &simulation->net, circuits, err)) {
        emd_simulation_close(simulation);
        return NULL;
    }
    return simulation;
}

void emd_simulation_close(emd_simulation *simulation)
{
    if (!simulation)
        return;
    network_free(&simulation->net);
    stimulus_free(&simulation->inputs);
    free(simulation);
}

void emd_simulation_on_spike(emd_simulation *simulation, emd_spike_handler *handler, void *context)
{
    simulation->net.on_spike = handler;
    simulation->net.context = context;
}

void emd_simulation_advance(emd_simulation *simulation, uint64_t steps)
{
    network *net = &simulation->net;
    for (const uint64_t end = net->steps_taken + steps; net->steps_taken < end;) {
        stimulus_prepare(&simulation->inputs, net);
        const uint64_t first = net->steps_taken % STRETCH, left = end - net->steps_taken;
        simulation->kernel(net, (size_t)first,
                           (size_t)(left < STRETCH - first ? left : STRETCH - first));
    }
}

int emd_simulation_check(const emd_simulation *simulation, size_t circuit, emd_error *err)
{
    const divergence *diverged = &simulation->net.divergences[circuit];
    if (isinf(diverged->time))
        return 0;
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "cell %s diverged by t = %.10g ms: its voltage went beyond %d mV either way, "
                    "or its calcium ran out",
                    simulation->circuits[circuit].cells[diverged->cell].name, diverged->time,
                    EMD_MAX_VOLTAGE);
}

double emd_simulation_voltage(const emd_simulation *simulation, size_t circuit, size_t cell)
{
    const place at = place_of(&simulation->net, circuit, cell);
    return at.group->voltage[at.lane];
}

void emd_simulation_meter_power(emd_simulation *simulation)
{
    network *net = &simulation->net;
    net->meters_power = true;
    net->next_metered = net->steps_taken;
    net->metered_steps = 0;
    for (size_t g = 0; g < net->group_count; g++)
        memset(net->groups[g].power_sum, 0, sizeof net->groups[g].power_sum);
}

double emd_simulation_mean_power(const emd_simulation *simulation, size_t circuit, size_t cell)
{
    const network *net = &simulation->net;
    const place at = place_of(net, circuit, cell);
    if (net->metered_steps == 0)
        return NAN;
    return at.group->power_sum[at.lane] / (double)net->metered_steps;
}

/* Circuits of one cell each. */
typedef struct {
    const emd_integrator *integrator;
    size_t count;
    emd_circuit *circuits;
} lone_cells;

static int thermalise_batch(void *data, size_t batch, emd_error *err)
{
    const lone_cells *all = data;
    const emd_integrator *integrator = all->integrator;
    const emd_circuit *alone = all->circuits + batch * CELLS_AT_ONCE;
    const size_t count = smaller(all->count - batch * CELLS_AT_ONCE, CELLS_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
        circuit_constants constants;
        constants_under(integrator->variant, conditions_of(&alone[i]), &constants);
        cold_state(&constants, integrator->step, &alone[i].cells->start);
    }
    emd_simulation *simulation = emd_simulation_open(integrator, count, alone, err);
    if (!simulation)
        return -1;
    emd_simulation_advance(simulation, (uint64_t)round(EMD_THERMALISING / integrator->step));
    for (size_t i = 0; i < count; i++) {
        network_get_state(&simulation->net, place_of(&simulation->net, i, 0),
                          &alone[i].cells->start);
        if (isfinite(simulation->net.divergences[i].time))
            alone[i].cells->start.voltage = NAN;
    }
    emd_simulation_close(simulation);
    return 0;
}

static bool lacks_start(const emd_cell *cell)
{
    return cell->start.calcium == 0;
}

static bool are_alike(const emd_circuit *a, const emd_circuit *b)
{
    for (size_t channel = 0; channel < EMD_CHANNELS + EMD_MAX_OWN_CHANNELS; channel++)
        if (*cell_conductance(a->cells, channel) != *cell_conductance(b->cells, channel))
            return false;
    return same_conditions(conditions_of(a), conditions_of(b));
}

/* The first of the lone cells that is like this one, which may be itself. */
static const emd_circuit *first_alike(const emd_circuit *all, const emd_circuit *alone)
{
    while (all != alone && !are_alike(all, alone))
        all++;
    return all;
}

int emd_thermalise_circuits(const emd_integrator *integrator, size_t count,
                            const emd_circuit *circuits, emd_error *err)
{
    size_t cell_count = 0;
    for (size_t k = 0; k < count; k++)
        cell_count += circuits[k].cell_count;
    emd_circuit *all = allocate(2 * cell_count, sizeof *all, err);
    if (!all)
        return -1;
    emd_circuit *end = all;
    for (size_t k = 0; k < count; k++)
        for (size_t c = 0; c < circuits[k].cell_count; c++)
            *end++ = (emd_circuit){.cell_count = 1,
                                   .cells = &circuits[k].cells[c],
                                   .conditions = circuits[k].conditions};

    lone_cells distinct = {integrator, 0, end};
    for (const emd_circuit *alone = all; alone < end; alone++)
        if (lacks_start(alone->cells) && first_alike(all, alone) == alone)
            distinct.circuits[distinct.count++] = *alone;
    const size_t batches = (distinct.count + CELLS_AT_ONCE - 1) / CELLS_AT_ONCE;
    const int status = run_tasks(batches, true, thermalise_batch, &distinct, err);
    for (const emd_circuit *alone = all; alone < end; alone++)
        if (lacks_start(alone->cells))
            alone->cells->start = first_alike(all, alone)->cells->start;
    free(all);
    return status;
}

int emd_thermalise(const emd_integrator *integrator, size_t count, emd_cell *cells, emd_error *err)
{
    const emd_circuit circuit = {.cell_count = count, .cells = cells};
    return emd_thermalise_circuits(integrator, 1, &circuit, err);
}
