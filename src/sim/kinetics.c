#include "sim/kinetics.h"

#include <math.h>

#define CELL_AREA 0.6283e-3 /* cm^2 */

const variant_constants *constants_of(emd_variant variant)
{
    static const variant_constants variants[] = {
        [EMD_PRINZ2004] = {{-70, -80}, 1, 5, 1e-6 / CELL_AREA, 14.96 * 1e3 * CELL_AREA},
        [EMD_RENE2025] = {{80, 80}, 0.2, 1, 1, 14.96},
    };
    return &variants[variant];
}

static double sigmoid(double v, double shift, double width)
{
    return 1 / (1 + exp((v + shift) / width));
}

static void steady_states(double v, double *steady)
{
    steady[EMD_M_NA] = sigmoid(v, 25.5, -5.29);
    steady[EMD_H_NA] = sigmoid(v, 48.9, 5.18);
    steady[EMD_M_CAT] = sigmoid(v, 27.1, -7.2);
    steady[EMD_H_CAT] = sigmoid(v, 32.1, 5.5);
    steady[EMD_M_CAS] = sigmoid(v, 33, -8.1);
    steady[EMD_H_CAS] = sigmoid(v, 60, 6.2);
    steady[EMD_M_A] = sigmoid(v, 27.2, -8.7);
    steady[EMD_H_A] = sigmoid(v, 56.9, 4.9);
    steady[EMD_M_KCA] = sigmoid(v, 28.3, -12.6);
    steady[EMD_M_KD] = sigmoid(v, 12.3, -11.8);
    steady[EMD_M_H] = sigmoid(v, 75, 5.5);
}

static void time_constants(double v, double *tau)
{
    tau[EMD_M_NA] = 2.64 - 2.52 * sigmoid(v, 120, -25);
    tau[EMD_H_NA] = 1.34 * sigmoid(v, 62.9, -10) * (1.5 + sigmoid(v, 34.9, 3.6));
    tau[EMD_M_CAT] = 43.4 - 42.6 * sigmoid(v, 68.1, -20.5);
    tau[EMD_H_CAT] = 210 - 179.6 * sigmoid(v, 55, -16.9);
    tau[EMD_M_CAS] = 2.8 + 14 / (exp((v + 27) / 10) + exp(-(v + 70) / 13));
    tau[EMD_H_CAS] = 120 + 300 / (exp((v + 55) / 9) + exp(-(v + 65) / 16));
    tau[EMD_M_A] = 23.2 - 20.8 * sigmoid(v, 32.9, -15.2);
    tau[EMD_H_A] = 77.2 - 58.4 * sigmoid(v, 38.9, -26.5);
    tau[EMD_M_KCA] = 180.6 - 150.2 * sigmoid(v, 46, -22.7);
    tau[EMD_M_KD] = 14.4 - 12.8 * sigmoid(v, 28.3, -19.2);
    tau[EMD_M_H] = 2 / (exp(-(v + 169.7) / 11.6) + exp((v - 26.7) / 14.3));
}

/* tau = T (1 - s_inf), which vanishes during a spike. The floor keeps 0 / 0 out. */
static void release_kinetics(const variant_constants *variant, double v, double *steady,
                             double *tau)
{
    const double odds = variant->release_odds * exp((-35 - v) / variant->release_width);
    const double closed = fmax(1 / (1 + 1 / odds), 1e-100);
    steady[EMD_S_GLUTAMATE] = steady[EMD_S_ACETYLCHOLINE] = 1 / (1 + odds);
    tau[EMD_S_GLUTAMATE] = GLUTAMATE_TIME * closed;
    tau[EMD_S_ACETYLCHOLINE] = ACETYLCHOLINE_TIME * closed;
}

void kinetics_at(const variant_constants *variant, double voltage, gate_kinetics *kinetics)
{
    steady_states(voltage, kinetics->steady);
    time_constants(voltage, kinetics->tau);
    release_kinetics(variant, voltage, kinetics->steady, kinetics->tau);
}

void shift_gates(const variant_constants *variant, double span, emd_cell_state *state)
{
    gate_kinetics at;
    kinetics_at(variant, state->voltage, &at);
    at.steady[EMD_M_KCA] *= state->calcium / (state->calcium + KCA_CALCIUM);
    for (int gate = 0; gate < EMD_GATES; gate++)
        state->gates[gate] =
            at.steady[gate] + (state->gates[gate] - at.steady[gate]) * exp(-span / at.tau[gate]);
}
