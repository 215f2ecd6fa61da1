/* A report on posterior draws that were made elsewhere. */
#include "study/report.h"

#include "core/context.h"
#include "criteria/draws_score.h"
#include "criteria/labels.h"

static void remark_on_draws(emd_report *r, const char *name, const emd_draws *draws,
                            const emd_pointwise *points)
{
    char chains[64] = "", dropped[64] = "";
    if (draws->from_sampler)
        snprintf(chains, sizeof chains, ", %zu chain%s", draws->chains,
                 draws->chains > 1 ? "s" : "");
    if (draws->rows_dropped)
        snprintf(dropped, sizeof dropped, "; %zu %s dropped", draws->rows_dropped,
                 draws->approximation ? "variational mean" : "warm-up rows");
    emd_report_remark(r, true, "%s: %zu draws, %zu observations%s%s%s%s", name, points->draws,
                      points->observations, chains, dropped, *draws->account ? "; " : "",
                      draws->account);
    if (draws->approximation)
        emd_report_remark(
            r, true,
            "warning: %s: the draws are from a %s approximation, and the criteria take "
            "it for the posterior without correction",
            name, draws->approximation);
}

static void remark_on_refits(emd_report *r, const char *name, refit_count count)
{
    if (count.replaced > 0)
        emd_report_remark(r, true, "%s: LOO is from refits at %zu of %zu observations", name,
                          count.replaced, r->models[r->count - 1].observations);
    if (count.reliable > 0)
        emd_report_remark(
            r, true,
            "warning: %s: Pareto k was not high at %zu of those; check that the refits' "
            "columns name the observations that were left out",
            name, count.reliable);
}

/* Put the latest model's observations in the order of the first model's. */
static int pair_observations(emd_report *r, const emd_draws *draws, emd_error *err)
{
    emd_assessment *model = &r->models[r->count - 1];
    if (model->observations != r->models->observations)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: %zu observations, where model \"%.100s\" has %zu: models can only be "
                        "compared on the same data",
                        draws->file, model->observations, r->names[0], r->models->observations);
    if (r->settings.by_place || draws->transposed)
        return 0;
    if (r->count == 1) {
        for (size_t i = 0; i < draws->labels.count; i++)
            if (labels_add(&r->labels, draws->labels.names[i], err))
                return -1;
    } else if (pointwise_pair(&model->points, &draws->labels, &r->labels, err)) {
        emd_error_prefix(err, "%s", draws->file);
        err->settings = "by-place";
        return -1;
    }
    return 0;
}

int emd_report_add_draws(emd_report *report, const char *name, const emd_draws *draws, size_t count,
                         const emd_draws *refits, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    emd_assessment *model = report_add(report, name, err);
    if (!model)
        return -1;
    if (assess_draws(draws, report->needs, report->settings.r_eff, model, context, err))
        return EMD_FAIL_IN(err, "%s", draws->file);
    remark_on_draws(report, name, draws, &model->points);

    const emd_labels unnamed = {0}, *labels = draws->transposed ? &unnamed : &draws->labels;
    refit_count replaced = {0};
    for (size_t i = 0; i < count; i++)
        if (apply_refits(&refits[i], labels, model, &replaced, err)) {
            emd_error_prefix(err, "%s", refits[i].file);
            err->settings = "exact";
            return -1;
        }
    remark_on_refits(report, name, replaced);
    return pair_observations(report, draws, err);
}
