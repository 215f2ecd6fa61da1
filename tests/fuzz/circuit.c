#include "fuzz.h"

#include <emd/simulation.h>
#include <stdlib.h>

/* A few steps from rest take the circuit's conditions and channels through the kernel. */
static void simulate(emd_circuit *circuit)
{
    static emd_integrator *integrator;
    emd_error err;
    if (!integrator && !(integrator = emd_integrator_open(EMD_PRINZ2004, EMD_DEFAULT_STEP, &err)))
        abort();
    for (size_t i = 0; i < circuit->cell_count; i++)
        circuit->cells[i].start = (emd_cell_state){.voltage = -50, .calcium = 0.05};
    emd_simulation *simulation = emd_simulation_open(integrator, 1, circuit, &err);
    if (!simulation)
        return;
    emd_simulation_meter_power(simulation);
    emd_simulation_advance(simulation, 20);
    char name[EMD_CELL_NAME_SIZE];
    for (size_t variable = EMD_VARIABLES; variable < EMD_ALL_VARIABLES; variable++)
        if (emd_variable_name(circuit, variable, name))
            emd_simulation_own_variable(simulation, 0, 0, variable);
    emd_simulation_close(simulation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    emd_error err;
    FILE *in = size ? fmemopen((void *)data, size, "r") : NULL;
    if (!in)
        return 0;
    emd_circuit_file *file = emd_circuit_read(in, "c", NULL, &err);
    if (file && file->circuit.input_count == 0)
        simulate(&file->circuit);
    emd_circuit_file_free(file);
    fclose(in);
    return 0;
}
