/* Fitting a set of models, and their predictions. */
#include <emd/model_set.h>

#include "core/context.h"
#include "core/parallel.h"
#include "core/text.h"

#include <emd/held_out.h>
#include <math.h>

static const char *file_of(const emd_table *data)
{
    return data->file ? data->file : "data";
}

int emd_model_set_fit(emd_model_set *set, const emd_table *data, emd_context *context,
                      emd_error *err)
{
    USE_THREADS_OF(context);
    for (size_t m = 0; m < set->count; m++) {
        emd_fit_free(&set->fits[m]);
        if (emd_model_fit(set->models[m], data, &set->fits[m], err))
            return EMD_FAIL_IN(err, "%s", file_of(data));
        if (emd_context_advance(context, 1 / (double)set->count, err))
            return -1;
    }
    return 0;
}

typedef struct {
    const emd_model *model;
    const double *parameters;
    const emd_table *data;
    double *values, *scales; /* the second is NULL if the scale is constant */
} predicting;

static int check_predictions(void *context, size_t first, size_t count, emd_error *err)
{
    const predicting *job = context;
    for (size_t i = first; i < first + count; i++) {
        const bool has_scale = !job->scales || (job->scales[i] > 0 && isfinite(job->scales[i]));
        if (!isfinite(job->values[i]) || !has_scale)
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: model \"%.100s\" has no %s here",
                            file_of(job->data), emd_table_line(job->data, i), job->model->name,
                            isfinite(job->values[i]) ? "positive noise scale"
                                                     : "finite prediction");
    }
    return 0;
}

static int hold_out(const predicting *job, const double *groups, size_t *split_groups,
                    emd_error *err)
{
    const emd_table *data = job->data;
    emd_held_out_report report;
    const int status = emd_model_predict_held_out(job->model, job->parameters, data, groups,
                                                  job->values, &report, err);
    *split_groups = report.split_groups;
    if (status == 0 || report.failed_row == data->rows)
        return status;
    append_text(err->message, sizeof err->message, "; in-sample predictions avoid this");
    emd_error_prefix(err, "%s:%zu", file_of(data), emd_table_line(data, report.failed_row));
    err->settings = "in-sample";
    return -1;
}

static int take_observations(const emd_model_set *set, const emd_table *data,
                             emd_prediction_table *predictions, emd_error *err)
{
    const emd_column *observed = emd_table_column(data, set->observed);
    const emd_column *groups = set->group ? emd_table_column(data, set->group) : NULL;
    if (!observed || (set->group && !groups))
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: no column is named \"%.100s\"", file_of(data),
                        observed ? set->group : set->observed);
    predictions->rows = data->rows;
    predictions->observed = observed->values;
    predictions->groups = groups ? groups->values : NULL;
    return 0;
}

/* Fill in the arrays, and the scale of the first row. Held-out predictions will replace the
 * values, so they need no pass of their own unless the scale varies. */
static int predict(predicting *job, emd_prediction_kind kind, double *scale, emd_error *err)
{
    emd_table first_row = *job->data;
    first_row.rows = first_row.rows > 0 ? 1 : 0;
    if (emd_model_predict(job->model, job->parameters, &first_row, job->values, scale, err))
        return -1;
    if (kind == EMD_HOLD_OUT && !job->scales)
        return 0;
    if (emd_model_predict(job->model, job->parameters, job->data, job->values, job->scales, err))
        return -1;
    return run_blocks(job->data->rows, check_predictions, job, err);
}

int emd_model_set_predict_one(emd_model_set *set, size_t index, const double *parameters,
                              const emd_table *data, emd_prediction_kind kind,
                              emd_prediction_table *predictions, emd_error *err)
{
    const emd_model *model = set->models[index];
    if (!parameters)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "model \"%.100s\" has not been fitted", model->name);
    if (take_observations(set, data, predictions, err))
        return -1;
    predicting job = {model, parameters, data,
                      .values = emd_prediction_table_column(predictions, err)};
    if (!job.values)
        return -1;
    if (model->scale_varies && !(job.scales = emd_prediction_table_column(predictions, err)))
        return -1;
    double scale = NAN;
    if (predict(&job, kind, &scale, err))
        return -1;
    if (kind == EMD_HOLD_OUT && hold_out(&job, predictions->groups, &set->split_groups[index], err))
        return -1;
    emd_predicted_model *added = emd_prediction_table_add(predictions, model->name, err);
    if (!added)
        return -1;
    added->prediction =
        (emd_prediction){data->rows, job.values, model->loss, scale, .scales = job.scales};
    added->held_out = kind != EMD_IN_SAMPLE;
    added->refit_scale = added->held_out && emd_model_fits_scale(model);
    return 0;
}

int emd_model_set_predict(emd_model_set *set, const emd_table *data, emd_prediction_kind kind,
                          emd_prediction_table *predictions, emd_error *err)
{
    for (size_t m = 0; m < set->count; m++)
        if (emd_model_set_predict_one(set, m, set->fits[m].parameters, data, kind, predictions,
                                      err))
            return -1;
    return 0;
}
