#include "check.h"
#include "core/memory.h"

#include <emd/pyloric.h>
#include <emd/table.h>
#include <gsl/gsl_statistics.h>
#include <string.h>

static const char *const driven[] = {"LP1", "LP2", "LP 3", "LP4"};

static void read_column(const char *path, size_t column, size_t count, double *values)
{
    emd_error err;
    FILE *in = fopen(path, "r");
    cr_assert(in);
    emd_reader *reader = emd_reader_open(in, path, NULL, &err);
    assert_ok(emd_reader_select(reader, column, EMD_FINITE, &err));
    emd_table *table = emd_table_read(reader, &err);
    cr_assert(table && table->rows == count);
    memcpy(values, table->columns[0].values, table->rows * sizeof *values);
    emd_table_free(table);
    emd_reader_close(reader);
    fclose(in);
}

enum { SPIKES = 75 };

typedef struct {
    double expected[SPIKES], worst;
    size_t count;
} spike_errors;

static void compare_spike(void *context, size_t circuit, size_t cell, double time)
{
    spike_errors *errors = context;
    cr_assert(circuit == 0 && cell == 0 && errors->count < SPIKES);
    errors->worst = fmax(errors->worst, fabs(time - errors->expected[errors->count++]));
}

static double worst_spike_error(double step)
{
    spike_errors errors = {0};
    read_column(TEST_DATA "sim/pair-AB-spikes.tsv", 0, SPIKES, errors.expected);
    emd_error err;
    emd_cell cell;
    emd_integrator *integrator = emd_integrator_open(EMD_RENE2025, step, &err);
    assert_ok(emd_cell_published("AB/PD 3", &cell, &err));
    assert_ok(emd_thermalise(integrator, 1, &cell, &err));
    const emd_circuit alone = {.cell_count = 1, .cells = &cell};
    emd_simulation *simulation = emd_simulation_open(integrator, 1, &alone, &err);
    emd_simulation_on_spike(simulation, compare_spike, &errors);
    emd_simulation_advance(simulation, (uint64_t)round(7000 / step));
    emd_simulation_close(simulation);
    emd_integrator_close(integrator);
    cr_assert_eq(errors.count, SPIKES);
    return errors.worst;
}

Test(pyloric, spikes_match_the_reference)
{
    assert_near(worst_spike_error(EMD_DEFAULT_STEP), 0, 0.3);
}

/* Halving the step divides a first-order error by 2, and a second-order one by 4. */
Test(pyloric, converges_at_second_order)
{
    const double errors[] = {worst_spike_error(0.025), worst_spike_error(0.0125),
                             worst_spike_error(0.00625)};
    assert_near(errors[0] / errors[1], 4, 1);
    assert_near(errors[1] / errors[2], 4, 1);
}

Test(pyloric, predictions_match_the_reference)
{
    enum { N = 400, CELLS = 3 };
    double traces[CELLS][N], errors[N];
    emd_error err;
    emd_pyloric *study =
        emd_pyloric_open(&(emd_pyloric_timing){EMD_DEFAULT_STEP, 3000, 10}, CELLS, driven, &err);
    assert_ok(emd_pyloric_predict(study, N, (double *)traces, &err));
    for (size_t cell = 0; cell < CELLS; cell++) {
        read_column(TEST_DATA "sim/pair-voltages.tsv", 1 + cell, N, errors);
        for (size_t i = 0; i < N; i++)
            errors[i] = fabs(errors[i] - traces[cell][i]);
        assert_near(gsl_stats_median(errors, 1, N), 0, 0.05);
    }
    cr_assert_str_eq(emd_pyloric_cell_name(study, 2), "LP3");
    emd_pyloric_close(study);
}

Test(pyloric, a_recording_ignores_its_neighbours)
{
    enum { N = 500, COUNT = EMD_PYLORIC_BATCH + 5 };
    static double together[COUNT][N], alone[N];
    emd_error err;
    emd_pyloric *study = emd_pyloric_open(&(emd_pyloric_timing){EMD_DEFAULT_STEP, 500, 1},
                                          COUNT_OF(driven), driven, &err);
    emd_recording recordings[COUNT];
    for (size_t k = 0; k < COUNT; k++)
        recordings[k] = (emd_recording){.cell = k % COUNT_OF(driven),
                                        .input_sd = 0.01 * (double)(k % 5),
                                        .input_tau = 1.26 + (double)k,
                                        .electrode = {(emd_noise_kind)(k % 3), 1, false},
                                        .seed = k,
                                        .readings = together[k]};
    assert_ok(emd_pyloric_record(study, COUNT, recordings, N, NULL, &err));
    for (size_t k = 0; k < COUNT; k++) {
        recordings[k].readings = alone;
        assert_ok(emd_pyloric_record(study, 1, &recordings[k], N - k, NULL, &err));
        cr_assert_arr_eq(alone, together[k], (N - k) * sizeof *alone);
    }
    emd_pyloric_close(study);
}

/* Rounding or a seam in the tables would drown such inputs, or magnify them. */
Test(pyloric, very_weak_inputs_act_in_proportion)
{
    enum { N = 4000 };
    static double traces[3][N], ratios[N];
    emd_error err;
    emd_pyloric *study =
        emd_pyloric_open(&(emd_pyloric_timing)EMD_PYLORIC_TIMING, 1, driven + 1, &err);
    emd_recording recordings[3];
    for (size_t k = 0; k < 3; k++)
        recordings[k] = (emd_recording){
            .input_sd = (double)k * exp(-15), .input_tau = 1.26, .seed = 1, .readings = traces[k]};
    assert_ok(emd_pyloric_record(study, 3, recordings, N, NULL, &err));
    for (size_t i = 0; i < N; i++)
        ratios[i] = (traces[2][i] - traces[0][i]) / (traces[1][i] - traces[0][i]);
    assert_near(gsl_stats_median(ratios, 1, N), 2, 0.01);
    emd_pyloric_close(study);
}
