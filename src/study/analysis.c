/* From predictions to a calibrated verdict, by the calls that the filters make one at a time. */
#include "study/analysis.h"

#include "core/context.h"
#include "core/memory.h"

#include <emd/report.h>
#include <emd/self_calibration.h>
#include <math.h>
#include <stdlib.h>

/* About how the time is shared. */
static const double share_of_fitting = 0.1, share_of_judging = 0.05;

/* Fill an empty table with `count` of another's models, from `first` on, and share their arrays.
 * Scoring fits a table's scales, so each step scores a copy, and starts where a filter would. */
static int share_models(const emd_prediction_table *table, size_t first, size_t count,
                        emd_prediction_table *copy, emd_error *err)
{
    *copy = (emd_prediction_table){.rows = table->rows,
                                   .observed = table->observed,
                                   .groups = table->groups,
                                   .common_scale = table->common_scale,
                                   .common_scales = table->common_scales};
    if (emd_prediction_table_name_outputs(copy, table->output_count,
                                          (const char *const *)table->outputs, err))
        return -1;
    for (size_t m = first; m < first + count; m++) {
        emd_predicted_model *added = emd_prediction_table_add(copy, table->models[m].name, err);
        if (!added)
            return -1;
        char *name = added->name;
        *added = table->models[m];
        added->name = name;
    }
    return 0;
}

/* Ties keep the models' order. */
static int rank_models(emd_analysis *analysis, const emd_prediction_table *scored, emd_error *err)
{
    size_t *ranking = analysis->ranking = allocate(scored->count, sizeof *ranking, err);
    if (!ranking)
        return -1;
    for (size_t m = 0; m < scored->count; m++) {
        size_t place = m;
        for (; place > 0 && scored->models[ranking[place - 1]].risk > scored->models[m].risk;
             place--)
            ranking[place] = ranking[place - 1];
        ranking[place] = m;
    }
    return 0;
}

static int take_candidates(const emd_analysis *analysis, emd_loss_table *losses,
                           emd_candidates *candidates, emd_error *err)
{
    if (emd_candidates_take_losses(candidates, losses, NULL, err))
        return -1;
    for (size_t m = 0; analysis->settings.independent && m < candidates->count; m++)
        emd_assume_independent(&candidates->items[m]);
    return 0;
}

/* The lead stays NaN where no constant can be fitted or held out. */
static int measure_skill(const emd_analysis *analysis, emd_gap *lead, emd_error *err)
{
    const emd_synthesis few = {.count = 2}; /* a gap needs none, but a candidate does */
    emd_prediction_table pair = {0};
    emd_loss_table losses = {0};
    emd_candidates candidates = {0};
    double *distances = NULL;
    *lead = (emd_gap){.gap = NAN};
    if (share_models(&analysis->predictions, analysis->ranking[0], 1, &pair, err))
        goto done;
    if (emd_prediction_table_losses(&pair, &few, &losses, NULL, err))
        goto done;
    if (emd_prediction_table_add_baseline(&pair, err))
        goto done;
    if (emd_prediction_table_losses(&pair, &few, &losses, NULL, err))
        goto done;
    if (take_candidates(analysis, &losses, &candidates, err))
        goto done;
    distances = emd_distances(2, candidates.items, err);
    if (distances)
        *lead = emd_gap_between(&candidates.items[1], &candidates.items[0], distances[1]);
done:;
    const int status = distances || err->cause == EMD_BAD_DATA ? 0 : -1;
    free(distances);
    emd_candidates_free(&candidates);
    emd_loss_table_free(&losses);
    emd_prediction_table_free(&pair);
    return status;
}

/* `*values` stays NULL unless every model has one. */
static int take_criterion(const emd_report *report, const char *name, double **values,
                          emd_error *err)
{
    const emd_criterion *criterion = emd_criterion_named(name);
    if (emd_report_known(report, criterion) < report->count)
        return 0;
    *values = allocate(report->count, sizeof **values, err);
    if (!*values)
        return -1;
    for (size_t m = 0; m < report->count; m++)
        (*values)[m] = emd_report_value(report, criterion, m).value;
    return 0;
}

