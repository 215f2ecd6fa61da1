#include "sim/sweep.h"

#include "core/memory.h"
#include "sim/circuit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Copies of a circuit in one allocation, each with room for more connections. They share its
 * waveforms and its own channels. */
static emd_circuit *copy_circuit(const emd_circuit *base, size_t count, size_t more, emd_error *err)
{
    const size_t n = base->cell_count, room = base->connection_count + more;
    const size_t each = n * (sizeof(emd_cell) + sizeof(double)) + room * sizeof(emd_connection) +
                        base->input_count * sizeof(emd_input) + sizeof(emd_conditions);
    emd_circuit *copies = allocate(count, sizeof *copies + each, err);
    if (!copies)
        return NULL;
    emd_cell *cells = (emd_cell *)(copies + count);
    double *currents = (double *)(cells + count * n);
    emd_connection *connections = (emd_connection *)(currents + count * n);
    emd_input *inputs = (emd_input *)(connections + count * room);
    emd_conditions *conditions = (emd_conditions *)(inputs + count * base->input_count);
    for (size_t k = 0; k < count; k++) {
        copies[k] = *base;
        conditions[k] = *conditions_of(base);
        copies[k].conditions = &conditions[k];
        copies[k].inputs = inputs + k * base->input_count;
        for (size_t i = 0; i < base->input_count; i++)
            copies[k].inputs[i] = base->inputs[i];
        copies[k].cells = memcpy(cells + k * n, base->cells, n * sizeof *cells);
        copies[k].currents = currents + k * n;
        copies[k].connections = connections + k * room;
        for (size_t i = 0; base->currents && i < n; i++)
            copies[k].currents[i] = base->currents[i];
        for (size_t i = 0; i < base->connection_count; i++)
            copies[k].connections[i] = base->connections[i];
    }
    return copies;
}

static int find_connection(emd_circuit *base, const char *from, const char *to, const char *kind,
                           parameter *found, emd_error *err)
{
    const int index = index_among(emd_connection_names, kind);
    if (index < 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "\"%s\" is not glutamate, acetylcholine or gap", kind);
    emd_connection wanted = {.kind = (emd_connection_kind)index};
    if (emd_circuit_find(base, from, &wanted.from, err) ||
        emd_circuit_find(base, to, &wanted.to, err) || normalise_connection(&wanted, err))
        return -1;
    for (found->kind = STRENGTH; found->index < base->connection_count; found->index++) {
        const emd_connection *own = &base->connections[found->index];
        if (own->kind == wanted.kind && own->from == wanted.from && own->to == wanted.to)
            return 0;
    }
    base->connections[base->connection_count++] = wanted;
    return 0;
}

/* The one statement "input ... pulse" that lists a cell. */
static int find_pulse(const emd_circuit *base, size_t cell, size_t *input, emd_error *err)
{
    size_t count = 0;
    for (size_t i = 0, source = 0; i < base->input_count; i++) {
        if (base->inputs[i].kind != EMD_SHARED)
            source = i;
        if (base->inputs[i].cell == cell && base->inputs[source].kind == EMD_PULSES) {
            *input = source;
            count++;
        }
    }
    if (count == 1)
        return 0;
    return EMD_FAIL(err, EMD_BAD_DATA, "cell %s must have one pulse input in the circuit, not %zu",
                    base->cells[cell].name, count);
}

static int find_in_cell(const emd_circuit *base, size_t cell, const char *property,
                        parameter *found, emd_error *err)
{
    static const char *const of_pulse[] = {"amplitude", "start", "width", NULL};
    const int part = index_among(of_pulse, property);
    if (part >= 0) {
        found->kind = part == 0 ? AMPLITUDE : part == 1 ? START : WIDTH;
        return find_pulse(base, cell, &found->index, err);
    }
    found->index = cell;
    if (strcasecmp(property, "cell") == 0 || strcasecmp(property, "input") == 0) {
        found->kind = strcasecmp(property, "cell") == 0 ? WHOLE_CELL : CURRENT;
        return 0;
    }
    found->kind = CONDUCTANCE;
    return find_channel(base->conditions, property, &found->channel, err);
}

static int find_parameter(emd_circuit *base, const char *name, parameter *found, emd_error *err)
{
    if (strcasecmp(name, "seed") == 0 || strcasecmp(name, "temperature") == 0) {
        found->kind = strcasecmp(name, "seed") == 0 ? SEED : TEMPERATURE;
        return 0;
    }
    char text[4 * EMD_CELL_NAME_SIZE], *property = text;
    snprintf(text, sizeof text, "%s", name);
    char *to = strsep(&property, ".");
    const char *from = strsep(&to, ">");
    if (!property)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "write CELL.CHANNEL, CELL.cell, CELL.input, "
                        "CELL.amplitude, CELL.start, CELL.width, FROM>TO.KIND, "
                        "temperature, q10.NAME, reversal.NAME or seed");
    if (to)
        return find_connection(base, from, to, property, found, err);
    size_t cell;
    if (emd_circuit_find(base, from, &cell, err) == 0)
        return find_in_cell(base, cell, property, found, err);
    if (strcasecmp(from, "q10") == 0) {
        found->kind = Q10;
        return find_q10s(base->conditions, property, &found->q10s, err);
    }
    if (strcasecmp(from, "reversal") == 0) {
        found->kind = REVERSAL;
        return find_reversal(base->conditions, property, &found->index, err);
    }
    return -1;
}

