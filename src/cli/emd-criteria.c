/* emd-criteria: every classical criterion, and EMD, on one scale. */
#include "cli/criteria.h"
#include "cli/predictions.h"
#include "cli/support.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    cli_choice print;
    cli_words only;
    unsigned asked_for; /* the needs of --only and --print, which may not be skipped */
    emd_report_settings report;

    model_settings models;
    const char *test;
    cli_choice evidence;
    uint64_t doublings;

    prediction_settings predictions;
    cli_words parameter_counts;

    cli_words variables, exact;
    emd_draws_options draws;
    double r_eff;
} settings;

static const char *const prints[] = {"summary",   "values", "ratios", "pointwise",
                                     "posterior", "draws",  NULL};
static const char *const methods[] = {"nested", "prior-mean", NULL};

typedef enum { FROM_MODELS = 1, FROM_PREDICTIONS = 2, FROM_DRAWS = 4 } input_kind;

/* Where each run of options starts. Those of the models come first. */
enum {
    FIRST_FOR_PREDICTIONS = MODEL_OPTION_COUNT,
    FIRST_FOR_SAMPLING = FIRST_FOR_PREDICTIONS + PREDICTION_ONLY_COUNT + 1,
    FIRST_FOR_EMD = FIRST_FOR_SAMPLING + 6,
    FIRST_COMMON = FIRST_FOR_EMD + 3,
    FIRST_FOR_DRAWS = FIRST_COMMON + 2
};

/* The kinds of input that an option is for. */
static unsigned inputs_of(const cli *app, size_t option)
{
    if (option < FIRST_FOR_PREDICTIONS)
        return is_prediction_option(app->command.options[option].name)
                   ? FROM_MODELS | FROM_PREDICTIONS
                   : FROM_MODELS;
    if (option < FIRST_FOR_SAMPLING)
        return FROM_PREDICTIONS;
    if (option < FIRST_FOR_EMD)
        return FROM_MODELS;
    if (option < FIRST_COMMON)
        return FROM_MODELS | FROM_PREDICTIONS;
    return option < FIRST_FOR_DRAWS ? FROM_MODELS | FROM_PREDICTIONS | FROM_DRAWS : FROM_DRAWS;
}

/* Without a --model, the options may tell predictions from draws. Otherwise the table's header
 * does, and `*opened` is then its reader. */
static int find_input_kind(cli *app, const settings *set, input_kind *kind, emd_reader **opened)
{
    *kind = FROM_MODELS;
    if (set->models.models.count > 0)
        return 0;
    *kind = FROM_DRAWS;
    bool describes_predictions = false;
    for (size_t i = 0; app->command.options[i].name; i++) {
        if (!cli_given(app, app->command.options[i].name))
            continue;
        if (!(inputs_of(app, i) & FROM_PREDICTIONS))
            return 0;
        describes_predictions |= i < FIRST_FOR_SAMPLING;
    }
    const char *path = cli_operand(app, 0);
    if (describes_predictions) {
        *kind = FROM_PREDICTIONS;
        return 0;
    }
    if (app->operand_count > 1 || (strcmp(path, "-") != 0 && access(path, F_OK) != 0))
        return 0;
    *opened = cli_read_table(app, path);
    if (!*opened)
        return -1;
    if (strcmp(emd_reader_kind(*opened), "predictions") == 0 || emd_reader_has(*opened, "observed"))
        *kind = FROM_PREDICTIONS;
    return 0;
}

/* What a criterion needs that this input does not give; or NULL. */
static const char *lack_of(const settings *set, input_kind kind, const emd_criterion *c)
{
    const unsigned in_draws = EMD_NEEDS_TOTALS | EMD_NEEDS_POINTS | EMD_NEEDS_LOO;
    if (kind == FROM_PREDICTIONS && c->needs & (EMD_NEEDS_PRIORS | EMD_NEEDS_FOLDS))
        return "more than predictions: a --model, or posterior draws";
    if (c->needs & EMD_NEEDS_FOLDS)
        return set->report.held_out ? NULL : "--held-out";
    if (kind == FROM_DRAWS && c->needs & ~in_draws)
        return "data and a --model";
    const bool compares_by_loo = c->compare && c->needs & EMD_NEEDS_LOO;
    return set->report.held_out && !compares_by_loo ? "draws that are not --held-out" : NULL;
}

