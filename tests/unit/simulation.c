/* The integrator against the model's equations, written out afresh and solved by GSL. */
#include "sim/simulation.h"
#include "check.h"
#include "core/memory.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

/* Cell 0 inhibits cell 1 with both transmitters, and shares a gap junction with cell 2. */
enum { CELLS = 3 };
enum { V, CA, M_NA, H_NA, M_T, H_T, M_S, H_S, M_A, H_A, M_KD, M_H, M_KCA, S_GLU, S_ACH, EACH };

typedef struct {
    double g[CELLS][EMD_CHANNELS];
    double glutamate, acetylcholine, gap; /* nS */
    double currents[CELLS];
} model;

static const model example = {{{200, 5, 4, 40, 5, 125, 0.01, 0},
                               {100, 0, 6, 30, 5, 50, 0.05, 0.02},
                               {100, 2.5, 2, 50, 0, 125, 0.05, 0.01}},
                              .glutamate = 10,
                              .acetylcholine = 30,
                              .gap = 20};

static double logistic(double x)
{
    return 1 / (1 + exp(x));
}

static void gate_slopes(const double *y, double *slope)
{
    const double v = y[V], s = logistic((-35 - v) / 5);
    const double steady_and_tau[EACH][2] = {
        [M_NA] = {logistic((v + 25.5) / -5.29), 2.64 - 2.52 * logistic((v + 120) / -25)},
        [H_NA] = {logistic((v + 48.9) / 5.18),
                  1.34 * logistic((v + 62.9) / -10) * (1.5 + logistic((v + 34.9) / 3.6))},
        [M_T] = {logistic((v + 27.1) / -7.2), 43.4 - 42.6 * logistic((v + 68.1) / -20.5)},
        [H_T] = {logistic((v + 32.1) / 5.5), 210 - 179.6 * logistic((v + 55) / -16.9)},
        [M_S] = {logistic((v + 33) / -8.1), 2.8 + 14 / (exp((v + 27) / 10) + exp((v + 70) / -13))},
        [H_S] = {logistic((v + 60) / 6.2), 120 + 300 / (exp((v + 55) / 9) + exp((v + 65) / -16))},
        [M_A] = {logistic((v + 27.2) / -8.7), 23.2 - 20.8 * logistic((v + 32.9) / -15.2)},
        [H_A] = {logistic((v + 56.9) / 4.9), 77.2 - 58.4 * logistic((v + 38.9) / -26.5)},
        [M_KD] = {logistic((v + 12.3) / -11.8), 14.4 - 12.8 * logistic((v + 28.3) / -19.2)},
        [M_H] = {logistic((v + 75) / 5.5), 2 / (exp((v + 169.7) / -11.6) + exp((v - 26.7) / 14.3))},
        [M_KCA] = {logistic((v + 28.3) / -12.6) * y[CA] / (y[CA] + 3),
                   180.6 - 150.2 * logistic((v + 46) / -22.7)},
        /* The floor keeps an explicit method going through spikes, and moves s by under 1e-3. */
        [S_GLU] = {s, fmax(40 * (1 - s), 1e-3)},
        [S_ACH] = {s, fmax(100 * (1 - s), 1e-3)}};
    for (int x = M_NA; x < EACH; x++)
        slope[x] = (steady_and_tau[x][0] - y[x]) / steady_and_tau[x][1];
}

static int slopes(double t, const double *state, double *slope, void *parameters)
{
    (void)t;
    const model *m = parameters;
    for (size_t c = 0; c < CELLS; c++) {
        const double *y = state + c * EACH, *g = m->g[c], v = y[V];
        const double calcium = (g[1] * pow(y[M_T], 3) * y[H_T] + g[2] * pow(y[M_S], 3) * y[H_S]) *
                               (v - 12.2 * log(3000 / y[CA]));
        const double potassium =
            g[3] * pow(y[M_A], 3) * y[H_A] + g[4] * pow(y[M_KCA], 4) + g[5] * pow(y[M_KD], 4);
        slope[c * EACH + V] = m->currents[c] - g[0] * pow(y[M_NA], 3) * y[H_NA] * (v - 50) -
                              calcium - potassium * (v + 80) - g[6] * y[M_H] * (v + 20) -
                              g[7] * (v + 50);
        slope[c * EACH + CA] = (0.05 - y[CA] - 14.96 * 0.6283 * calcium) / 200;
        gate_slopes(y, slope + c * EACH);
    }
    const double per_ns = 1e-6 / 0.6283e-3, inhibited = state[EACH + V];
    const double through_gap = per_ns * m->gap * (state[V] - state[2 * EACH + V]);
    slope[EACH + V] -= per_ns * (m->glutamate * state[S_GLU] * (inhibited + 70) +
                                 m->acetylcholine * state[S_ACH] * (inhibited + 80));
    slope[V] -= through_gap;
    slope[2 * EACH + V] += through_gap;
    return GSL_SUCCESS;
}

typedef struct {
    model m;
    emd_cell cells[CELLS];
    emd_connection connections[3];
    emd_circuit circuit;
    emd_integrator *integrator;
    emd_simulation *simulation;
} rig;

