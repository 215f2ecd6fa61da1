#include "study/rescaled_losses.h"

#include "core/memory.h"
#include "emd/output_sums.h"
#include "law/scoring.h"

#include <math.h>
#include <stdlib.h>

enum { COUNT = EMD_DEFAULT_SYNTHETIC_COUNT, MIDDLE = FACTOR_NODES / 2 };

static const double node_spacing = 0.125; /* in the logarithm of the factor */

/* The losses for free(), or NULL. */
static double *synthesise(const rescaled_losses *known, double factor, emd_error *err)
{
    const emd_prediction_table *table = known->table;
    emd_predicted_model model = *known->model;
    emd_prediction *prediction = &model.prediction;
    const size_t count = prediction->scales ? table->rows * emd_prediction_table_outputs(table) : 0;
    double *losses = allocate(COUNT, sizeof *losses, err);
    double *room = losses ? allocate(COUNT + 1 + count, sizeof *room, err) : NULL;
    int status = -1;
    if (room) {
        double *scales = room + COUNT + 1;
        for (size_t i = 0; i < count; i++)
            scales[i] = factor * reference_scale(prediction->scales[i]);
        prediction->scales = count ? scales : NULL;
        prediction->scale = factor * reference_scale(prediction->scale);
        synthesiser maker = {.how = {COUNT, false}, .observed = table->observed, .noise = room};
        status = table->output_count > 1
                     ? synthesise_sums(table, &model, &maker.how, 0, losses, err)
                     : synthesise_losses(&maker, prediction, model.name, losses, err);
    }
    free(room);
    if (status == 0)
        return losses;
    free(losses);
    return NULL;
}

static const double *node_at(rescaled_losses *known, size_t node, emd_error *err)
{
    const double *losses;
#pragma omp critical(rescaled_losses)
    {
        if (!known->nodes[node])
            known->nodes[node] =
                synthesise(known, exp(((double)node - MIDDLE) * node_spacing), err);
        losses = known->nodes[node];
    }
    return losses;
}

/* Additive noise only shifts a log density, and multiplies an error. */
static int rescale_exactly(rescaled_losses *known, double log_factor, double *losses,
                           emd_error *err)
{
    const double *original = node_at(known, MIDDLE, err);
    if (!original)
        return -1;
    const emd_loss_kind kind = known->model->prediction.loss.kind;
    const double power = kind == EMD_SQUARED ? 2 : kind == EMD_ABSOLUTE ? 1 : 0;
    const double outputs = (double)emd_prediction_table_outputs(known->table);
    const double factor = exp(power * log_factor), shift = power == 0 ? outputs * log_factor : 0;
    for (size_t i = 0; i < COUNT; i++)
        losses[i] = factor * original[i] + shift;
    return 0;
}

int rescaled_losses_at(rescaled_losses *known, double log_factor, double *losses, emd_error *err)
{
    const emd_prediction *prediction = &known->model->prediction;
    const bool is_additive = emd_loss_law(&prediction->loss).type->is_additive;
    if (log_factor == 0 || (is_additive && !prediction->censored))
        return rescale_exactly(known, log_factor, losses, err);
    const double place = fmin(fmax(MIDDLE + log_factor / node_spacing, 0), FACTOR_NODES - 2);
    const double *low = node_at(known, (size_t)place, err);
    const double *high = low ? node_at(known, (size_t)place + 1, err) : NULL;
    if (!high)
        return -1;
    const double share = place - floor(place);
    for (size_t i = 0; i < COUNT; i++)
        losses[i] = (1 - share) * low[i] + share * high[i];
    return 0;
}

void rescaled_losses_free(rescaled_losses *known)
{
    for (size_t node = 0; node < FACTOR_NODES; node++)
        free(known->nodes[node]);
}