/* Put the criteria's own names in place of the words of --only, and refuse what cannot be had. */
static int choose_criteria(settings *set, input_kind kind, emd_error *err)
{
    const char *names[CLI_MOST_ITEMS + 1] = {0};
    for (size_t c = 0; c < CLI_MOST_ITEMS && emd_criteria[c].name; c++)
        names[c] = emd_criteria[c].name;
    for (size_t i = 0; i < set->only.count; i++) {
        cli_choice choice = {names, -1};
        if (cli_one_of.parse((char *)set->only.words[i], &choice, err))
            return EMD_FAIL_IN(err, "--only");
        const emd_criterion *c = &emd_criteria[choice.index];
        const char *lack = lack_of(set, kind, c);
        if (lack)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--only: %s needs %s", c->name, lack);
        if (c->needs & EMD_NEEDS_TEST && !set->test && kind == FROM_MODELS)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--only: risk and elpd_test need --test");
        set->only.words[i] = c->name;
        set->asked_for |= c->needs;
    }
    return 0;
}

static int check_usage(cli *app, const settings *set, input_kind kind)
{
    emd_error *err = &app->err;
    for (size_t i = 0; app->command.options[i].name; i++) {
        const char *name = app->command.options[i].name;
        const unsigned inputs = inputs_of(app, i);
        if (!cli_given(app, name) || inputs & kind)
            continue;
        if (inputs & FROM_MODELS)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--%s needs a --model%s", name,
                            inputs & FROM_PREDICTIONS ? " or predictions" : "");
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--%s is for %s, not for %s", name,
                        inputs == FROM_DRAWS ? "draws" : "predictions",
                        kind == FROM_MODELS ? "--model" : "draws");
    }
    if (kind != FROM_MODELS && set->print.index >= PRINT_POSTERIOR)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--print %s needs a --model",
                        prints[set->print.index]);
    if (kind == FROM_PREDICTIONS && set->print.index == PRINT_POINTWISE)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--print pointwise needs a --model, or draws");
    if (kind != FROM_DRAWS && app->operand_count > 1)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "%s",
                        kind == FROM_MODELS ? "with --model, give one table of data"
                                            : "give one table of predictions");
    if (set->draws.transposed && set->variables.count > 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--variable names columns, so not with --transpose");
    if (set->report.held_out && set->exact.count > 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--exact corrects LOO, so not with --held-out");
    return emd_check_sampling(&(emd_sampling){.c = set->report.c, .paths = set->report.paths}, err);
}

static void complete_settings(settings *set)
{
    static const emd_report_scope scopes[] = {[PRINT_VALUES] = EMD_ALL_CRITERIA,
                                              [PRINT_POINTWISE] = EMD_POINTS_ONLY,
                                              [PRINT_POSTERIOR] = EMD_POSTERIOR_ONLY,
                                              [PRINT_DRAWS] = EMD_POSTERIOR_ONLY};
    emd_report_settings *report = &set->report;
    report->scope = scopes[set->print.index];
    if (report->scope == EMD_POINTS_ONLY || report->scope == EMD_POSTERIOR_ONLY)
        set->asked_for |= EMD_NEEDS_POSTERIOR;
    report->only_count = set->only.count;
    report->only = set->only.words;
    report->assess.by_prior_mean = set->evidence.index == 1;
    report->assess.doublings = (size_t)set->doublings;
    report->in_sample = set->models.in_sample;
    report->with_refits = set->exact.count > 0;
    report->r_eff = isnan(set->r_eff) ? 0 : set->r_eff;
    set->draws.variable_count = set->variables.count;
    set->draws.variables = set->variables.words;
}

static int print_report(cli *app, const settings *set, const emd_report *report)
{
    if (set->print.index == PRINT_RATIOS && report->count < 2)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--print ratios needs two models or more");
    return write_report(app, &set->print, report);
}

static int run_on_draws(cli *app, const settings *set, emd_reader *opened)
{
    int status = -1;
    emd_report *report = emd_report_new(&set->report, &app->err);
    if (!report || add_files_of_draws(app, opened, &set->draws, &set->exact, report))
        goto done;
    if (emd_report_conclude(report, cli_context(app), &app->err))
        goto done;
    status = print_report(app, set, report);
done:
    emd_report_free(report);
    return status;
}

static int count_parameters(const settings *set, emd_prediction_table *table, emd_error *err)
{
    const cli_words *counts = &set->parameter_counts;
    if (counts->count > 1 && counts->count != table->count)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "--parameters: there are %zu counts, but the number of models is %zu",
                        counts->count, table->count);
    for (size_t m = 0; m < table->count; m++) {
        emd_predicted_model *model = &table->models[m];
        if (counts->count > 0) {
            uint64_t count;
            if (cli_whole.parse((char *)counts->words[m % counts->count], &count, err))
                return EMD_FAIL_IN(err, "--parameters");
            model->has_parameters = true;
            model->parameter_count = (size_t)count;
        }
        if (set->asked_for & EMD_NEEDS_COUNT && !model->has_parameters)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--only: aic, aicc and bic need --parameters");
    }
    return 0;
}

