#include <emd/findings.h>

#include "core/statistics.h"
#include "emd/baseline.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Independent rows reach this dependence by chance in a few small samples in a hundred. */
static const double notable_dependence = 2.5;

/* B has reversed a ranking if it is this far beyond 1/2, and three Monte Carlo errors. */
static const double reversal_margin = 0.02;

EMD_PRINTF(4, 5)
static void tell(const emd_listener *listener, emd_finding_kind kind, size_t model,
                 const char *format, ...)
{
    emd_finding finding = {.kind = kind, .model = model};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.text, sizeof finding.text, format, arguments);
    va_end(arguments);
    listener->tell(listener->context, &finding);
}

void emd_find_heavy_tails(size_t count, const emd_candidate *candidates,
                          const emd_listener *listener)
{
    for (size_t i = 0; i < count; i++) {
        const emd_ppf *losses = &candidates[i].observed;
        if (losses->top_share > 0.5)
            tell(listener, EMD_FOUND_HEAVY_TAIL, i,
                 "model \"%.100s\": the largest %zu of %zu losses carry %.0f%% of their sum, so "
                 "its risk is unstable",
                 candidates[i].name, emd_ppf_top_count(losses), losses->count,
                 100 * losses->top_share);
    }
}

/* Tells of the first pair that is not paired. */
static void find_unpaired(size_t count, const emd_candidate *candidates, const double *distances,
                          const emd_listener *listener)
{
    for (size_t a = 0; a < count; a++)
        for (size_t b = a + 1; b < count; b++) {
            const emd_candidate *first = &candidates[a], *second = &candidates[b];
            const double distance = distances[a * count + b];
            if (emd_gap_between(first, second, distance).paired)
                continue;
            const bool is_lost = isnan(distance);
            tell(listener, is_lost ? EMD_FOUND_LOST_ORDER : EMD_FOUND_UNKNOWN_ORDER, a,
                 "The gap between %.100s and %.100s%s is judged unpaired, because %s", first->name,
                 second->name, count > 2 ? ", for one," : "",
                 is_lost ? "their losses cannot be matched row by row"
                 : first->scatter.sorted && second->scatter.sorted
                     ? "their losses are sorted"
                     : "the order of their losses is not known");
            return;
        }
}

void emd_find_assumptions(size_t count, const emd_candidate *candidates, const double *distances,
                          const emd_listener *listener)
{
    find_unpaired(count, candidates, distances, listener);
    const size_t best = emd_least_risk(count, candidates);
    const emd_candidate *model = &candidates[best];
    const size_t rows = model->observed.count;
    const double tau = emd_dependence(model);
    if (model->scatter.groups)
        tell(listener, EMD_FOUND_GROUPS, best,
             "Standard errors take the %zu groups, not the %zu rows, as independent",
             model->scatter.groups, rows);
    else if (model->facts.sorted_by_observation)
        tell(listener, EMD_FOUND_SORTED, best,
             "The table is sorted by its observations, so its rows are taken as independent");
    else if (tau >= notable_dependence)
        tell(listener, EMD_FOUND_DEPENDENCE, best,
             "Neighbouring rows are alike under %.100s, so standard errors count the %zu rows as "
             "%.0f",
             model->name, rows, (double)rows / tau);
}

static void find_unit(const emd_comparison *comparison, const emd_candidate *candidates,
                      const emd_listener *listener)
{
    const size_t best = emd_least_risk(comparison->count, candidates);
    if (comparison->unit != 1 &&
        comparison->unit == emd_unit_of_spread(comparison->count, candidates))
        tell(listener, EMD_FOUND_UNIT, best,
             "c applies to losses in units of s = %.6g, from the spread that %.100s expects of its "
             "own",
             comparison->unit, candidates[best].name);
    else
        tell(listener, EMD_FOUND_UNIT, best, "c applies to losses in units of s = %.6g",
             comparison->unit);
}

/* Tells of the rival with a higher risk that B favours most, if R_mean has passed that risk. */
static void find_reversal(const emd_comparison *comparison, const emd_candidate *candidates,
                          size_t model, const emd_listener *listener)
{
    const double risk = candidates[model].observed.mean;
    const double r_mean = mean_of(comparison->paths, comparison->risks + model * comparison->paths);
    const emd_contest *contests = comparison->contests + model * comparison->count;
    size_t favoured = model;
    for (size_t rival = 0; rival < comparison->count; rival++) {
        const double other = candidates[rival].observed.mean;
        const double bound = 0.5 - fmax(reversal_margin, 3 * contests[rival].se);
        if (risk < other && other < r_mean && contests[rival].b < fmin(bound, contests[favoured].b))
            favoured = rival;
    }
    if (favoured != model)
        tell(listener, EMD_FOUND_REVERSAL, model,
             "At c = %g, B has reversed a ranking: %.100s has a lower risk than %.100s (%.6g "
             "against %.6g), but its R_mean of %.6g is so far above its risk that B = %.2f",
             comparison->c, candidates[model].name, candidates[favoured].name, risk,
             candidates[favoured].observed.mean, r_mean, contests[favoured].b);
}

void emd_find_in_risks(size_t count, const emd_comparison *comparisons,
                       const emd_candidate *candidates, const emd_listener *listener)
{
    find_unit(comparisons, candidates, listener);
    for (size_t k = 0; k < count; k++)
        for (size_t model = 0; model < comparisons->count; model++)
            find_reversal(&comparisons[k], candidates, model, listener);
}

