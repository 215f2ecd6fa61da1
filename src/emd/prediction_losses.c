/* From a table of predictions to a table of losses. */
#include <emd/prediction_table.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/statistics.h"

#include <emd/random.h>
#include <math.h>
#include <string.h>

/* The residuals of the noise at scale 1. Models with the same loss share its quantiles. */
typedef struct {
    double *values;
    const emd_loss *loss; /* whose quantiles they are, or NULL */
} unit_noise;

/* Fit the scale, or a common factor of the scales. An exact prediction keeps what it has. */
static int fit_scale(emd_prediction_table *table, emd_prediction *prediction,
                     const double *residuals, emd_error *err)
{
    emd_error exact;
    double fitted;
    if (emd_loss_fit_scale(&prediction->loss, table->rows, residuals, &fitted, &exact))
        return 0;
    if (!prediction->scales) {
        prediction->scale = fitted;
        return 0;
    }
    double *scales = emd_prediction_table_column(table, err);
    if (!scales)
        return -1;
    for (size_t i = 0; i < table->rows; i++)
        scales[i] = fitted * prediction->scales[i];
    prediction->scales = scales;
    return 0;
}

static int add_groups(const emd_prediction_table *table, emd_model_losses *losses, emd_error *err)
{
    double *groups = emd_losses_extend(&losses->groups, table->rows, err);
    if (!groups)
        return -1;
    memcpy(groups, table->groups, table->rows * sizeof *groups);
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

/* Model i of the table is model i of the losses. Those from `first` on are new. */
typedef struct {
    emd_prediction_table *table;
    emd_model_losses *losses;
    size_t first;
} scoring;

static int make_room(const emd_prediction_table *table, emd_loss_table *all, emd_error *err)
{
    for (size_t i = all->count; i < table->count; i++) {
        emd_model_losses *losses = emd_loss_table_model(all, table->models[i].name, err);
        if (!losses || !emd_losses_extend(&losses->sets[EMD_OBSERVED], table->rows, err))
            return -1;
        if (table->groups && add_groups(table, losses, err))
            return -1;
    }
    return 0;
}

/* One model's facts take one thread, so the models share the threads out. */
static int find_facts(void *context, size_t index, emd_error *err)
{
    (void)err;
    const scoring *job = context;
    emd_model_losses *losses = &job->losses[job->first + index];
    losses->facts = emd_prediction_facts(&job->table->models[job->first + index].prediction,
                                         job->table->observed, losses->sets[EMD_OBSERVED].values);
    return 0;
}

static int score_model(emd_prediction_table *table, emd_predicted_model *model,
                       const emd_synthesis *synthesis, unit_noise *noise, emd_model_losses *losses,
                       emd_error *err)
{
    emd_prediction *prediction = &model->prediction;
    double *values = losses->sets[EMD_OBSERVED].values; /* find_facts() left the residuals here */
    const bool lacks_scale = !prediction->scales && isnan(prediction->scale);
    if ((lacks_scale || model->refit_scale) && fit_scale(table, prediction, values, err))
        return -1;
    /* At a constant scale, it is quicker to turn the residuals into losses where they lie. */
    emd_prediction zero = {table->rows, NULL, prediction->loss, prediction->scale, NULL};
    if (prediction->scales ? emd_prediction_losses(prediction, table->observed, values, err)
                           : emd_prediction_losses(&zero, values, values, err))
        return -1;
    model->risk = mean_of(table->rows, values);
    return synthesis->count ? add_synthetic(model, synthesis, noise, losses, err) : 0;
}

int emd_prediction_table_losses(emd_prediction_table *table, const emd_synthesis *synthesis,
                                emd_loss_table *losses, emd_error *err)
{
    const size_t first = losses->count;
    if (make_room(table, losses, err) ||
        run_tasks(table->count - first, table->rows >= THREADED_ITEMS, find_facts,
                  &(scoring){table, losses->models, first}, err))
        return -1;
    unit_noise noise = {.values = allocate(synthesis->count + 1, sizeof(double), err)};
    int status = noise.values ? 0 : -1;
    for (size_t i = first; status == 0 && i < table->count; i++)
        if (score_model(table, &table->models[i], synthesis, &noise, &losses->models[i], err))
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
