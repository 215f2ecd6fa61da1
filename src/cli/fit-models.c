#include "cli/fit-models.h"

#include <math.h>
#include <string.h>

void model_options(model_settings *set, cli_option *options)
{
    set->loss = (cli_choice){emd_loss_names, EMD_GAUSSIAN};
    set->df = NAN;
    const cli_option shared[MODEL_OPTION_COUNT] = {
        {"observed", 'y', "COLUMN,...", &cli_text, &set->observed,
         "the observations (default: observed, else radiance)"},
        {"model", 'm', "MODEL", &cli_repeated, &set->models,
         "'NAME = FORMULA', planck, rayleigh-jeans or @FILE; see emd-model(5)"},
        {"start", 0, "NAME=X,...", &cli_repeated_list, &set->starts,
         "starting values; MODEL:NAME=X is for one model"},
        {"fix", 0, "NAME=X,...", &cli_repeated_list, &set->fixed,
         "hold parameters at these values"},
        {"bounds", 0, "NAME=A:B,...", &cli_repeated_list, &set->bounds,
         "keep parameters from A to B; either may be left out"},
        {"loss", 0, "NAME", &cli_one_of, &set->loss, "the law, for models that name none"},
        {"df", 0, "X", &cli_positive, &set->df,
         "degrees of freedom of the student loss (default: 4)"},
        {"scale", 0, "FORMULA", &cli_text, &set->scale, "the noise scale (default: sigma)"},
        {"trials", 0, "FORMULA", &cli_text, &set->trials,
         "the trials of the binomial loss (default: 1)"},
        {"censored", 0, "COLUMN", &cli_text, &set->censored,
         "1 where the true value is at least the one given, else 0"},
        {"wavelength", 'x', "COLUMN", &cli_text, &set->wavelength,
         "wavelengths in um for the two laws (default: lambda_um)"},
        {"group", 0, "COLUMN", &cli_text, &set->group,
         "subjects, runs or sites, whose rows are held out together"},
        {"in-sample", 0, NULL, &cli_flag, &set->in_sample, "make no held-out predictions"}};
    memcpy(options, shared, sizeof shared);
}

static emd_text_list list_of(const cli_words *words)
{
    return (emd_text_list){words->count, words->words};
}

int models_request(cli *app, const model_settings *set, emd_model_request *request)
{
    if (!isnan(set->df) && set->loss.index != EMD_STUDENT && set->models.count == 0)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--df needs --loss student");
    *request = (emd_model_request){.models = list_of(&set->models),
                                   .observed = set->observed,
                                   .group = set->group,
                                   .wavelength = set->wavelength,
                                   .scale = set->scale,
                                   .loss = {(emd_loss_kind)set->loss.index, set->df},
                                   .starts = list_of(&set->starts),
                                   .fixed = list_of(&set->fixed),
                                   .priors = list_of(&set->priors),
                                   .bounds = list_of(&set->bounds),
                                   .trials = set->trials,
                                   .censored = set->censored};
    return 0;
}

void models_record(model_settings *set, const emd_model_set *models)
{
    if (models->count > CLI_MOST_ITEMS)
        return;
    set->models.count = models->count;
    for (size_t m = 0; m < models->count; m++)
        set->models.words[m] = models->texts[m];
}

int models_parse(cli *app, model_settings *set, const emd_reader *reader, emd_model_set *models)
{
    emd_model_request request;
    if (models_request(app, set, &request))
        return -1;
    if (emd_model_set_parse(models, &request, reader, &app->err))
        return -1;
    models_record(set, models);
    bool has_student = false;
    for (size_t m = 0; m < models->count; m++)
        has_student |= models->models[m]->loss.kind == EMD_STUDENT;
    if (!isnan(set->df) && !has_student)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--df needs --loss student");
    return 0;
}

void models_warn(cli *app, const emd_model_set *models)
{
    for (size_t m = 0; m < models->count; m++) {
        const size_t split = models->split_groups[m];
        if (split > 0)
            cli_warn(app,
                     "model \"%s\": in %zu group%s, which a parameter belongs to, rows were held "
                     "out one at a time",
                     models->models[m]->name, split, split == 1 ? "" : "s");
    }
}
