/* From a table of predictions to a table of losses. */
#include <emd/prediction_table.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/statistics.h"
#include "law/scoring.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int add_groups(const emd_prediction_table *table, emd_model_losses *losses, emd_error *err)
{
    double *groups = emd_losses_extend(&losses->groups, table->rows, err);
    if (!groups)
        return -1;
    memcpy(groups, table->groups, table->rows * sizeof *groups);
    return 0;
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
static int find_facts(void *data, size_t index, emd_error *err)
{
    (void)err;
    const scoring *job = data;
    emd_model_losses *losses = &job->losses[job->first + index];
    losses->facts = emd_prediction_facts(&job->table->models[job->first + index].prediction,
                                         job->table->observed, losses->sets[EMD_OBSERVED].values);
    return 0;
}

static int score_model(emd_prediction_table *table, emd_predicted_model *model, synthesiser *maker,
                       emd_model_losses *losses, emd_error *err)
{
    emd_prediction *prediction = &model->prediction;
    double *values = losses->sets[EMD_OBSERVED].values; /* find_facts() left the residuals here */
    if (model->refit_scale || (!prediction->scales && isnan(prediction->scale))) {
        double *room = prediction->scales ? emd_prediction_table_column(table, err) : NULL;
        if ((prediction->scales && !room) || refit_scale(prediction, values, room, err))
            return -1;
    }
    if (score_residuals(prediction, table->observed, values, err))
        return -1;
    model->risk = mean_of(table->rows, values);
    if (maker->how.count == 0)
        return 0;
    double *synthetic = emd_losses_extend(&losses->sets[EMD_SYNTHETIC], maker->how.count, err);
    return synthetic ? synthesise_losses(maker, prediction, model->name, synthetic, err) : -1;
}

int emd_prediction_table_losses(emd_prediction_table *table, const emd_synthesis *synthesis,
                                emd_loss_table *losses, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    const size_t first = losses->count, count = table->count - first;
    if (make_room(table, losses, err) || run_tasks(count, table->rows >= THREADED_ITEMS, find_facts,
                                                   &(scoring){table, losses->models, first}, err))
        return -1;
    synthesiser maker = {.how = *synthesis,
                         .seed = context_seed(context),
                         .noise = allocate(synthesis->count + 1, sizeof(double), err)};
    int status = maker.noise ? 0 : -1;
    for (size_t i = first; status == 0 && i < table->count; i++) {
        if (score_model(table, &table->models[i], &maker, &losses->models[i], err))
            status = EMD_FAIL_IN(err, "model \"%.100s\"", table->models[i].name);
        else
            status = emd_context_advance(context, 1 / (double)count, err);
    }
    free(maker.noise);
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