static int find_parameters(circuit_sweep *sweep, emd_error *err)
{
    for (size_t i = 0; i < sweep->count; i++) {
        parameter *own = &sweep->parameters[i];
        if (find_parameter(sweep->base, sweep->names[i], own, err))
            return EMD_FAIL_IN(err, "column \"%s\"", sweep->names[i]);
        for (const parameter *other = sweep->parameters; other < own; other++)
            if (other->kind == own->kind && other->index == own->index &&
                other->channel == own->channel && other->q10s == own->q10s)
                return EMD_FAIL(err, EMD_BAD_DATA, "column \"%s\" repeats column \"%s\"",
                                sweep->names[i], sweep->names[other - sweep->parameters]);
    }
    return 0;
}

circuit_sweep *sweep_open(const emd_integrator *integrator, const emd_circuit *base, size_t count,
                          const char *const *parameters, emd_error *err)
{
    circuit_sweep *sweep = allocate(1, sizeof *sweep + count * sizeof *sweep->parameters, err);
    if (!sweep)
        return NULL;
    *sweep = (circuit_sweep){integrator, copy_circuit(base, 1, count, err), count, parameters};
    if (sweep->base && find_parameters(sweep, err) == 0)
        return sweep;
    sweep_close(sweep);
    return NULL;
}

void sweep_close(circuit_sweep *sweep)
{
    if (sweep)
        free(sweep->base);
    free(sweep);
}

/* New conditions call for new starts. They are the copy's own, and so may be changed. */
static emd_conditions *conditions_to_change(emd_circuit *copy)
{
    for (size_t i = 0; i < copy->cell_count; i++)
        copy->cells[i].start = (emd_cell_state){0};
    return (emd_conditions *)copy->conditions;
}

static int set_width(emd_pulses *pulses, double width, emd_error *err)
{
    pulses->width = width;
    if (pulses->count == 1)
        pulses->period = width;
    return check_range("a pulse's width", width, EMD_MIN_STEP,
                       pulses->count == 1 ? EMD_MAX_DURATION : pulses->period, err);
}

static int set_parameter(const parameter *own, double value, emd_circuit *circuit, emd_error *err)
{
    emd_cell published;
    switch (own->kind) {
    case WHOLE_CELL:
        if (check_range("a published cell's index", value, 0, EMD_PUBLISHED_CELLS - 1, err) ||
            emd_cell_published(emd_published_names[(size_t)value], &published, err))
            return -1;
        memcpy(circuit->cells[own->index].conductances, published.conductances,
               sizeof published.conductances);
        circuit->cells[own->index].start = (emd_cell_state){0};
        return 0;
    case CONDUCTANCE:
        *cell_conductance(&circuit->cells[own->index], own->channel) = value;
        circuit->cells[own->index].start = (emd_cell_state){0};
        return check_range("a conductance", value, 0, EMD_MAX_CONDUCTANCE, err);
    case CURRENT:
        circuit->currents[own->index] = value;
        return check_range("a current", value, -EMD_MAX_CURRENT, EMD_MAX_CURRENT, err);
    case STRENGTH:
        circuit->connections[own->index].strength = value;
        return check_range("a strength", value, 0, EMD_MAX_STRENGTH, err);
    case TEMPERATURE:
        return set_temperature(conditions_to_change(circuit), value, err);
    case Q10:
        return set_q10s(conditions_to_change(circuit), own->q10s, value, err);
    case REVERSAL:
        return set_reversal(conditions_to_change(circuit), own->index, value, err);
    case AMPLITUDE:
        circuit->inputs[own->index].pulses.amplitude = value;
        return check_range("a current", value, -EMD_MAX_CURRENT, EMD_MAX_CURRENT, err);
    case START:
        circuit->inputs[own->index].pulses.start = value;
        return check_range("a pulse's start", value, 0, EMD_MAX_DURATION, err);
    case WIDTH:
        return set_width(&circuit->inputs[own->index].pulses, value, err);
    case SEED:
        break;
    }
    if (!(value >= 0 && value < 0x1p53 && value == floor(value)))
        return EMD_FAIL(err, EMD_BAD_DATA, "a seed must be a whole number below 2^53");
    circuit->seed = (uint64_t)value;
    return 0;
}

static bool sets_several(const parameter *own)
{
    return own->kind == WHOLE_CELL || __builtin_popcountll(own->q10s) > 1;
}

/* Whole cells and groups of Q10s are set in a first pass, so that single values override them. */
static int set_row(const circuit_sweep *sweep, const double *row, emd_circuit *circuit,
                   emd_error *err)
{
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < sweep->count; i++)
            if (sets_several(&sweep->parameters[i]) == (pass == 0) &&
                set_parameter(&sweep->parameters[i], row[i], circuit, err))
                return EMD_FAIL_IN(err, "column \"%s\"", sweep->names[i]);
    return 0;
}

int sweep_check(const circuit_sweep *sweep, const double *row, emd_error *err)
{
    emd_circuit *circuit = copy_circuit(sweep->base, 1, 0, err);
    if (!circuit)
        return -1;
    int status = set_row(sweep, row, circuit, err);
    if (status == 0)
        status = emd_integrator_check(sweep->integrator, circuit, err);
    free(circuit);
    return status;
}

emd_circuit *sweep_circuits(const circuit_sweep *sweep, size_t count, const double *rows,
                            size_t stride, emd_error *err)
{
    emd_circuit *circuits = copy_circuit(sweep->base, count, 0, err);
    int status = circuits ? 0 : -1;
    for (size_t k = 0; k < count && status == 0; k++)
        status = set_row(sweep, rows + k * stride, &circuits[k], err);
    if (status == 0 && emd_thermalise_circuits(sweep->integrator, count, circuits, err) == 0)
        return circuits;
    free(circuits);
    return NULL;
}
