/* The paragraph of methods: all that a reader needs to repeat an analysis. */
#include "study/analysis.h"

#include <emd/version.h>
#include <gsl/gsl_version.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static void describe_model(const emd_analysis *analysis, size_t m, prose *out)
{
    const emd_loss *loss = &analysis->predictions.models[m].prediction.loss;
    const char *text = analysis->set ? analysis->set->texts[m] : model_name(analysis, m);
    const char *clauses = strchr(text, ';'), *law = emd_loss_names[loss->kind];
    prose_add(out, "\"%s\"", text);
    if (loss->kind == EMD_STUDENT)
        prose_add(out, " (%s loss, %g degrees of freedom)", law, loss->df);
    else if (!clauses || !strstr(clauses, law))
        prose_add(out, " (%s loss)", law);
}

static void describe_list(const char *label, emd_text_list list, prose *out)
{
    for (size_t i = 0; i < list.count; i++)
        prose_add(out, "%s%s%s", i ? ", " : label, list.items[i], i + 1 < list.count ? "" : ".");
}

static void describe_request(const emd_model_request *request, prose *out)
{
    if (request->scale)
        prose_add(out, " The noise scale was %s unless a model gave its own.", request->scale);
    if (request->trials)
        prose_add(out, " The number of trials was %s.", request->trials);
    if (request->censored)
        prose_add(out, " Rows with %s = 1 were right-censored.", request->censored);
    describe_list(" Fixed values: ", request->fixed, out);
    describe_list(" Bounds: ", request->bounds, out);
    describe_list(" Starting values: ", request->starts, out);
}

static void describe_fitting(const emd_analysis *analysis, prose *out)
{
    const emd_model_set *set = analysis->set;
    prose_add(out, " Each was fitted by maximum likelihood, and scored on ");
    if (analysis->settings.in_sample)
        prose_add(out, "the rows that it was fitted to.");
    else if (set->group)
        prose_add(out, "predictions that left out one %s at a time.", set->group);
    else
        prose_add(out, "leave-one-out predictions.");
    if (analysis->settings.request)
        describe_request(analysis->settings.request, out);
    for (size_t i = 0; i < analysis->failure_count; i++)
        prose_add(out, " The model \"%s\" could not be fitted and scored, and was left out.",
                  analysis->failures[i].name);
}

static void describe_choice(const emd_analysis *analysis, prose *out)
{
    static const char *const reasons[] = {
        [EMD_C_GIVEN] = "chosen beforehand",
        [EMD_C_RECOMMENDED] = "the smallest value that calibration supported",
        [EMD_C_DEFAULT] = "the larger of the default and the calibrated value",
        [EMD_C_NOT_SHOWN] = "the default",
        [EMD_C_UNCALIBRATED] = "the default"};
    const emd_advice *advice = &analysis->panels.advice;
    prose_add(out, " The sensitivity was c = ");
    name_c(analysis->c, out);
    prose_add(out, ", %s.", reasons[analysis->reason]);
    if (analysis->panels.count == 0) {
        prose_add(out, " It was not calibrated.");
        return;
    }
    prose_add(out,
              " Calibration used %zu experiments for each rival of the best model, simulated from "
              "blends of the two models' predictions with noise like the best model's residuals",
              experiment_count(analysis));
    if (analysis->settings.vary)
        prose_add(out, " and with %s", analysis->settings.vary);
    prose_add(out, "; they showed at most 5%% of rejections to be wrong for ");
    if (isnan(advice->c))
        prose_add(out, "no c");
    else
        name_safe_values(&analysis->panels, out);
    prose_add(out, ".");
}

static const char *pairing_of(const emd_analysis *analysis)
{
    if (analysis->predictions.groups)
        return "with groups as the independent units";
    return analysis->settings.independent ? "with rows as the independent units"
                                          : "paired by row and allowing for autocorrelation";
}

void describe_methods(emd_analysis *analysis, prose *out)
{
    const emd_prediction_table *table = &analysis->predictions;
    const emd_comparison *comparison = analysis->judgement.comparisons;
    prose_add(out, "We compared the %s ", analysis->set ? "models" : "predictions of");
    for (size_t m = 0; m < table->count; m++) {
        prose_add(out, "%s", list_joint(m, table->count));
        describe_model(analysis, m, out);
    }
    prose_add(out, " on %zu observations", table->rows);
    name_outputs_of(analysis, out);
    prose_add(out, ".");
    if (analysis->set)
        describe_fitting(analysis, out);
    prose_add(
        out,
        " We used the empirical model discrepancy (EMD) criterion of René and Longtin (Nature "
        "Communications, 2025, doi:10.1038/s41467-025-64658-7), as computed by emd %s with "
        "GSL %s, from %zu quantile paths per model and the seed %" PRIu64 ".",
        emd_version(), gsl_version, comparison->paths, analysis->seed);
    if (comparison->unit != 1)
        prose_add(out, " Losses were taken in units of %.4g.", comparison->unit);
    prose_add(out,
              " A model was rejected if another had the lower risk with probability B >= %g, and a "
              "mean loss that was lower beyond Student's two-sided 95%% bound, %s.",
              analysis->judgement.threshold, pairing_of(analysis));
    describe_choice(analysis, out);
    analysis->methods = prose_take(out);
}
