#include "cli/criteria-report.h"

#include "core/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

unsigned report_needs(const report *r, const criteria_settings *set)
{
    if (set->print.index == PRINT_POSTERIOR)
        return EMD_NEEDS_PARAMETERS;
    unsigned needs = 0;
    for (emd_criterion c = 0; c < EMD_CRITERIA; c++)
        needs |= r->wanted[c] ? emd_criteria[c].needs : 0;
    return set->print.index == PRINT_POINTWISE ? EMD_NEEDS_POINTS | (needs & EMD_NEEDS_LOO) : needs;
}

contender *report_add(report *r, const char *name, size_t length, emd_error *err)
{
    if (r->count == EMD_MAX_MODELS) {
        emd_error_set(err, EMD_BAD_ARGUMENT, "the limit is %d models", EMD_MAX_MODELS);
        return NULL;
    }
    if (reserve(&r->contenders, &r->capacity, r->count + 1, sizeof *r->contenders, err))
        return NULL;
    contender *added = &r->contenders[r->count++];
    *added = (contender){.name = copy_text(name, length, err)};
    return added->name ? added : NULL;
}

void report_remark(report *r, bool is_alert, const char *format, ...)
{
    if (reserve(&r->remarks, &r->remark_capacity, r->remark_count + 1, sizeof *r->remarks,
                &r->failure))
        return;
    remark *added = &r->remarks[r->remark_count];
    added->is_alert = is_alert;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&added->text, format, arguments) >= 0)
        r->remark_count++;
    else
        emd_error_from_errno(&r->failure, "a remark");
    va_end(arguments);
}

static const emd_estimate *estimate_of(const report *r, size_t model, emd_criterion criterion)
{
    return &r->contenders[model].found.scores.of[criterion];
}

bool report_has(const report *r, emd_criterion criterion)
{
    for (size_t m = 0; m < r->count; m++)
        if (!estimate_of(r, m, criterion)->known)
            return false;
    return r->wanted[criterion];
}

/* The terms whose sum is the criterion in nats, for paired differences; or NULL. */
static const double *terms_of(const emd_assessment *found, emd_criterion criterion, size_t *count)
{
    *count = found->points.observations;
    switch (criterion) {
    case EMD_ELPD_WAIC:
    case EMD_WAIC:
        return found->points.values[EMD_POINT_ELPD_WAIC];
    case EMD_ELPD_LOO:
    case EMD_LOOIC:
        return found->points.values[EMD_POINT_ELPD_LOO];
    case EMD_ELPD_KFOLD:
        return found->points.values[EMD_POINT_LPPD];
    case EMD_ELPD_TEST:
        *count = found->test_count;
        return found->test_points.values[EMD_POINT_LPPD];
    case EMD_RISK:
        *count = found->test_count;
        return found->test_losses;
    default:
        return NULL;
    }
}

emd_estimate report_ratio(const report *r, emd_criterion criterion, size_t a, size_t b)
{
    if (criterion == EMD_EMD) {
        const emd_contest *contest = &r->emd.contests[a * r->count + b];
        bool is_bound;
        const double odds = emd_log10_odds(contest->b, r->emd.paths, &is_bound);
        return (emd_estimate){
            true, odds, is_bound ? NAN : contest->se / (contest->b * (1 - contest->b)) / M_LN10};
    }
    const emd_assessment *first = &r->contenders[a].found, *second = &r->contenders[b].found;
    double se = hypot(first->scores.of[criterion].se, second->scores.of[criterion].se);
    size_t n;
    const double *terms = terms_of(first, criterion, &n);
    if (terms)
        se = emd_estimate_sum(n, terms, terms_of(second, criterion, &n)).se /
             (criterion == EMD_RISK ? (double)n : 1);
    return (emd_estimate){true, emd_log10_ratio(criterion, &first->scores, &second->scores),
                          se / M_LN10};
}

bool report_can_compare(const report *r, emd_criterion criterion, size_t a, size_t b)
{
    return r->wanted[criterion] && emd_criteria[criterion].nats != 0 &&
           estimate_of(r, a, criterion)->known && estimate_of(r, b, criterion)->known &&
           !(criterion == EMD_WAIC && r->wanted[EMD_ELPD_WAIC]) &&
           !(criterion == EMD_LOOIC && r->wanted[EMD_ELPD_LOO]);
}

