/* Reading the rows of a table of predictions, once its columns are chosen. */
#include "emd/prediction_columns.h"

#include "core/memory.h"
#include "emd/scatter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int fail_at(const column_plan *plan, size_t line, emd_error *err)
{
    return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(plan->reader), line);
}

/* Each fit has scales of its own, which would not suit another's rows. */
static int check_one_fit(const column_plan *plan, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(plan->reader);
    const emd_prediction_request *request = plan->request;
    if (request->scale_count || request->scale_column || !*emd_reader_kind(plan->reader))
        return 0;
    for (size_t i = 0; i < rows->comment_count; i++)
        if (rows->comments[i].row > 0 && emd_comment_is(&rows->comments[i], "model")) {
            emd_error_set(err, EMD_BAD_DATA,
                          "a second fit begins, with its own noise: give one fit at a time, or "
                          "give the scale");
            return fail_at(plan, rows->comments[i].line, err);
        }
    return 0;
}

static int check_groups(const column_plan *plan, const emd_table *cells, emd_error *err)
{
    if (plan->groups.slot == NO_SLOT)
        return 0;
    const emd_column *column = &cells->columns[plan->groups.slot];
    const double *groups = column->values;
    bool varies = false;
    for (size_t i = 0; i < cells->rows; i++) {
        if (column->levels && is_missing_group(column->levels[(size_t)groups[i]])) {
            emd_error_set(err, EMD_BAD_DATA, "this row has no group");
            return fail_at(plan, emd_table_line(cells, i), err);
        }
        varies |= groups[i] != groups[0];
    }
    if (!varies)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: all rows are in one group, and at least two groups are needed",
                        emd_reader_file(plan->reader));
    return 0;
}

static int check_rows(const column_plan *plan, const emd_table *cells, emd_error *err)
{
    if (cells->rows < 2) {
        emd_error_set(err, EMD_BAD_DATA, "at least two observations are needed");
        return fail_at(plan, emd_table_line(cells, 0), err);
    }
    if (check_one_fit(plan, err))
        return -1;
    return check_groups(plan, cells, err);
}

/* The values of a source for each output, in one array; or NULL if none has any. The array of slot
 * i is the table's ith. */
static int gather(emd_prediction_table *table, const row_source *sources, size_t stride,
                  const double **gathered, emd_error *err)
{
    const size_t outputs = table->output_count;
    bool has_values = false;
    for (size_t k = 0; k < outputs; k++)
        has_values |= sources[k * stride].slot != NO_SLOT || !isnan(sources[k * stride].constant);
    *gathered = sources->slot == NO_SLOT ? NULL : table->arrays[sources->slot];
    if (!has_values || (outputs == 1 && *gathered))
        return 0;
    double *values = emd_prediction_table_column(table, err);
    if (!values)
        return -1;
    *gathered = values;
    for (size_t k = 0; k < outputs; k++) {
        const row_source *source = &sources[k * stride];
        for (size_t i = 0; i < table->rows; i++)
            *values++ = source->slot == NO_SLOT ? source->constant : table->arrays[source->slot][i];
    }
    return 0;
}

/* A value beyond the law's range stays there, to be refused. */
static int clip(emd_prediction_table *table, const emd_law *law, double margin,
                const double **predictions, emd_error *err)
{
    if (!(margin > 0) || !emd_law_is_discrete(law) || !*predictions)
        return 0;
    double *clipped = emd_prediction_table_column(table, err);
    if (!clipped)
        return -1;
    const double top = law->type->predictions == EMD_PROBABILITIES ? 1 : INFINITY;
    for (size_t i = 0; i < table->rows * table->output_count; i++) {
        const double x = (*predictions)[i];
        clipped[i] = x < 0 || x > top ? x : fmin(fmax(x, margin), top - margin);
    }
    *predictions = clipped;
    return 0;
}

static int fill_model(const column_plan *plan, size_t index, const double *censored, emd_error *err)
{
    emd_prediction_table *table = plan->table;
    emd_predicted_model *model = &table->models[index];
    emd_prediction *prediction = &model->prediction;
    prediction->count = table->rows * table->output_count;
    prediction->censored = censored;
    if (gather(table, model_sources(plan, index, PREDICTED), 1, &prediction->values, err) ||
        gather(table, model_sources(plan, index, FITTED), 1, &model->fitted, err) ||
        gather(table, model_sources(plan, index, TRIALS), 1, &prediction->trials, err))
        return -1;
    const emd_law law = emd_loss_law(&prediction->loss);
    if (clip(table, &law, plan->request->clip, &prediction->values, err) ||
        clip(table, &law, plan->request->clip, &model->fitted, err))
        return -1;

    const emd_comment *parameters = emd_reader_record(plan->reader, "parameters", model->name);
    model->has_parameters = parameters && *emd_reader_kind(plan->reader);
    model->parameter_count = model->has_parameters ? parameters->field_count - 2 : 0;

    const row_source *scales = model_sources(plan, index, SCALES);
    if (table->output_count > 1 || scales->slot != NO_SLOT)
        return gather(table, scales, 1, &prediction->scales, err);
    prediction->scale = scales->constant;
    return 0;
}

/* The table takes over the arrays. */
static int fill_table(const column_plan *plan, emd_table *cells, emd_error *err)
{
    emd_prediction_table *table = plan->table;
    table->rows = cells->rows;
    if (reserve(&table->arrays, &table->array_capacity, cells->width, sizeof *table->arrays, err))
        return -1;
    for (size_t slot = 0; slot < cells->width; slot++)
        table->arrays[table->array_count++] = emd_table_take(cells, slot);
    table->groups = plan->groups.slot == NO_SLOT ? NULL : table->arrays[plan->groups.slot];
    table->common_scale = plan->request->scale_count == 1 ? plan->request->scales[0] : 0;
    const double *censored;
    if (gather(table, plan->observed, 1, &table->observed, err) ||
        gather(table, &plan->common_scales, 0, &table->common_scales, err) ||
        gather(table, &plan->censored, 0, &censored, err))
        return -1;
    for (size_t i = 0; i < table->count; i++)
        if (fill_model(plan, i, censored, err))
            return -1;
    return 0;
}

static int check_models(const emd_prediction_table *table, const emd_table *cells, emd_error *err)
{
    for (size_t i = 0; i < table->count; i++) {
        emd_predicted_model model = table->models[i];
        if (emd_prediction_table_check(table, &model, cells, err))
            return -1;
        if (!model.fitted || !model.held_out)
            continue;
        model.prediction.values = model.fitted;
        if (emd_prediction_table_check(table, &model, cells, err))
            return -1;
    }
    return 0;
}

int emd_prediction_table_read(emd_prediction_table *table, emd_reader *reader,
                              const emd_prediction_request *request, emd_error *err)
{
    int status = -1;
    column_plan plan = {.table = table, .reader = reader, .request = request};
    emd_table *cells = NULL;
    if (plan_columns(&plan, err))
        goto done;
    cells = emd_table_read(reader, err);
    if (!cells || check_rows(&plan, cells, err) || fill_table(&plan, cells, err))
        goto done;
    status = check_models(table, cells, err);
done:
    emd_table_free(cells);
    column_plan_free(&plan);
    return status;
}
