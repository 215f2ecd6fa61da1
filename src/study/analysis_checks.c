/* What to weigh beside the verdict: a constant, the classical criteria, and reasons for caution. */
#include "study/analysis.h"

#include "emd/baseline.h"

#include <ctype.h>
#include <math.h>

/* By custom, a model so far behind in AIC or BIC has no support (Burnham and Anderson, 2002). */
static const double decisive = 10;

/* Rival laws for one sample are all constants. */
static bool all_are_constants(const emd_model_set *set)
{
    for (size_t m = 0; m < set->count; m++)
        if (set->models[m]->input_count > 0)
            return false;
    return true;
}

void describe_constant(emd_analysis *analysis, const emd_gap *lead, prose *out)
{
    const char *best = model_name(analysis, analysis->ranking[0]);
    const double risk = analysis->predictions.models[analysis->ranking[0]].risk;
    if (analysis->set && all_are_constants(analysis->set))
        return;
    if (need_not_beat_constant(&analysis->predictions, analysis->ranking[0]))
        return;
    if (isnan(lead->gap))
        prose_add(out, "No constant could be fitted, to compare the models with.");
    else if (lead->gap <= 1e-6 * fabs(risk)) /* so close, the best model is that constant */
        prose_add(out, "No model beats a constant prediction, whose loss is %.4g.",
                  risk + lead->gap);
    else if (!is_significant(lead))
        prose_add(out,
                  "No model clearly beats a constant prediction: \"%s\" leads it by %.2g (se "
                  "%.2g), which is within sampling error.",
                  best, lead->gap, lead->se);
    else
        prose_add(out, "\"%s\" beats a constant prediction, by a gap of %.2g (se %.2g).", best,
                  lead->gap, lead->se);
    end_paragraph(analysis, EMD_ON_CONSTANT, out);
}

/* What a criterion makes of the models. */
typedef struct {
    size_t first;
    size_t dismissed_count, spared_count;
    size_t dismissed[EMD_MAX_MODELS]; /* though EMD does not rule them out */
    size_t spared[EMD_MAX_MODELS];    /* though it does */
} opinion;

static void find_opinion(const emd_analysis *analysis, const double *values, opinion *view)
{
    const size_t count = analysis->predictions.count;
    *view = (opinion){.first = analysis->ranking[0]};
    for (size_t m = 0; m < count; m++)
        if (values[m] < values[view->first])
            view->first = m;
    for (size_t place = 0; place < count; place++) {
        const size_t m = analysis->ranking[place];
        const bool is_dismissed = values[m] - values[view->first] > decisive;
        if (is_dismissed && !is_ruled_out(analysis, m))
            view->dismissed[view->dismissed_count++] = m;
        if (!is_dismissed && is_ruled_out(analysis, m))
            view->spared[view->spared_count++] = m;
    }
}

static bool same_lists(size_t count, const size_t *a, size_t other_count, const size_t *b)
{
    bool same = count == other_count;
    for (size_t i = 0; same && i < count; i++)
        same = a[i] == b[i];
    return same;
}

static bool same_opinion(const opinion *a, const opinion *b)
{
    return a->first == b->first &&
           same_lists(a->dismissed_count, a->dismissed, b->dismissed_count, b->dismissed) &&
           same_lists(a->spared_count, a->spared, b->spared_count, b->spared);
}

static void describe_opinion(const emd_analysis *analysis, const char *name, const opinion *view,
                             prose *out)
{
    const bool same_first = view->first == analysis->ranking[0];
    if (same_first && view->dismissed_count + view->spared_count == 0) {
        prose_add(out, "%s would give the same verdict.", name);
        return;
    }
    prose_add(out, "%s would %sput \"%s\" first%s", name, same_first ? "also " : "",
              model_name(analysis, view->first), same_first ? "" : " instead");
    if (view->dismissed_count > 0) {
        prose_add(out, "%s dismiss ", same_first ? ", but" : ", and");
        name_models(analysis, view->dismissed_count, view->dismissed, out);
    }
    if (view->spared_count > 0) {
        prose_add(out, "%s keep ", same_first && !view->dismissed_count ? ", but" : ", and");
        name_models(analysis, view->spared_count, view->spared, out);
    }
    prose_add(out, ".");
}

