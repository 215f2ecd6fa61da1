#ifndef SIM_SIMULATION_H
#define SIM_SIMULATION_H

#include "sim/stimulus.h"

struct emd_simulation {
    network net;
    network_kernel *kernel;
    stimulus inputs;
    const emd_circuit *circuits;
};

/* How many of `count` circuits a thread should simulate at once: enough to keep its vector units
 * busy, but a few circuits are better spread over the threads than over the lanes of one. */
size_t circuits_per_batch(size_t count, size_t cell_count, size_t threads);

#endif
