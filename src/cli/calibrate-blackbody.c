/* emd-calibrate blackbody: the paper's three distributions of conditions. */
#include "cli/calibrate-run.h"

#include "cli/support.h"

#include <emd/studies.h>
#include <math.h>

enum { INFRARED, MICROWAVE, BIAS_SWEEP };
static const char *const preset_names[] = {"infrared", "microwave", "bias", NULL};

enum { SCALE, BIAS, TEMPERATURE, SHORTEST, SPAN, LAWS };

static const struct {
    emd_distribution laws[LAWS];
    size_t experiments;
    int least_power, most_power; /* of c, in base 2 */
} presets[] = {[INFRARED] = {{{EMD_LOGUNIFORM, 0x1p13, 0x1p20},
                              {EMD_NORMAL, 0, 1e-4},
                              {EMD_UNIFORM, 1000, 5000},
                              {EMD_UNIFORM, 10, 20},
                              {EMD_UNIFORM, 5, 20}},
                             1024,
                             -4,
                             4},
               [MICROWAVE] = {{{EMD_LOGUNIFORM, 0x1p13, 0x1p20},
                               {EMD_NORMAL, 0, 1e-4},
                               {EMD_UNIFORM, 1000, 5000},
                               {EMD_UNIFORM, 20, 500},
                               {EMD_UNIFORM, 200, 500}},
                              1024,
                              -4,
                              4},
               [BIAS_SWEEP] = {{{EMD_FIXED, 1e5, 0},
                                {EMD_UNIFORM, -1e-4, 1e-4},
                                {EMD_FIXED, 4000, 0},
                                {EMD_FIXED, 15, 0},
                                {EMD_FIXED, 15, 0}},
                               4096,
                               -3,
                               1}};

typedef struct {
    cli_choice preset;
    emd_distribution laws[LAWS];
    size_t fit_length, length, test_length;
} settings;

static int make_panel(cli *app, void *context, size_t panel, emd_design *design, char *label)
{
    const settings *set = context;
    (void)panel;
    snprintf(label, EMD_LABEL_SIZE, "black body, %s", preset_names[set->preset.index]);
    const char *const labelled[] = {"scale",      "bias",   "temperature", "shortest", "span",
                                    "fit-length", "length", "test-length", NULL};
    if (label_options(app, labelled, label))
        return -1;
    const emd_distribution *laws = set->laws;
    const emd_blackbody_conditions conditions = {
        set->fit_length, set->length, set->test_length,
        laws[SCALE],     laws[BIAS],  laws[TEMPERATURE],
        laws[SHORTEST],  laws[SPAN],  set->preset.index == BIAS_SWEEP};
    return emd_design_blackbody(design, &conditions, &app->err);
}

static int run(cli *app, run_settings *shared, settings *set)
{
    const int preset = set->preset.index;
    for (size_t i = 0; i < LAWS; i++)
        if (isnan(set->laws[i].a))
            set->laws[i] = presets[preset].laws[i];
    if (!cli_given(app, "experiments"))
        shared->experiments = presets[preset].experiments;
    for (int power = presets[preset].least_power;
         !cli_given(app, "sensitivity") && power <= presets[preset].most_power; power++)
        shared->c.values[shared->c.count++] = ldexp(1, power);
    return run_panels(app, shared, 1, make_panel, set);
}

int calibrate_blackbody(int argc, char **argv)
{
    run_settings shared;
    run_settings_init(&shared);
    shared.c.count = 0;
    settings set = {.preset = {preset_names, INFRARED},
                    .laws = {{.a = NAN}, {.a = NAN}, {.a = NAN}, {.a = NAN}, {.a = NAN}},
                    .fit_length = 4096,
                    .length = 1024,
                    .test_length = 12288};
    const cli_option options[] = {
        {"distribution", 0, "NAME", &cli_one_of, &set.preset, "sets the next five, -n and -c"},
        {"scale", 's', "DIST", &cli_distribution, &set.laws[SCALE], "counts per unit of radiance"},
        {"bias", 0, "DIST", &cli_distribution, &set.laws[BIAS], "added to every reading"},
        {"temperature", 'T', "DIST", &cli_distribution, &set.laws[TEMPERATURE], "in K"},
        {"shortest", 0, "DIST", &cli_distribution, &set.laws[SHORTEST], "wavelength, in um"},
        {"span", 0, "DIST", &cli_distribution, &set.laws[SPAN], "from there to the longest"},
        {"fit-length", 0, "N", &cli_count, &set.fit_length, "readings that the laws are fitted to"},
        {"length", 'L', "N", &cli_count, &set.length, "readings for B"},
        {"test-length", 0, "N", &cli_count, &set.test_length, "readings for bconf"},
        {0}};
    const cli_command command = {
        .name = "emd-calibrate",
        .mode = "blackbody",
        .summary =
            "Calibrate c on Planck's law against Rayleigh and Jeans', either of which may be true.",
        .example = "emd-calibrate blackbody --distribution microwave | emd-calplot",
        .options = options,
        .more_options = shared.options,
        .shared = CLI_WRITES_IN_PLACE};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, run(&app, &shared, &set));
}