static void explain_undecided(const emd_comparison *comparison, const emd_candidate *candidates,
                              size_t model, size_t by, double threshold,
                              const emd_listener *listener)
{
    const emd_gap gap = emd_gap_between(&candidates[model], &candidates[by],
                                        comparison->distances[model * comparison->count + by]);
    tell(listener, EMD_FOUND_UNDECIDED, model,
         "Model %.100s is undecided at c = %g: %.100s beats it with B >= %g, but %s (gap %.3g, "
         "standard error %.3g on %.3g degrees of freedom)",
         candidates[model].name, comparison->c, candidates[by].name, threshold,
         gap.gap > 0 ? "its lead in mean loss is within sampling error"
                     : "without a lower mean loss",
         gap.gap, gap.se, gap.df);
}

void emd_find_in_verdicts(size_t count, const emd_comparison *comparisons,
                          const emd_candidate *candidates, double threshold,
                          const emd_listener *listener)
{
    for (size_t model = 0; model < comparisons->count; model++) {
        emd_outcome before = EMD_KEPT;
        for (size_t k = 0; k < count; k++) {
            const emd_verdict now = emd_verdict_on(&comparisons[k], candidates, model, threshold);
            if (k > 0 && now.outcome != before)
                tell(listener, EMD_FOUND_CHANGE, model,
                     "Model %.100s changes from %s at c = %g to %s at c = %g",
                     candidates[model].name, emd_outcome_names[before], comparisons[k - 1].c,
                     emd_outcome_names[now.outcome], comparisons[k].c);
            if (now.outcome == EMD_UNDECIDED && before != EMD_UNDECIDED)
                explain_undecided(&comparisons[k], candidates, model, now.by, threshold, listener);
            before = now.outcome;
        }
    }
}

void emd_find_widened(const emd_prediction_table *table, const emd_listener *listener)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->models[i].was_widened)
            tell(listener, EMD_FOUND_WIDENED, i,
                 "model \"%.100s\": a row that it was not fitted to lies beyond its half-width, so "
                 "its losses are those of the least multiple of that which covers every row",
                 table->models[i].name);
}

static bool is_constant(const emd_prediction_table *table, const emd_predicted_model *model)
{
    if (model->is_constant)
        return true;
    const double *values = model->fitted ? model->fitted : model->prediction.values;
    for (size_t k = 0; k < emd_prediction_table_outputs(table); k++)
        if (!all_equal(table->rows, values + k * table->rows))
            return false;
    return true;
}

/* The models then differ only in their laws, and none is meant to beat a constant. */
static bool is_fit_of_distributions(const emd_prediction_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (!is_constant(table, &table->models[i]))
            return false;
    return true;
}

/* Is a Gaussian constant with scales of its own, such as a circuit's prediction, far from some
 * output's mean? If its scale is its root mean square error, 0.9 of that is two standard
 * deviations of the rows. */
static bool misses_a_mean(const emd_prediction_table *table, const emd_prediction *constant)
{
    const size_t n = table->rows;
    if (constant->loss.kind != EMD_GAUSSIAN || !constant->scales)
        return false;
    for (size_t k = 0; k < emd_prediction_table_outputs(table); k++) {
        const double bias = constant->values[k * n] - mean_of(n, table->observed + k * n);
        if (fabs(bias) > 0.9 * constant->scales[k * n])
            return true;
    }
    return false;
}

bool need_not_beat_constant(const emd_prediction_table *table, size_t best)
{
    return is_fit_of_distributions(table) && !misses_a_mean(table, &table->models[best].prediction);
}

static int find_lack_of_skill(const emd_prediction_table *table, bool has_baseline,
                              const emd_listener *listener, emd_error *err)
{
    emd_prediction_table given = *table;
    if (has_baseline)
        given.count--;
    const size_t best = emd_prediction_table_best(&given);
    if (need_not_beat_constant(&given, best))
        return 0;
    double constant;
    if (has_baseline)
        constant = table->models[given.count].risk;
    else if (baseline_risk(table, &constant, err))
        return -1;
    if (table->models[best].risk >= constant - 1e-9 * fabs(constant))
        tell(listener, EMD_FOUND_NO_SKILL, best,
             "no model beats a constant: its mean loss is %.4g, and the best model, \"%.100s\", "
             "has %.4g",
             constant, table->models[best].name, table->models[best].risk);
    return 0;
}

static size_t first_model_with(const emd_prediction_table *table, bool held_out)
{
    size_t i = 0;
    while (i < table->count && table->models[i].held_out != held_out)
        i++;
    return i;
}

int emd_find_in_predictions(const emd_prediction_table *table, const emd_loss_table *losses,
                            bool has_baseline, const emd_listener *listener, emd_error *err)
{
    if (find_lack_of_skill(table, has_baseline, listener, err))
        return -1;
    const size_t with = first_model_with(table, true), without = first_model_with(table, false);
    if (with < table->count && without < table->count)
        tell(listener, EMD_FOUND_IN_SAMPLE, without,
             "\"%.100s\" is judged on held-out predictions, but \"%.100s\" has none: that flatters "
             "it if it was fitted to these rows",
             table->models[with].name, table->models[without].name);

    /* Sorted rows are worth a remark only where they would otherwise count for half or less. */
    const size_t best = emd_prediction_table_best(table);
    const emd_loss_facts *facts = &losses->models[best].facts;
    if (!table->groups && facts->sorted_by_observation && facts->residual_time >= 2)
        tell(listener, EMD_FOUND_SORTED, best,
             "the rows are sorted by their observations, so they are taken as independent");
    return 0;
}
