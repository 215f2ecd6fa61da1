/* emd-sim noise: a coloured Gaussian process. */
#include "cli/sim-modes.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS_AT_ONCE = 1 << 19, PIECE = 1 << 15 };
#define MAX_ROWS 1e12

typedef struct {
    emd_coloured_noise noise;
    double duration, interval;
} settings;

/* Any time of the process can be reached at once, so threads take a piece each. */
static int sample(const settings *set, uint64_t first, size_t n, double *times, double *values,
                  emd_error *err)
{
    int status = 0;
#pragma omp parallel for schedule(dynamic) if (n == ROWS_AT_ONCE)
    for (size_t i = 0; i < n; i += PIECE) {
        emd_error own;
        emd_noise_bank *bank = emd_noise_bank_open(1, &set->noise, &own);
        if (!bank) {
#pragma omp critical(noise_error)
            status = (*err = own, -1);
            continue;
        }
        const size_t count = smaller(n - i, PIECE);
        sim_times(0, set->interval, first + i, count, times + i);
        emd_noise_sample(bank, 0, (double)(first + i), set->interval, count, values + i);
        emd_noise_bank_close(bank);
    }
    return status;
}

static int write_noise(cli *app, const settings *set, double *times)
{
    static const char *const names[] = {"t", "value"};
    emd_writer *writer = cli_write_table(app, "traces");
    if (!writer)
        return -1;
    sim_unit(writer, names[0], "ms");
    emd_writer_columns(writer, COUNT_OF(names), names);

    const double rows = sim_count_below(set->duration, set->interval);
    double *values = times + ROWS_AT_ONCE;
    emd_progress *progress = cli_progress(app);
    for (uint64_t done = 0; (double)done < rows; done += ROWS_AT_ONCE) {
        const size_t n = (size_t)fmin(rows - (double)done, ROWS_AT_ONCE);
        if (sample(set, done, n, times, values, &app->err))
            return -1;
        emd_writer_rows(
            writer, n,
            (emd_series[]){{.values = times, .stride = 1}, {.values = values, .stride = 1}});
        if (emd_writer_check(writer, &app->err))
            return -1;
        emd_progress_add(progress, (double)n / rows);
    }
    return 0;
}

static int run(cli *app, settings *set)
{
    if (fmax(set->duration, set->interval) / set->noise.tau > EMD_MAX_NOISE_SPAN)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "the duration and the interval may be at most %g times tau",
                        EMD_MAX_NOISE_SPAN);
    if (set->duration / set->interval > MAX_ROWS)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "the limit is %g rows", MAX_ROWS);
    if (set->noise.sd > EMD_MAX_NOISE_SD)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--sd: the limit is %g", EMD_MAX_NOISE_SD);
    set->noise.seed = app->seed;
    double *columns = allocate(ROWS_AT_ONCE, 2 * sizeof *columns, &app->err);
    const int status = columns ? write_noise(app, set, columns) : -1;
    free(columns);
    return status;
}

int sim_noise(int argc, char **argv)
{
    settings set = {.noise = {.sd = 1, .tau = 100}, .duration = 10000, .interval = 1};
    const cli_option options[] = {
        {"sd", 0, "S", &cli_non_negative, &set.noise.sd, "standard deviation"},
        {"tau", 0, "MS", &cli_positive, &set.noise.tau, "correlation time"},
        {"duration", 0, "MS", &cli_positive, &set.duration, "times run from 0 to just below this"},
        {"interval", 0, "MS", &cli_positive, &set.interval, "time between values"},
        {0}};
    const cli_command command = {
        .name = "emd-sim",
        .mode = "noise",
        .summary = "Sample a stationary Gaussian process whose autocovariance at a lag s is\n"
                   "sd^2 exp(-s^2 / (2 tau^2)).",
        .example = "emd-sim noise --sd 2^-5 --tau 100 --duration 4000",
        .options = options};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, run(&app, &set));
}
