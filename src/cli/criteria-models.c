/* emd-criteria on data and models. */
#include "cli/criteria-report.h"

#include "core/memory.h"

#include <emd/number.h>
#include <emd/prediction_table.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NEEDS_PRIORS = EMD_NEEDS_EVIDENCE | EMD_NEEDS_POSTERIOR };

/* What --only or --print asks for by name is an error to lack; the rest is skipped. */
static int check_priors(cli *app, const criteria_settings *set, report *r)
{
    const bool insists = r->chosen || set->print.index >= PRINT_POINTWISE;
    for (size_t m = 0; report_needs(r, set) & NEEDS_PRIORS && m < r->models.count; m++) {
        const emd_model *model = r->models.models[m];
        const emd_parameter *lacking = emd_missing_prior(model);
        if (lacking && insists)
            return EMD_FAIL(&app->err, EMD_BAD_ARGUMENT,
                            "model \"%.100s\" needs a prior: give --prior '%.100s=DISTRIBUTION'",
                            model->name, lacking->name);
        if (lacking)
            report_remark(r, true, "%s: skipped the evidence, DIC, WAIC and LOO: %s has no --prior",
                          model->name, lacking->name);
    }
    if (set->test || !(report_needs(r, set) & EMD_NEEDS_TEST))
        return 0;
    report_remark(r, false, "Skipped risk and elpd_test, which need held-out data (--test).");
    return insists ? EMD_FAIL(&app->err, EMD_BAD_ARGUMENT, "--only: risk and elpd_test need --test")
                   : 0;
}

static void remark_on_sampling(report *r, const contender *m, size_t observations)
{
    static const char *const places[] = {[EMD_AGAINST_EDGE] = "against the edge of",
                                         [EMD_IN_FAR_TAIL] = "far in the tail of",
                                         [EMD_OUTSIDE_PRIOR] = "outside"};
    const emd_assessment *found = &m->found;
    if (found->points.draws)
        report_remark(r, false, "%s: %zu draws, %zu observations", m->name, found->points.draws,
                      observations);
    for (size_t j = 0; j < m->model->parameter_count; j++) {
        const emd_parameter *parameter = &m->model->parameters[j];
        char prior[EMD_DISTRIBUTION_SIZE];
        emd_distribution_format(&parameter->prior, prior);
        if (found->parameters[j].place != EMD_WITHIN_PRIOR)
            report_remark(r, true,
                          "warning: %s: the best fit, %s = %.6g, lies %s the prior %s, which "
                          "therefore sways the evidence",
                          m->name, parameter->name, found->parameters[j].best,
                          places[found->parameters[j].place], prior);
    }
    if (found->mixed_poorly)
        report_remark(r, true,
                      "warning: %s: nested sampling moved slowly through this posterior, so the "
                      "evidence's error may be understated; raise --live and compare seeds",
                      m->name);
    if (found->prior_mean.draws && !found->prior_mean.converged)
        report_remark(r, true,
                      "warning: %s: the prior mean has not converged: after %zu draws its relative "
                      "error is %.2g, and may be far more; use --evidence nested",
                      m->name, found->prior_mean.draws, found->prior_mean.error);
}

/* A held-out row where the fitted model is undefined is an error with a place. */
static int check_test(cli *app, report *r, size_t m, const emd_table *test)
{
    emd_prediction_table table = {0};
    const int status =
        emd_model_set_predict_one(&r->models, m, r->contenders[m].found.fit.parameters, test,
                                  EMD_NEW_ROWS, &table, &app->err);
    emd_prediction_table_free(&table);
    return status;
}

static void score_emd(report *r)
{
    const size_t paths = r->emd.paths;
    bool any_bound = false;
    for (size_t m = 0; m < r->count; m++) {
        const emd_estimate sum = emd_estimate_sum(paths, r->emd.risks + m * paths, NULL);
        r->contenders[m].found.scores.of[EMD_EMD] =
            (emd_estimate){true, sum.value / (double)paths, sum.se / sqrt((double)paths)};
        for (size_t other = 0; other < m; other++) {
            bool is_bound;
            emd_log10_odds(r->emd.contests[m * r->count + other].b, paths, &is_bound);
            any_bound |= is_bound;
        }
    }
    if (any_bound)
        report_remark(r, false, "An emd ratio of %.3g either way is a bound: no risks overlapped.",
                      emd_log10_odds(1, paths, &any_bound));
}

static int compare_by_emd(cli *app, const criteria_settings *set, const emd_table *judged,
                          report *r)
{
    emd_error *err = &app->err;
    emd_prediction_table table = {0};
    const emd_prediction_kind kind = set->models.in_sample ? EMD_IN_SAMPLE
                                     : set->test           ? EMD_NEW_ROWS
                                                           : EMD_HOLD_OUT;
    const emd_synthesis synthesis = {.count = EMD_DEFAULT_SYNTHETIC_COUNT};
    emd_loss_table losses = {0};
    emd_candidates candidates = {0};
    int status = -1;
    for (size_t m = 0; m < r->count; m++)
        if (emd_model_set_predict_one(&r->models, m, r->contenders[m].found.fit.parameters, judged,
                                      kind, &table, err))
            goto done;
    models_warn(app, &r->models);
    if (emd_prediction_table_losses(&table, &synthesis, &losses, NULL, err)) {
        emd_error_prefix(err, "%s", judged->file);
        goto done;
    }
    if (emd_candidates_take_losses(&candidates, &losses, judged->file, err))
        goto done;
    status =
        emd_compare(r->count, candidates.items, &set->sampling, &r->emd, cli_context(app), err);
    if (status == 0)
        score_emd(r);
done:
    emd_candidates_free(&candidates);
    emd_loss_table_free(&losses);
    emd_prediction_table_free(&table);
    return status;
}

static int assess_all(cli *app, const criteria_settings *set, const emd_table *rows,
                      const emd_table *test, report *r)
{
    emd_assess_settings settings = set->assess;
    settings.needs = report_needs(r, set);
    settings.test = set->test ? test : NULL;
    emd_progress *progress = cli_progress(app);
    for (size_t i = 0; i < r->models.count; i++) {
        const emd_model *model = r->models.models[i];
        contender *m = report_add(r, model->name, strlen(model->name), &app->err);
        if (!m)
            return -1;
        m->model = model;
        if (emd_assess(model, rows, &settings, &m->found, progress, 1 / (double)r->models.count,
                       &app->err))
            return EMD_FAIL_IN(&app->err, "%s", rows->file);
        if (m->found.scores.of[EMD_RISK].known && check_test(app, r, i, test))
            return -1;
        remark_on_sampling(r, m, rows->rows);
    }
    if (!r->wanted[EMD_EMD] || !(settings.needs & EMD_NEEDS_FIT))
        return 0;
    return compare_by_emd(app, set, set->test && !set->models.in_sample ? test : rows, r);
}

int report_from_models(cli *app, const criteria_settings *set, report *r)
{
    emd_table *rows = NULL, *test = NULL;
    emd_reader *reader = cli_read_table(app, cli_operand(app, 0));
    int status = -1;
    if (!reader || models_parse(app, &set->models, reader, &r->models) ||
        check_priors(app, set, r) ||
        !(rows = emd_model_set_read(&r->models, reader, false, &app->err)))
        goto done;
    if (set->test) {
        reader = cli_read_table(app, set->test);
        if (!reader || !(test = emd_model_set_read(&r->models, reader, false, &app->err)))
            goto done;
    }
    status = assess_all(app, set, rows, test, r);
done:
    emd_table_free(rows);
    emd_table_free(test);
    return status;
}
