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
static int check_test(cli *app, const contender *m, const model_rows *test)
{
    const size_t n = test->data.count;
    double *values = allocate(2 * n, sizeof *values, &app->err);
    const int status =
        values ? models_predict(app, m->model, m->found.fit.parameters, test, values, values + n)
               : -1;
    free(values);
    return status;
}

/* Add a model's predictions of `judged`, which are the rows that it was fitted to or test rows. */
static int add_predictions(cli *app, const criteria_settings *set, const contender *m,
                           const model_rows *judged, emd_prediction_table *table)
{
    const double *parameters = m->found.fit.parameters;
    double *values = emd_prediction_table_column(table, &app->err);
    double *scales = values ? emd_prediction_table_column(table, &app->err) : NULL;
    if (!scales || models_predict(app, m->model, parameters, judged, values, scales))
        return -1;
    const bool held_out = !set->models.in_sample;
    if (held_out && !set->test && models_hold_out(app, m->model, parameters, judged, values))
        return -1;
    emd_predicted_model *added = emd_prediction_table_add(table, m->name, &app->err);
    if (!added)
        return -1;
    added->prediction = (emd_prediction){table->rows, values, m->model->loss, scales[0],
                                         m->model->scale_varies ? scales : NULL};
    added->held_out = held_out;
    added->refit_scale = held_out && m->model->scale_is_fitted;
    return 0;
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

static int compare_by_emd(cli *app, const criteria_settings *set, const model_rows *judged,
                          report *r)
{
    emd_error *err = &app->err;
    emd_prediction_table table = {
        .rows = judged->data.count, .observed = judged->data.observed, .groups = judged->groups};
    const emd_synthesis synthesis = {.count = EMD_DEFAULT_SYNTHETIC_COUNT};
    emd_loss_table losses = {0};
    emd_candidates candidates = {0};
    int status = -1;
    for (size_t m = 0; m < r->count; m++)
        if (add_predictions(app, set, &r->contenders[m], judged, &table))
            goto done;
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

static int assess_all(cli *app, const criteria_settings *set, const model_rows *rows,
                      const model_rows *test, report *r)
{
    emd_assess_settings settings = set->assess;
    settings.needs = report_needs(r, set);
    settings.test = set->test ? &test->data : NULL;
    emd_progress *progress = cli_progress(app);
    for (size_t i = 0; i < r->models.count; i++) {
        const emd_model *model = r->models.models[i];
        contender *m = report_add(r, model->name, strlen(model->name), &app->err);
        if (!m)
            return -1;
        m->model = model;
        if (emd_assess(model, &rows->data, &settings, &m->found, progress,
                       1 / (double)r->models.count, &app->err))
            return EMD_FAIL_IN(&app->err, "%s", rows->file);
        if (m->found.scores.of[EMD_RISK].known && check_test(app, m, test))
            return -1;
        remark_on_sampling(r, m, rows->data.count);
    }
    if (!r->wanted[EMD_EMD] || !(settings.needs & EMD_NEEDS_FIT))
        return 0;
    return compare_by_emd(app, set, set->test && !set->models.in_sample ? test : rows, r);
}

int report_from_models(cli *app, const criteria_settings *set, report *r)
{
    model_rows rows = {0}, test = {0};
    emd_reader *reader = cli_read_table(app, cli_operand(app, 0));
    int status = -1;
    if (!reader || models_parse(app, &set->models, reader, &r->models) ||
        check_priors(app, set, r) || models_read(app, &r->models, reader, false, &rows))
        goto done;
    if (set->test) {
        reader = cli_read_table(app, set->test);
        if (!reader || models_read(app, &r->models, reader, false, &test))
            goto done;
    }
    status = assess_all(app, set, &rows, &test, r);
done:
    model_rows_free(&rows);
    model_rows_free(&test);
    return status;
}
