/* Leaving out rows or groups: a step where that is trusted, and a refit where it is not. */
#include <emd/held_out.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "model/influence.h"
#include "model/link.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Refits of this many rows in all are worth threads. */
enum { THREADED_REFIT_ROWS = 30000 };

/* A refit that moves the logarithm or log odds of a prediction further has found no maximum. */
#define RUNAWAY_MOVE 12

/* Consecutive rows that are left out together. */
typedef struct {
    size_t first, count;
    step_outcome outcome;
    bool ran_away; /* its refit did, for the predictions that are now NaN */
} fold;

typedef struct {
    const emd_model *model;
    const double *parameters;
    selection part;      /* with each group's rows together */
    double *predictions; /* in that order; NaN where there is none yet */
    emd_held_out_report *report;
    influence influence;
    size_t fold_count, fold_capacity;
    fold *folds;
} holding_out;

static int add_fold(holding_out *job, size_t first, size_t count, emd_error *err)
{
    if (reserve(&job->folds, &job->fold_capacity, job->fold_count + 1, sizeof(fold), err))
        return -1;
    job->folds[job->fold_count++] = (fold){first, count, .outcome = STEP_DOUBTFUL};
    return 0;
}

/* Where the other rows are separated, or leave a level with only zeros, their likelihood rises all
 * the way to the edge of the law's domain. Discard the predictions that went there, or beyond. */
static int discard_runaways(const holding_out *job, fold *out, selection rows, emd_error *err)
{
    const emd_domain domain = job->model->law.type->predictions;
    if (domain == EMD_ANY_NUMBER)
        return 0;
    double *fitted = allocate(out->count * job->model->output_count, sizeof *fitted, err);
    if (!fitted)
        return -1;
    const int status =
        predict_selection(job->model, job->parameters, rows, fitted, NULL, out->count, err);
    for (size_t output = 0; status == 0 && output < job->model->output_count; output++)
        for (size_t i = 0; i < out->count; i++) {
            double *refitted = &job->predictions[output * job->part.count + out->first + i];
            const double before = fitted[output * out->count + i];
            const double move = link_of(domain, *refitted) - link_of(domain, before);
            if (*refitted != before && !(fabs(move) < RUNAWAY_MOVE)) {
                *refitted = NAN;
                out->ran_away = true;
            }
        }
    free(fitted);
    return status;
}

static int refit_fold(void *context, size_t index, emd_error *err)
{
    const holding_out *job = context;
    fold *out = &job->folds[index];
    if (out->outcome != STEP_DOUBTFUL)
        return 0;
    const size_t n = job->part.count, kept = n - out->count;
    const size_t p = job->model->parameter_count;
    int status = -1;
    size_t *rows = allocate(n, sizeof *rows, err);
    double *parameters = allocate(p, sizeof *parameters, err);
    if (!rows || !parameters)
        goto done;
    for (size_t i = 0; i < kept; i++)
        rows[i] = table_row(&job->part, i < out->first ? i : i + out->count);
    for (size_t i = 0; i < out->count; i++)
        rows[kept + i] = table_row(&job->part, out->first + i);
    const selection training = {job->part.table, kept, rows};
    const selection test = {job->part.table, out->count, rows + kept};
    memcpy(parameters, job->parameters, p * sizeof *parameters);
    bool determined;
    status = refit(job->model, training, parameters, &determined, err);
    if (status)
        goto done;
    if (!determined) {
        out->outcome = STEP_IMPOSSIBLE;
        goto done;
    }
    status = predict_selection(job->model, parameters, test, job->predictions + out->first, NULL, n,
                               err);
    if (status == 0)
        status = discard_runaways(job, out, test, err);
done:
    free(parameters);
    free(rows);
    return status;
}

/* A large refit has threads of its own. */
static int refit_doubtful_folds(holding_out *job, emd_error *err)
{
    const size_t n = job->part.count;
    size_t doubtful = 0;
    for (size_t i = 0; i < job->fold_count; i++)
        doubtful += job->folds[i].outcome == STEP_DOUBTFUL;
    job->report->refits += doubtful;
    const bool threaded = n < THREADED_ROWS && doubtful * n >= THREADED_REFIT_ROWS;
    if (run_tasks(job->fold_count, threaded, refit_fold, job, err))
        return -1;
    for (const fold *out = job->folds; out < job->folds + job->fold_count; out++)
        if (out->ran_away)
            influence_fill_group(&job->influence, out->first, out->count,
                                 job->predictions + out->first);
    return 0;
}

static bool is_predicted(const holding_out *job, size_t row)
{
    for (size_t output = 0; output < job->model->output_count; output++)
        if (!isfinite(job->predictions[output * job->part.count + row]))
            return false;
    return true;
}

static void step_folds(holding_out *job)
{
#pragma omp parallel for schedule(guided) num_threads((int)job->influence.f.likelihood->threads)
    for (size_t i = 0; i < job->fold_count; i++) {
        fold *out = &job->folds[i];
        out->outcome = influence_of_group(&job->influence, (size_t)omp_get_thread_num(), out->first,
                                          out->count, job->predictions + out->first);
    }
}

/* With one output, a block of rows can each take their step at once. */
static void step_rows(holding_out *job, bool all)
{
    const size_t n = job->part.count;
    double *predictions = job->predictions;
#pragma omp parallel for schedule(dynamic, CHUNK_ROWS / BLOCK_ROWS)                                \
    num_threads((int)job->influence.f.likelihood->threads)
    for (size_t first = 0; first < n; first += BLOCK_ROWS) {
        const size_t count = smaller(BLOCK_ROWS, n - first);
        double stepped[BLOCK_ROWS];
        influence_of_rows(&job->influence, (size_t)omp_get_thread_num(), first, count, stepped);
        for (size_t i = 0; i < count; i++)
            if (all || isnan(predictions[first + i]))
                predictions[first + i] = stepped[i];
    }
}

