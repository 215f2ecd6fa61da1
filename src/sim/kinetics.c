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

void constants_under(const variant_constants *variant, const emd_conditions *conditions,
                     circuit_constants *constants)
{
    const double usual[EMD_REVERSALS] = {[EMD_E_NA] = 50,
                                         [EMD_E_K] = -80,
                                         [EMD_E_CA] = NAN,
                                         [EMD_E_H] = -20,
                                         [EMD_E_LEAK] = -50,
                                         [EMD_E_GLUTAMATE] = variant->reversal[0],
                                         [EMD_E_ACETYLCHOLINE] = variant->reversal[1]};
    const double warming = conditions->temperature - EMD_REFERENCE_TEMPERATURE;
    constants->variant = variant;
    constants->conditions = conditions;
    for (size_t i = 0; i < EMD_Q10S; i++)
        constants->factor[i] = warming == 0 ? 1 : pow(conditions->q10[i], warming / 10);
    for (size_t i = 0; i < EMD_REVERSALS; i++)
        constants->reversal[i] =
            isnan(conditions->reversals[i]) ? usual[i] : conditions->reversals[i];
    constants->nernst_slope = NERNST_SLOPE * (1 + warming / (273.15 + EMD_REFERENCE_TEMPERATURE));
}

double calcium_reversal(const circuit_constants *constants, double calcium)
{
    const double fixed = constants->reversal[EMD_E_CA];
    return isnan(fixed) ? constants->nernst_slope * log(OUTER_CALCIUM / calcium) : fixed;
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

static double between_samples(const double *samples, double voltage)
{
    const double last = EMD_GATE_SAMPLES - 1;
    const double position = fmin(fmax(8 * (voltage - emd_gate_sample_voltage(0)), 0), last);
    const size_t below = (size_t)fmin(position, last - 1);
    return samples[below] + (position - (double)below) * (samples[below + 1] - samples[below]);
}

static void shift_own_gates(const circuit_constants *constants, double span, emd_cell_state *state)
{
    for (size_t i = 0; i < 2 * constants->conditions->channel_count; i++) {
        const emd_own_gate *gate = &constants->conditions->channels[i / 2].gates[i % 2];
        if (gate->power == 0)
            continue;
        const double share = state->calcium / (state->calcium + gate->half_calcium);
        const double steady = share * between_samples(gate->steady, state->voltage);
        const double tau =
            between_samples(gate->tau, state->voltage) / constants->factor[EMD_Q10_OWN_GATE + i];

        /* A gate much faster than the span would overflow on its way back. */
        double *x = &state->own_gates[i / 2][i % 2];
        *x = steady + (*x - steady) * exp(fmin(-span / tau, 1));
    }
}

void shift_gates(const circuit_constants *constants, double span, emd_cell_state *state)
{
    gate_kinetics at;
    kinetics_at(constants->variant, state->voltage, &at);
    at.steady[EMD_M_KCA] *= state->calcium / (state->calcium + KCA_CALCIUM);
    for (int gate = 0; gate < EMD_GATES; gate++) {
        const double kept = exp(-span * gate_speed(constants, gate) / at.tau[gate]);
        state->gates[gate] = at.steady[gate] + (state->gates[gate] - at.steady[gate]) * kept;
    }
    shift_own_gates(constants, span, state);
}