static double advantage(const report *r, emd_criterion criterion, size_t a, size_t b)
{
    return criterion == EMD_EMD ? r->emd.contests[a * r->count + b].b - 0.5
                                : emd_log10_ratio(criterion, &r->contenders[a].found.scores,
                                                  &r->contenders[b].found.scores);
}

bool report_winner(const report *r, emd_criterion criterion, size_t *best, size_t *second)
{
    if (r->count < 2 || emd_criteria[criterion].nats == 0 || !report_has(r, criterion))
        return false;
    *best = 0;
    for (size_t m = 0; m < r->count; m++) {
        if (isnan(estimate_of(r, m, criterion)->value))
            return false;
        *best = m != *best && advantage(r, criterion, m, *best) > 0 ? m : *best;
    }
    *second = *best == 0;
    for (size_t m = 0; m < r->count; m++)
        if (m != *best &&
            advantage(r, criterion, *best, m) < advantage(r, criterion, *best, *second))
            *second = m;
    /* A B that is 1/2 but for its Monte Carlo error favours neither. */
    const double doubt =
        criterion == EMD_EMD ? 2 * r->emd.contests[*best * r->count + *second].se : 0;
    return advantage(r, criterion, *best, *second) > doubt;
}

static int compare_points(report *r, uint64_t seed, emd_error *err)
{
    emd_scores *scores[EMD_MAX_MODELS];
    const emd_pointwise *points[EMD_MAX_MODELS];
    bool usable[2] = {r->count > 1, r->count > 1}; /* WAIC and LOO */
    for (size_t m = 0; m < r->count; m++) {
        scores[m] = &r->contenders[m].found.scores;
        points[m] = &r->contenders[m].found.points;
        const emd_criterion left_out =
            estimate_of(r, m, EMD_ELPD_KFOLD)->known ? EMD_ELPD_KFOLD : EMD_ELPD_LOO;
        for (int loo = 0; loo <= 1; loo++) {
            const emd_estimate *total = estimate_of(r, m, loo ? left_out : EMD_ELPD_WAIC);
            usable[loo] = usable[loo] && total->known && isfinite(total->value);
        }
    }
    for (emd_criterion c = 0; c < EMD_CRITERIA; c++) {
        const unsigned needs = emd_criteria[c].needs;
        if (r->wanted[c] && needs & EMD_NEEDS_RIVALS && usable[(needs & EMD_NEEDS_LOO) != 0] &&
            emd_score_rivals(c, r->count, scores, points, seed, err))
            return -1;
    }
    return 0;
}

static void remark_on_reliability(report *r, const contender *model)
{
    const emd_estimate *of = model->found.scores.of;
    const size_t n = model->found.points.observations;
    const double mended = (double)model->found.mended;
    if (mended > 0)
        report_remark(r, false,
                      "%s: at %.0f observations with a high Pareto k, LOO comes from all the "
                      "weighted draws instead.",
                      model->name, mended);
    if (of[EMD_N_K_HIGH].value > mended)
        report_remark(r, true,
                      "warning: %s: Pareto k is above %.2f at %.0f of %zu observations (at most "
                      "%.2f), so LOO is unreliable; see --print pointwise%s",
                      model->name, of[EMD_K_THRESHOLD].value, of[EMD_N_K_HIGH].value, n,
                      of[EMD_K_MAX].value,
                      model->model ? "" : ", and refit for --exact or --held-out");
    if (of[EMD_N_P_WAIC_HIGH].value > 0)
        report_remark(r, true,
                      "warning: %s: p_waic is above 0.4 at %.0f of %zu observations, so WAIC is "
                      "unreliable",
                      model->name, of[EMD_N_P_WAIC_HIGH].value, n);
}

