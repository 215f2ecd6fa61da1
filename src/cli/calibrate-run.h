/* What the modes of emd-calibrate share: their options, and running panels into one table. */
#ifndef CLI_CALIBRATE_RUN_H
#define CLI_CALIBRATE_RUN_H

#include "cli/cli.h"

#include <emd/calibration_run.h>

enum { RUN_OPTIONS = 10 };

typedef struct {
    size_t experiments; /* per panel */
    cli_numbers c;
    size_t paths, resolution;
    double unit; /* or NaN */
    cli_shard shard;
    const char *label;
    bool resume;
    size_t replay;
    cli_words pair; /* of users' own models; each mode lists this option itself */
    cli_option options[RUN_OPTIONS];
} run_settings;

/* Set the defaults, and the options for a command's more_options. */
void run_settings_init(run_settings *set);

/* Refuse options that are out of range or at odds, as the calls below do. */
int run_check_usage(cli *app, const run_settings *set, size_t panels) EMD_MUST_USE;

/* Make the design of one panel, and describe it in `label`. */
typedef int panel_maker(cli *app, void *context, size_t panel, emd_design *design, char *label);

int run_panels(cli *app, const run_settings *set, size_t count, panel_maker *make, void *context)
    EMD_MUST_USE;

/* Judge the experiments in a table of losses. */
int run_table(cli *app, const run_settings *set, const char *path) EMD_MUST_USE;

/* Add "name=value" to a label for each of these options that was given; the list ends with NULL. */
int label_options(cli *app, const char *const *names, char *label) EMD_MUST_USE;

/* The modes: each is a main() whose argv[1] is its name. */
int calibrate_predictions(int argc, char **argv);
int calibrate_pyloric(int argc, char **argv);
int calibrate_blackbody(int argc, char **argv);

#endif
