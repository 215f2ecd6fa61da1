/* The steps of an analysis, each of which needs those above it. */
#ifndef STUDY_ANALYSIS_H
#define STUDY_ANALYSIS_H

#include "study/prose.h"

#include <emd/analysis.h>

/* Fit each model, and fill in the predictions and the failures. */
int analysis_fit(emd_analysis *analysis, emd_model_set *set, emd_context *context, emd_error *err)
    EMD_MUST_USE;

/* The calls below write the paragraphs, and leave any failure in `out`. */
void describe_verdict(emd_analysis *analysis, prose *out);
void describe_c(emd_analysis *analysis, prose *out);
void describe_constant(emd_analysis *analysis, const emd_gap *lead, prose *out);
void describe_criteria(emd_analysis *analysis, prose *out);
void describe_rows(emd_analysis *analysis, const emd_loss_table *losses, prose *out);
void describe_cautions(emd_analysis *analysis, prose *out);
void describe_methods(emd_analysis *analysis, prose *out);

/* The table, and its legend. */
void tabulate_models(emd_analysis *analysis, prose *out);

/* Move the text so far, if there is any, into a new paragraph. */
void end_paragraph(emd_analysis *analysis, emd_topic topic, prose *out);

/* Add the models' names, in quotes, as a list. A long one ends in "and N others". */
void name_models(const emd_analysis *analysis, size_t count, const size_t *models, prose *out);

/* Add a value of c, as 2^-6 where that is shorter. */
void name_c(double c, prose *out);

/* Add the acceptable values, which need not be neighbours: "c from LOW to HIGH or c = OTHER". */
void name_safe_values(const emd_panels *panels, prose *out);

/* Add " of " and the columns of observations, where models were fitted to them. */
void name_outputs_of(const emd_analysis *analysis, prose *out);

/* The number of simulated experiments for each rival. */
size_t experiment_count(const emd_analysis *analysis);

/* The gap in mean loss from the best model up to this one. */
emd_gap gap_to_best(const emd_analysis *analysis, size_t model);

/* Is the gap beyond Student's two-sided 95% bound? */
static inline bool is_significant(const emd_gap *gap)
{
    return gap->gap > 0 && emd_gap_p_value(gap) < 0.05;
}

static inline const char *model_name(const emd_analysis *analysis, size_t model)
{
    return analysis->predictions.models[model].name;
}

static inline bool is_ruled_out(const emd_analysis *analysis, size_t model)
{
    return analysis->judgement.verdicts[model].outcome == EMD_REJECTED;
}

#endif
