#include "cli/predictions.h"

#include "cli/support.h"

#include <math.h>

enum { LOSS_OPTION = PREDICTION_ONLY_COUNT + 1 };

/* --loss is a list of words, each of which becomes the library's own name for a loss. */
static int parse_losses(char *text, void *target, emd_error *err)
{
    cli_words *list = target;
    if (cli_word_list.parse(text, list, err))
        return -1;
    for (size_t i = 0; i < list->count; i++) {
        cli_choice choice = {emd_loss_names, -1};
        if (cli_one_of.parse((char *)list->words[i], &choice, err))
            return -1;
        list->words[i] = emd_loss_names[choice.index];
    }
    return 0;
}

static void show_losses(const void *target, FILE *out)
{
    cli_word_list.show(target, out);
}

static const cli_type loss_list = {parse_losses, show_losses};

static emd_loss_kind loss_named(const char *name)
{
    emd_loss_kind kind = 0;
    while (emd_loss_names[kind] != name)
        kind++;
    return kind;
}

void prediction_options(prediction_settings *set, cli_option *options)
{
    set->df = set->clip = NAN;
    const cli_option shared[PREDICTION_OPTION_COUNT] = {
        {"models", 0, "LIST", &cli_word_list, &set->models,
         "the columns of predictions (default: those that emd-fit named, else those right of -y)"},
        {"scale-column", 0, "COLUMN", &cli_text, &set->scale_column,
         "a noise scale for each observation"},
        {"clip", 0, "X", &cli_positive, &set->clip,
         "keep probabilities from X to 1 - X, and mean counts from X up"},
        [PREDICTION_ONLY_COUNT] = {"observed", 'y', "COLUMN", &cli_text, &set->observed,
                                   "the observations, or a list of outputs (default: observed)"},
        [LOSS_OPTION] =
            {"loss", 0, "LIST", &loss_list, &set->losses,
             "for all models or for each: gaussian (the default), student, cauchy, laplace, "
             "uniform, "
             "lognormal, gamma, weibull, poisson, negbin, binomial, squared or absolute"},
        {"df", 0, "N", &cli_positive, &set->df,
         "degrees of freedom of the student loss (default: 4)"},
        {"scale", 0, "LIST", &cli_positive_list, &set->scales,
         "the noise scale, for all models or for each (default: a column MODEL.scale, else "
         "fitted)"},
        {"trials", 0, "COLUMN", &cli_text, &set->trials,
         "the binomial loss's trials, or a number (default: the column trials, else 1)"},
        {"censored", 0, "COLUMN", &cli_text, &set->censored,
         "1 where the true value is at least the one observed, else 0"},
        {"group", 0, "COLUMN", &cli_text, &set->group,
         "the independent units, such as subjects or runs (default: emd-fit's, else none)"},
        {"in-sample", 0, NULL, &cli_flag, &set->in_sample,
         "judge the predictions themselves, even where there is a column MODEL.held_out"}};
    memcpy(options, shared, sizeof shared);
}

void prediction_options_beside_models(prediction_settings *set, cli_option *options)
{
    cli_option all[PREDICTION_OPTION_COUNT];
    prediction_options(set, all);
    memcpy(options + MODEL_OPTION_COUNT, all, PREDICTION_ONLY_COUNT * sizeof *all);
    for (size_t i = 0; i < MODEL_OPTION_COUNT; i++)
        if (strcmp(options[i].name, "loss") == 0)
            options[i] = all[LOSS_OPTION];
}

bool is_prediction_option(const char *name)
{
    prediction_settings unused;
    cli_option all[PREDICTION_OPTION_COUNT];
    prediction_options(&unused, all);
    for (size_t i = 0; i < PREDICTION_OPTION_COUNT; i++)
        if (strcmp(all[i].name, name) == 0)
            return true;
    return false;
}

static int take_scales(const char *text, cli_numbers *scales, emd_error *err)
{
    char *list = copy_text(text, strlen(text), err);
    if (!list)
        return -1;
    const int status = cli_positive_list.parse(list, scales, err);
    free(list);
    return status ? EMD_FAIL_IN(err, "--scale") : 0;
}

int predictions_share_options(cli *app, prediction_settings *set, model_settings *models)
{
    if (models->models.count == 0) {
        set->observed = models->observed;
        set->group = models->group;
        set->trials = models->trials;
        set->censored = models->censored;
        set->df = models->df;
        set->in_sample = models->in_sample;
        return models->scale ? take_scales(models->scale, &set->scales, &app->err) : 0;
    }
    if (set->losses.count > 1)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                        "--loss: give one, and a --model its own with '; loss = NAME'");
    if (set->losses.count == 1)
        models->loss.index = (int)loss_named(set->losses.words[0]);
    return 0;
}

int predictions_check_usage(cli *app, const prediction_settings *set)
{
    const char *fault = NULL;
    if (set->scales.count && set->scale_column)
        fault = "give --scale or --scale-column, not both";
    else if (set->df < 0.1 || set->df > 1e6)
        fault = "--df: it must be from 0.1 to 10^6";
    else if (set->clip < 1e-15 || set->clip >= 0.5)
        fault = "--clip: it must be at least 1e-15, and below 0.5";
    return fault ? EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "%s", fault) : 0;
}

int predictions_read(cli *app, const prediction_settings *set, emd_reader *reader,
                     emd_prediction_table *table)
{
    emd_error *err = &app->err;
    emd_loss_kind losses[CLI_MOST_ITEMS];
    for (size_t i = 0; i < set->losses.count; i++)
        losses[i] = loss_named(set->losses.words[i]);
    const emd_prediction_request request = {.observed = set->observed,
                                            .model_count = set->models.count,
                                            .models = set->models.words,
                                            .group = set->group,
                                            .in_sample = set->in_sample,
                                            .keeps_fitted = set->keeps_fitted,
                                            .loss_count = set->losses.count,
                                            .losses = losses,
                                            .df = isnan(set->df) ? 0 : set->df,
                                            .scale_count = set->scales.count,
                                            .scales = set->scales.values,
                                            .scale_column = set->scale_column,
                                            .trials = set->trials,
                                            .censored = set->censored,
                                            .clip = isnan(set->clip) ? 0 : set->clip};
    if (emd_prediction_table_read(table, reader, &request, err) == 0)
        return 0;
    if (!err->settings || strcmp(err->settings, "observed") != 0)
        return -1;
    err->settings = NULL;
    return EMD_FAIL_IN(err, "name the observations with -y");
}
