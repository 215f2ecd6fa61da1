/* emd-criteria: every classical criterion, and EMD, on one scale. */
#include "cli/criteria.h"
#include "cli/support.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    cli_choice print;
    cli_words only;
    unsigned
        asked_for; /* what --only and --print need: an error to lack, where the rest is skipped */
    emd_report_settings report;

    model_settings models;
    const char *test;
    cli_choice evidence;
    uint64_t doublings;

    cli_words variables, exact;
    emd_draws_options draws;
    double r_eff;
} settings;

static const char *const prints[] = {"summary", "values", "ratios", "pointwise", "posterior", NULL};
static const char *const methods[] = {"nested", "prior-mean", NULL};

/* The options are those for models, these many for either kind of input, and those for draws. */
enum { FIRST_COMMON = MODEL_OPTION_COUNT + 9, FIRST_FOR_DRAWS = FIRST_COMMON + 2 };

/* What a criterion needs that this input does not give; or NULL. */
static const char *lack_of(const settings *set, bool from_draws, const emd_criterion *c)
{
    const unsigned in_draws = EMD_NEEDS_TOTALS | EMD_NEEDS_POINTS | EMD_NEEDS_LOO;
    if (c->needs & EMD_NEEDS_FOLDS)
        return set->report.held_out ? NULL : "--held-out";
    if (from_draws && c->needs & ~in_draws)
        return "data and a --model";
    const bool compares_by_loo = c->compare && c->needs & EMD_NEEDS_LOO;
    return set->report.held_out && !compares_by_loo ? "draws that are not --held-out" : NULL;
}

/* Put the criteria's own names in place of the words of --only, and refuse what cannot be had. */
static int choose_criteria(settings *set, bool from_draws, emd_error *err)
{
    const char *names[CLI_MOST_ITEMS + 1] = {0};
    for (size_t c = 0; c < CLI_MOST_ITEMS && emd_criteria[c].name; c++)
        names[c] = emd_criteria[c].name;
    for (size_t i = 0; i < set->only.count; i++) {
        cli_choice choice = {names, -1};
        if (cli_one_of.parse((char *)set->only.words[i], &choice, err))
            return EMD_FAIL_IN(err, "--only");
        const emd_criterion *c = &emd_criteria[choice.index];
        const char *lack = lack_of(set, from_draws, c);
        if (lack)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--only: %s needs %s", c->name, lack);
        if (c->needs & EMD_NEEDS_TEST && !set->test)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--only: risk and elpd_test need --test");
        set->only.words[i] = c->name;
        set->asked_for |= c->needs;
    }
    return 0;
}

static int check_usage(cli *app, const settings *set, bool from_draws)
{
    emd_error *err = &app->err;
    for (size_t i = 0; app->command.options[i].name; i++) {
        const char *name = app->command.options[i].name;
        if (cli_given(app, name) && (from_draws ? i < FIRST_COMMON : i >= FIRST_FOR_DRAWS))
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--%s %s", name,
                            from_draws ? "needs a --model" : "is for draws, not for --model");
    }
    if (from_draws && set->print.index == PRINT_POSTERIOR)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--print posterior needs a --model");
    if (!from_draws && app->operand_count > 1)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "with --model, give one table of data");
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
                                              [PRINT_POSTERIOR] = EMD_POSTERIOR_ONLY};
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

static int run_on_draws(cli *app, const settings *set)
{
    int status = -1;
    emd_report *report = emd_report_new(&set->report, &app->err);
    if (!report || add_files_of_draws(app, &set->draws, &set->exact, report))
        goto done;
    if (emd_report_conclude(report, cli_context(app), &app->err))
        goto done;
    status = print_report(app, set, report);
done:
    emd_report_free(report);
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

static int run_on_models(cli *app, const settings *set)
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
    const bool from_draws = set->models.models.count == 0;
    complete_settings(set);
    if (check_usage(app, set, from_draws) || choose_criteria(set, from_draws, &app->err))
        return -1;
    return from_draws ? run_on_draws(app, set) : run_on_models(app, set);
}

int main(int argc, char **argv)
{
    settings set = {.print = {prints, PRINT_SUMMARY},
                    .report = emd_report_defaults(),
                    .evidence = {methods, 0},
                    .doublings = EMD_DEFAULT_DOUBLINGS,
                    .r_eff = NAN};
    cli_option options[] = {
        [MODEL_OPTION_COUNT] = {"prior", 0, "NAME=DIST", &cli_repeated_list, &set.models.priors,
                                "a parameter's prior; MODEL:NAME=DIST is for one model"},
        {"test", 0, "FILE", &cli_text, &set.test, "held-out data, for risk, elpd_test and EMD"},
        {"evidence", 0, "METHOD", &cli_one_of, &set.evidence, "how to find the evidence"},
        {"live", 0, "N", &cli_count, &set.report.assess.live_points,
         "live points of nested sampling"},
        {"dlogz", 0, "X", &cli_positive, &set.report.assess.dlogz, "what it may leave out of ln Z"},
        {"doublings", 0, "N", &cli_whole, &set.doublings,
         "of the prior mean's 1024 draws, at most"},
        {"draws", 0, "S", &cli_count, &set.report.assess.draws,
         "posterior draws to resample, at most"},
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
    const cli_command command = {
        .name = "emd-criteria",
        .usage = "[NAME=]MATRIX... | --model MODEL... [DATA]",
        .summary =
            "Compare models by AIC, BIC, DIC, evidence, WAIC, LOO and EMD, as log10 ratios.\n"
            "Reads log-likelihoods with a row per posterior draw (or CmdStan's output), a\n"
            "file per model; or data, to which it fits each --model.",
        .example = "emd-sim blackbody | emd-criteria -y radiance --model planck --model "
                   "rayleigh-jeans",
        .options = options,
        .shared = CLI_READS_TABLES | CLI_SHOWS_RESULTS,
        .most_operands = SIZE_MAX};
    cli app;
    cli_start(&app, &command, argc, argv);
    return cli_finish(&app, run(&app, &set));
}
