/* A report on models and data. This is where the classical criteria and EMD meet. */
#include "study/report.h"

#include "core/context.h"
#include "criteria/scores.h"
#include "emd/measure.h"

#include <emd/formula.h>
#include <emd/number.h>
#include <math.h>

/* About how much of the time goes on EMD, if there is sampling to do as well. */
#define JUDGING_SHARE 0.1

static void remark_on_skipped(emd_report *r, const emd_model_set *set, bool has_test)
{
    for (size_t m = 0; r->needs & EMD_NEEDS_PRIORS && m < set->count; m++) {
        const emd_parameter *lacking = emd_missing_prior(set->models[m]);
        if (!lacking)
            continue;
        emd_report_remark(r, true, "%s: skipped the evidence, DIC, WAIC and LOO: %s has no prior",
                          set->models[m]->name, lacking->name);
        report_classify(r, EMD_REMARK_NO_PRIOR, m);
    }
    if (r->needs & EMD_NEEDS_TEST && !has_test) {
        emd_report_remark(r, false, "Skipped risk and elpd_test, which need held-out data");
        report_classify(r, EMD_REMARK_NO_TEST, 0);
    }
}

static void remark_on_prior(emd_report *r, const char *name, const emd_parameter *parameter,
                            const emd_parameter_summary *found)
{
    static const char *const places[] = {[EMD_AGAINST_EDGE] = "against the edge of",
                                         [EMD_IN_FAR_TAIL] = "far in the tail of",
                                         [EMD_OUTSIDE_PRIOR] = "outside"};
    char prior[EMD_DISTRIBUTION_SIZE];
    emd_distribution_format(&found->prior, prior);
    if (found->prior.a != parameter->prior.a || found->prior.b != parameter->prior.b)
        emd_report_remark(r, true,
                          "%s: the default prior excludes the best fit, %s = %.6g, so it was "
                          "widened to %s",
                          name, parameter->name, found->best, prior);
    if (found->place != EMD_WITHIN_PRIOR)
        emd_report_remark(r, true,
                          "warning: %s: the best fit, %s = %.6g, lies %s the prior %s, which "
                          "therefore sways the evidence",
                          name, parameter->name, found->best, places[found->place], prior);
}

static void remark_on_sampling(emd_report *r, size_t m)
{
    const emd_assessment *found = &r->models[m];
    const char *name = r->names[m];
    if (found->points.draws)
        emd_report_remark(r, false, "%s: %zu draws, %zu observations", name, found->points.draws,
                          found->observations);
    for (size_t j = 0; found->has & EMD_NEEDS_EVIDENCE && j < found->parameter_count; j++)
        remark_on_prior(r, name, &found->model->parameters[j], &found->parameters[j]);
    if (emd_model_failed_solutions(found->model) > 0)
        emd_report_remark(r, true,
                          "%s: solutions that blew up or ran out of steps, and so had no "
                          "likelihood: %zu",
                          name, emd_model_failed_solutions(found->model));
    if (found->undefined_share > 0)
        emd_report_remark(r, true,
                          "warning: %s: the model is undefined, or the data impossible, on about "
                          "%.2g%% of the prior, where the likelihood counts as 0",
                          name, fmin(100 * found->undefined_share, 99));
    if (found->mixed_poorly) {
        emd_report_remark(
            r, true,
            "warning: %s: nested sampling moved slowly through this posterior, so the "
            "evidence's error may be understated",
            name);
        report_classify(r, EMD_REMARK_SLOW_MIXING, m);
    }
    if (found->prior_mean.draws && !found->prior_mean.converged) {
        emd_report_remark(
            r, true,
            "warning: %s: the prior mean has not converged: after %zu draws its relative "
            "error is %.2g, and may be far more",
            name, found->prior_mean.draws, found->prior_mean.error);
        report_classify(r, EMD_REMARK_NOT_CONVERGED, m);
    }
}

/* A test row where the fitted model is undefined is an error that gives its line. */
static int check_test(emd_model_set *set, size_t m, const emd_fit *fit, const emd_table *test,
                      emd_error *err)
{
    emd_prediction_table predictions = {0};
    const int status =
        emd_model_set_predict_one(set, m, fit->parameters, test, EMD_NEW_ROWS, &predictions, err);
    emd_prediction_table_free(&predictions);
    return status;
}

static int fail_in(const emd_table *table, emd_error *err)
{
    return table->file ? EMD_FAIL_IN(err, "%s", table->file) : -1;
}

