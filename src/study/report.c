/* A report's values, ratios and rankings. */
#include "study/report.h"

#include "core/context.h"
#include "core/memory.h"
#include "criteria/labels.h"
#include "criteria/scores.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

emd_report_settings emd_report_defaults(void)
{
    return (emd_report_settings){.assess = {.live_points = EMD_DEFAULT_LIVE_POINTS,
                                            .dlogz = EMD_DEFAULT_DLOGZ,
                                            .doublings = EMD_DEFAULT_DOUBLINGS,
                                            .draws = EMD_DEFAULT_DRAWS},
                                 .c = EMD_DEFAULT_C,
                                 .paths = EMD_DEFAULT_PATHS};
}

static bool is_chosen(const emd_report_settings *set, const emd_criterion *criterion)
{
    if (set->only_count == 0)
        return criterion->prominence != EMD_VARIANT || set->scope == EMD_ALL_CRITERIA;
    for (size_t i = 0; i < set->only_count; i++)
        if (strcmp(set->only[i], criterion->name) == 0)
            return true;
    return false;
}

static unsigned needs_of(const emd_report_settings *set)
{
    if (set->scope == EMD_POSTERIOR_ONLY)
        return EMD_NEEDS_PARAMETERS;
    unsigned needs = set->with_refits ? EMD_NEEDS_LOO : 0;
    for (const emd_criterion *criterion = emd_criteria; criterion->name; criterion++)
        if (is_chosen(set, criterion))
            needs |= criterion->needs;
    if (set->scope == EMD_POINTS_ONLY)
        needs = EMD_NEEDS_POINTS | (needs & EMD_NEEDS_LOO);
    return set->held_out ? needs | EMD_NEEDS_FOLDS : needs & ~(unsigned)EMD_NEEDS_FOLDS;
}

emd_report *emd_report_new(const emd_report_settings *settings, emd_error *err)
{
    const emd_report_settings set = settings ? *settings : emd_report_defaults();
    for (size_t i = 0; i < set.only_count; i++)
        if (!emd_criterion_named(set.only[i])) {
            emd_error_set(err, EMD_BAD_ARGUMENT, "no criterion is named \"%.100s\"", set.only[i]);
            return NULL;
        }
    emd_report *report = allocate(1, sizeof *report, err);
    if (report)
        *report = (emd_report){.settings = set, .needs = needs_of(&set)};
    return report;
}

