/* The fits and predictions of an analysis, which goes on without the models that fail. */
#include "study/analysis.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

/* Give the table's last model a copy of its in-sample predictions. */
static int keep_fitted(emd_prediction_table *table, const emd_prediction *fitted, emd_error *err)
{
    double *values = emd_prediction_table_column(table, err);
    if (!values)
        return -1;
    memcpy(values, fitted->values, fitted->count * sizeof *values);
    table->models[table->count - 1].fitted = values;
    return 0;
}

static int fit_and_predict(emd_analysis *analysis, emd_model_set *set, size_t m, emd_error *err)
{
    const emd_table *data = analysis->data;
    const emd_prediction_kind kind = analysis->settings.in_sample ? EMD_IN_SAMPLE : EMD_HOLD_OUT;
    emd_prediction_table *judged = &analysis->predictions, fitted = {0};
    emd_fit *fit = &set->fits[m];
    int status = -1;
    emd_fit_free(fit);
    if (emd_model_fit(set->models[m], data, fit, err))
        goto done;
    if (emd_model_set_predict_one(set, m, fit->parameters, data, EMD_IN_SAMPLE, &fitted, err))
        goto done;
    if (emd_model_set_predict_one(set, m, fit->parameters, data, kind, judged, err))
        goto done;
    judged->models[m].has_parameters = true;
    judged->models[m].parameter_count = set->models[m]->parameter_count;
    status = keep_fitted(judged, &fitted.models->prediction, err);
done:
    emd_prediction_table_free(&fitted);
    return status;
}

/* Move the model to the failures, with the cause that is in `err`. */
static int leave_out(emd_analysis *analysis, emd_model_set *set, size_t m, emd_error *err)
{
    emd_failed_model *failure = &analysis->failures[analysis->failure_count++];
    failure->cause = *err;
    failure->name = copy_text(set->models[m]->name, strlen(set->models[m]->name), err);
    if (!failure->name)
        return -1;
    emd_prediction_table *judged = &analysis->predictions;
    if (judged->count > m) /* its predictions were added, and then refused */
        free(judged->models[--judged->count].name);
    emd_model_set_remove(set, m);
    return 0;
}

int analysis_fit(emd_analysis *analysis, emd_model_set *set, emd_context *context, emd_error *err)
{
    const size_t given = set->count;
    if (given == 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "there is no model to compare");
    analysis->failures = allocate(given, sizeof *analysis->failures, err);
    if (!analysis->failures)
        return -1;
    for (size_t m = 0; m < set->count;) {
        if (fit_and_predict(analysis, set, m, err) == 0)
            m++;
        else if (err->cause != EMD_BAD_DATA || leave_out(analysis, set, m, err))
            return -1;
        if (emd_context_advance(context, 1 / (double)given, err))
            return -1;
    }
    if (set->count > 0)
        return 0;
    *err = analysis->failures->cause;
    return given > 1 ? EMD_FAIL_IN(err, "no model could be fitted") : -1;
}
