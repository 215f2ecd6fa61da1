#ifndef SIM_SIMULATION_H
#define SIM_SIMULATION_H

#include "sim/stimulus.h"

struct emd_simulation {
    network net;
    stimulus inputs;
    const emd_circuit *circuits;
};

#endif