static void start(rig *r, double step)
{
    emd_error err;
    for (size_t c = 0; c < CELLS; c++)
        memcpy(r->cells[c].conductances, r->m.g[c], sizeof r->m.g[c]);
    r->connections[0] = (emd_connection){EMD_GLUTAMATE, 0, 1, r->m.glutamate};
    r->connections[1] = (emd_connection){EMD_GAP, 0, 2, r->m.gap};
    r->connections[2] = (emd_connection){EMD_ACETYLCHOLINE, 0, 1, r->m.acetylcholine};
    r->circuit = (emd_circuit){CELLS, 3, 0, r->cells, r->connections, .currents = r->m.currents};
    r->integrator = emd_integrator_open(EMD_PRINZ2004, step, &err);
    assert_ok(emd_thermalise(r->integrator, CELLS, r->cells, &err));
    r->simulation = emd_simulation_open(r->integrator, 1, &r->circuit, &err);
    cr_assert(r->simulation, "%s", err.message);
}

static void stop(rig *r)
{
    emd_simulation_close(r->simulation);
    emd_integrator_close(r->integrator);
}

/* The mean distance between the voltages and GSL's, every ms from the same start. */
static double error_of(const model *m, double step, int duration, double *lowest)
{
    rig r = {.m = *m};
    start(&r, step);
    double values[CELLS * EMD_VARIABLES], y[CELLS * EACH], t = 0, error = 0;
    emd_simulation_state(r.simulation, 0, values);
    for (size_t c = 0; c < CELLS; c++) {
        y[c * EACH + V] = values[c * EMD_VARIABLES + EMD_VOLTAGE];
        y[c * EACH + CA] = values[c * EMD_VARIABLES + EMD_CALCIUM];
        memcpy(&y[c * EACH + M_NA], &values[c * EMD_VARIABLES + EMD_FIRST_GATE],
               EMD_GATES * sizeof *y);
    }
    const gsl_odeiv2_system system = {slopes, NULL, COUNT_OF(y), &r.m};
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rkf45, 1e-3, 1e-9, 1e-9);
    for (int ms = 1; ms <= duration; ms++) {
        cr_assert_eq(gsl_odeiv2_driver_apply(driver, &t, ms, y), GSL_SUCCESS);
        emd_simulation_advance(r.simulation, (uint64_t)round(1 / step));
        for (size_t c = 0; c < CELLS; c++) {
            error += fabs(emd_simulation_voltage(r.simulation, 0, c) - y[c * EACH + V]);
            *lowest = fmin(*lowest, y[c * EACH + V]);
        }
    }
    gsl_odeiv2_driver_free(driver);
    stop(&r);
    return error / (CELLS * duration);
}

/* The steps are short, so that no spike is displaced by anything like its own width. */
Test(simulation, synapses_and_gaps_converge_to_an_independent_solution)
{
    const double gaps[] = {20, 5000};
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        model m = example;
        m.gap = gaps[i];
        double lowest = 0;
        const double coarse = error_of(&m, 0.00625, 400, &lowest);
        const double fine = error_of(&m, 0.003125, 400, &lowest);
        assert_near(fine, 0, 0.02);
        assert_near(coarse / fine, 4, 0.5);
    }
}

Test(simulation, voltages_beyond_the_table_are_followed)
{
    model m = example;
    m.currents[1] = -14;
    double lowest = 0;
    assert_near(error_of(&m, 0.0125, 30, &lowest), 0, 0.02);
    cr_assert_lt(lowest, LOWEST_VOLTAGE - 10);
}

/* Kirchhoff's law: the currents add up to the slope of the voltage. */
Test(simulation, currents_account_for_the_voltage)
{
    const double step = 0.0005;
    rig r = {.m = example};
    r.m.currents[1] = 0.5;
    start(&r, step);
    for (int sample = 0; sample < 200; sample++) {
        double values[3][CELLS][EMD_VARIABLES];
        for (int i = 0; i < 3; i++) {
            emd_simulation_advance(r.simulation, i ? 1 : 2000);
            emd_simulation_state(r.simulation, 0, (double *)values[i]);
        }
        for (size_t c = 0; c < CELLS; c++) {
            double inward = values[1][c][EMD_INJECTED_CURRENT];
            for (int current = EMD_FIRST_CURRENT; current < EMD_INJECTED_CURRENT; current++)
                inward -= values[1][c][current];
            assert_near((values[2][c][EMD_VOLTAGE] - values[0][c][EMD_VOLTAGE]) / (2 * step),
                        inward, 1e-3 * (1 + fabs(inward)));
        }
    }
    stop(&r);
}

Test(simulation, kernels_agree)
{
    network_kernel *kernels[] = {step_portable, NULL};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        kernels[1] = step_avx2;
#endif
    for (size_t k = 0; k < COUNT_OF(kernels) && kernels[k]; k++) {
        enum { COPIES = 11 };
        rig r = {.m = example};
        start(&r, EMD_DEFAULT_STEP);
        emd_circuit copies[COPIES];
        for (size_t i = 0; i < COPIES; i++)
            copies[i] = r.circuit;
        emd_error err;
        emd_simulation *other = emd_simulation_open(r.integrator, COPIES, copies, &err);
        other->kernel = kernels[k];
        emd_simulation_advance(r.simulation, 20000);
        emd_simulation_advance(other, 20000);
        for (size_t i = 0; i < (size_t)COPIES * CELLS; i++) {
            const double voltage = emd_simulation_voltage(other, i / CELLS, i % CELLS);
            assert_near(voltage, emd_simulation_voltage(r.simulation, 0, i % CELLS), 1e-6);
            cr_assert_eq(voltage, emd_simulation_voltage(other, 0, i % CELLS));
        }
        emd_simulation_close(other);
        stop(&r);
    }
}
