/* emd-sim noise: a coloured Gaussian process. */
#include "cli/sim-modes.h"

#include <emd/noise.h>

typedef struct {
    double sd, tau, duration, interval;
} settings;

static int run(cli *app, const settings *set)
{
    emd_writer *writer = cli_write_table(app, "traces");
    if (!writer)
        return -1;
    return emd_noise_write(set->sd, set->tau, set->duration, set->interval, writer,
                           cli_context(app), &app->err);
}

int sim_noise(int argc, char **argv)
{
    settings set = {.sd = 1, .tau = 100, .duration = 10000, .interval = 1};
    const cli_option options[] = {
        {"sd", 0, "S", &cli_non_negative, &set.sd, "standard deviation"},
        {"tau", 0, "MS", &cli_positive, &set.tau, "correlation time"},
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