/* `reader` is NULL unless the table has been opened. */
static int run_on_predictions(cli *app, settings *set, emd_reader *reader)
{
    emd_prediction_table table = {0}, test = {0};
    emd_report *report = NULL;
    int status = -1;
    set->predictions.keeps_fitted = true;
    if (predictions_check_usage(app, &set->predictions))
        goto done;
    if (!reader)
        reader = cli_read_table(app, cli_operand(app, 0));
    if (!reader || predictions_read(app, &set->predictions, reader, &table) ||
        count_parameters(set, &table, &app->err))
        goto done;
    if (set->test) {
        reader = cli_read_table(app, set->test);
        if (!reader || predictions_read(app, &set->predictions, reader, &test))
            goto done;
    }
    report = emd_report_on_predictions(&table, set->test ? &test : NULL, &set->report,
                                       cli_context(app), &app->err);
    if (report)
        status = print_report(app, set, report);
done:
    emd_report_free(report);
    emd_prediction_table_free(&test);
    emd_prediction_table_free(&table);
    return status;
}

static int check_priors(const emd_model_set *models, emd_error *err)
{
    for (size_t m = 0; m < models->count; m++) {
        const emd_parameter *lacking = emd_missing_prior(models->models[m]);
        if (lacking)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                            "model \"%.100s\" needs a prior: give --prior '%.100s=DISTRIBUTION'",
                            models->models[m]->name, lacking->name);
    }
    return 0;
}

static int run_on_models(cli *app, settings *set)
{
    emd_error *err = &app->err;
    emd_model_set models = {0};
    emd_table *data = NULL, *test = NULL;
    emd_report *report = NULL;
    int status = -1;
    emd_reader *reader = cli_read_table(app, cli_operand(app, 0));
    if (!reader || models_parse(app, &set->models, reader, &models))
        goto done;
    if (set->asked_for & EMD_NEEDS_PRIORS && check_priors(&models, err))
        goto done;
    data = emd_model_set_read(&models, reader, false, err);
    if (!data)
        goto done;
    if (set->test) {
        reader = cli_read_table(app, set->test);
        test = reader ? emd_model_set_read(&models, reader, false, err) : NULL;
        if (!test)
            goto done;
    }
    report = emd_report_on_models(&models, data, test, &set->report, cli_context(app), err);
    if (report)
        status = print_report(app, set, report);
done:
    emd_report_free(report);
    emd_table_free(test);
    emd_table_free(data);
    emd_model_set_free(&models);
    return status;
}