void describe_criteria(emd_analysis *analysis, prose *out)
{
    if (!analysis->aic || !analysis->bic)
        return;
    opinion aic, bic;
    find_opinion(analysis, analysis->aic, &aic);
    find_opinion(analysis, analysis->bic, &bic);
    if (same_opinion(&aic, &bic)) {
        describe_opinion(analysis, "AIC and BIC", &aic, out);
    } else {
        describe_opinion(analysis, "AIC", &aic, out);
        prose_add(out, " ");
        describe_opinion(analysis, "BIC", &bic, out);
    }
    if (aic.dismissed_count + bic.dismissed_count > 0)
        prose_add(out, " They take the rows as independent, and a repeat of the experiment as "
                       "differing by noise alone.");
    end_paragraph(analysis, EMD_ON_CRITERIA, out);
}

typedef struct {
    emd_analysis *analysis;
    prose *out;
    size_t told[EMD_FINDING_KINDS];
} cautioning;

/* Among many models, a few findings of one kind stand for the rest. */
static void add_caution(void *context, const emd_finding *finding)
{
    cautioning *job = context;
    if (finding->kind == EMD_FOUND_UNIT || job->told[finding->kind]++ >= 3)
        return;
    prose_add(job->out, "%c%s.", toupper((unsigned char)finding->text[0]), finding->text + 1);
    end_paragraph(job->analysis, EMD_ON_CAUTION, job->out);
}

static void describe_in_sample(emd_analysis *analysis, prose *out)
{
    const emd_prediction_table *table = &analysis->predictions;
    size_t models[EMD_MAX_MODELS], count = 0;
    for (size_t m = 0; m < table->count; m++)
        if (!table->models[m].held_out)
            models[count++] = m;
    if (count == 0)
        return;
    prose_add(out, "The predictions ");
    if (count < table->count) {
        prose_add(out, "of ");
        name_models(analysis, count, models, out);
        prose_add(out, " ");
    }
    prose_add(out, "are taken as they are, which flatters a model that was fitted to these rows, "
                   "the more so if it is flexible.");
    end_paragraph(analysis, EMD_ON_CAUTION, out);
}

static void describe_fit(emd_analysis *analysis, size_t m, prose *out)
{
    const emd_model *model = analysis->set->models[m];
    const emd_fit *fit = &analysis->set->fits[m];
    const size_t split = analysis->set->split_groups[m];
    if (fit->exact)
        prose_add(out, "\"%s\" fits exactly, so its noise is only rounding error.", model->name);
    end_paragraph(analysis, EMD_ON_CAUTION, out);
    if (split > 0)
        prose_add(out,
                  "For \"%s\", single rows were held out in the %zu group%s that a parameter "
                  "belongs to.",
                  model->name, split, split == 1 ? "" : "s");
    end_paragraph(analysis, EMD_ON_CAUTION, out);
    for (size_t j = 0; j < model->parameter_count; j++)
        if (emd_parameter_on_bound(&model->parameters[j], fit->parameters[j]))
            prose_add(out, "%sIn \"%s\", %s ends on its bound, %g.", out->length ? " " : "",
                      model->name, model->parameters[j].name, fit->parameters[j]);
    end_paragraph(analysis, EMD_ON_CAUTION, out);
}

void describe_cautions(emd_analysis *analysis, prose *out)
{
    const emd_judgement *judgement = &analysis->judgement;
    const emd_candidates *candidates = &judgement->candidates;
    const emd_listener listener = {add_caution, &(cautioning){analysis, out, {0}}};
    describe_in_sample(analysis, out);
    for (size_t m = 0; analysis->set && m < analysis->set->count; m++)
        describe_fit(analysis, m, out);
    emd_find_assumptions(candidates->count, candidates->items, judgement->comparisons->distances,
                         &listener);
    emd_find_widened(&analysis->predictions, &listener);
    emd_find_heavy_tails(candidates->count, candidates->items, &listener);
    emd_find_in_risks(1, judgement->comparisons, candidates->items, &listener);
}
