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

/* The columns that the constant is fitted to. All but the first may have no values. */
enum { OBSERVED, GIVEN_SCALES, TRIALS, CENSORED, COLUMNS };
static const char *const column_names[COLUMNS] = {"observed", "given", "trials", "censored"};

typedef struct {
    const emd_prediction_table *table;
    emd_prediction shape; /* the best model's law, trials and censoring, and any common scale */
    const double *columns[COLUMNS];
    bool held_out;
    emd_model *model; /* its parameters are the level and, if it is to be fitted, the scale */
    emd_fit fit;
} baseline;

static emd_prediction shape_of_baseline(const emd_prediction_table *table)
{
    emd_prediction shape = table->models[emd_prediction_table_best(table)].prediction;
    const emd_law law = emd_loss_law(&shape.loss);
    const bool has_scale = emd_law_has_scale(&law);
    shape.values = NULL;
    shape.scale = has_scale && table->common_scale > 0 ? table->common_scale : NAN;
    shape.scales = has_scale ? table->common_scales : NULL;
    return shape;
}

static void close_baseline(baseline *job)
{
    emd_model_free(job->model);
    emd_fit_free(&job->fit);
}

/* On success `job` needs close_baseline(). */
static int open_baseline(baseline *job, const emd_prediction_table *table, emd_error *err)
{
    const emd_prediction shape = shape_of_baseline(table);
    *job = (baseline){table, shape,
                      .columns = {table->observed, shape.scales, shape.trials, shape.censored}};
    for (size_t i = 0; i < table->count; i++)
        job->held_out |= table->models[i].held_out;
    const emd_constant common = {"common", shape.scale};
    emd_model_setup setup = {COLUMNS, column_names, .loss = shape.loss,
                             .trials = shape.trials ? column_names[TRIALS] : NULL};
    if (shape.scales) {
        setup.scale = column_names[GIVEN_SCALES];
    } else if (!isnan(shape.scale)) {
        setup.constant_count = 1;
        setup.constants = &common;
        setup.scale = common.name;
    }
    job->model = emd_model_parse("constant = level", &setup, err);
    if (!job->model)
        return -1;
    if (shape.censored && emd_model_set_censored(job->model, column_names[CENSORED], err)) {
        close_baseline(job);
        return -1;
    }
    return 0;
}

/* A table of those values, whose columns are kept in `room`. */
static emd_table table_of(size_t rows, const double *const *values, emd_column *room)
{
    for (size_t j = 0; j < COLUMNS; j++)
        room[j] = (emd_column){column_names[j], .values = values[j]};
    return (emd_table){.rows = rows, .width = COLUMNS, .columns = room};
}

/* For least squares and for counts, the search starts at what is as a rule the answer. */
static int fit_level(baseline *job, const emd_table *data, emd_error *err)
{
    const emd_law *law = &job->model->law;
    const double *trials = data->columns[TRIALS].values;
    if (law->type->is_least_squares || emd_law_is_discrete(law))
        job->model->parameters[0].start = mean_of(data->rows, data->columns[OBSERVED].values) /
                                          (trials ? mean_of(data->rows, trials) : 1);
    emd_fit_free(&job->fit);
    return emd_model_fit(job->model, data, &job->fit, err);
}