static int run(cli *app, settings *set)
{
    input_kind kind;
    emd_reader *opened = NULL;
    complete_settings(set);
    if (predictions_share_options(app, &set->predictions, &set->models) ||
        find_input_kind(app, set, &kind, &opened))
        return -1;
    if (check_usage(app, set, kind) || choose_criteria(set, kind, &app->err))
        return -1;
    if (kind == FROM_MODELS)
        return run_on_models(app, set);
    return kind == FROM_DRAWS ? run_on_draws(app, set, opened)
                              : run_on_predictions(app, set, opened);
}

int main(int argc, char **argv)
{
    settings set = {.print = {prints, PRINT_SUMMARY},
                    .report = emd_report_defaults(),
                    .evidence = {methods, 0},
                    .doublings = EMD_DEFAULT_DOUBLINGS,
                    .r_eff = NAN};
    cli_option options[] = {
        [FIRST_FOR_SAMPLING -
         1] = {"parameters", 0, "LIST", &cli_word_list, &set.parameter_counts,
               "how many were fitted for each column of predictions, a noise scale included"},
        [FIRST_FOR_SAMPLING] = {"prior", 0, "NAME=DIST", &cli_repeated_list, &set.models.priors,
                                "a parameter's prior; MODEL:NAME=DIST is for one model"},
        {"evidence", 0, "METHOD", &cli_one_of, &set.evidence, "how to find the evidence"},
        {"live", 0, "N", &cli_count, &set.report.assess.live_points,
         "live points of nested sampling"},
        {"dlogz", 0, "X", &cli_positive, &set.report.assess.dlogz, "what it may leave out of ln Z"},
        {"doublings", 0, "N", &cli_whole, &set.doublings,
         "of the prior mean's 1024 draws, at most"},
        {"draws", 0, "S", &cli_count, &set.report.assess.draws, "posterior draws, at most"},
        [FIRST_FOR_EMD] = {"test", 0, "FILE", &cli_text, &set.test,
                           "held-out data, for risk, elpd_test and EMD"},
        {"sensitivity", 'c', "C", &cli_positive, &set.report.c, "EMD's c"},
        {"paths", 0, "M", &cli_count, &set.report.paths, "EMD's paths per model"},
        [FIRST_COMMON] = {"only", 0, "LIST", &cli_word_list, &set.only,
                          "compute just these criteria"},
        {"print", 0, "WHAT", &cli_one_of, &set.print, "the table to write"},
        [FIRST_FOR_DRAWS] = {"variable", 0, "LIST", &cli_word_list, &set.variables,
                             "the variables to take (default: log_lik, or else all)"},
        {"transpose", 0, NULL, &cli_flag, &set.draws.transposed, "the rows are observations"},
        {"chains", 0, "N", &cli_count, &set.draws.chains, "each file holds N equal chains"},
        {"r-eff", 0, "X", &cli_positive, &set.r_eff,
         "effective draws per draw (default: from the chains, or else 1)"},
        {"by-place", 0, NULL, &cli_flag, &set.report.by_place,
         "pair observations whatever their names"},
        {"exact", 0, "[MODEL=]FILE", &cli_repeated, &set.exact,
         "refits that left out observations with a high k"},
        {"held-out", 0, NULL, &cli_flag, &set.report.held_out, "each matrix is from K-fold refits"},
        {0}};
    model_options(&set.models, options);
    prediction_options_beside_models(&set.predictions, options);
    const cli_command command = {
        .name = "emd-criteria",
        .usage = "[NAME=]MATRIX... | --model MODEL... [DATA] | [PREDICTIONS]",
        .summary =
            "Compare models by AIC, BIC, DIC, evidence, WAIC, LOO and EMD, as log10 ratios.\n"
            "Reads log-likelihoods with a row per posterior draw (or CmdStan's output), a\n"
            "file per model; or data, to which it fits each --model; or observations beside\n"
            "predictions, as emd-loss does.",
        .example = "emd-sim blackbody | emd-criteria -y radiance --model planck --model "
                   "rayleigh-jeans",
        .options = options,
        .shared = CLI_READS_TABLES | CLI_SHOWS_RESULTS,
        .most_operands = SIZE_MAX};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, run(&app, &set));
}
