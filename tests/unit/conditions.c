/* Temperature, reversal potentials, power and channels of one's own. */
#include "check.h"
#include "core/memory.h"
#include "sim/simulation.h"
#include "sim/sweep.h"

#include <emd/run.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

static emd_circuit_file *parse(const char *text)
{
    emd_error err;
    FILE *in = fmemopen((void *)text, strlen(text), "r");
    emd_circuit_file *file = emd_circuit_read(in, "x", NULL, &err);
    fclose(in);
    cr_assert(file, "%s", err.message);
    return file;
}

typedef struct {
    emd_circuit_file *file;
    emd_integrator *integrator;
    emd_simulation *simulation;
} rig;

static rig start(const char *text, double step)
{
    emd_error err;
    rig r = {parse(text), emd_integrator_open(EMD_PRINZ2004, step, &err), NULL};
    assert_ok(emd_thermalise_circuits(r.integrator, 1, &r.file->circuit, &err));
    r.simulation = emd_simulation_open(r.integrator, 1, &r.file->circuit, &err);
    cr_assert(r.simulation, "%s", err.message);
    return r;
}

static void stop(rig *r)
{
    emd_simulation_close(r->simulation);
    emd_integrator_close(r->integrator);
    emd_circuit_file_free(r->file);
}

/* The periods are those of the simulator mackelab/pyloric at a step of 0.0025 ms. */
static int check_periods(void *data, const emd_run_results *results, emd_error *err)
{
    (void)err;
    static const double periods[][2] = {{1500.3, 1629.9}, {928.8, 961.8}, {606.9, 624.6}};
    for (size_t cell = 0; cell < 2; cell++)
        assert_near(results->rhythms[cell].period / periods[results->row - 1][cell], 1, 0.01);
    ++*(int *)data;
    return 0;
}

Test(conditions, periods_follow_the_temperature)
{
    emd_error err;
    emd_circuit_file *file = parse("cell A AB2\ncell B AB4");
    const emd_run_settings settings = {.output = EMD_RUN_RHYTHMS, .duration = 15000};
    const char *const column = "temperature";
    emd_run *run = emd_run_open(file, &settings, &err);
    assert_ok(emd_run_vary(run, 1, &column, &err));
    const double temperatures[] = {10, 16, 22};
    for (size_t i = 0; i < COUNT_OF(temperatures); i++)
        assert_ok(emd_run_add_row(run, i + 1, &temperatures[i], &err));
    int rows = 0;
    assert_ok(emd_run_simulate(run, check_periods, &rows, NULL, &err));
    cr_assert_eq(rows, 3);
    emd_run_close(run);
    emd_circuit_file_free(file);
}

/* Hodgkin and Huxley's axon, ten degrees above the reference. Two rates are 0 / 0 at a sample. */
static const char axon[] =
    "temperature 20\nreversal K=-77 leak=-54.4\n"
    "channel sodium 55\nchannel potassium K\n"
    "gate sodium m^3 a = (V+40)/10/(1 - exp(-(V+40)/10)); b = 4*exp(-(V+65)/18);"
    " steady = a/(a+b); tau = 1/(a+b)\n"
    "gate sodium h a = 0.07*exp(-(V+65)/20); b = logistic((V+35)/10);"
    " steady = a/(a+b); tau = 1/(a+b)\n"
    "gate potassium m^4 a = (V+55)/100/(1 - exp(-(V+55)/10)); b = exp(-(V+65)/80)/8;"
    " steady = a/(a+b); tau = 1/(a+b)\n"
    "q10 g=1 g_sodium=1.2 m=2 m_potassium=1.5\n"
    "cell X sodium=100 potassium=36 leak=0.3\ninput X constant 10\n";

enum { V, M, H, N, ENERGY, UNKNOWNS };