static int check_measures(const emd_model_set *set, emd_error *err)
{
    emd_model *const *models = set->models;
    for (size_t m = 1; m < set->count; m++)
        if (check_comparable(models[0]->name, measure_of(models[0]->loss.kind), models[m]->name,
                             measure_of(models[m]->loss.kind), err))
            return -1;
    return 0;
}

static int assess_models(emd_report *r, emd_model_set *set, const emd_table *data,
                         const emd_table *test, emd_context *context, emd_error *err)
{
    for (size_t m = 0; m < set->count; m++) {
        emd_context step = emd_context_step(context, 1 / (double)set->count);
        emd_assessment *found = report_add(r, set->models[m]->name, err);
        if (!found)
            return -1;
        if (emd_assess(set->models[m], data, test, r->needs, &r->settings.assess, found, &step,
                       err))
            return fail_in(data, err);
        if (found->test_losses && check_test(set, m, &found->fit, test, err))
            return -1;
        remark_on_sampling(r, m);
    }
    return 0;
}

static void take_mean_risks(emd_report *r)
{
    const emd_comparison *comparison = r->emd.comparisons;
    const size_t paths = comparison->paths;
    bool any_bound = false;
    for (size_t m = 0; m < r->count; m++) {
        const emd_estimate sum = estimate_sum(paths, comparison->risks + m * paths, NULL);
        r->models[m].mean_r =
            (emd_estimate){true, sum.value / (double)paths, sum.se / sqrt((double)paths)};
        r->models[m].has |= EMD_NEEDS_EMD;
        for (size_t other = 0; other < m; other++) {
            bool is_bound;
            emd_log10_odds(comparison->contests[m * r->count + other].b, paths, &is_bound);
            any_bound |= is_bound;
        }
    }
    if (any_bound)
        emd_report_remark(r, false,
                          "An emd ratio of %.3g either way is a bound: no risks overlapped.",
                          emd_log10_odds(1, paths, &any_bound));
}

int report_judge(emd_report *report, emd_prediction_table *predictions, emd_context *context,
                 emd_error *err)
{
    const emd_judging judging = {
        .c_count = 1, .c = &report->settings.c, .paths = report->settings.paths};
    if (emd_judge_predictions(&report->emd, predictions, &judging, context, err))
        return -1;
    take_mean_risks(report);
    return 0;
}

static void remark_on_finding(void *report, const emd_finding *finding)
{
    emd_report_remark(report, true, "%s", finding->text);
}

static int judge_by_emd(emd_report *r, emd_model_set *set, const emd_table *data,
                        const emd_table *test, emd_context *context, emd_error *err)
{
    const emd_prediction_kind unseen = test ? EMD_NEW_ROWS : EMD_HOLD_OUT;
    const emd_prediction_kind kind = r->settings.in_sample ? EMD_IN_SAMPLE : unseen;
    const emd_table *rows = kind == EMD_NEW_ROWS ? test : data;
    emd_prediction_table predictions = {0};
    int status = -1;
    for (size_t m = 0; m < r->count; m++) {
        if (emd_model_set_predict_one(set, m, r->models[m].fit.parameters, rows, kind, &predictions,
                                      err))
            goto done;
        const size_t split = kind == EMD_HOLD_OUT ? set->split_groups[m] : 0;
        if (split > 0)
            emd_report_remark(
                r, true,
                "model \"%s\": in %zu group%s, which a parameter belongs to, rows were held out "
                "one at a time",
                r->names[m], split, split == 1 ? "" : "s");
    }
    emd_find_widened(&predictions, &(emd_listener){remark_on_finding, r});
    status = report_judge(r, &predictions, context, err) ? fail_in(rows, err) : 0;
done:
    emd_prediction_table_free(&predictions);
    return status;
}

emd_report *emd_report_on_models(emd_model_set *models, const emd_table *data,
                                 const emd_table *test, const emd_report_settings *settings,
                                 emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    emd_report *report = emd_report_new(settings, err);
    if (!report)
        return NULL;
    const bool by_emd = report->needs & EMD_NEEDS_EMD && models->count > 0;
    emd_context assessing = emd_context_step(context, by_emd ? 1 - JUDGING_SHARE : 1);
    emd_context judging = emd_context_step(context, JUDGING_SHARE);
    remark_on_skipped(report, models, test != NULL);
    if (check_measures(models, err) || assess_models(report, models, data, test, &assessing, err))
        goto failed;
    if (by_emd && judge_by_emd(report, models, data, test, &judging, err))
        goto failed;
    if (emd_report_conclude(report, context, err))
        goto failed;
    return report;
failed:
    emd_report_free(report);
    return NULL;
}
