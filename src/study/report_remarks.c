/* What a reader of the criteria should be told. */
#include "study/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Whether or not it was chosen; NaN if it is not known. */
static double diagnostic(const emd_assessment *model, const char *name)
{
    return emd_criterion_of(emd_criterion_named(name), model).value;
}

static void remark_on_reliability(emd_report *r, size_t m)
{
    const emd_assessment *model = &r->models[m];
    const double high_k = diagnostic(model, "n_k_high"),
                 high_p = diagnostic(model, "n_p_waic_high");
    if (model->reweighted > 0)
        emd_report_remark(r, false,
                          "%s: at %zu observations with a high Pareto k, LOO comes from all the "
                          "weighted draws instead.",
                          r->names[m], model->reweighted);
    if (high_k > (double)model->reweighted) {
        emd_report_remark(
            r, true,
            "warning: %s: Pareto k is above %.2f at %.0f of %zu observations (at most "
            "%.2f), so LOO is unreliable",
            r->names[m], diagnostic(model, "k_threshold"), high_k, model->observations,
            diagnostic(model, "k_max"));
        report_classify(r, EMD_REMARK_HIGH_K, m);
    }
    if (high_p > 0)
        emd_report_remark(
            r, true,
            "warning: %s: p_waic is above 0.4 at %.0f of %zu observations, so WAIC is "
            "unreliable",
            r->names[m], high_p, model->observations);
}

static void remark_on_small_gaps(emd_report *r)
{
    bool is_rough = r->models->observations < 100;
    for (size_t m = 0; m < r->count; m++) {
        const double gap = emd_report_value(r, emd_criterion_named("elpd_diff"), m).value;
        is_rough |= gap < 0 && gap > -4;
    }
    if (is_rough && emd_report_known(r, emd_criterion_named("p_worse")) > 0)
        emd_report_remark(r, false,
                          "With under 100 observations or an elpd_diff within 4, its standard "
                          "error and p_worse are rough.");
}

static void remark_on_emd(emd_report *r)
{
    if (!r->emd.comparisons || r->count < 2)
        return;
    double surest = 0;
    for (size_t i = 0; i < r->count * r->count; i++)
        surest = fmax(surest, r->emd.comparisons->contests[i].b);
    if (surest < EMD_DEFAULT_THRESHOLD)
        emd_report_remark(r, false, "EMD rules out no model: B is at most %.2f, and that takes %g.",
                          surest, EMD_DEFAULT_THRESHOLD);
}

static bool favours(const emd_report *r, const emd_criterion *criterion, size_t model)
{
    /* A ranking takes a pass over the observations, so first see that no value is better. */
    const double score = criterion->nats * emd_report_value(r, criterion, model).value;
    for (size_t m = 0; m < r->count && !(criterion->needs & EMD_NEEDS_EMD); m++)
        if (!(score >= criterion->nats * emd_report_value(r, criterion, m).value))
            return false;
    const emd_ranking ranking = emd_report_ranking(r, criterion);
    return ranking.decided && ranking.best == model && !emd_report_repeats(r, criterion);
}

/* Lists, for each model that some criterion favours, those that do. Returns how many models. */
static size_t list_favourites(const emd_report *r, FILE *out, size_t *favourite)
{
    size_t favourites = 0;
    for (size_t m = 0; m < r->count; m++) {
        size_t listed = 0;
        for (const emd_criterion *c = emd_criteria; c->name; c++) {
            if (!favours(r, c, m))
                continue;
            if (listed++ == 0)
                fprintf(out, "%s%s by", favourites++ ? "; " : "", r->names[m]);
            fprintf(out, "%s %s", listed > 1 ? "," : "", c->name);
            *favourite = m;
        }
    }
    return favourites;
}

/* AIC and its kind have no standard error, but the losses that EMD judged do. */
static bool remark_on_close_losses(emd_report *r, size_t favourite)
{
    const emd_candidate *candidates = r->emd.candidates.items;
    for (size_t m = 0; r->emd.comparisons && m < r->count; m++) {
        if (m == favourite)
            continue;
        const double distance = r->emd.comparisons->distances[m * r->count + favourite];
        const emd_gap lead = emd_gap_between(&candidates[m], &candidates[favourite], distance);
        if (lead.gap <= 2 * lead.se) {
            emd_report_remark(r, false,
                              "No clear winner: in mean loss, %s leads %s by %.3g, within twice "
                              "the standard error of %.3g.",
                              r->names[favourite], r->names[m], lead.gap, lead.se);
            return true;
        }
    }
    return false;
}

/* The criteria agree, unless some lead over a rival is within twice its standard error. */
static void remark_on_favourite(emd_report *r, size_t favourite)
{
    const emd_criterion *doubtful = NULL;
    emd_estimate lead = {0};
    size_t rival = 0;
    for (const emd_criterion *c = emd_criteria; c->name; c++) {
        if (c->needs & EMD_NEEDS_EMD || emd_report_repeats(r, c))
            continue;
        for (size_t m = 0; m < r->count && (!doubtful || c->priority > doubtful->priority); m++) {
            const emd_estimate ratio = emd_report_ratio(r, c, favourite, m);
            if (m != favourite && ratio.value <= 2 * ratio.se) {
                doubtful = c;
                lead = ratio;
                rival = m;
            }
        }
    }
    if (doubtful)
        emd_report_remark(r, false,
                          "No clear winner: by %s, %s leads %s by %.3g nats, within twice the "
                          "standard error of %.3g.",
                          doubtful->name, r->names[favourite], r->names[rival], lead.value * M_LN10,
                          lead.se * M_LN10);
    else if (!remark_on_close_losses(r, favourite))
        emd_report_remark(r, false, "The criteria agree on %s.", r->names[favourite]);
}

static void remark_on_agreement(emd_report *r)
{
    char *text = NULL;
    size_t length, favourite = 0;
    FILE *out = open_memstream(&text, &length);
    const size_t favourites = out ? list_favourites(r, out, &favourite) : 0;
    if (!out || fclose(out) != 0 || !text)
        emd_error_from_errno(&r->failure, "a remark");
    else if (favourites == 1)
        remark_on_favourite(r, favourite);
    else if (favourites > 1)
        emd_report_remark(r, false, "The criteria disagree: %s.", text);
    free(text);
}

void remark_on_outcome(emd_report *report)
{
    for (size_t m = 0; m < report->count; m++)
        remark_on_reliability(report, m);
    remark_on_small_gaps(report);
    remark_on_emd(report);
    remark_on_agreement(report);
}
