/* From a table of predictions to a table of losses. */
#include <emd/prediction_table.h>

#include "core/memory.h"
#include "core/statistics.h"

#include <emd/random.h>
#include <math.h>
#include <string.h>

/* The residuals of the noise at scale 1. Models with the same loss share its quantiles. */
typedef struct {
    double *values;
    const emd_loss *loss; /* whose quantiles they are, or NULL */
} unit_noise;

static int refit_scale(emd_prediction_table *table, emd_predicted_model *model, emd_error *err)
{
    emd_prediction *prediction = &model->prediction;
    const emd_law law = emd_loss_law(&prediction->loss);
    const size_t n = table->rows;
    emd_error exact; /* an exact prediction keeps the scale that it has */
    double fitted;
    model->refit_scale = false;
    if (!prediction->scales) {
        const emd_law_rows rows = {n, table->observed, .predicted = prediction->values};
        if (law.type->fit_scale(&law, &rows, &fitted, &exact) == 0)
            prediction->scale = fitted;
        return 0;
    }
    double *column = emd_prediction_table_column(table, err);
    if (!column)
        return -1;
    emd_prediction_residuals(prediction, table->observed, column);
    if (emd_loss_fit_scale(&prediction->loss, n, column, &fitted, &exact))
        return 0;
    for (size_t i = 0; i < n; i++)
        column[i] = fitted * prediction->scales[i];
    prediction->scales = column;
    return 0;
}

static int add_observed(emd_prediction_table *table, emd_predicted_model *model,
                        emd_model_losses *losses, emd_error *err)
{
    const size_t n = table->rows;
    if (model->refit_scale && refit_scale(table, model, err))
        return -1;
    double *values = emd_losses_extend(&losses->sets[EMD_OBSERVED], n, err);
    if (!values)
        return -1;
    losses->facts = emd_prediction_facts(&model->prediction, table->observed, values);
    if (emd_prediction_losses(&model->prediction, table->observed, values, err))
        return -1;
    model->risk = mean_of(n, values);
    if (!table->groups)
        return 0;
    double *groups = emd_losses_extend(&losses->groups, n, err);
    if (!groups)
        return -1;
    memcpy(groups, table->groups, n * sizeof *groups);
    return 0;
}

static int add_synthetic(const emd_predicted_model *model, const emd_synthesis *synthesis,
                         unit_noise *noise, emd_model_losses *losses, emd_error *err)
{
    const size_t n = synthesis->count;
    const emd_loss *loss = &model->prediction.loss;
    if (synthesis->draw) {
        emd_stream stream;
        const gsl_rng *rng =
            emd_stream_start(&stream, synthesis->seed, "synthetic", model->name, 0);
        emd_loss_noise_draws(loss, rng, n, noise->values);
    } else if (!noise->loss || noise->loss->kind != loss->kind || noise->loss->df != loss->df) {
        emd_loss_noise_quantiles(loss, n, noise->values);
        noise->loss = loss;
    }
    double *values = emd_losses_extend(&losses->sets[EMD_SYNTHETIC], n, err);
    if (!values)
        return -1;
    return emd_prediction_synthetic_losses(&model->prediction, n, noise->values, values, err);
}

static int add_model(emd_prediction_table *table, emd_predicted_model *model,
                     const emd_synthesis *synthesis, unit_noise *noise, emd_loss_table *all,
                     emd_error *err)
{
    emd_model_losses *losses = emd_loss_table_model(all, model->name, err);
    if (!losses)
        return -1;
    if (losses->sets[EMD_OBSERVED].count > 0)
        return 0;
    if (add_observed(table, model, losses, err))
        return -1;
    return synthesis->count ? add_synthetic(model, synthesis, noise, losses, err) : 0;
}

int emd_prediction_table_losses(emd_prediction_table *table, const emd_synthesis *synthesis,
                                emd_loss_table *losses, emd_error *err)
{
    unit_noise noise = {.values = allocate(synthesis->count + 1, sizeof(double), err)};
    int status = noise.values ? 0 : -1;
    for (size_t i = 0; status == 0 && i < table->count; i++)
        if (add_model(table, &table->models[i], synthesis, &noise, losses, err))
            status = EMD_FAIL_IN(err, "model \"%.100s\"", table->models[i].name);
    deallocate(noise.values);
    return status;
}

/* The generated observations become losses in place. */
int emd_prediction_table_read_synthetic(emd_prediction_table *table, emd_reader *reader,
                                        emd_loss_table *losses, emd_error *err)
{
    const char *file = emd_reader_file(reader);
    if (emd_loss_table_read_columns(losses, reader, EMD_SYNTHETIC, err))
        return -1;
    const size_t rows = losses->models[0].sets[EMD_SYNTHETIC].count;
    if (emd_reader_dropped(reader))
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: with rows dropped, its rows no longer match the data's", file);
    if (rows % table->rows != 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: its %zu rows are not whole replicates of the data's %zu", file, rows,
                        table->rows);
    for (size_t i = 0; i < table->count; i++)
        for (size_t first = 0; first < rows; first += table->rows) {
            double *replicate = losses->models[i].sets[EMD_SYNTHETIC].values + first;
            if (emd_prediction_losses(&table->models[i].prediction, replicate, replicate, err))
                return EMD_FAIL_IN(err, "%s: model \"%.100s\"", file, table->models[i].name);
        }
    return 0;
}

void emd_prediction_table_write_losses(const emd_prediction_table *table,
                                       const emd_loss_table *losses, emd_writer *writer)
{
    for (size_t i = 0; i < table->count; i++) {
        const emd_predicted_model *model = &table->models[i];
        const emd_prediction *prediction = &model->prediction;
        emd_writer_record(writer, "noise");
        emd_writer_field(writer, model->name);
        emd_writer_setting(writer, "loss", emd_loss_names[prediction->loss.kind]);
        if (prediction->loss.kind == EMD_STUDENT)
            emd_writer_quantity(writer, "df", prediction->loss.df);
        if (!prediction->scales)
            emd_writer_quantity(writer, "scale", prediction->scale);
        if (model->held_out)
            emd_writer_setting(writer, "held-out", "yes");
    }
    emd_loss_table_write(losses, writer);
}
