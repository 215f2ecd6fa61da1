/* Fitting a set of models, and their predictions. */
#include <emd/model_set.h>

#include "core/context.h"
#include "core/parallel.h"
#include "core/text.h"
#include "model/likelihood.h"

#include <emd/held_out.h>
#include <math.h>
#include <string.h>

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

/* The arrays hold one output after another. */
typedef struct {
    const emd_model *model;
    const double *parameters;
    const emd_table *data;
    double *values, *scales; /* the second is NULL if one scale serves all rows and outputs */
    double scale;            /* that one; NaN if the law has none */
} predicting;

static int check_predictions(void *context, size_t first, size_t count, emd_error *err)
{
    const predicting *job = context;
    const bool may_be_zero = job->model->law.type->allows_zero_scale;
    for (size_t i = first; i < first + count; i++) {
        const double scale = job->scales ? job->scales[i] : 1;
        const bool has_scale = isfinite(scale) && (scale > 0 || (scale == 0 && may_be_zero));
        if (!isfinite(job->values[i]) || !has_scale)
            return EMD_FAIL(
                err, EMD_BAD_DATA, "%s:%zu: model \"%.100s\" has no %s here", file_of(job->data),
                emd_table_line(job->data, i % job->data->rows), job->model->name,
                isfinite(job->values[i]) ? "positive noise scale" : "finite prediction");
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

/* For each output in turn, the values in the column with its name, or with the only name; or NULL.
 */
static const double *join_columns(const emd_table *data, size_t name_count, char *const *names,
                                  emd_prediction_table *table, emd_error *err)
{
    const size_t outputs = emd_prediction_table_outputs(table);
    double *joined = outputs > 1 ? emd_prediction_table_column(table, err) : NULL;
    if (outputs > 1 && !joined)
        return NULL;
    for (size_t k = 0; k < outputs; k++) {
        const emd_column *column = emd_table_column(data, names[k % name_count]);
        if (!column) {
            emd_error_set(err, EMD_BAD_DATA, "%s: no column is named \"%.100s\"", file_of(data),
                          names[k % name_count]);
            return NULL;
        }
        if (!joined)
            return column->values;
        memcpy(joined + k * data->rows, column->values, data->rows * sizeof *joined);
    }
    return joined;
}

static int take_observations(const emd_model_set *set, const emd_table *data,
                             emd_prediction_table *table, emd_error *err)
{
    const emd_model *model = set->models[0];
    const emd_column *groups = set->group ? emd_table_column(data, set->group) : NULL;
    if (set->group && !groups)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: no column is named \"%.100s\"", file_of(data),
                        set->group);
    table->rows = data->rows;
    table->groups = groups ? groups->values : NULL;
    if (emd_prediction_table_name_outputs(table, model->output_count,
                                          (const char *const *)model->outputs, err))
        return -1;
    table->observed = join_columns(data, model->output_count, model->outputs, table, err);
    return table->observed ? 0 : -1;
}

/* Held-out predictions will replace the values, so those need no pass of their own unless the scale
 * varies. A constant scale is that of the first row. */
static int predict(predicting *job, emd_prediction_kind kind, emd_prediction_table *table,
                   emd_error *err)
{
    const emd_model *model = job->model;
    const bool has_scale = emd_law_has_scale(&model->law);
    job->values = emd_prediction_table_column(table, err);
    if (!job->values)
        return -1;
    if (has_scale && (model->scale_varies || model->output_count > 1)) {
        job->scales = emd_prediction_table_column(table, err);
        if (!job->scales)
            return -1;
    } else if (has_scale) {
        emd_table first_row = *job->data;
        first_row.rows = first_row.rows > 0 ? 1 : 0;
        if (emd_model_predict(model, job->parameters, &first_row, job->values, &job->scale, err))
            return -1;
    }
    if (kind == EMD_HOLD_OUT && !job->scales)
        return 0;
    if (emd_model_predict(model, job->parameters, job->data, job->values, job->scales, err))
        return -1;
    return run_blocks(job->data->rows * model->output_count, check_predictions, job, err);
}

/* `*trials` stays NULL if the predictor gives none, which means 1. */
static int find_trials(const predicting *job, emd_prediction_table *table, const double **trials,
                       emd_error *err)
{
    const size_t n = job->data->rows;
    double *values = emd_prediction_table_column(table, err);
    emd_likelihood *likelihood =
        values ? likelihood_open(job->model, all_rows(job->data), FOR_PREDICTIONS, 1, err) : NULL;
    if (!likelihood)
        return -1;
    const emd_block run = likelihood_begin(likelihood, 0, job->parameters, false, 0, n);
    for (size_t first = 0; first < n; first += BLOCK_ROWS)
        for (size_t k = 0; k < job->model->output_count; k++) {
            const emd_law_rows rows = likelihood_predict(likelihood, &run, k, first);
            for (size_t i = 0; i < rows.count; i++)
                values[k * n + first + i] = rows.trials ? rows.trials[i] : 1;
            if (rows.trials)
                *trials = values;
        }
    emd_likelihood_free(likelihood);
    return 0;
}

/* Was the scale free: one for all rows, a factor of them all, or a sigma[OUTPUT] for each output?
 */
static bool has_free_scale(const predicting *job)
{
    const emd_model *model = job->model;
    if (model->output_count == 1 || !job->scales)
        return emd_model_fits_scale(model);
    size_t free_scales = 0;
    for (size_t k = 0; k < model->output_count; k++) {
        char name[256];
        snprintf(name, sizeof name, "sigma[%.200s]", model->outputs[k]);
        for (size_t j = 0; j < model->parameter_count; j++)
            free_scales += strcmp(model->parameters[j].name, name) == 0 &&
                           job->parameters[j] == job->scales[k * job->data->rows];
    }
    return free_scales == model->output_count;
}

/* A minimax fit touches the edges of its support, so rows that it has not seen may fall beyond.
 * Only new data can refute a half-width that was given. */
static bool may_widen_support(const emd_model *model, emd_prediction_kind kind)
{
    bool is_given = true;
    for (size_t j = 0; j < model->parameter_count; j++) {
        const emd_parameter *parameter = &model->parameters[j];
        const bool moves_prediction =
            parameter->role == EMD_LINEAR || parameter->role == EMD_NONLINEAR;
        is_given = is_given && moves_prediction && !parameter->also_moves_scale;
    }
    return model->law.type->has_edges &&
           (kind == EMD_HOLD_OUT || (kind != EMD_IN_SAMPLE && !is_given));
}

static int add_prediction(const predicting *job, emd_prediction_kind kind,
                          emd_prediction_table *table, emd_error *err)
{
    const emd_model *model = job->model;
    emd_prediction prediction = {job->data->rows * model->output_count, job->values, model->loss,
                                 job->scale, .scales = job->scales};
    if (model->law.type->has_trials && find_trials(job, table, &prediction.trials, err))
        return -1;
    if (model->censored) {
        prediction.censored = join_columns(job->data, 1, &model->censored, table, err);
        if (!prediction.censored)
            return -1;
    }
    emd_predicted_model *added = emd_prediction_table_add(table, model->name, err);
    if (!added)
        return -1;
    added->prediction = prediction;
    added->held_out = kind != EMD_IN_SAMPLE;
    added->scale_was_fitted = has_free_scale(job);
    added->refit_scale = added->held_out && added->scale_was_fitted;
    int status = emd_prediction_table_check(table, added, job->data, err);
    if (status && may_widen_support(model, kind)) {
        added->refit_scale = added->scale_was_fitted = added->was_widened = true;
        status = emd_prediction_table_check(table, added, job->data, err);
    }
    if (status == 0)
        return 0;
    if (kind == EMD_HOLD_OUT)
        append_text(err->message, sizeof err->message, ", when the row is held out");
    err->settings = kind == EMD_HOLD_OUT ? "in-sample" : NULL;
    return -1;
}

int emd_model_set_predict_one(emd_model_set *set, size_t index, const double *parameters,
                              const emd_table *data, emd_prediction_kind kind,
                              emd_prediction_table *predictions, emd_error *err)
{
    predicting job = {set->models[index], parameters, data, .scale = NAN};
    if (!parameters)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "model \"%.100s\" has not been fitted",
                        job.model->name);
    if (!predictions->outputs && take_observations(set, data, predictions, err))
        return -1;
    if (predict(&job, kind, predictions, err))
        return -1;
    if (kind == EMD_HOLD_OUT && hold_out(&job, predictions->groups, &set->split_groups[index], err))
        return -1;
    return add_prediction(&job, kind, predictions, err);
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
