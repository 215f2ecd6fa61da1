/* emd-criteria: every classical criterion, and EMD, on one scale. */
#include "cli/criteria-report.h"

#include "core/memory.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char *const prints[] = {"summary", "values", "ratios", "pointwise", "posterior", NULL};
static const char *const methods[] = {"nested", "prior-mean", NULL};

/* The options are those for models, these many for either kind of input, and those for draws. */
enum { FIRST_COMMON = MODEL_OPTION_COUNT + 9, FIRST_FOR_DRAWS = FIRST_COMMON + 2 };

/* What a criterion needs that this input does not give; or NULL. */
static const char *lack_of(const criteria_settings *set, bool from_draws, emd_criterion c)
{
    const unsigned in_draws =
        EMD_NEEDS_TOTALS | EMD_NEEDS_POINTS | EMD_NEEDS_LOO | EMD_NEEDS_RIVALS;
    const unsigned needs = emd_criteria[c].needs;
    if (needs & EMD_NEEDS_FOLDS)
        return set->held_out ? NULL : "--held-out";
    if (from_draws && needs & ~in_draws)
        return "data and a --model";
    const bool compares_by_loo = needs & EMD_NEEDS_RIVALS && needs & EMD_NEEDS_LOO;
    return set->held_out && !compares_by_loo ? "draws that are not --held-out" : NULL;
}

static int choose_criteria(const criteria_settings *set, bool from_draws, report *r, emd_error *err)
{
    const char *names[EMD_CRITERIA + 1] = {0};
    r->chosen = set->only.count > 0;
    for (emd_criterion c = 0; c < EMD_CRITERIA; c++) {
        const bool is_shown =
            set->print.index == PRINT_VALUES || c < EMD_ELPD_DIFF_WAIC || c == EMD_EMD;
        names[c] = emd_criteria[c].name;
        r->wanted[c] = !r->chosen && is_shown && !lack_of(set, from_draws, c);
    }
    for (size_t i = 0; i < set->only.count; i++) {
        cli_choice choice = {names, -1};
        if (cli_one_of.parse((char *)set->only.words[i], &choice, err))
            return EMD_FAIL_IN(err, "--only");
        const char *lack = lack_of(set, from_draws, (emd_criterion)choice.index);
        if (lack)
            return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--only: %s needs %s", names[choice.index],
                            lack);
        r->wanted[choice.index] = true;
    }
    return 0;
}

static int check_usage(cli *app, const criteria_settings *set, bool from_draws)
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
    if (set->transposed && set->variables.count > 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--variable names columns, so not with --transpose");
    if (set->held_out && set->exact.count > 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "--exact corrects LOO, so not with --held-out");
    return emd_check_sampling(&set->sampling, err);
}

static int run(cli *app, criteria_settings *set, report *r)
{
    const bool from_draws = set->models.models.count == 0;
    set->assess.seed = app->seed;
    set->assess.by_prior_mean = set->evidence.index == 1;
    set->assess.doublings = (size_t)set->doublings;
    if (check_usage(app, set, from_draws) || choose_criteria(set, from_draws, r, &app->err) ||
        (from_draws ? report_from_draws : report_from_models)(app, set, r))
        return -1;
    if (set->print.index == PRINT_RATIOS && r->count < 2)
        return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--print ratios needs two models or more");
    return report_conclude(r, app->seed, &app->err) ? -1 : report_write(app, set, r);
}

int main(int argc, char **argv)
{
    criteria_settings set = {.print = {prints, PRINT_SUMMARY},
                             .r_eff = NAN,
                             .evidence = {methods, 0},
                             .assess = {.live_points = EMD_DEFAULT_LIVE_POINTS,
                                        .dlogz = EMD_DEFAULT_DLOGZ,
                                        .draws = EMD_DEFAULT_DRAWS},
                             .doublings = EMD_DEFAULT_DOUBLINGS,
                             .sampling = {.c = EMD_DEFAULT_C, .paths = EMD_DEFAULT_PATHS}};
    cli_option options[] = {
        [MODEL_OPTION_COUNT] = {"prior", 0, "NAME=DIST", &cli_repeated_list, &set.models.priors,
                                "a parameter's prior; MODEL:NAME=DIST is for one model"},
        {"test", 0, "FILE", &cli_text, &set.test, "held-out data, for risk, elpd_test and EMD"},
        {"evidence", 0, "METHOD", &cli_one_of, &set.evidence, "how to find the evidence"},
        {"live", 0, "N", &cli_count, &set.assess.live_points, "live points of nested sampling"},
        {"dlogz", 0, "X", &cli_positive, &set.assess.dlogz, "what it may leave out of ln Z"},
        {"doublings", 0, "N", &cli_whole, &set.doublings,
         "of the prior mean's 1024 draws, at most"},
        {"draws", 0, "S", &cli_count, &set.assess.draws, "posterior draws to resample, at most"},
        {"sensitivity", 'c', "C", &cli_positive, &set.sampling.c, "EMD's c"},
        {"paths", 0, "M", &cli_count, &set.sampling.paths, "EMD's paths per model"},
        [FIRST_COMMON] = {"only", 0, "LIST", &cli_word_list, &set.only,
                          "compute just these criteria"},
        {"print", 0, "WHAT", &cli_one_of, &set.print, "the table to write"},
        [FIRST_FOR_DRAWS] = {"variable", 0, "LIST", &cli_word_list, &set.variables,
                             "the variables to take (default: log_lik, or else all)"},
        {"transpose", 0, NULL, &cli_flag, &set.transposed, "the rows are observations"},
        {"chains", 0, "N", &cli_count, &set.chains, "each file holds N equal chains"},
        {"r-eff", 0, "X", &cli_positive, &set.r_eff,
         "effective draws per draw (default: from the chains, or else 1)"},
        {"by-place", 0, NULL, &cli_flag, &set.by_place, "pair observations whatever their names"},
        {"exact", 0, "[MODEL=]FILE", &cli_repeated, &set.exact,
         "refits that left out observations with a high k"},
        {"held-out", 0, NULL, &cli_flag, &set.held_out, "each matrix is from K-fold refits"},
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
    report r = {0};
    const int status = run(&app, &set, &r);
    report_free(&r);
    return cli_finish(&app, status);
}
