/* The kernels for different processors, all compiled from step.h. */
#ifndef SIM_KERNELS_H
#define SIM_KERNELS_H

#include "sim/network.h"

/* Take `steps` steps, with the inputs from index `first` on. */
typedef void network_kernel(network *net, size_t first, size_t steps);
network_kernel step_portable, step_avx2, step_avx512;

#endif
