/* The biophysics of a cell: its constants, and how its gates follow the voltage. */
#ifndef SIM_KINETICS_H
#define SIM_KINETICS_H

#include <emd/cell.h>

/* Reversal potentials, in mV. E_Ca = NERNST_SLOPE ln(OUTER_CALCIUM / [Ca]). */
#define E_NA 50.0
#define E_K (-80.0)
#define E_H (-20.0)
#define E_LEAK (-50.0)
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

/* The transmitters' T, in tau_s = T (1 - s_inf), in ms. */
enum { GLUTAMATE_TIME = 40, ACETYLCHOLINE_TIME = 100 };

/* tau dx/dt = steady - x. For m_KCa, `steady` has yet to be multiplied by the calcium's share. */
typedef struct {
    double steady[EMD_GATES], tau[EMD_GATES];
} gate_kinetics;

void kinetics_at(const variant_constants *variant, double voltage, gate_kinetics *kinetics);

/* Move a state's gates through `span`, which may be negative, at its voltage and calcium. */
void shift_gates(const variant_constants *variant, double span, emd_cell_state *state);

#endif
