/* The options that say how to read a table of predictions, for every filter that takes one. */
#ifndef CLI_PREDICTIONS_H
#define CLI_PREDICTIONS_H

#include "cli/fit-models.h"

#include <emd/prediction_table.h>

/* Start from all zeros. */
typedef struct {
    const char *observed, *group, *censored, *scale_column, *trials;
    cli_words models, losses;
    cli_numbers scales;
    double df, clip;
    bool in_sample;
    bool keeps_fitted; /* no option: as in emd_prediction_request */
} prediction_settings;

/* The first PREDICTION_ONLY_COUNT options mean nothing for models that are to be fitted. */
enum { PREDICTION_OPTION_COUNT = 11, PREDICTION_ONLY_COUNT = 3 };

/* Set the defaults, and fill in the first PREDICTION_OPTION_COUNT options. */
void prediction_options(prediction_settings *set, cli_option *options);

/* For a filter that takes either models or predictions. After model_options() has filled in
 * `options`, this adds the next PREDICTION_ONLY_COUNT, and lets --loss be a list. */
void prediction_options_beside_models(prediction_settings *set, cli_option *options);

/* Is that the name of one of the PREDICTION_OPTION_COUNT options? */
bool is_prediction_option(const char *name);

/* Once such options are parsed, pass those that both kinds of input take to the settings of the
 * kind that was given: models if there is any --model, and otherwise predictions. */
int predictions_share_options(cli *app, prediction_settings *set, model_settings *models)
    EMD_MUST_USE;

/* Refuse options that are out of range or at odds, before any input is read. */
int predictions_check_usage(cli *app, const prediction_settings *set) EMD_MUST_USE;

/* emd_prediction_table_read() under those options. */
int predictions_read(cli *app, const prediction_settings *set, emd_reader *reader,
                     emd_prediction_table *table) EMD_MUST_USE;

#endif
