/* The verdict in words, and the c that it rests on. */
#include "study/analysis.h"

#include "core/memory.h"

#include <math.h>

enum { MOST_NAMES = 8 };

void end_paragraph(emd_analysis *analysis, emd_topic topic, prose *out)
{
    if (out->length == 0 || out->failure.cause)
        return;
    if (reserve(&analysis->paragraphs, &analysis->paragraph_capacity, analysis->paragraph_count + 1,
                sizeof *analysis->paragraphs, &out->failure))
        return;
    analysis->paragraphs[analysis->paragraph_count++] = (emd_paragraph){topic, prose_take(out)};
}

void name_models(const emd_analysis *analysis, size_t count, const size_t *models, prose *out)
{
    const size_t named = count <= MOST_NAMES ? count : MOST_NAMES - 2;
    for (size_t i = 0; i < named; i++)
        prose_add(out, "%s\"%s\"", list_joint(i, count), model_name(analysis, models[i]));
    if (named < count)
        prose_add(out, " and %zu others", count - named);
}

void name_c(double c, prose *out)
{
    int exponent;
    if (frexp(c, &exponent) == 0.5 && c < 0.1)
        prose_add(out, "2^%d", exponent - 1);
    else
        prose_add(out, "%g", c);
}

size_t experiment_count(const emd_analysis *analysis)
{
    const emd_panels *panels = &analysis->panels;
    size_t most = 0;
    for (size_t i = 0; i < panels->count; i++)
        for (size_t k = 0; k < panels->panels[i].count; k++)
            most = larger(most, panels->panels[i].curves[k].count);
    return most;
}

emd_gap gap_to_best(const emd_analysis *analysis, size_t model)
{
    const emd_candidates *candidates = &analysis->judgement.candidates;
    const size_t best = analysis->ranking[0];
    const double *distances = analysis->judgement.comparisons->distances;
    return emd_gap_between(&candidates->items[model], &candidates->items[best],
                           distances[model * candidates->count + best]);
}

void name_outputs_of(const emd_analysis *analysis, prose *out)
{
    const emd_model_set *set = analysis->set;
    for (size_t k = 0; set && k < set->output_count; k++)
        prose_add(out, "%s%s", k ? list_joint(k, set->output_count) : " of ", set->outputs[k]);
}

static void describe_data(emd_analysis *analysis, prose *out)
{
    const emd_prediction_table *table = &analysis->predictions;
    size_t held_out = 0;
    for (size_t m = 0; m < table->count; m++)
        held_out += table->models[m].held_out;
    prose_add(out, "%zu model%s", table->count, table->count == 1 ? "" : "s");
    name_outputs_of(analysis, out);
    prose_add(out, ", judged on %zu rows", table->rows);
    if (analysis->settings.source)
        prose_add(out, " of %s", analysis->settings.source);
    if (held_out == table->count)
        prose_add(out, ". Each %s was predicted by a fit without it",
                  table->groups ? "group of rows" : "row");
    prose_add(out, ".");
    end_paragraph(analysis, EMD_ON_DATA, out);

    for (size_t i = 0; i < analysis->failure_count; i++) {
        const emd_failed_model *failure = &analysis->failures[i];
        prose_add(out, "\"%s\" is left out, as it could not be fitted or could not predict (%s).",
                  failure->name, failure->cause.message);
        end_paragraph(analysis, EMD_ON_FAILURE, out);
    }
}

/* List the models with this outcome, by rank. Unless they are kept, only those beaten by `by`. */
static size_t models_with(const emd_analysis *analysis, emd_outcome outcome, size_t by,
                          size_t *models)
{
    size_t count = 0;
    for (size_t place = 0; place < analysis->predictions.count; place++) {
        const size_t m = analysis->ranking[place];
        const emd_verdict verdict = analysis->judgement.verdicts[m];
        if (verdict.outcome == outcome && (outcome == EMD_KEPT || verdict.by == by))
            models[count++] = m;
    }
    return count;
}

/* Returns how many are ruled out. */
static size_t describe_rejected(const emd_analysis *analysis, prose *out)
{
    size_t models[EMD_MAX_MODELS], total = 0;
    for (size_t place = 0; place < analysis->predictions.count; place++) {
        const size_t by = analysis->ranking[place];
        const size_t count = models_with(analysis, EMD_REJECTED, by, models);
        if (count == 0)
            continue;
        prose_add(out, "%s", total ? ", and " : "The data rule out ");
        name_models(analysis, count, models, out);
        prose_add(out, " in favour of \"%s\"", model_name(analysis, by));
        total += count;
    }
    prose_add(out, "%s", total ? "." : "The data rule out no model.");
    return total;
}

