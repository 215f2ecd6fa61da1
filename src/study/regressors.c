#include "study/regressors.h"

#include "core/memory.h"
#include "core/sort.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

static bool reads(const emd_model *model, const emd_column *column)
{
    for (size_t i = 0; i < model->input_count; i++)
        if (strcmp(model->inputs[i], column->name) == 0)
            return true;
    return false;
}

/* Do the predictions change when the column is held at its first value? Returns 1, 0 or -1. */
static int moves_predictions(const emd_model_set *set, const emd_table *data, size_t column,
                             emd_error *err)
{
    const size_t count = data->rows * set->output_count;
    emd_column *columns = allocate(data->width, sizeof *columns, err);
    double *held = columns ? allocate(data->rows + 2 * count, sizeof *held, err) : NULL;
    int answer = -1;
    if (!held)
        goto done;
    double *before = held + data->rows, *after = before + count;
    for (size_t row = 0; row < data->rows; row++)
        held[row] = data->columns[column].values[0];
    memcpy(columns, data->columns, data->width * sizeof *columns);
    columns[column].values = held;
    const emd_table changed = {data->rows, data->width, columns, .file = data->file};
    answer = 0;
    for (size_t m = 0; answer == 0 && m < set->count; m++) {
        const emd_model *model = set->models[m];
        const double *parameters = set->fits[m].parameters;
        if (!reads(model, &data->columns[column]))
            continue;
        if (emd_model_predict(model, parameters, data, before, NULL, err))
            answer = -1;
        else if (emd_model_predict(model, parameters, &changed, after, NULL, err))
            answer = err->cause == EMD_NO_MEMORY ? -1 : 1;
        else
            answer = memcmp(before, after, count * sizeof *after) != 0;
    }
done:
    free(held);
    free(columns);
    return answer;
}

/* `scratch` has room for twice the rows. */
static size_t count_distinct(size_t rows, const double *values, double *scratch)
{
    sort_values(rows, memcpy(scratch, values, rows * sizeof *values), scratch + rows);
    size_t count = 1;
    for (size_t i = 1; i < rows; i++)
        count += scratch[i] != scratch[i - 1];
    return count;
}

bool is_in_case(const regressors *found, size_t index, size_t row)
{
    for (size_t i = 0; i < found->other_count; i++)
        if (found->others[i]->values[row] != found->others[i]->values[found->first_rows[index]])
            return false;
    return true;
}

static void find_cases(regressors *found, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        size_t index = 0;
        while (index < found->case_count && !is_in_case(found, index, row))
            index++;
        if (index == MOST_CASES) {
            found->case_count = 0;
            return;
        }
        if (index == found->case_count)
            found->first_rows[found->case_count++] = row;
    }
}

int find_regressors(const emd_model_set *set, const emd_table *data, regressors *found,
                    emd_error *err)
{
    *found = (regressors){0};
    double *scratch = allocate(data->rows, 2 * sizeof *scratch, err);
    if (!scratch)
        return -1;
    int moves = 0;
    size_t most_distinct = 2; /* two values are two cases, not an axis */
    for (size_t c = 0; moves >= 0 && c < data->width && found->other_count < MOST_CASES; c++) {
        const emd_column *column = &data->columns[c];
        bool is_input = false;
        for (size_t m = 0; m < set->count; m++)
            is_input |= reads(set->models[m], column);
        if (!is_input || (moves = moves_predictions(set, data, c, err)) <= 0)
            continue;
        const size_t distinct =
            column->levels ? 0 : count_distinct(data->rows, column->values, scratch);
        if (distinct > most_distinct) {
            const emd_column *former = found->x;
            most_distinct = distinct;
            found->x = column;
            column = former;
        }
        if (column)
            found->others[found->other_count++] = column;
    }
    free(scratch);
    if (found->other_count < MOST_CASES)
        find_cases(found, data->rows);
    return moves < 0 ? -1 : 0;
}

void append_case(const regressors *found, size_t index, char *text, size_t size)
{
    for (size_t i = 0; i < found->other_count; i++) {
        const emd_column *column = found->others[i];
        const double value = column->values[found->first_rows[index]];
        append_text(text, size, "%s%s = ", *text ? ", " : "", column->name);
        if (column->levels)
            append_text(text, size, "%s", column->levels[(size_t)value]);
        else
            append_text(text, size, "%g", value);
    }
}
