#include <emd/judgement.h>

#include "core/context.h"
#include "core/memory.h"

#include <stdlib.h>

/* About how much of the time from predictions to verdicts goes on the losses. */
static const double share_of_losses = 0.25;

static emd_judging with_defaults(const emd_judging *given)
{
    static const double default_c = EMD_DEFAULT_C;
    emd_judging set = given ? *given : (emd_judging){0};
    if (set.c_count == 0) {
        set.c_count = 1;
        set.c = &default_c;
    }
    if (set.paths == 0)
        set.paths = EMD_DEFAULT_PATHS;
    if (set.threshold == 0)
        set.threshold = EMD_DEFAULT_THRESHOLD;
    return set;
}

int emd_judge(emd_judgement *judgement, emd_candidates *candidates, const emd_judging *settings,
              emd_context *context, emd_error *err)
{
    const emd_judging set = with_defaults(settings);
    const size_t models = candidates->count;
    const emd_candidate *items = candidates->items;
    *judgement = (emd_judgement){.candidates = *candidates, .threshold = set.threshold};
    *candidates = (emd_candidates){0};
    if (!(set.threshold > 0.5 && set.threshold <= 1))
        return EMD_FAIL_FOR("threshold", err, EMD_BAD_ARGUMENT,
                            "the threshold must be above 0.5 and at most 1");
    judgement->comparisons = allocate(set.c_count, sizeof *judgement->comparisons, err);
    judgement->verdicts = allocate(set.c_count * models, sizeof *judgement->verdicts, err);
    if (!judgement->comparisons || !judgement->verdicts)
        return -1;
    for (size_t k = 0; k < set.c_count; k++) {
        const emd_sampling sampling = {set.c[k], set.paths, set.resolution};
        emd_comparison *comparison = &judgement->comparisons[k];
        emd_context step = emd_context_step(context, 1 / (double)set.c_count);
        if (emd_compare(models, items, &sampling, comparison, &step, err))
            return -1;
        judgement->c_count++;
        for (size_t model = 0; model < models; model++)
            judgement->verdicts[k * models + model] =
                emd_verdict_on(comparison, items, model, set.threshold);
    }
    return 0;
}

int emd_judge_predictions(emd_judgement *judgement, emd_prediction_table *table,
                          const emd_judging *settings, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    const emd_synthesis synthesis = {.count = EMD_DEFAULT_SYNTHETIC_COUNT};
    emd_context scoring = emd_context_step(context, share_of_losses);
    emd_context comparing = emd_context_step(context, 1 - share_of_losses);
    emd_loss_table losses = {0};
    emd_candidates candidates = {0};
    *judgement = (emd_judgement){0};
    int status = emd_prediction_table_losses(table, &synthesis, &losses, &scoring, err);
    if (status == 0)
        status = emd_candidates_take_losses(&candidates, &losses, NULL, err);
    emd_loss_table_free(&losses);
    if (status == 0)
        status = emd_judge(judgement, &candidates, settings, &comparing, err);
    emd_candidates_free(&candidates);
    return status;
}

void emd_judgement_free(emd_judgement *judgement)
{
    for (size_t k = 0; k < judgement->c_count; k++)
        emd_comparison_free(&judgement->comparisons[k]);
    free(judgement->comparisons);
    free(judgement->verdicts);
    emd_candidates_free(&judgement->candidates);
    *judgement = (emd_judgement){0};
}