static void describe_kept(const emd_analysis *analysis, size_t rejected, prose *out)
{
    const size_t best = analysis->ranking[0];
    size_t models[EMD_MAX_MODELS];
    const size_t count = models_with(analysis, EMD_KEPT, 0, models);
    if (rejected + 1 == analysis->predictions.count) {
        prose_add(out, " Only \"%s\" is left.", model_name(analysis, best));
        return;
    }
    prose_add(out, " \"%s\" has the lowest loss", model_name(analysis, best));
    const size_t first = count > 0 && models[0] == best ? 1 : 0;
    if (first < count) {
        prose_add(out, ", but ");
        name_models(analysis, count - first, models + first, out);
        prose_add(out, " could do as well if the experiment were repeated");
    }
    prose_add(out, ".");
}

static void describe_undecided(const emd_analysis *analysis, prose *out)
{
    size_t models[EMD_MAX_MODELS];
    for (size_t place = 0; place < analysis->predictions.count; place++) {
        const size_t by = analysis->ranking[place];
        const size_t count = models_with(analysis, EMD_UNDECIDED, by, models);
        if (count == 0)
            continue;
        prose_add(out, " ");
        name_models(analysis, count, models, out);
        prose_add(out,
                  " %s undecided: B favours \"%s\", but these rows are too few to show that its "
                  "loss is lower.",
                  count == 1 ? "is" : "are", model_name(analysis, by));
    }
}

void describe_verdict(emd_analysis *analysis, prose *out)
{
    describe_data(analysis, out);
    if (analysis->predictions.count == 1) {
        prose_add(out, "\"%s\" has no rival, and only a better model can rule one out.",
                  model_name(analysis, 0));
    } else {
        describe_kept(analysis, describe_rejected(analysis, out), out);
        describe_undecided(analysis, out);
    }
    end_paragraph(analysis, EMD_ON_VERDICT, out);
}

void name_range(double low, double high, prose *out)
{
    prose_add(out, "%s", low < high ? "c from " : "c = ");
    name_c(low, out);
    if (low < high) {
        prose_add(out, " to ");
        name_c(high, out);
    }
}

static void describe_calibration(const emd_analysis *analysis, prose *out)
{
    const emd_advice *advice = &analysis->panels.advice;
    if (analysis->panels.count == 0) {
        prose_add(out, " It was not calibrated");
        if (analysis->obstacle.cause)
            prose_add(out, " (%s)", analysis->obstacle.message);
        prose_add(out, ", so B may be no probability for these data.");
        return;
    }
    prose_add(out, " In %zu simulated experiments like this one, ", experiment_count(analysis));
    if (isnan(advice->c)) {
        prose_add(out, "no c was shown to be safe. So B is no probability for these data, and a "
                       "rejection rests on the gap being beyond sampling error.");
        return;
    }
    name_range(advice->c, advice->largest, out);
    prose_add(out, " was safe: at most 5%% of rejections were wrong.");
    if (analysis->reason == EMD_C_GIVEN && analysis->c < advice->c)
        prose_add(out, " The c given is smaller, so B may be overconfident.");
    if (analysis->reason == EMD_C_DEFAULT && advice->c < analysis->c)
        prose_add(out, " One data set cannot justify a c below the default.");
}

/* Name each model that is ruled out at some of the judged values of c, but not at all of them. */
static void describe_range(const emd_analysis *analysis, prose *out)
{
    const emd_judgement *range = &analysis->range;
    const size_t count = analysis->predictions.count;
    size_t changes = 0;
    for (size_t place = 0; place < count; place++) {
        const size_t m = analysis->ranking[place];
        size_t rejections = 0;
        double low = NAN, high = NAN;
        for (size_t k = 0; k < range->c_count; k++)
            if (range->verdicts[k * count + m].outcome == EMD_REJECTED) {
                rejections++;
                low = fmin(low, range->comparisons[k].c);
                high = range->comparisons[k].c;
            }
        if (rejections == 0 || rejections == range->c_count || changes++ >= MOST_NAMES)
            continue;
        if (changes == 1)
            prose_add(out, " The verdict depends on c: \"%s\" is ruled out only for ",
                      model_name(analysis, m));
        else
            prose_add(out, ", \"%s\" for ", model_name(analysis, m));
        name_range(low, high, out);
    }
    if (changes > MOST_NAMES)
        prose_add(out, ", and so on");
    prose_add(out, "%s", changes ? "." : " What is ruled out is the same at every safe c.");
}

void describe_c(emd_analysis *analysis, prose *out)
{
    prose_add(out, "The sensitivity c, which sets how much a repeat may differ, is ");
    name_c(analysis->c, out);
    if (analysis->reason == EMD_C_GIVEN)
        prose_add(out, ", as given.");
    else if (analysis->reason == EMD_C_RECOMMENDED)
        prose_add(out, ", the smallest that is safe.");
    else
        prose_add(out, ", the default.");
    describe_calibration(analysis, out);
    if (analysis->range.c_count > 1)
        describe_range(analysis, out);
    end_paragraph(analysis, EMD_ON_C, out);
}
