/* Leaving out rows or groups: a step where that is trusted, and a refit where it is not. */
#include <emd/held_out.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "model/influence.h"
#include "model/subset.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Refits of this many rows in all are worth threads. */
enum { THREADED_REFIT_ROWS = 30000 };

/* Consecutive rows that are left out together. */
typedef struct {
    size_t first, count;
    step_outcome outcome;
} fold;

typedef struct {
    const emd_model *model;
    const double *parameters;
    const emd_data *data; /* with each group's rows together */
    double *predictions;  /* in that order; NaN where there is none yet */
    emd_held_out_report *report;
    influence influence;
    size_t fold_count, fold_capacity;
    fold *folds;
} holding_out;

static int add_fold(holding_out *job, size_t first, size_t count, emd_error *err)
{
    if (reserve(&job->folds, &job->fold_capacity, job->fold_count + 1, sizeof(fold), err))
        return -1;
    job->folds[job->fold_count++] = (fold){first, count, STEP_DOUBTFUL};
    return 0;
}

static int refit_fold(void *context, size_t index, emd_error *err)
{
    const holding_out *job = context;
    fold *out = &job->folds[index];
    if (out->outcome != STEP_DOUBTFUL)
        return 0;
    const size_t n = job->data->count, kept = n - out->count;
    subset training = {0}, test = {0};
    int status = -1;
    size_t *rows = allocate(n, sizeof *rows, err);
    if (!rows)
        goto done;
    for (size_t i = 0; i < kept; i++)
        rows[i] = i < out->first ? i : i + out->count;
    for (size_t i = 0; i < out->count; i++)
        rows[kept + i] = out->first + i;
    if (subset_take(&training, job->model, job->data, kept, rows, err) ||
        subset_take(&test, job->model, job->data, out->count, rows + kept, err))
        goto done;
    double parameters[EMD_MAX_PARAMETERS];
    memcpy(parameters, job->parameters, job->model->parameter_count * sizeof *parameters);
    bool determined;
    status = refit(job->model, &training.data, parameters, &determined, err);
    if (status)
        goto done;
    if (determined)
        status = emd_model_predict(job->model, parameters, &test.data,
                                   job->predictions + out->first, NULL, err);
    else
        out->outcome = STEP_IMPOSSIBLE;
done:
    subset_free(&training);
    subset_free(&test);
    free(rows);
    return status;
}

/* A large refit has threads of its own. */
static int refit_doubtful_folds(holding_out *job, emd_error *err)
{
    const size_t n = job->data->count;
    size_t doubtful = 0;
    for (size_t i = 0; i < job->fold_count; i++)
        doubtful += job->folds[i].outcome == STEP_DOUBTFUL;
    job->report->refits += doubtful;
    const bool threaded = n < THREADED_ROWS && doubtful * n >= THREADED_REFIT_ROWS;
    return run_tasks(job->fold_count, threaded, refit_fold, job, err);
}

/* Predict the rows that have no prediction yet, or all of them. */
static int leave_out_rows(holding_out *job, bool all, emd_error *err)
{
    const size_t n = job->data->count;
    double *predictions = job->predictions;
#pragma omp parallel for schedule(dynamic, CHUNK_ROWS / BLOCK_ROWS)                                \
    num_threads((int)job->influence.f.evaluator->threads)
    for (size_t first = 0; first < n; first += BLOCK_ROWS) {
        const size_t count = smaller(BLOCK_ROWS, n - first);
        double stepped[BLOCK_ROWS];
        influence_of_rows(&job->influence, (size_t)omp_get_thread_num(), first, count, stepped);
        for (size_t i = 0; i < count; i++)
            if (all || isnan(predictions[first + i]))
                predictions[first + i] = stepped[i];
    }
    job->fold_count = 0;
    for (size_t i = 0; i < n; i++)
        if (!isfinite(predictions[i]) && add_fold(job, i, 1, err))
            return -1;
    if (refit_doubtful_folds(job, err))
        return -1;
    for (const fold *row = job->folds; row < job->folds + job->fold_count; row++)
        if (!isfinite(predictions[row->first])) {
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
#pragma omp parallel for schedule(guided) num_threads((int)job->influence.f.evaluator->threads)
    for (size_t g = 0; g < job->fold_count; g++) {
        fold *group = &job->folds[g];
        group->outcome =
            influence_of_group(&job->influence, (size_t)omp_get_thread_num(), group->first,
                               group->count, job->predictions + group->first);
    }
    if (refit_doubtful_folds(job, err))
        return -1;
    for (const fold *group = job->folds; group < job->folds + job->fold_count; group++) {
        job->report->split_groups += group->outcome == STEP_IMPOSSIBLE;
        for (size_t i = group->first; i < group->first + group->count; i++)
            if (group->outcome == STEP_IMPOSSIBLE) {
                job->predictions[i] = NAN;
            } else if (!isfinite(job->predictions[i])) {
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
    const size_t n = job->data->count;
    double *predictions = job->predictions, *grouped_predictions = NULL;
    subset grouped = {0};
    int status = -1;
    size_t *order = allocate(n, sizeof *order, err);
    if (!order || find_groups(job, n, groups, order, err) ||
        subset_take(&grouped, job->model, job->data, n, order, err) ||
        !(grouped_predictions = allocate(n, sizeof *grouped_predictions, err)))
        goto done;
    job->data = &grouped.data;
    job->predictions = grouped_predictions;
    if (influence_open(&job->influence, job->model, job->parameters, job->data, err))
        goto done;
    status = leave_out_groups(job, err);
    if (job->report->failed_row < n)
        job->report->failed_row = order[job->report->failed_row];
    for (size_t i = 0; i < n; i++)
        predictions[order[i]] = grouped_predictions[i];
done:
    job->data = NULL;
    subset_free(&grouped);
    free(grouped_predictions);
    free(order);
    return status;
}

static int predict_by_row(holding_out *job, emd_error *err)
{
    if (influence_open(&job->influence, job->model, job->parameters, job->data, err))
        return -1;
    return leave_out_rows(job, true, err);
}

int emd_model_predict_held_out(const emd_model *model, const double *parameters,
                               const emd_data *data, const double *groups, double *predictions,
                               emd_held_out_report *report, emd_error *err)
{
    *report = (emd_held_out_report){.failed_row = data->count};
    if (data->count == 0 || !parameters_that_move_predictions(model))
        return emd_model_predict(model, parameters, data, predictions, NULL, err);
    for (size_t i = 0; groups && i < data->count; i++)
        if (!isfinite(groups[i]))
            return EMD_FAIL(err, EMD_BAD_DATA, "row %zu has no group", i + 1);
    holding_out job = {.model = model,
                       .parameters = parameters,
                       .data = data,
                       .predictions = predictions,
                       .report = report};
    const int status = groups ? predict_by_group(&job, groups, err) : predict_by_row(&job, err);
    influence_close(&job.influence);
    free(job.folds);
    return status;
}