static int find_criteria(emd_analysis *analysis, emd_error *err)
{
    static const char *const names[] = {"aic", "bic"};
    emd_report_settings settings = emd_report_defaults();
    settings.only_count = COUNT_OF(names);
    settings.only = names;
    emd_report *report =
        emd_report_on_predictions(&analysis->predictions, NULL, &settings, NULL, err);
    if (!report)
        return -1;
    int status = take_criterion(report, "aic", &analysis->aic, err);
    if (status == 0)
        status = take_criterion(report, "bic", &analysis->bic, err);
    emd_report_free(report);
    return status;
}

/* Data that no experiment can be made from are still judged, at the default c. */
static int calibrate(emd_analysis *analysis, const emd_prediction_table *scored,
                     emd_context *context, emd_error *err)
{
    const emd_analysis_settings *set = &analysis->settings;
    emd_self_calibration how = {.experiments = set->experiments, .independent = set->independent};
    if (set->vary && emd_variation_parse(set->vary, &how.vary, err))
        return -1;
    if (set->no_calibration || scored->count < 2)
        return 0;
    if (emd_calibrate_predictions(&analysis->panels, scored, &how, context, err) == 0)
        return 0;
    if (err->cause != EMD_BAD_DATA)
        return -1;
    analysis->obstacle = *err;
    emd_panels_free(&analysis->panels);
    analysis->panels = (emd_panels){0};
    return 0;
}

/* The data can show that the default is too small. They cannot justify going below it, as they do
 * not show how replications differ. */
static void choose_c(emd_analysis *analysis)
{
    const emd_analysis_settings *set = &analysis->settings;
    const double advised = analysis->panels.advice.c;
    analysis->c = EMD_DEFAULT_C;
    if (set->c > 0) {
        analysis->c = set->c;
        analysis->reason = EMD_C_GIVEN;
    } else if (analysis->panels.count == 0) {
        analysis->reason = EMD_C_UNCALIBRATED;
    } else if (isnan(advised)) {
        analysis->reason = EMD_C_NOT_SHOWN;
    } else if (advised > EMD_DEFAULT_C || set->trusts_advice || set->vary) {
        analysis->c = advised;
        analysis->reason = EMD_C_RECOMMENDED;
    } else {
        analysis->reason = EMD_C_DEFAULT;
    }
}

static int judge_at(emd_analysis *analysis, size_t count, const double *c, emd_context *context,
                    emd_error *err)
{
    const emd_synthesis synthesis = {.count = EMD_DEFAULT_SYNTHETIC_COUNT};
    emd_context scoring = emd_context_step(context, 0);
    emd_loss_table losses = {0};
    emd_candidates candidates = {0};
    int status =
        emd_prediction_table_losses(&analysis->predictions, &synthesis, &losses, &scoring, err);
    if (status == 0)
        status = take_candidates(analysis, &losses, &candidates, err);
    if (status == 0)
        status = emd_judge(&analysis->range, &candidates, &(emd_judging){.c_count = count, .c = c},
                           context, err);
    emd_candidates_free(&candidates);
    emd_loss_table_free(&losses);
    return status;
}

/* Judge at every acceptable c, with the chosen one in its place among them. */
static int judge(emd_analysis *analysis, emd_context *context, emd_error *err)
{
    const emd_panels *panels = &analysis->panels;
    double values[EMD_MAX_CURVES + 1];
    size_t count = 0, chosen = 0;
    for (size_t k = 0; panels->count > 0 && k < panels->panels->count; k++) {
        const double c = panels->panels->curves[k].c;
        if (c != analysis->c && emd_panels_accept(panels, c))
            values[count++] = c;
    }
    for (chosen = count++; chosen > 0 && values[chosen - 1] > analysis->c; chosen--)
        values[chosen] = values[chosen - 1];
    values[chosen] = analysis->c;

    if (judge_at(analysis, count, values, context, err))
        return -1;
    analysis->judgement = analysis->range;
    analysis->judgement.c_count = 1;
    analysis->judgement.comparisons += chosen;
    analysis->judgement.verdicts += chosen * analysis->predictions.count;
    return 0;
}

