/* From a table of predictions to a table of losses. */
#include <emd/prediction_table.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/statistics.h"
#include "emd/measure.h"
#include "emd/output_sums.h"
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

/* One model's facts take one thread, so the models share the threads out. They are those of its
 * first output, whose residuals stay in the place of the losses. */
static int find_facts(void *data, size_t index, emd_error *err)
{
    (void)err;
    const scoring *job = data;
    const emd_prediction *whole = &job->table->models[job->first + index].prediction;
    const emd_prediction part = emd_prediction_table_part(job->table, whole, 0);
    emd_model_losses *losses = &job->losses[job->first + index];
    losses->facts =
        emd_prediction_facts(&part, job->table->observed, losses->sets[EMD_OBSERVED].values);
    return 0;
}

static bool needs_fit(const emd_prediction *part, bool refit)
{
    const emd_law law = emd_loss_law(&part->loss);
    return emd_law_has_scale(&law) && (refit || (!part->scales && isnan(part->scale)));
}

/* Turn the residuals of one output into its losses. `room` takes the scales if they vary. */
static int score_part(emd_prediction *part, bool refit, const double *observed, double *residuals,
                      double *room, emd_error *err)
{
    if (needs_fit(part, refit) && refit_scale(part, observed, residuals, room, err))
        return -1;
    return score_residuals(part, observed, residuals, err);
}

static int score_only_output(emd_prediction_table *table, emd_predicted_model *model,
                             emd_model_losses *losses, emd_error *err)
{
    double *room = NULL;
    if (model->refit_scale && model->prediction.scales) {
        room = emd_prediction_table_column(table, err);
        if (!room)
            return -1;
    }
    return score_part(&model->prediction, model->refit_scale, table->observed,
                      losses->sets[EMD_OBSERVED].values, room, err);
}

/* The sum is taken to be as dependent from row to row as its most dependent term. */
static void merge_facts(emd_loss_facts *facts, emd_loss_facts more)
{
    facts->residual_time = fmax(facts->residual_time, more.residual_time);
    facts->sorted_by_observation |= more.sorted_by_observation;
    facts->losses_follow_prediction |= more.losses_follow_prediction;
}

static int score_outputs(emd_prediction_table *table, emd_predicted_model *model,
                         emd_model_losses *losses, emd_error *err)
{
    const size_t rows = table->rows;
    double *sums = losses->sets[EMD_OBSERVED].values;
    double *scales = emd_prediction_table_column(table, err);
    double *terms = scales ? allocate(rows, sizeof *terms, err) : NULL;
    if (!terms)
        return -1;
    int status = 0;
    for (size_t k = 0; status == 0 && k < table->output_count; k++) {
        emd_prediction part = emd_prediction_table_part(table, &model->prediction, k);
        const double *observed = table->observed + k * rows;
        if (k > 0)
            merge_facts(&losses->facts, emd_prediction_facts(&part, observed, terms));
        if (score_part(&part, model->refit_scale, observed, k > 0 ? terms : sums, scales + k * rows,
                       err))
            status = EMD_FAIL_IN(err, "output \"%.100s\"", table->outputs[k]);
        for (size_t i = 0; i < rows; i++) {
            sums[i] += terms[i];
            scales[k * rows + i] = part.scales ? part.scales[i] : part.scale;
        }
    }
    const emd_law law = emd_loss_law(&model->prediction.loss);
    if (emd_law_has_scale(&law))
        model->prediction.scales = scales;
    free(terms);
    return status;
}

static int score_model(emd_prediction_table *table, emd_predicted_model *model, synthesiser *maker,
                       emd_model_losses *losses, emd_error *err)
{
    const bool is_sum = table->output_count > 1;
    const emd_prediction first = emd_prediction_table_part(table, &model->prediction, 0);
    model->scale_was_fitted |= needs_fit(&first, model->refit_scale);
    if ((is_sum ? score_outputs : score_only_output)(table, model, losses, err))
        return -1;
    losses->facts.measure = measure_of(model->prediction.loss.kind);
    model->risk = mean_of(table->rows, losses->sets[EMD_OBSERVED].values);
    if (maker->how.count == 0)
        return 0;
    double *synthetic = emd_losses_extend(&losses->sets[EMD_SYNTHETIC], maker->how.count, err);
    if (!synthetic)
        return -1;
    if (is_sum)
        return synthesise_sums(table, model, &maker->how, maker->seed, synthetic, err);
    return synthesise_losses(maker, &model->prediction, model->name, synthetic, err);
}

static int check_measures(const emd_prediction_table *table, emd_error *err)
{
    const emd_predicted_model *models = table->models;
    for (size_t i = 1; i < table->count; i++)
        if (check_comparable(models->name, measure_of(models->prediction.loss.kind), models[i].name,
                             measure_of(models[i].prediction.loss.kind), err))
            return -1;
    return 0;
}

int emd_prediction_table_losses(emd_prediction_table *table, const emd_synthesis *synthesis,
                                emd_loss_table *losses, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    const size_t first = losses->count, count = table->count - first;
    if (check_measures(table, err))
        return -1;
    if (make_room(table, losses, err) || run_tasks(count, table->rows >= THREADED_ITEMS, find_facts,
                                                   &(scoring){table, losses->models, first}, err))
        return -1;
    synthesiser maker = {.how = *synthesis,
                         .seed = context_seed(context),
                         .observed = table->observed,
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

/* The generated observations, from row `first` of their table on, become losses in place. */
static int score_replicate(emd_prediction *prediction, size_t first, double *values, emd_error *err)
{
    const emd_law law = emd_loss_law(&prediction->loss);
    const emd_law_rows rows = emd_prediction_rows(prediction, values);
    size_t row;
    if (emd_law_check_observations(&law, &rows, &row, err))
        return EMD_FAIL_IN(err, "row %zu", first + row + 1);
    return emd_prediction_losses(prediction, values, values, err);
}

int emd_prediction_table_read_synthetic(emd_prediction_table *table, emd_reader *reader,
                                        emd_loss_table *losses, emd_error *err)
{
    const char *file = emd_reader_file(reader);
    if (table->output_count > 1)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s: generated observations can be taken for one output only", file);
    if (table->models->prediction.censored)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "%s: generated observations have no marks of censoring", file);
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
            if (score_replicate(&table->models[i].prediction, first, replicate, err))
                return EMD_FAIL_IN(err, "%s: model \"%.100s\"", file, table->models[i].name);
        }
    return 0;
}

/* Those that are constant: scale=X, or scale[OUTPUT]=X for each of several outputs. */
static void record_scales(const emd_prediction_table *table, const emd_prediction *prediction,
                          emd_writer *writer)
{
    for (size_t k = 0; k < emd_prediction_table_outputs(table); k++) {
        const emd_prediction part = emd_prediction_table_part(table, prediction, k);
        char name[256] = "scale";
        if (table->output_count > 1)
            snprintf(name, sizeof name, "scale[%.200s]", table->outputs[k]);
        if (!part.scales && !isnan(part.scale))
            emd_writer_quantity(writer, name, part.scale);
    }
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
        record_scales(table, prediction, writer);
        if (model->held_out)
            emd_writer_setting(writer, "held-out", "yes");
    }
    emd_loss_table_write(losses, writer);
}
