#ifndef SIM_SIMULATION_H
#define SIM_SIMULATION_H

#include "sim/kernels.h"
#include "sim/stimulus.h"

struct emd_simulation {
    network net;
    network_kernel *kernel;
    stimulus inputs;
    const emd_circuit *circuits;
};

/* How many circuits of this size keep the vector units busy. */
size_t circuits_at_once(size_t cell_count);

#endif
