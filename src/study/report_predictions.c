/* A report on predictions that were made elsewhere. */
#include "study/report.h"

#include "core/context.h"

#include <string.h>

/* The loss that is minus the log density of the same law. */
static emd_loss_kind likelihood_of(emd_loss_kind kind)
{
    if (kind == EMD_SQUARED)
        return EMD_GAUSSIAN;
    return kind == EMD_ABSOLUTE ? EMD_LAPLACE : kind;
}

/* Fill an empty table with the in-sample predictions of another, whose arrays it shares. */
static int take_fitted(const emd_prediction_table *table, emd_prediction_table *fitted,
                       emd_error *err)
{
    fitted->rows = table->rows;
    fitted->observed = table->observed;
    if (emd_prediction_table_name_outputs(fitted, table->output_count,
                                          (const char *const *)table->outputs, err))
        return -1;
    for (const emd_predicted_model *m = table->models; m < table->models + table->count; m++) {
        emd_predicted_model *copy = emd_prediction_table_add(fitted, m->name, err);
        if (!copy)
            return -1;
        copy->prediction = m->prediction;
        copy->prediction.loss.kind = likelihood_of(m->prediction.loss.kind);
        if (m->fitted)
            copy->prediction.values = m->fitted;
    }
    return 0;
}

static int find_likelihoods(emd_report *r, const emd_prediction_table *table, emd_error *err)
{
    emd_prediction_table fitted = {0};
    emd_loss_table losses = {0};
    int status = take_fitted(table, &fitted, err);
    if (status == 0)
        status = emd_prediction_table_losses(&fitted, &(emd_synthesis){0}, &losses, NULL, err);
    for (size_t m = 0; status == 0 && m < table->count; m++) {
        r->models[m].fit.log_likelihood = -fitted.models[m].risk * (double)table->rows;
        if (table->models[m].fitted || !table->models[m].held_out)
            r->models[m].has |= EMD_NEEDS_FIT;
    }
    emd_loss_table_free(&losses);
    emd_prediction_table_free(&fitted);
    return status;
}

/* The assessments take over the losses. */
static int find_risks(emd_report *r, emd_prediction_table *judged, emd_error *err)
{
    emd_loss_table losses = {0};
    const int status = emd_prediction_table_losses(judged, &(emd_synthesis){0}, &losses, NULL, err);
    for (size_t m = 0; status == 0 && m < judged->count; m++) {
        emd_losses *observed = &losses.models[m].sets[EMD_OBSERVED];
        r->models[m].test_count = observed->count;
        r->models[m].test_losses = observed->values;
        r->models[m].has |= EMD_NEEDS_TEST;
        *observed = (emd_losses){0};
    }
    emd_loss_table_free(&losses);
    return status;
}

static int add_models(emd_report *r, const emd_prediction_table *table, emd_error *err)
{
    for (const emd_predicted_model *m = table->models; m < table->models + table->count; m++) {
        emd_assessment *added = report_add(r, m->name, err);
        if (!added)
            return -1;
        added->observations = table->rows;
        added->parameter_count = m->parameter_count;
        added->has = m->has_parameters ? EMD_NEEDS_COUNT : 0;
    }
    return 0;
}

static void remark_on_predictions(emd_report *r, const emd_prediction_table *table, bool has_test)
{
    size_t uncounted = 0, in_sample = 0;
    while (uncounted < table->count && table->models[uncounted].has_parameters)
        uncounted++;
    while (in_sample < table->count && table->models[in_sample].held_out)
        in_sample++;
    if (r->needs & EMD_NEEDS_COUNT && uncounted < table->count) {
        emd_report_remark(r, true,
                          "Skipped AIC, AICc and BIC, which need the numbers of parameters");
        report_classify(r, EMD_REMARK_NO_COUNT, uncounted);
    }
    if (r->needs & (EMD_NEEDS_TEST | EMD_NEEDS_EMD) && !has_test && in_sample < table->count)
        emd_report_remark(r, false,
                          "The risk and EMD take the predictions of %s as they are, which flatters "
                          "a model that was fitted to these rows.",
                          table->models[in_sample].name);
}

static int check_test(const emd_prediction_table *table, const emd_prediction_table *test,
                      emd_error *err)
{
    bool is_alike = test->count == table->count;
    for (size_t m = 0; is_alike && m < table->count; m++)
        is_alike = strcmp(test->models[m].name, table->models[m].name) == 0 &&
                   test->models[m].prediction.loss.kind == table->models[m].prediction.loss.kind;
    if (!is_alike)
        return EMD_FAIL_FOR("models loss", err, EMD_BAD_DATA,
                            "the test rows must have the same models, in the same order and with "
                            "the same losses");
    return 0;
}

static int assess_predictions(emd_report *r, emd_prediction_table *table,
                              emd_prediction_table *test, emd_context *context, emd_error *err)
{
    if ((test && check_test(table, test, err)) || add_models(r, table, err))
        return -1;
    remark_on_predictions(r, table, test != NULL);
    if (r->needs & EMD_NEEDS_FIT && find_likelihoods(r, table, err))
        return -1;
    if (r->needs & EMD_NEEDS_TEST && find_risks(r, test ? test : table, err))
        return -1;
    if (!(r->needs & EMD_NEEDS_EMD))
        return 0;
    return report_judge(r, test && !r->settings.in_sample ? test : table, context, err);
}

emd_report *emd_report_on_predictions(emd_prediction_table *table, emd_prediction_table *test,
                                      const emd_report_settings *settings, emd_context *context,
                                      emd_error *err)
{
    USE_THREADS_OF(context);
    emd_report *report = emd_report_new(settings, err);
    if (report && assess_predictions(report, table, test, context, err) == 0 &&
        emd_report_conclude(report, context, err) == 0)
        return report;
    emd_report_free(report);
    return NULL;
}
