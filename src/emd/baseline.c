/* The constant prediction that a useful model must beat. */
#include "emd/baseline.h"

#include "core/memory.h"
#include "core/statistics.h"

#include <emd/fit.h>
#include <emd/formula.h>
#include <emd/held_out.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A constant that is fitted to so many rows has a risk of about 1 / SAMPLE_ROWS nats above the
 * least, and seldom more than SAMPLE_EXCESS. */
enum { SAMPLE_ROWS = 4096 };
#define SAMPLE_EXCESS 0.002

typedef struct {
    const emd_prediction_table *table;
    emd_loss loss;
    bool held_out;
    emd_model *model; /* its parameters are the level and, unless it is given, the scale */
    emd_fit fit;
} baseline;

/* On success `job` needs close_baseline(). */
static int open_baseline(baseline *job, const emd_prediction_table *table, emd_error *err)
{
    *job =
        (baseline){table, .loss = table->models[emd_prediction_table_best(table)].prediction.loss};
    for (size_t i = 0; i < table->count; i++)
        job->held_out |= table->models[i].held_out;
    const char *const given = "given";
    const emd_constant common = {given, table->common_scale};
    emd_model_setup setup = {.loss = job->loss};
    if (table->common_scales) {
        setup.column_count = 1;
        setup.columns = &given;
        setup.scale = given;
    } else if (table->common_scale > 0) {
        setup.constant_count = 1;
        setup.constants = &common;
        setup.scale = given;
    }
    job->model = emd_model_parse("constant = level", &setup, err);
    return job->model ? 0 : -1;
}

static void close_baseline(baseline *job)
{
    emd_model_free(job->model);
    emd_fit_free(&job->fit);
}

/* The first column of `data` is the observations. */
static int fit_level(baseline *job, const emd_table *data, emd_error *err)
{
    if (job->model->law.type->is_least_squares)
        job->model->parameters[0].start = mean_of(data->rows, data->columns[0].values);
    emd_fit_free(&job->fit);
    return emd_model_fit(job->model, data, &job->fit, err);
}

/* Fit all the rows, and describe the result in `prediction`, whose values go to `values`. */
static int predict(baseline *job, double *values, emd_prediction *prediction, emd_error *err)
{
    const emd_prediction_table *table = job->table;
    const emd_column columns[] = {{"observed", .values = table->observed},
                                  {"given", .values = table->common_scales}};
    const emd_table data = {.rows = table->rows, .width = 2, .columns = columns};
    *prediction = (emd_prediction){table->rows, values, job->loss,
                                   table->common_scale > 0 ? table->common_scale : NAN,
                                   .scales = table->common_scales};
    if (fit_level(job, &data, err))
        return -1;
    if (!job->held_out)
        return emd_model_predict(job->model, job->fit.parameters, &data, values, NULL, err);
    emd_held_out_report report;
    return emd_model_predict_held_out(job->model, job->fit.parameters, &data, table->groups, values,
                                      &report, err);
}

static const char *free_name(const emd_prediction_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->models[i].name, "constant") == 0)
            return "baseline";
    return "constant";
}

int emd_prediction_table_add_baseline(emd_prediction_table *table, emd_error *err)
{
    baseline job;
    double *values = emd_prediction_table_column(table, err);
    if (!values || open_baseline(&job, table, err))
        return -1;
    emd_prediction prediction;
    const int status = predict(&job, values, &prediction, err);
    close_baseline(&job);
    emd_predicted_model *model =
        status == 0 ? emd_prediction_table_add(table, free_name(table), err) : NULL;
    if (!model)
        return -1;
    model->prediction = prediction;
    model->held_out = job.held_out;
    return 0;
}

static int exact_risk(baseline *job, double *risk, emd_error *err)
{
    const size_t n = job->table->rows;
    double *values = allocate(n, sizeof *values, err);
    if (!values)
        return -1;
    emd_prediction prediction;
    int status = predict(job, values, &prediction, err);
    if (status == 0)
        status = emd_prediction_losses(&prediction, job->table->observed, values, err);
    if (status == 0)
        *risk = mean_of(n, values);
    free(values);
    return status;
}

/* Row i of the sample lies at i / phi modulo 1, phi being the golden ratio, so that it follows no
 * period in the data. */
static int fit_sample(baseline *job, emd_error *err)
{
    const emd_prediction_table *table = job->table;
    double *observed = allocate(2 * (size_t)SAMPLE_ROWS, sizeof *observed, err);
    if (!observed)
        return -1;
    double *scales = observed + SAMPLE_ROWS;
    const size_t count = smaller(table->rows, SAMPLE_ROWS);
    for (size_t i = 0; i < count; i++) {
        const double place = (double)i * 0.6180339887498949;
        const size_t row =
            count == table->rows ? i : (size_t)((place - floor(place)) * (double)table->rows);
        observed[i] = table->observed[row];
        scales[i] = table->common_scales ? table->common_scales[row] : 0;
    }
    const emd_column columns[] = {{"observed", .values = observed}, {"given", .values = scales}};
    const int status =
        fit_level(job, &(emd_table){.rows = count, .width = 2, .columns = columns}, err);
    free(observed);
    return status;
}

/* The risk on all the rows of the level and scale that fit_sample() found. */
static double risk_of_fit(const baseline *job)
{
    enum { BLOCK = 1024 };
    const emd_prediction_table *table = job->table;
    const double scale =
        job->model->parameter_count > 1 ? job->fit.parameters[1] : table->common_scale;
    const emd_law_rows all = {table->rows, table->observed, NULL, table->common_scales,
                              .scale = scale};
    double levels[BLOCK], losses[BLOCK], sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        levels[i] = job->fit.parameters[0];
    for (size_t first = 0; first < all.count; first += BLOCK) {
        emd_law_rows block = emd_law_rows_part(&all, first, smaller(BLOCK, all.count - first));
        block.predicted = levels;
        emd_loss_of_rows(&job->loss, &block, losses);
        sum += (double)block.count * mean_of(block.count, losses);
    }
    return sum / (double)all.count;
}

/* Could a fit to all the rows, or held-out predictions, move the risk past the best model's? */
static bool is_in_doubt(const baseline *job, double risk)
{
    const emd_prediction_table *table = job->table;
    const double best = table->models[emd_prediction_table_best(table)].risk;
    const double excess = SAMPLE_EXCESS * (emd_loss_is_nats(&job->loss) ? 1 : 2 * best);
    if (risk <= best)
        return job->held_out;
    return table->rows > SAMPLE_ROWS && risk < best + excess;
}

int baseline_risk(const emd_prediction_table *table, double *risk, emd_error *err)
{
    baseline job;
    if (open_baseline(&job, table, err))
        return -1;
    int status = fit_sample(&job, err);
    if (status == 0)
        *risk = risk_of_fit(&job);
    if (status == 0 && is_in_doubt(&job, *risk))
        status = exact_risk(&job, risk, err);
    close_baseline(&job);
    if (status == 0 || err->cause != EMD_BAD_DATA)
        return status;
    *risk = NAN;
    return 0;
}