static int axon_slopes(double t, const double *y, double *slope, void *unused)
{
    (void)t;
    (void)unused;
    const double v = y[V], g_na = 120 * pow(y[M], 3) * y[H], g_k = 36 * pow(y[N], 4);
    slope[V] = 10 - g_na * (v - 55) - g_k * (v + 77) - 0.3 * (v + 54.4);
    slope[M] = 2 * ((1 - y[M]) * -0.1 * (v + 40) / expm1(-0.1 * (v + 40)) -
                    y[M] * 4 * exp(-(v + 65) / 18));
    slope[H] = 2.8 * ((1 - y[H]) * 0.07 * exp(-(v + 65) / 20) - y[H] / (1 + exp(-(v + 35) / 10)));
    slope[N] = 1.5 * ((1 - y[N]) * -0.01 * (v + 55) / expm1(-0.1 * (v + 55)) -
                      y[N] * 0.125 * exp(-(v + 65) / 80));
    slope[ENERGY] = g_na * pow(v - 55, 2) + g_k * pow(v + 77, 2) + 0.3 * pow(v + 54.4, 2);
    return GSL_SUCCESS;
}

Test(conditions, own_channels_and_their_power_match_an_independent_solution)
{
    enum {
        DURATION = 40,
        STEPS_PER_MS = 400,
        M_SODIUM = EMD_VARIABLES,
        H_SODIUM,
        I_SODIUM,
        M_POTASSIUM
    };
    rig r = start(axon, 1.0 / STEPS_PER_MS);
    double t = 0, highest = -100;
    double y[UNKNOWNS] = {emd_simulation_voltage(r.simulation, 0, 0),
                          emd_simulation_own_variable(r.simulation, 0, 0, M_SODIUM),
                          emd_simulation_own_variable(r.simulation, 0, 0, H_SODIUM),
                          emd_simulation_own_variable(r.simulation, 0, 0, M_POTASSIUM)};
    const gsl_odeiv2_system system = {axon_slopes, NULL, UNKNOWNS, NULL};
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rkf45, 1e-3, 1e-10, 1e-10);
    emd_simulation_meter_power(r.simulation);
    for (int ms = 1; ms <= DURATION; ms++) {
        cr_assert_eq(gsl_odeiv2_driver_apply(driver, &t, ms, y), GSL_SUCCESS);
        emd_simulation_advance(r.simulation, STEPS_PER_MS);
        double values[EMD_VARIABLES], slope[UNKNOWNS];
        emd_simulation_state(r.simulation, 0, values);
        axon_slopes(t, y, slope, NULL);
        assert_near(values[EMD_VOLTAGE], y[V], 0.1);
        assert_near(values[EMD_POWER] / slope[ENERGY], 1, 0.01);
        const double sodium = 120 * pow(y[M], 3) * y[H] * (y[V] - 55);
        assert_near(emd_simulation_own_variable(r.simulation, 0, 0, I_SODIUM) / sodium, 1, 0.01);
        highest = fmax(highest, y[V]);
    }
    cr_assert_gt(highest, 0);
    assert_near(emd_simulation_mean_power(r.simulation, 0, 0) * DURATION / y[ENERGY], 1, 1e-3);
    gsl_odeiv2_driver_free(driver);
    stop(&r);
}

typedef struct {
    size_t counts[2];
    double times[2][200];
} spike_trains;

static void note_spike(void *data, size_t circuit, size_t cell, double time)
{
    (void)circuit;
    spike_trains *trains = data;
    cr_assert_lt(trains->counts[cell], COUNT_OF(trains->times[cell]));
    trains->times[cell][trains->counts[cell]++] = time;
}

Test(conditions, built_in_channels_typed_out_give_the_same_spikes)
{
    static const char text[] =
        "temperature 16\nreversal Na=55\n"
        "channel myNa Na\nchannel myCaT Ca\nchannel myKCa K\n"
        "gate myNa m^3 steady = logistic((V+25.5)/5.29); tau = 2.64 - 2.52*logistic((V+120)/25)\n"
        "gate myNa h steady = logistic(-(V+48.9)/5.18);"
        " tau = 1.34*logistic((V+62.9)/10)*(1.5 + logistic(-(V+34.9)/3.6))\n"
        "gate myCaT m^3 steady = logistic((V+27.1)/7.2); tau = 43.4-42.6*logistic((V+68.1)/20.5)\n"
        "gate myCaT h steady = logistic(-(V+32.1)/5.5); tau = 210 - 179.6*logistic((V+55)/16.9)\n"
        "gate myKCa m^4 steady = logistic((V+28.3)/12.6); calcium = 3;"
        " tau = 180.6 - 150.2*logistic((V+46)/22.7)\n"
        "q10 m_myKCa=1.6\n"
        "cell A AB2\ncell B AB2 Na=0 myNa=100 CaT=0 myCaT=2.5 KCa=0 myKCa=5\n";
    for (int portable = 0; portable < 2; portable++) {
        rig r = start(text, EMD_DEFAULT_STEP);
        if (portable)
            r.simulation->kernel = step_portable;
        spike_trains trains = {0};
        emd_simulation_on_spike(r.simulation, note_spike, &trains);
        emd_simulation_advance(r.simulation, 60000);
        cr_assert_gt(trains.counts[0], 50);
        cr_assert_eq(trains.counts[0], trains.counts[1]);
        for (size_t i = 0; i < trains.counts[0]; i++)
            assert_near(trains.times[1][i], trains.times[0][i], 1e-4);
        stop(&r);
    }
}