/* Predict the rows that have no prediction yet, or all of them. */
static int leave_out_rows(holding_out *job, bool all, emd_error *err)
{
    const bool has_one_output = job->model->output_count == 1;
    if (has_one_output)
        step_rows(job, all);
    else if (all)
        for (size_t i = 0; i < job->part.count; i++)
            job->predictions[i] = NAN;
    job->fold_count = 0;
    for (size_t i = 0; i < job->part.count; i++)
        if (!is_predicted(job, i) && add_fold(job, i, 1, err))
            return -1;
    if (!has_one_output)
        step_folds(job);
    if (refit_doubtful_folds(job, err))
        return -1;
    for (const fold *row = job->folds; row < job->folds + job->fold_count; row++)
        if (!is_predicted(job, row->first)) {
            job->report->failed_row = row->first;
            return EMD_FAIL(
                err, EMD_BAD_DATA, "model \"%.100s\" cannot predict this row from the others: %s",
                job->model->name,
                row->outcome == STEP_IMPOSSIBLE ? "without it they do not determine every parameter"
                                                : "fitted to them, it is undefined here");
        }
    return 0;
}

static int leave_out_groups(holding_out *job, emd_error *err)
{
    step_folds(job);
    if (refit_doubtful_folds(job, err))
        return -1;
    for (const fold *group = job->folds; group < job->folds + job->fold_count; group++) {
        job->report->split_groups += group->outcome == STEP_IMPOSSIBLE;
        for (size_t i = group->first; i < group->first + group->count; i++)
            if (group->outcome == STEP_IMPOSSIBLE) {
                job->predictions[i] = NAN;
            } else if (!is_predicted(job, i)) {
                job->report->failed_row = i;
                return EMD_FAIL(err, EMD_BAD_DATA,
                                "model \"%.100s\" cannot predict this row from the other groups: "
                                "fitted to them, it is undefined here",
                                job->model->name);
            }
    }
    return job->report->split_groups > 0 ? leave_out_rows(job, false, err) : 0;
}

static int compare_labels(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Make a fold of each group, and list the rows group by group in `order`. */
static int find_groups(holding_out *job, size_t n, const double *groups, size_t *order,
                       emd_error *err)
{
    double *labels = allocate(2 * n, sizeof *labels, err);
    if (!labels)
        return -1;
    memcpy(labels, groups, n * sizeof *labels);
    sort_values(n, labels, labels + n);
    int status = 0;
    for (size_t i = 0; status == 0 && i < n; i++)
        if (i == 0 || labels[i] != labels[job->fold_count - 1]) {
            labels[job->fold_count] = labels[i];
            status = add_fold(job, i, 0, err);
        }
    const double *label = labels;
    for (size_t i = 0; status == 0 && i < n; i++) {
        if (*label != groups[i])
            label = bsearch(&groups[i], labels, job->fold_count, sizeof *labels, compare_labels);
        fold *group = &job->folds[label - labels];
        order[group->first + group->count++] = i;
    }
    free(labels);
    return status;
}

static int predict_by_group(holding_out *job, const double *groups, emd_error *err)
{
    const size_t n = job->part.count;
    const size_t values = n * job->model->output_count;
    double *predictions = job->predictions;
    int status = -1;
    size_t *order = allocate(n, sizeof *order, err);
    double *grouped_predictions = allocate(values, sizeof *grouped_predictions, err);
    if (!order || !grouped_predictions || find_groups(job, n, groups, order, err))
        goto done;
    job->part.rows = order;
    job->predictions = grouped_predictions;
    if (influence_open(&job->influence, job->model, job->parameters, job->part, err))
        goto done;
    status = leave_out_groups(job, err);
    if (job->report->failed_row < n)
        job->report->failed_row = order[job->report->failed_row];
    for (size_t first = 0; first < values; first += n)
        for (size_t i = 0; i < n; i++)
            predictions[first + order[i]] = grouped_predictions[first + i];
done:
    influence_close(&job->influence);
    free(grouped_predictions);
    free(order);
    return status;
}

static int predict_by_row(holding_out *job, emd_error *err)
{
    int status = influence_open(&job->influence, job->model, job->parameters, job->part, err);
    if (status == 0)
        status = leave_out_rows(job, true, err);
    influence_close(&job->influence);
    return status;
}

int emd_model_predict_held_out(const emd_model *model, const double *parameters,
                               const emd_table *data, const double *groups, double *predictions,
                               emd_held_out_report *report, emd_error *err)
{
    *report = (emd_held_out_report){.failed_row = data->rows};
    if (data->rows == 0 || count_roles(model, PREDICTION_ROLES) == 0)
        return emd_model_predict(model, parameters, data, predictions, NULL, err);
    for (size_t i = 0; groups && i < data->rows; i++)
        if (!isfinite(groups[i]))
            return EMD_FAIL(err, EMD_BAD_DATA, "row %zu has no group", i + 1);
    holding_out job = {.model = model,
                       .parameters = parameters,
                       .part = all_rows(data),
                       .predictions = predictions,
                       .report = report};
    const int status = groups ? predict_by_group(&job, groups, err) : predict_by_row(&job, err);
    free(job.folds);
    return status;
}
