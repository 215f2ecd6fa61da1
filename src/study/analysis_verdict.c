/* The verdict in words, and the c that it rests on. */
#include "study/analysis.h"

#include "core/memory.h"

#include <math.h>
#include <string.h>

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
    const char *path = analysis->settings.source, *slash = path ? strrchr(path, '/') : NULL;
    if (path)
        prose_add(out, " of %s", slash ? slash + 1 : path);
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

/* List, by rank, the models that have this outcome because `by` beats them. */
static size_t models_with(const emd_analysis *analysis, emd_outcome outcome, size_t by,
                          size_t *models)
{
    size_t count = 0;
    for (size_t place = 0; place < analysis->predictions.count; place++) {
        const size_t m = analysis->ranking[place];
        const emd_verdict verdict = analysis->judgement.verdicts[m];
        if (verdict.outcome == outcome && verdict.by == by)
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

/* List the kept rivals of the best model whose gaps are, or are not, beyond sampling error. */
static size_t kept_rivals(const emd_analysis *analysis, bool are_behind, size_t *models)
{
    size_t count = 0;
    for (size_t place = 1; place < analysis->predictions.count; place++) {
        const size_t m = analysis->ranking[place];
        const emd_gap gap = gap_to_best(analysis, m);
        if (analysis->judgement.verdicts[m].outcome == EMD_KEPT &&
            is_significant(&gap) == are_behind)
            models[count++] = m;
    }
    return count;
}

static void describe_kept(const emd_analysis *analysis, size_t rejected, prose *out)
{
    const char *best = model_name(analysis, analysis->ranking[0]);
    size_t models[EMD_MAX_MODELS];
    if (rejected + 1 == analysis->predictions.count) {
        prose_add(out, " Only \"%s\" is left.", best);
        return;
    }
    prose_add(out, " \"%s\" has the lowest loss", best);
    size_t count = kept_rivals(analysis, false, models);
    if (count > 0) {
        prose_add(out, ", but ");
        name_models(analysis, count, models, out);
        prose_add(out, " %s within sampling error of it", count == 1 ? "is" : "are");
    }
    prose_add(out, ".");
    count = kept_rivals(analysis, true, models);
    if (count > 0) {
        prose_add(out, " ");
        name_models(analysis, count, models, out);
        prose_add(out,
                  " %s worse on these data, but with models this imperfect a repeat of the "
                  "experiment could reverse that.",
                  count == 1 ? "does" : "do");
    }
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

static void name_range(double low, double high, prose *out)
{
    prose_add(out, "%s", low < high ? "c from " : "c = ");
    name_c(low, out);
    if (low < high) {
        prose_add(out, " to ");
        name_c(high, out);
    }
}

void name_safe_values(const emd_panels *panels, prose *out)
{
    const emd_curve *curves = panels->panels->curves;
    const size_t count = panels->panels->count;
    size_t ranges = 0;
    for (size_t first = 0, stop; first < count; first = stop + 1) {
        stop = first;
        while (stop < count && emd_panels_accept(panels, curves[stop].c))
            stop++;
        if (stop == first)
            continue;
        prose_add(out, "%s", ranges++ > 0 ? " or " : "");
        name_range(curves[first].c, curves[stop - 1].c, out);
    }
}

/* For a c that was not shown to be safe, such as one so large that B is seldom sure. */
static void describe_calls(const emd_analysis *analysis, prose *out)
{
    const emd_panels *panels = &analysis->panels;
    size_t curves = 0, calls = 0, wrong = 0;
    for (const emd_panel *panel = panels->panels; panel < panels->panels + panels->count; panel++)
        for (const emd_curve *curve = panel->curves; curve < panel->curves + panel->count; curve++)
            if (curve->c == analysis->c) {
                curves++;
                calls += curve->calls.count;
                wrong += curve->calls.wrong;
            }
    if (curves > 0 && calls == 0)
        prose_add(out, " At the c used, B rejected nothing.");
    else if (curves > 0)
        prose_add(out, " At the c used, %zu of its %zu were.", wrong, calls);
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
    name_safe_values(&analysis->panels, out);
    prose_add(out, " was safe: at most 5%% of B's rejections were wrong.");
    if (!emd_panels_accept(&analysis->panels, analysis->c))
        describe_calls(analysis, out);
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