/* The mean of the variable, which is worked out apart from the kernel, is the metered mean. */
Test(conditions, power_counts_channels_and_synapses)
{
    enum { STEPS = 20000 };
    rig r = start("temperature 13\nreversal Ca=120\ncell A LP4\ncell B leak=0.02\ngap A B 1\n"
                  "synapse A B glutamate 50\n",
                  0.0125);
    double sums[2] = {0}, values[2][EMD_VARIABLES];
    emd_simulation_meter_power(r.simulation);
    for (int step = 0; step < STEPS; step++) {
        emd_simulation_advance(r.simulation, 1);
        emd_simulation_state(r.simulation, 0, (double *)values);
        sums[0] += values[0][EMD_POWER];
        sums[1] += values[1][EMD_POWER];
    }
    cr_assert_eq(values[0][EMD_CALCIUM_REVERSAL], 120);
    for (size_t cell = 0; cell < 2; cell++)
        assert_near(emd_simulation_mean_power(r.simulation, 0, cell) * STEPS / sums[cell], 1, 2e-3);
    stop(&r);
}

Test(conditions, a_row_of_a_sweep_is_the_circuit_written_out)
{
#define TEMPLATE                                                                                   \
    "temperature %g\nchannel MI %g\ngate MI m steady = logistic((V+55)/5); tau = 6\n"              \
    "q10 m=%g m_Kd=%g\ncell A LP2 MI=%g\ninput A pulse amplitude=%g start=%g width=%g\n"
    enum { ROWS = 3, COLUMNS = 8, STEPS = 8000 };
    static const char *const names[COLUMNS] = {"temperature", "reversal.MI", "q10.m_Kd", "q10.m",
                                               "A.MI",        "A.amplitude", "A.start",  "A.width"};
    static const double rows[ROWS][COLUMNS] = {{10, -10, 2, 2, 0.01, 1, 10, 10},
                                               {18, -20, 3, 2, 0.02, -1, 50, 100},
                                               {18, 0, 3, 1.5, 0, 2, 5, 1}};
    rig alone[ROWS];
    for (size_t k = 0; k < ROWS; k++) {
        const double *x = rows[k];
        char text[400];
        snprintf(text, sizeof text, TEMPLATE, x[0], x[1], x[3], x[2], x[4], x[5], x[6], x[7]);
        alone[k] = start(text, EMD_DEFAULT_STEP);
    }
    emd_error err;
    circuit_sweep *sweep =
        sweep_open(alone->integrator, &alone->file->circuit, COLUMNS, names, &err);
    cr_assert(sweep, "%s", err.message);
    emd_circuit *circuits = sweep_circuits(sweep, ROWS, (const double *)rows, COLUMNS, &err);
    emd_simulation *together = emd_simulation_open(alone->integrator, ROWS, circuits, &err);
    emd_simulation_advance(together, STEPS);
    for (size_t k = 0; k < ROWS; k++) {
        emd_simulation_advance(alone[k].simulation, STEPS);
        cr_assert_eq(emd_simulation_voltage(together, k, 0),
                     emd_simulation_voltage(alone[k].simulation, 0, 0));
    }
    emd_simulation_close(together);
    free(circuits);
    sweep_close(sweep);
    for (size_t k = 0; k < ROWS; k++)
        stop(&alone[k]);
}
