#include "check.h"

#include <emd/report.h>

static emd_error err;

static emd_report *report_on_puromycin(emd_model_set *models, const emd_report_settings *settings,
                                       emd_context *context)
{
    const char *const formulas[] = {"saturating = Vm*conc/(K + conc)", "proportional = b*conc"};
    const char *const priors[] = {"Vm=uniform(0,500)", "K=loguniform(0.001,10)",
                                  "b=uniform(0,1000)", "sigma=loguniform(1,500)"};
    const emd_model_request request = {
        .models = {2, formulas}, .observed = "rate", .priors = {4, priors}};
    emd_table *data =
        emd_model_set_load(models, &request, TEST_DATA "../../share/examples/puromycin.csv", &err);
    cr_assert(data, "%s", err.message);
    emd_report *report = emd_report_on_models(models, data, NULL, settings, context, &err);
    emd_table_free(data);
    return report;
}

typedef struct {
    double done, limit;
} watcher;

static bool go_on(void *data, double done)
{
    watcher *w = data;
    w->done = done;
    return done < w->limit;
}

/* The AIC is that of R's nls() and lm(). */
Test(report, goes_from_formulas_to_a_verdict)
{
    watcher w = {.limit = INFINITY};
    emd_model_set models = {0};
    emd_report *report = report_on_puromycin(
        &models, NULL, &(emd_context){.seed = 1, .threads = 1, .progress = go_on, .data = &w});
    cr_assert(report, "%s", err.message);
    const emd_criterion *aic = emd_criterion_named("aic");
    assert_near(emd_report_value(report, aic, 0).value, 95.270969, 1e-5);
    assert_near(emd_report_value(report, aic, 1).value, 143.753713, 1e-5);
    assert_near(emd_report_ratio(report, aic, 0, 1).value, (143.753713 - 95.270969) / 2 / M_LN10,
                1e-5);
    const emd_ranking by_loo = emd_report_ranking(report, emd_criterion_named("elpd_loo"));
    cr_assert(by_loo.decided && by_loo.best == 0 && by_loo.ratio.value > 2 * by_loo.ratio.se);
    cr_assert(!emd_report_value(report, emd_criterion_named("risk"), 0).known);
    cr_assert(report->remarks[0].kind == EMD_REMARK_NO_TEST);
    cr_assert(report->emd.verdicts[0].outcome == EMD_KEPT);
    assert_near(w.done, 1, 1e-9);
    emd_report_free(report);
    emd_model_set_free(&models);
}

/* These fall in the prior mean, nested sampling, the pointwise values and EMD. */
Test(report, stops_where_it_is_cancelled)
{
    const double limits[] = {0.001, 0.25, 0.34, 0.95};
    emd_report_settings settings = emd_report_defaults();
    settings.assess.by_prior_mean = true;
    settings.assess.live_points = 64;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        watcher w = {.limit = limits[i]};
        emd_model_set models = {0};
        cr_assert(!report_on_puromycin(
            &models, &settings,
            &(emd_context){.seed = 1, .threads = 2, .progress = go_on, .data = &w}));
        cr_assert(err.cause == EMD_CANCELLED && w.done < limits[i] + 0.1);
        emd_model_set_free(&models);
    }
}

Test(report, refuses_an_unknown_criterion)
{
    const emd_report_settings settings = {.only_count = 1, .only = (const char *[]){"aicd"}};
    cr_assert(!emd_report_new(&settings, &err) && err.cause == EMD_BAD_ARGUMENT);
}
