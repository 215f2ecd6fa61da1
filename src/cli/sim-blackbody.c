/* emd-sim blackbody: a measured spectrum. */
#include "cli/sim-modes.h"

#include <emd/blackbody.h>

typedef struct {
    emd_blackbody body;
    cli_choice law;
    cli_numbers window;
    size_t length;
    bool exact;
} settings;

static int run(cli *app, settings *set)
{
    if (set->window.count != 2)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--window: give two wavelengths, as in 15,30");
    set->body.law = (emd_radiation_law)set->law.index;
    set->body.shortest = set->window.values[0];
    set->body.longest = set->window.values[1];
    emd_writer *writer = cli_write_table(app, "spectrum");
    if (!writer)
        return -1;
    return emd_blackbody_write(&set->body, set->length, !set->exact, writer, cli_context(app),
                               &app->err);
}

int sim_blackbody(int argc, char **argv)
{
    settings set = {.body = {.temperature = 4000, .scale = 1e5, .bias = 2.5e-6},
                    .law = {emd_radiation_law_names, EMD_PLANCK},
                    .window = {2, {15, 30}},
                    .length = 4096};
    const cli_option options[] = {
        {"truth", 0, "LAW", &cli_one_of, &set.law, "the law that the source follows"},
        {"temperature", 'T', "K", &cli_positive, &set.body.temperature, "of the source"},
        {"window", 0, "FROM,TO", &cli_positive_list, &set.window, "the wavelengths, in um"},
        {"length", 'L', "N", &cli_count, &set.length, "number of wavelengths"},
        {"scale", 's', "S", &cli_positive, &set.body.scale,
         "counts per unit of radiance; more means less noise"},
        {"bias", 0, "B0", &cli_real, &set.body.bias, "added to every reading"},
        {"no-noise", 0, NULL, &cli_flag, &set.exact, "give the mean readings"},
        {0}};
    const cli_command command = {
        .name = "emd-sim",
        .mode = "blackbody",
        .summary =
            "Measure a black body's spectral radiance B, in kW/(m^2 sr nm), at evenly spaced\n"
            "wavelengths. A reading is Poisson(S B) / S + B0.",
        .example = "emd-sim blackbody -L 512 --window 6,20 -s 2^12 --bias 0",
        .options = options};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, run(&app, &set));
}