static void remark_on_small_gaps(report *r)
{
    for (size_t m = 0; report_has(r, EMD_P_WORSE) && m < r->count; m++) {
        const emd_estimate *gap = estimate_of(r, m, EMD_ELPD_DIFF);
        if (r->contenders[m].found.points.observations < 100 ||
            (gap->known && gap->value < 0 && gap->value > -4)) {
            report_remark(r, false,
                          "With under 100 observations or an elpd_diff within 4, its standard "
                          "error and p_worse are rough.");
            return;
        }
    }
}

static void remark_on_emd(report *r)
{
    double surest = 0;
    for (size_t i = 0; i < r->emd.count * r->emd.count; i++)
        surest = fmax(surest, r->emd.contests[i].b);
    if (r->emd.count > 1 && surest < EMD_DEFAULT_THRESHOLD)
        report_remark(r, false, "EMD rules out no model: B is at most %.2f, and that takes %g.",
                      surest, EMD_DEFAULT_THRESHOLD);
}

/* Lists, for each model that some criterion favours, those that do. Returns how many models. */
static size_t list_favourites(const report *r, FILE *out, size_t *favourite)
{
    size_t winners[EMD_CRITERIA], favourites = 0;
    for (emd_criterion c = 0; c < EMD_CRITERIA; c++)
        if (!report_winner(r, c, &winners[c], &(size_t){0}) || !report_can_compare(r, c, 0, 1))
            winners[c] = r->count;
    for (size_t m = 0; m < r->count; m++) {
        size_t listed = 0;
        for (emd_criterion c = 0; c < EMD_CRITERIA; c++) {
            if (winners[c] != m)
                continue;
            if (listed++ == 0)
                fprintf(out, "%s%s by", favourites++ ? "; " : "", r->contenders[m].name);
            fprintf(out, "%s %s", listed > 1 ? "," : "", emd_criteria[c].name);
            *favourite = m;
        }
    }
    return favourites;
}

/* If some criterion's lead over a rival is within twice its standard error, say so. */
static bool remark_on_doubt(report *r, size_t favourite)
{
    for (emd_criterion c = EMD_EMD; c-- > 0;) /* the held-out ones and LOO first */
        for (size_t rival = 0; rival < r->count; rival++) {
            if (rival == favourite || !report_can_compare(r, c, favourite, rival))
                continue;
            const emd_estimate lead = report_ratio(r, c, favourite, rival);
            if (lead.value <= 2 * lead.se) {
                report_remark(r, false,
                              "No clear winner: by %s, %s leads %s by %.3g nats, within twice the "
                              "standard error of %.3g.",
                              emd_criteria[c].name, r->contenders[favourite].name,
                              r->contenders[rival].name, lead.value * M_LN10, lead.se * M_LN10);
                return true;
            }
        }
    return false;
}

static int remark_on_agreement(report *r, emd_error *err)
{
    char *text = NULL;
    size_t length, favourite = 0;
    FILE *out = open_memstream(&text, &length);
    const size_t favourites = out ? list_favourites(r, out, &favourite) : 0;
    const int status = !out || fclose(out) ? EMD_FAIL_ERRNO(err, "a remark") : 0;
    if (status == 0 && favourites == 1 && !remark_on_doubt(r, favourite))
        report_remark(r, false, "The criteria agree on %s.", r->contenders[favourite].name);
    if (status == 0 && favourites > 1)
        report_remark(r, false, "The criteria disagree: %s.", text);
    free(text);
    return status;
}

int report_conclude(report *r, uint64_t seed, emd_error *err)
{
    if (compare_points(r, seed, err))
        return -1;
    for (size_t m = 0; m < r->count; m++)
        remark_on_reliability(r, &r->contenders[m]);
    remark_on_small_gaps(r);
    remark_on_emd(r);
    if (remark_on_agreement(r, err))
        return -1;
    if (r->failure.cause)
        *err = r->failure;
    return r->failure.cause ? -1 : 0;
}

void report_free(report *r)
{
    for (size_t m = 0; m < r->count; m++) {
        free(r->contenders[m].name);
        emd_assessment_free(&r->contenders[m].found);
    }
    for (size_t i = 0; i < r->remark_count; i++)
        free(r->remarks[i].text);
    free(r->contenders);
    free(r->remarks);
    emd_comparison_free(&r->emd);
    emd_model_set_free(&r->models);
}