static int check_name(const emd_report *report, const char *name, emd_error *err)
{
    if (report->count == EMD_MAX_MODELS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the limit is %d models", EMD_MAX_MODELS);
    for (size_t m = 0; m < report->count; m++)
        if (strcmp(report->names[m], name) == 0)
            return EMD_FAIL_FOR("name", err, EMD_BAD_ARGUMENT, "two models are named \"%.100s\"",
                                name);
    return emd_name_check(name, err);
}

emd_assessment *report_add(emd_report *report, const char *name, emd_error *err)
{
    const size_t m = report->count;
    if (check_name(report, name, err) ||
        reserve(&report->names, &report->name_capacity, m + 1, sizeof *report->names, err) ||
        reserve(&report->models, &report->model_capacity, m + 1, sizeof *report->models, err))
        return NULL;
    report->names[m] = copy_text(name, strlen(name), err);
    if (!report->names[m])
        return NULL;
    report->count++;
    report->models[m] = (emd_assessment){0};
    return &report->models[m];
}

void emd_report_remark(emd_report *report, bool is_alert, const char *format, ...)
{
    if (reserve(&report->remarks, &report->remark_capacity, report->remark_count + 1,
                sizeof *report->remarks, &report->failure))
        return;
    emd_remark *added = &report->remarks[report->remark_count];
    *added = (emd_remark){.is_alert = is_alert};
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    if (!(added->text = allocate(size, 1, &report->failure)))
        return;
    va_start(arguments, format);
    vsnprintf(added->text, size, format, arguments);
    va_end(arguments);
    report->remark_count++;
}

void report_classify(emd_report *report, emd_remark_kind kind, size_t model)
{
    if (report->failure.cause)
        return;
    report->remarks[report->remark_count - 1].kind = kind;
    report->remarks[report->remark_count - 1].model = model;
}

static emd_estimate *values_of(const emd_report *report, const emd_criterion *criterion)
{
    return report->values + (size_t)(criterion - emd_criteria) * report->count;
}

static void remark_on_blank_aicc(emd_report *report)
{
    const emd_estimate *values = values_of(report, emd_criterion_named("aicc"));
    for (size_t m = 0; m < report->count; m++) {
        const emd_assessment *model = &report->models[m];
        if (values[m].known && model->observations <= model->parameter_count + 1)
            emd_report_remark(report, false,
                              "%s: aicc is blank, since with %zu parameters it needs %zu "
                              "observations or more, and there are %zu",
                              report->names[m], model->parameter_count, model->parameter_count + 2,
                              model->observations);
    }
}

int emd_report_conclude(emd_report *report, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    if (report->count == 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "a report needs a model");
    size_t criteria = 0;
    while (emd_criteria[criteria].name)
        criteria++;
    report->values = allocate(criteria * report->count, sizeof *report->values, err);
    if (!report->values)
        return -1;
    for (const emd_criterion *c = emd_criteria; c->name; c++)
        if (is_chosen(&report->settings, c) &&
            score_models(c, report->count, report->models, context_seed(context),
                         values_of(report, c), err))
            return -1;
    remark_on_blank_aicc(report);
    remark_on_outcome(report);
    if (!report->failure.cause)
        return 0;
    *err = report->failure;
    return -1;
}

emd_estimate emd_report_value(const emd_report *report, const emd_criterion *criterion,
                              size_t model)
{
    const emd_estimate value = values_of(report, criterion)[model];
    return value.known ? value : (emd_estimate){false, NAN, NAN};
}

size_t emd_report_known(const emd_report *report, const emd_criterion *criterion)
{
    size_t known = 0;
    for (size_t m = 0; m < report->count; m++)
        known += values_of(report, criterion)[m].known;
    return known;
}

bool emd_report_repeats(const emd_report *report, const emd_criterion *criterion)
{
    return criterion->restates &&
           emd_report_known(report, emd_criterion_named(criterion->restates)) > 0;
}

/* EMD compares two models by B, where the other criteria take the difference of their values. */
static const emd_contest *contest_of(const emd_report *report, const emd_criterion *criterion,
                                     size_t a, size_t b)
{
    return criterion->needs & EMD_NEEDS_EMD
               ? &report->emd.comparisons->contests[a * report->count + b]
               : NULL;
}

/* Above 0 if the criterion favours model a: B - 1/2, or else nats. It is never -0. */
static double lead_of(const emd_report *report, const emd_criterion *criterion, size_t a, size_t b)
{
    const emd_contest *contest = contest_of(report, criterion, a, b);
    const emd_estimate *values = values_of(report, criterion);
    return contest ? contest->b - 0.5 : criterion->nats * (values[a].value - values[b].value) + 0.0;
}

emd_estimate emd_report_ratio(const emd_report *report, const emd_criterion *criterion, size_t a,
                              size_t b)
{
    const emd_estimate *values = values_of(report, criterion);
    if (criterion->nats == 0 || !values[a].known || !values[b].known)
        return (emd_estimate){false, NAN, NAN};
    const emd_contest *contest = contest_of(report, criterion, a, b);
    if (contest) {
        bool is_bound;
        const double odds = emd_log10_odds(contest->b, report->emd.comparisons->paths, &is_bound);
        return (emd_estimate){
            true, odds, is_bound ? NAN : contest->se / (contest->b * (1 - contest->b)) / M_LN10};
    }
    const double se = error_of_difference(criterion, &report->models[a], &report->models[b]);
    return (emd_estimate){true, lead_of(report, criterion, a, b) / M_LN10,
                          fabs(criterion->nats) * se / M_LN10};
}

emd_ranking emd_report_ranking(const emd_report *report, const emd_criterion *criterion)
{
    const emd_ranking none = {.ratio = {false, NAN, NAN}};
    if (report->count < 2 || criterion->nats == 0)
        return none;
    for (size_t m = 0; m < report->count; m++)
        if (isnan(emd_report_value(report, criterion, m).value))
            return none;
    size_t best = 0;
    for (size_t m = 1; m < report->count; m++)
        if (lead_of(report, criterion, m, best) > 0)
            best = m;
    size_t second = best == 0 ? 1 : 0;
    for (size_t m = 0; m < report->count; m++)
        if (m != best &&
            lead_of(report, criterion, best, m) < lead_of(report, criterion, best, second))
            second = m;
    /* A B that is 1/2 but for its Monte Carlo error favours neither. */
    const emd_contest *contest = contest_of(report, criterion, best, second);
    const bool decided = lead_of(report, criterion, best, second) > (contest ? 2 * contest->se : 0);
    return (emd_ranking){decided, best, second, emd_report_ratio(report, criterion, best, second)};
}

void emd_report_free(emd_report *report)
{
    if (!report)
        return;
    for (size_t m = 0; m < report->count; m++) {
        free(report->names[m]);
        emd_assessment_free(&report->models[m]);
    }
    for (size_t i = 0; i < report->remark_count; i++)
        free(report->remarks[i].text);
    emd_judgement_free(&report->emd);
    labels_free(&report->labels);
    free(report->names);
    free(report->models);

    free(report->remarks);
    free(report->values);
    free(report);
}
