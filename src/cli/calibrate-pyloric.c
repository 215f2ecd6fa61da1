/* emd-calibrate pyloric: the paper's factors and their levels. */
#include "cli/calibrate-run.h"

#include "cli/support.h"

#include <emd/number.h>
#include <emd/studies.h>
#include <math.h>
#include <string.h>

/* Under --all the last factor changes fastest, through the paper's levels, which come first. */
enum { NOISE, WIDTH, TAU, INPUT, FACTORS, PAPER_LEVELS = 2 };

static const char *const pairs[][2] = {{"LP2", "LP3"}, {"LP2", "LP5"}, {"LP4", "LP5"}};
static const char *const inputs[] = {"weak", "strong", "wide", "none", NULL};
static const char *const taus[] = {"short", "long", NULL};
static const char *const widths[] = {"low", "high", NULL};

static const struct {
    const char *option, *override;
    const char *laws[4];
} factors[FACTORS] = {
    [NOISE] = {"noise", NULL, {NULL}},
    [WIDTH] = {"width", "noise-width", {"lognormal(0,0.5)", "lognormal(1,0.5)"}},
    [TAU] = {"tau", "input-tau", {"loguniform(10^0.1,10^0.2)", "loguniform(10,100)"}},
    [INPUT] = {"input",
               "input-sd",
               {"lognormal(-15,0.5)", "lognormal(-10,0.5)", "loguniform(e^-13,e^-5)", "0"}}};

typedef struct {
    cli_words pair;
    cli_choice levels[FACTORS];
    emd_distribution overrides[FACTORS];
    size_t length, test_length;
    bool all;
} settings;

static bool varies(const cli *app, const settings *set, size_t factor)
{
    return set->all && !cli_given(app, factors[factor].option) &&
           !(factors[factor].override && cli_given(app, factors[factor].override));
}

static int make_panel(cli *app, void *context, size_t panel, emd_design *design, char *label)
{
    const settings *set = context;
    int levels[FACTORS];
    for (size_t f = FACTORS; f-- > 0;) {
        levels[f] = varies(app, set, f) ? (int)(panel % PAPER_LEVELS) : set->levels[f].index;
        panel /= varies(app, set, f) ? PAPER_LEVELS : 1;
    }
    const char *const *cells = set->all && !cli_given(app, "pair") ? pairs[panel] : set->pair.words;
    emd_distribution laws[FACTORS];
    snprintf(label, EMD_LABEL_SIZE, "%.20s,%.20s", cells[0], cells[1]);
    for (size_t f = FACTORS; f-- > 0;) {
        laws[f] = set->overrides[f];
        if (factors[f].override && cli_given(app, factors[f].override)) {
            if (label_options(app, (const char *const[]){factors[f].override, NULL}, label))
                return -1;
            continue;
        }
        if (f != NOISE && emd_distribution_parse(factors[f].laws[levels[f]], &laws[f], &app->err))
            return -1;
        append_text(label, EMD_LABEL_SIZE, " %s", set->levels[f].names[levels[f]]);
    }
    if (label_options(app, (const char *const[]){"length", "test-length", NULL}, label))
        return -1;
    const emd_pyloric_conditions conditions = {
        {cells[0], cells[1]},          set->length, set->test_length, laws[INPUT], laws[TAU],
        (emd_noise_kind)levels[NOISE], laws[WIDTH]};
    return emd_design_pyloric(design, &conditions, &app->err);
}

static int run(cli *app, const run_settings *shared, settings *set)
{
    if (set->pair.count != 2)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--pair: name two cells");
    size_t panels = set->all && !cli_given(app, "pair") ? COUNT_OF(pairs) : 1;
    for (size_t f = 0; f < FACTORS; f++)
        panels *= varies(app, set, f) ? PAPER_LEVELS : 1;

    /* What varies is left off the record of the settings. */
    for (size_t f = 0; f < FACTORS; f++)
        set->levels[f].index = varies(app, set, f) ? -1 : set->levels[f].index;
    set->pair.count = set->all && !cli_given(app, "pair") ? 0 : 2;
    return run_panels(app, shared, panels, make_panel, set);
}

int calibrate_pyloric(int argc, char **argv)
{
    run_settings shared;
    run_settings_init(&shared);
    settings set = {.pair = {2, {"LP2", "LP3"}},
                    .levels = {{emd_noise_names, 0}, {widths, 0}, {taus, 0}, {inputs, 2}},
                    .overrides = {{.a = NAN}, {.a = NAN}, {.a = NAN}, {.a = NAN}},
                    .length = 4000,
                    .test_length = 16384};
    const cli_option options[] = {
        {"pair", 0, "A,B", &cli_word_list, &set.pair, "the candidate cells"},
        {"input", 0, "LEVEL", &cli_one_of, &set.levels[INPUT], "strength of the input"},
        {"tau", 0, "LEVEL", &cli_one_of, &set.levels[TAU], "its correlation time"},
        {"noise", 0, "KIND", &cli_one_of, &set.levels[NOISE], "observation noise"},
        {"width", 0, "LEVEL", &cli_one_of, &set.levels[WIDTH], "its width"},
        {"input-sd", 0, "DIST", &cli_distribution, &set.overrides[INPUT],
         "in place of --input, in mV/ms"},
        {"input-tau", 0, "DIST", &cli_distribution, &set.overrides[TAU],
         "in place of --tau, in ms"},
        {"noise-width", 0, "DIST", &cli_distribution, &set.overrides[WIDTH],
         "in place of --width, in mV"},
        {"length", 'L', "N", &cli_count, &set.length, "readings for B"},
        {"test-length", 0, "N", &cli_count, &set.test_length, "readings for bconf"},
        {"all", 0, NULL, &cli_flag, &set.all,
         "run the paper's levels of every factor that is not given: 48 panels in all"},
        {0}};
    const cli_command command = {
        .name = "emd-calibrate",
        .mode = "pyloric",
        .summary = "Calibrate c on two model neurons, either of which may have made the recording.",
        .example =
            "emd-calibrate pyloric --pair LP2,LP3 --input wide -n 512 | emd-calplot -o c.png",
        .options = options,
        .more_options = shared.options,
        .shared = CLI_WRITES_IN_PLACE};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, run(&app, &shared, &set));
}
