/* The inputs that vary in time, worked out for a stretch of steps at once. */
#ifndef SIM_STIMULUS_H
#define SIM_STIMULUS_H

#include "sim/network.h"

/* Stretches begin at multiples of this, so that no value depends on when output is taken. */
enum { STRETCH = 256 };

typedef struct {
    const emd_circuit *circuits;
    emd_noise_bank *noise; /* in the order of the circuits and their inputs */
    double *currents;      /* a stretch for each position in the network; NULL with no inputs */
    uint64_t ready_until;  /* the step after the stretch in `currents` */
} stimulus;

/* Build a zeroed stimulus and point the network's inputs at it. Release it with stimulus_free(),
 * even after a failure. */
int stimulus_build(stimulus *inputs, network *net, const emd_circuit *circuits, emd_error *err)
    EMD_MUST_USE;
void stimulus_free(stimulus *inputs);

/* Have the stretch of the network's coming step ready. */
void stimulus_prepare(stimulus *inputs, const network *net);

#endif
