/* Why a fit found no point at which the model is defined. */
#include "model/fitting.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>

/* A row is undefined for any parameters if it is so with all of them at each of these. */
static const double trials[] = {1, -1, 1e-9, 1e9, -1e9};

static void set_all(const emd_model *model, double value, fit_point *point)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        point->parameters[j] =
            nearest_in_bounds(&model->parameters[j], value * (1 + 0.1 * (double)j));
}

static void mark_defined(const objective *f, const fit_point *point, bool *is_defined)
{
    const emd_block run = likelihood_begin(f->likelihood, 0, point->parameters, false, 0, f->rows);
    for (size_t first = 0; first < f->rows; first += BLOCK_ROWS)
        for (size_t output = 0; output < f->model->output_count; output++) {
            const emd_law_rows rows = likelihood_predict(f->likelihood, &run, output, first);
            for (size_t i = 0; i < rows.count; i++)
                is_defined[output * f->rows + first + i] |= isfinite(rows.predicted[i]) != 0;
        }
}

static int fail_at_row(const objective *f, fit_point *point, size_t row, emd_error *err)
{
    const emd_model *model = f->model;
    const emd_likelihood *l = f->likelihood;
    set_all(model, 1, point);
    const emd_block block = {
        .parameters = point->parameters, .first = row, .count = 1, .inputs = l->inputs};
    const char *why = model->predictor->why_undefined
                          ? model->predictor->why_undefined(model->definition, &block)
                          : NULL;
    char values[200] = "";
    for (size_t c = 0; c < model->input_count; c++)
        if (!emd_table_column(l->part.table, model->inputs[c])->levels)
            append_text(values, sizeof values, "%s %.40s = %g", *values ? "," : ", where",
                        model->inputs[c], l->inputs[c][row]);
    return EMD_FAIL(err, EMD_BAD_DATA, "line %zu: the model %s%s",
                    emd_table_line(l->part.table, table_row(&l->part, row)),
                    why ? why : "has no finite prediction", values);
}

int fail_undefined(const objective *f, fit_point *point, emd_error *err)
{
    bool *is_defined = allocate(f->observations, sizeof *is_defined, err);
    if (!is_defined)
        return -1;
    for (size_t t = 0; t < COUNT_OF(trials); t++) {
        set_all(f->model, trials[t], point);
        mark_defined(f, point, is_defined);
    }
    size_t i = 0;
    while (i < f->observations && is_defined[i])
        i++;
    free(is_defined);
    if (i < f->observations)
        return fail_at_row(f, point, i % f->rows, err);
    if (f->law.type->has_edges && !emd_model_fits_scale(f->model))
        return EMD_FAIL(
            err, EMD_BAD_DATA,
            "no fit was found that keeps every row within the uniform law's half-width");
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "at every starting point tried, some row has no finite prediction%s or no "
                    "positive noise scale",
                    f->law.type->is_additive ? "" : " that its law allows,");
}
