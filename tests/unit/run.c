/* Running circuits and sweeps from C. */
#include "check.h"

#include <emd/run.h>

static emd_error err;

/* A cell with no channels, whose voltage is -50 + I t for an input I. */
static emd_cell capacitor = {.name = "C"};
static const emd_circuit_file ramp = {.circuit = {.cell_count = 1, .cells = &capacitor}};

enum { ROWS = 100, SAMPLES = 10000 };

static double current_of(size_t row)
{
    return row == 7 ? 100 : 1e-3 * (double)row;
}

typedef struct {
    size_t row, samples, diverged_row;
    double worst;
} ramp_check;

static int check_ramp(void *data, const emd_run_results *results, emd_error *failure)
{
    ramp_check *seen = data;
    if (results->row != seen->row) {
        if (results->row != seen->row + 1 || seen->samples != SAMPLES)
            return EMD_FAIL(failure, EMD_BAD_DATA, "row %zu came too soon", results->row);
        seen->row++;
        seen->samples = 0;
    }
    if (results->divergence) {
        seen->diverged_row = results->row;
        seen->samples = SAMPLES;
    }
    for (size_t i = 0; i < results->count; i++, seen->samples++) {
        const double t = 0.05 * (double)seen->samples, v = -50 + current_of(results->row) * t;
        seen->worst = fmax(seen->worst, fabs(results->samples[2 * i] - t));
        seen->worst = fmax(seen->worst, fabs(results->samples[2 * i + 1] - v));
    }
    return 0;
}

static emd_run *open_ramps(void)
{
    static const char *const parameters[] = {"C.input"};
    emd_run *run =
        emd_run_open(&ramp, &(emd_run_settings){.duration = 500, .interval = 0.05}, &err);
    cr_assert(run, "%s", err.message);
    assert_ok(emd_run_vary(run, 1, parameters, &err));
    for (size_t row = 1; row <= ROWS; row++)
        assert_ok(emd_run_add_row(run, row, &(double){current_of(row)}, &err));
    return run;
}

Test(run, a_sweep_delivers_whole_rows_in_order_and_outlasts_one_that_diverges)
{
    emd_run *run = open_ramps();
    assert_fails(emd_run_add_row(run, ROWS + 1, &(double){1e9}, &err), "C.input");
    ramp_check seen = {.row = 1};
    assert_ok(emd_run_simulate(run, check_ramp, &seen, &(emd_context){.threads = 3}, &err));
    cr_assert(seen.row == ROWS && seen.samples == SAMPLES);
    cr_assert_eq(seen.diverged_row, 7);
    assert_near(seen.worst, 0, 1e-8);
    emd_run_close(run);
}

static bool stop_early(void *data, double done)
{
    (void)data;
    return done < 0.1;
}

static int refuse(void *calls, const emd_run_results *results, emd_error *failure)
{
    ++*(int *)calls;
    return EMD_FAIL(failure, EMD_SYSTEM, "no room for row %zu", results->row);
}

Test(run, the_context_or_the_receiver_can_end_it)
{
    emd_run *run = open_ramps();
    int calls = 0;
    emd_context context = {.threads = 1, .progress = stop_early};
    assert_fails(emd_run_simulate(run, refuse, &calls, &context, &err), "cancelled");
    cr_assert_eq(calls, 0);
    assert_fails(emd_run_simulate(run, refuse, &calls, NULL, &err), "no room for row 1");
    cr_assert_eq(calls, 1);
    emd_run_close(run);
}

static int keep_spike(void *time, const emd_run_results *results, emd_error *failure)
{
    if (results->count != 1)
        return EMD_FAIL(failure, EMD_BAD_DATA, "%zu spikes", results->count);
    *(double *)time = results->spikes[0].time;
    return 0;
}

Test(run, a_ramp_spikes_where_it_crosses_the_threshold)
{
    emd_circuit_file file = ramp;
    file.circuit.currents = &(double){0.3};
    const emd_run_settings settings = {.output = EMD_RUN_SPIKES, .duration = 200};
    emd_run *run = emd_run_open(&file, &settings, &err);
    cr_assert(run, "%s", err.message);
    double time = 0;
    assert_ok(emd_run_simulate(run, keep_spike, &time, NULL, &err));
    assert_near(time, (EMD_SPIKE_THRESHOLD + 50) / 0.3, 1e-8);
    emd_run_close(run);
}
