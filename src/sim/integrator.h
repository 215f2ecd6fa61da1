/* The gates' updates over one step, tabulated in the voltage. */
#ifndef SIM_INTEGRATOR_H
#define SIM_INTEGRATOR_H

#include "sim/kinetics.h"

#include <emd/simulation.h>
#include <stdalign.h>

/* With the voltage held, a gate x becomes exactly kept x + gained in one step (Rush and Larsen,
 * 1978). Reading the table limits the speed, so a row packs these numbers into three sets of eight:
 * `kept` and `gained` for the first eight gates, and the terms below for the other five. */
enum { PACKED = EMD_M_KD };
enum {
    KD_KEPT,
    KD_GAINED,
    H_KEPT,
    H_GAINED,
    KCA_KEPT,
    KCA_GAINED, /* to be multiplied by the calcium's share */
    RELEASE_STEADY,
    RELEASE_ROOT /* its fifth power is `kept` for glutamate, and its square for acetylcholine */
};

/* Row i serves the voltages LOWEST_VOLTAGE + (i + x) / ROWS_PER_MV, for x in [-1/2, 1/2]. */
enum { LOWEST_VOLTAGE = -128, HIGHEST_VOLTAGE = 96, ROWS_PER_MV = 4 };
enum { TABLE_ROWS = (HIGHEST_VOLTAGE - LOWEST_VOLTAGE) * ROWS_PER_MV + 1 };

/* The coefficients of 1, x and x^2. Neighbouring rows agree where they meet, so the response to
 * a very weak input stays in proportion to it. */
typedef struct {
    alignas(64) double kept[3][PACKED];
    double gained[3][PACKED], others[3][PACKED];
} gate_row;

_Static_assert(EMD_GATE_SAMPLES == 2 * TABLE_ROWS + 1, "a row's ends and middle are samples");

/* The same coefficients for one gate of a channel of one's own. */
typedef struct {
    double kept[3], gained[3];
} own_terms;

struct emd_integrator {
    gate_row table[TABLE_ROWS];              /* at the reference temperature */
    gate_kinetics samples[EMD_GATE_SAMPLES]; /* from which those of others are made */
    const variant_constants *variant;
    double step;
};

/* Fill in TABLE_ROWS rows. */
void fill_table(const emd_integrator *integrator, const circuit_constants *constants,
                gate_row *table);

/* Likewise for the channels of one's own. A row has the terms of m and of h for each. */
void fill_own_table(const emd_integrator *integrator, const circuit_constants *constants,
                    own_terms *table);

/* A row that holds the exact update at one voltage, whatever x is. */
void exact_row(const emd_integrator *integrator, const circuit_constants *constants, double voltage,
               gate_row *row);

#endif