/* Fit all the rows, and describe the result in `prediction`, whose values go to `values`. */
static int predict(baseline *job, double *values, emd_prediction *prediction, emd_error *err)
{
    const emd_prediction_table *table = job->table;
    emd_column room[COLUMNS];
    const emd_table data = table_of(table->rows, job->columns, room);
    *prediction = job->shape;
    prediction->values = values;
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

static int add_level(emd_prediction_table *table, emd_error *err)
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

/* Fill an empty table with one output, and a stand-in for the best model, whose arrays it shares.
 */
static int take_output(const emd_prediction_table *table, size_t output, emd_prediction_table *one,
                       emd_error *err)
{
    const size_t first = output * table->rows;
    *one = (emd_prediction_table){.rows = table->rows,
                                  .observed = table->observed + first,
                                  .groups = table->groups,
                                  .common_scale = table->common_scale,
                                  .common_scales = table->common_scales};
    emd_predicted_model *model = emd_prediction_table_add(one, "best", err);
    if (!model)
        return -1;
    const emd_predicted_model *best = &table->models[emd_prediction_table_best(table)];
    model->prediction = emd_prediction_table_part(table, &best->prediction, output);
    model->risk = INFINITY;
    for (size_t i = 0; i < table->count; i++)
        model->held_out |= table->models[i].held_out;
    return 0;
}

/* Each output has a level of its own. */
int emd_prediction_table_add_baseline(emd_prediction_table *table, emd_error *err)
{
    if (table->output_count < 2)
        return add_level(table, err);
    double *values = emd_prediction_table_column(table, err);
    bool held_out = false;
    int status = values ? 0 : -1;
    for (size_t k = 0; status == 0 && k < table->output_count; k++) {
        emd_prediction_table one;
        status = take_output(table, k, &one, err) ? -1 : add_level(&one, err);
        if (status == 0) {
            memcpy(values + k * one.rows, one.models[1].prediction.values,
                   one.rows * sizeof *values);
            held_out = one.models[1].held_out;
        }
        emd_prediction_table_free(&one);
    }
    const emd_prediction shape = shape_of_baseline(table);
    emd_predicted_model *model =
        status == 0 ? emd_prediction_table_add(table, free_name(table), err) : NULL;
    if (!model)
        return -1;
    model->prediction = shape;
    model->prediction.values = values;
    model->held_out = held_out;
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
    const size_t rows = job->table->rows, count = smaller(rows, SAMPLE_ROWS);
    double *values = allocate(COLUMNS * count, sizeof *values, err);
    if (!values)
        return -1;
    const double *sample[COLUMNS] = {NULL};
    for (size_t j = 0; j < COLUMNS; j++) {
        if (!job->columns[j])
            continue;
        sample[j] = values + j * count;
        for (size_t i = 0; i < count; i++) {
            const double place = (double)i * 0.6180339887498949;
            const size_t row = count == rows ? i : (size_t)((place - floor(place)) * (double)rows);
            values[j * count + i] = job->columns[j][row];
        }
    }
    emd_column room[COLUMNS];
    const emd_table data = table_of(count, sample, room);
    const int status = fit_level(job, &data, err);
    free(values);
    return status;
}

/* The risk on all the rows of the level and scale that fit_sample() found. */
static double risk_of_fit(const baseline *job)
{
    enum { BLOCK = 1024 };
    emd_law_rows all = emd_prediction_rows(&job->shape, job->table->observed);
    if (job->model->parameter_count > 1)
        all.scale = job->fit.parameters[1];
    double levels[BLOCK], losses[BLOCK], sum = 0;
    for (size_t i = 0; i < BLOCK; i++)
        levels[i] = job->fit.parameters[0];
    for (size_t first = 0; first < all.count; first += BLOCK) {
        emd_law_rows block = emd_law_rows_part(&all, first, smaller(BLOCK, all.count - first));
        block.predicted = levels;
        emd_loss_of_rows(&job->shape.loss, &block, losses);
        sum += (double)block.count * mean_of(block.count, losses);
    }
    return sum / (double)all.count;
}

/* Could a fit to all the rows, or held-out predictions, move the risk past the best model's? */
static bool is_in_doubt(const baseline *job, double risk)
{
    const emd_prediction_table *table = job->table;
    const double best = table->models[emd_prediction_table_best(table)].risk;
    const double excess = SAMPLE_EXCESS * (emd_loss_is_nats(&job->shape.loss) ? 1 : 2 * best);
    if (!isfinite(risk)) /* the sample missed a rare event, or an extreme of uniform noise */
        return true;
    if (risk <= best)
        return job->held_out;
    return table->rows > SAMPLE_ROWS && risk < best + excess;
}

static int risk_of_level(const emd_prediction_table *table, double *risk, emd_error *err)
{
    baseline job;
    if (open_baseline(&job, table, err))
        return -1;
    int status = fit_sample(&job, err);
    *risk = status == 0 ? risk_of_fit(&job) : NAN;
    if ((status == 0 || err->cause == EMD_BAD_DATA) && is_in_doubt(&job, *risk))
        status = exact_risk(&job, risk, err);
    close_baseline(&job);
    if (status == 0 || err->cause != EMD_BAD_DATA)
        return status;
    *risk = NAN;
    return 0;
}

int baseline_risk(const emd_prediction_table *table, double *risk, emd_error *err)
{
    if (table->output_count < 2)
        return risk_of_level(table, risk, err);
    int status = 0;
    *risk = 0;
    for (size_t k = 0; status == 0 && k < table->output_count; k++) {
        emd_prediction_table one;
        double term = NAN;
        status = take_output(table, k, &one, err) ? -1 : risk_of_level(&one, &term, err);
        *risk += term;
        emd_prediction_table_free(&one);
    }
    return status;
}
