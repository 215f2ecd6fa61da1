#include "sim/simulation.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

/* This many cells keep the vector units busy, and their table rows in the nearest cache. */
enum { CELLS_AT_ONCE = 32 };

size_t emd_simulation_batch(size_t cell_count)
{
    return LANES * larger(CELLS_AT_ONCE / LANES / cell_count, 1);
}

emd_simulation *emd_simulation_open(const emd_integrator *integrator, size_t count,
                                    const emd_circuit *circuits, emd_error *err)
{
    for (size_t k = 0; k < count; k++) {
        if (circuits[k].cell_count != circuits->cell_count) {
            emd_error_set(err, EMD_BAD_ARGUMENT, "the circuits differ in their numbers of cells");
            return NULL;
        }
        if (emd_integrator_check(integrator, &circuits[k], err))
            return NULL;
    }
    emd_simulation *simulation = allocate(1, sizeof *simulation, err);
    if (!simulation)
        return NULL;
    simulation->circuits = circuits;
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
        net->kernel(net, (size_t)first, (size_t)(left < STRETCH - first ? left : STRETCH - first));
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

/* Each of these circuits is one cell. */
static int thermalise_together(const emd_integrator *integrator, size_t count,
                               const emd_circuit *alone, emd_error *err)
{
    for (size_t i = 0; i < count; i++)
        cold_state(integrator, &alone[i].cells->start);
    emd_simulation *simulation = emd_simulation_open(integrator, count, alone, err);
    if (!simulation)
        return -1;
    emd_simulation_advance(simulation, (uint64_t)round(EMD_THERMALISING / integrator->step));
    for (size_t i = 0; i < count; i++) {
        network_get_state(place_of(&simulation->net, i, 0), &alone[i].cells->start);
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

/* The first of the cells with the same conductances as this one, which may be itself. */
static const emd_cell *first_alike(const emd_cell *cells, const emd_cell *cell)
{
    for (;; cells++) {
        int channel = 0;
        while (channel < EMD_CHANNELS &&
               cells->conductances[channel] == cell->conductances[channel])
            channel++;
        if (channel == EMD_CHANNELS || cells == cell)
            return cells;
    }
}

int emd_thermalise(const emd_integrator *integrator, size_t count, emd_cell *cells, emd_error *err)
{
    emd_circuit *alone = allocate(count, sizeof *alone, err);
    if (!alone)
        return -1;
    size_t distinct = 0;
    for (emd_cell *cell = cells; cell < cells + count; cell++)
        if (lacks_start(cell) && first_alike(cells, cell) == cell)
            alone[distinct++] = (emd_circuit){.cell_count = 1, .cells = cell};
    int status = 0;
#pragma omp parallel for schedule(dynamic) if (distinct > CELLS_AT_ONCE)
    for (size_t i = 0; i < distinct; i += CELLS_AT_ONCE) {
        emd_error own;
        if (thermalise_together(integrator, smaller(distinct - i, CELLS_AT_ONCE), alone + i,
                                &own)) {
#pragma omp critical(thermalising_error)
            status = (*err = own, -1);
        }
    }
    free(alone);
    for (emd_cell *cell = cells; cell < cells + count; cell++)
        if (lacks_start(cell))
            cell->start = first_alike(cells, cell)->start;
    return status;
}
