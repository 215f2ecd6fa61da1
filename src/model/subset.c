#include "model/subset.h"

#include "core/memory.h"

#include <stdlib.h>

static void gather(size_t count, const size_t *rows, const double *column, double *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = column[rows[i]];
}

int subset_take(subset *part, const emd_model *model, const emd_data *all, size_t count,
                const size_t *rows, emd_error *err)
{
    size_t width = 0;
    for (size_t c = 0; c < model->input_count; c++)
        width = larger(width, model->inputs[c] + 1);
    *part = (subset){0};
    if (!(part->values = allocate((model->input_count + 1) * count, sizeof(double), err)) ||
        !(part->columns = allocate(width, sizeof *part->columns, err)))
        return -1;
    part->data = (emd_data){count, part->values, part->columns};
    gather(count, rows, all->observed, part->values);
    for (size_t c = 0; c < model->input_count; c++) {
        double *column = part->values + (c + 1) * count;
        gather(count, rows, all->columns[model->inputs[c]], column);
        part->columns[model->inputs[c]] = column;
    }
    return 0;
}

void subset_free(subset *part)
{
    free(part->values);
    free(part->columns);
}
