/* emd-sim: simulated data, and the predictions of simulated models. */
#include "cli/sim-modes.h"

#include "cli/support.h"

#include <string.h>

static const struct {
    const char *name;
    int (*main)(int argc, char **argv);
} modes[] = {{"pyloric", sim_pyloric}, {"circuit", sim_circuit},     {"bursts", sim_bursts},
             {"predict", sim_predict}, {"blackbody", sim_blackbody}, {"noise", sim_noise}};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < COUNT_OF(modes); i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            return modes[i].main(argc, argv);

    const cli_command command = {
        .name = "emd-sim",
        .summary = "Simulate data. The first word is a mode, and emd-sim MODE --help gives its "
                   "options.\n\n"
                   "  pyloric     a noisy recording of a neuron, and candidate models of it\n"
                   "  circuit     any circuit of pyloric neurons, or a sweep of its parameters\n"
                   "  bursts      the rhythm in your own recording of voltages\n"
                   "  predict     circuits' predictions of your recording, for emd-loss\n"
                   "  blackbody   a measured spectrum of black-body radiation\n"
                   "  noise       coloured Gaussian noise",
        .example = "emd-sim pyloric --seed 246 | emd-loss | emd-ppf | emd-bemd"};
    /* Options after an unknown mode are not worth a message of their own. */
    cli app;
    cli_start(&app, &command, argc > 1 && argv[1][0] == '-' ? 2 : 1, argv);
    return cli_finish(
        &app,
        EMD_FAIL(&app.err, EMD_BAD_ARGUMENT,
                 "the first word must be pyloric, circuit, bursts, predict, blackbody or noise"));
}
