/* The models and their data, as emd-fit and emd-criteria take them from the command line. */
#ifndef CLI_FIT_MODELS_H
#define CLI_FIT_MODELS_H

#include "cli/cli.h"

#include <emd/model_set.h>

typedef struct {
    const char *observed, *wavelength, *scale, *trials, *group, *censored;
    bool in_sample;
    cli_words models, starts, fixed, bounds, priors;
    cli_choice loss;
    double df;
} model_settings;

enum { MODEL_OPTION_COUNT = 13 };

/* Set the defaults, and fill in the first MODEL_OPTION_COUNT options. */
void model_options(model_settings *set, cli_option *options);

/* The request that the options make. It points into `set`. */
int models_request(cli *app, const model_settings *set, emd_model_request *request) EMD_MUST_USE;

/* Put the models' own texts in place of those given, so that a table's record of the settings has
 * the formulas and not @FILE. They last as long as the models do. */
void models_record(model_settings *set, const emd_model_set *models);

/* emd_model_set_parse() of the request, and then models_record(). */
int models_parse(cli *app, model_settings *set, const emd_reader *reader, emd_model_set *models)
    EMD_MUST_USE;

/* Tell of groups that could not be held out whole. */
void models_warn(cli *app, const emd_model_set *models);

#endif