static int describe(emd_analysis *analysis, const emd_loss_table *losses, const emd_gap *skill,
                    emd_error *err)
{
    prose out = {0};
    describe_verdict(analysis, &out);
    tabulate_models(analysis, &out);
    if (analysis->predictions.count > 1)
        describe_c(analysis, &out);
    describe_constant(analysis, skill, &out);
    if (analysis->predictions.count > 1) {
        describe_criteria(analysis, &out);
        describe_rows(analysis, losses, &out);
    }
    describe_cautions(analysis, &out);
    describe_methods(analysis, &out);
    free(out.text);
    if (!out.failure.cause)
        return 0;
    *err = out.failure;
    return -1;
}

static int analyse(emd_analysis *analysis, emd_context *context, emd_error *err)
{
    emd_context calibrating = emd_context_step(context, 1 - share_of_judging);
    emd_context judging = emd_context_step(context, share_of_judging);
    emd_loss_table losses = {0};
    emd_prediction_table scored = {0};
    emd_gap skill;
    int status = -1;
    if (share_models(&analysis->predictions, 0, analysis->predictions.count, &scored, err))
        goto done;
    if (emd_prediction_table_losses(&scored, &(emd_synthesis){0}, &losses, NULL, err))
        goto done;
    if (rank_models(analysis, &scored, err) || measure_skill(analysis, &skill, err))
        goto done;
    if (find_criteria(analysis, err) || calibrate(analysis, &scored, &calibrating, err))
        goto done;
    choose_c(analysis);
    if (judge(analysis, &judging, err))
        goto done;
    status = describe(analysis, &losses, &skill, err);
done:
    emd_prediction_table_free(&scored);
    emd_loss_table_free(&losses);
    return status;
}

static void begin(emd_analysis *analysis, const emd_analysis_settings *settings,
                  const emd_context *context)
{
    *analysis = (emd_analysis){.seed = context_seed(context)};
    if (settings)
        analysis->settings = *settings;
}

int emd_analyse_models(emd_analysis *analysis, emd_model_set *set, const emd_table *data,
                       const emd_analysis_settings *settings, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    emd_context fitting = emd_context_step(context, share_of_fitting);
    emd_context rest = emd_context_step(context, 1 - share_of_fitting);
    begin(analysis, settings, context);
    analysis->set = set;
    analysis->data = data;
    if (analysis_fit(analysis, set, &fitting, err))
        return -1;
    return analyse(analysis, &rest, err);
}

int emd_analyse_predictions(emd_analysis *analysis, emd_prediction_table *predictions,
                            const emd_analysis_settings *settings, emd_context *context,
                            emd_error *err)
{
    USE_THREADS_OF(context);
    begin(analysis, settings, context);
    analysis->predictions = *predictions;
    *predictions = (emd_prediction_table){0};
    if (analysis->predictions.count == 0)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "there is no model to compare");
    return analyse(analysis, context, err);
}

void emd_analysis_free(emd_analysis *analysis)
{
    for (size_t i = 0; i < analysis->failure_count; i++)
        free(analysis->failures[i].name);
    for (size_t i = 0; i < analysis->paragraph_count; i++)
        free(analysis->paragraphs[i].text);
    for (size_t i = 0; i < analysis->table_rows * analysis->table_columns; i++)
        free(analysis->table[i]);
    emd_prediction_table_free(&analysis->predictions);
    emd_panels_free(&analysis->panels);
    emd_judgement_free(&analysis->range);
    free(analysis->failures);
    free(analysis->ranking);
    free(analysis->aic);
    free(analysis->bic);
    free(analysis->paragraphs);
    free(analysis->table);
    free(analysis->methods);
    *analysis = (emd_analysis){0};
}
