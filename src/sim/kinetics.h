/* The biophysics of a cell: its constants, and how its gates follow the voltage. */
#ifndef SIM_KINETICS_H
#define SIM_KINETICS_H

#include <emd/circuit.h>

/* At the reference temperature, E_Ca = NERNST_SLOPE ln(OUTER_CALCIUM / [Ca]) in mV. */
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

/* What a circuit's conditions make of a variant. */
typedef struct {
    const variant_constants *variant;
    const emd_conditions *conditions;
    double factor[EMD_Q10S];        /* on each conductance, and on the rate of each gate */
    double reversal[EMD_REVERSALS]; /* calcium's is NaN if it follows the Nernst equation */
    double nernst_slope;
} circuit_constants;

void constants_under(const variant_constants *variant, const emd_conditions *conditions,
                     circuit_constants *constants);

double calcium_reversal(const circuit_constants *constants, double calcium);

/* In mS/cm^2. */
static inline double connection_conductance(const circuit_constants *constants,
                                            const emd_connection *connection)
{
    return connection->strength * constants->variant->strength_unit *
           constants->factor[EMD_Q10_CONNECTION + connection->kind];
}

/* How many times faster than at the reference temperature a gate moves. */
static inline double gate_speed(const circuit_constants *constants, int gate)
{
    return constants->factor[gate < EMD_S_GLUTAMATE ? EMD_Q10_GATE + gate : EMD_Q10_RELEASE];
}

/* The transmitters' T, in tau_s = T (1 - s_inf), in ms. */
enum { GLUTAMATE_TIME = 40, ACETYLCHOLINE_TIME = 100 };

/* tau dx/dt = steady - x. For m_KCa, `steady` has yet to be multiplied by the calcium's share. */
typedef struct {
    double steady[EMD_GATES], tau[EMD_GATES];
} gate_kinetics;

void kinetics_at(const variant_constants *variant, double voltage, gate_kinetics *kinetics);

/* Move a state's gates through `span`, which may be negative, at its voltage and calcium. */
void shift_gates(const circuit_constants *constants, double span, emd_cell_state *state);

#endif
