/* What a model's law cannot have, with the line where it stands. */
#include <emd/prediction_table.h>

#include <math.h>

static int check_marks(const emd_law_rows *rows, size_t *row, emd_error *err)
{
    for (*row = 0; rows->censored && *row < rows->count; ++*row)
        if (rows->censored[*row] != 0 && rows->censored[*row] != 1)
            return EMD_FAIL_FOR("censored", err, EMD_BAD_DATA,
                                "the mark of censoring is %.15g, not 1 (censored) or 0",
                                rows->censored[*row]);
    return 0;
}

static int check_scales(const emd_law *law, const emd_law_rows *rows, size_t *row, emd_error *err)
{
    for (*row = 0; rows->scales && *row < rows->count; ++*row) {
        const double scale = rows->scales[*row];
        if (!(isfinite(scale) && (scale > 0 || (scale == 0 && law->type->allows_zero_scale))))
            return EMD_FAIL(err, EMD_BAD_DATA, "the noise scale, %.15g, is not above 0", scale);
    }
    return 0;
}

/* Uniform noise has a range, which a scale that is not fitted again may leave a row outside of. */
static int check_range(const emd_law_rows *rows, size_t *row, emd_error *err)
{
    for (*row = 0; *row < rows->count; ++*row) {
        const double scale = rows->scales ? rows->scales[*row] : rows->scale;
        const double error = rows->observed[*row] - rows->predicted[*row];
        const bool is_censored = rows->censored && rows->censored[*row] != 0;
        if ((is_censored ? error : fabs(error)) > scale * (1 + 1e-9))
            return EMD_FAIL_FOR("scale", err, EMD_BAD_DATA,
                                "the observation is %.6g from its prediction, beyond the uniform "
                                "law's half-width of %.6g",
                                fabs(error), scale);
    }
    return 0;
}

/* Could clipping have mended the prediction that was refused? */
static bool is_certainty(const emd_law *law, double predicted)
{
    return emd_law_is_discrete(law) && (predicted == 0 || predicted == 1);
}

static int check_rows(const emd_law *law, const emd_law_rows *rows, size_t *row, emd_error *err)
{
    if (check_marks(rows, row, err))
        return -1;
    if (emd_law_check_observations(law, rows, row, err)) {
        const bool lacks_trials = law->type->has_trials && !rows->trials;
        err->settings = lacks_trials ? "trials" : NULL;
        return -1;
    }
    if (emd_law_check_predictions(law, rows, row, err)) {
        err->settings = is_certainty(law, rows->predicted[*row]) ? "clip" : "models";
        return -1;
    }
    return check_scales(law, rows, row, err);
}

int emd_prediction_table_check(const emd_prediction_table *table, const emd_predicted_model *model,
                               const emd_table *source, emd_error *err)
{
    const emd_law law = emd_loss_law(&model->prediction.loss);
    const size_t outputs = emd_prediction_table_outputs(table);
    for (size_t k = 0; k < outputs; k++) {
        const emd_prediction part = emd_prediction_table_part(table, &model->prediction, k);
        emd_law_rows rows = emd_prediction_rows(&part, table->observed + k * table->rows);
        if (outputs > 1 && model->prediction.scales && !isnan(part.scale))
            rows.scales = model->prediction.scales + k * table->rows;
        size_t row;
        int status = check_rows(&law, &rows, &row, err);
        if (status == 0 && part.loss.kind == EMD_UNIFORM_LOSS && !model->refit_scale)
            status = check_range(&rows, &row, err);
        if (status == 0)
            continue;
        if (outputs > 1)
            emd_error_prefix(err, "output \"%.100s\"", table->outputs[k]);
        return EMD_FAIL_IN(err, "%s:%zu: model \"%.100s\"", source->file ? source->file : "data",
                           emd_table_line(source, row), model->name);
    }
    return 0;
}
