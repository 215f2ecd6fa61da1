/* The biophysics of a cell: its constants, and how its gates follow the voltage. */
#ifndef SIM_KINETICS_H
#define SIM_KINETICS_H

#include <emd/cell.h>

/* Reversal potentials, in mV. E_Ca = NERNST_SLOPE ln(OUTER_CALCIUM / [Ca]). */
enum { E_NA = 50, E_K = -80, E_H = -20, E_LEAK = -50 };
#define NERNST_SLOPE 12.2
#define OUTER_CALCIUM 3000.0

/* CALCIUM_TAU d[Ca]/dt = RESTING_CALCIUM - [Ca] - calcium_gain (I_CaT + I_CaS) */
#define CALCIUM_TAU 200.0
#define RESTING_CALCIUM 0.05

/* The steady state of m_KCa is that of the voltage times [Ca] / ([Ca] + KCA_CALCIUM). */
#define KCA_CALCIUM 3.0

/* Where the variants differ. */
typedef struct {
    double reversal[2];                 /* of each transmitter's synapses */
    double release_odds, release_width; /* s_inf = 1 / (1 + odds exp((-35 - V) / width)) */
    double strength_unit;               /* in mS/cm^2 */
    double calcium_gain;                /* uM per uA/cm^2 */
} variant_constants;

const variant_constants *constants_of(emd_variant variant);

/* At a fixed voltage, a gate goes exactly from x to kept x + gained in a time `span`. For m_KCa,
 * `gained` has yet to be multiplied by the calcium's share. */
typedef struct {
    double kept[EMD_GATES], gained[EMD_GATES];
} gate_update;

void gate_update_at(const variant_constants *variant, double voltage, double span,
                    gate_update *update);

/* Move a state's gates through `span`, which may be negative, at its voltage and calcium. */
void shift_gates(const variant_constants *variant, double span, emd_cell_state *state);

#endif
