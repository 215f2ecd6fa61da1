/* Building a report. */
#ifndef STUDY_REPORT_H
#define STUDY_REPORT_H

#include <emd/report.h>

/* Add a model with no results yet, or return NULL. Valid until the next is added. */
emd_assessment *report_add(emd_report *report, const char *name, emd_error *err) EMD_MUST_USE;

/* Give the latest remark its kind and its model. */
void report_classify(emd_report *report, emd_remark_kind kind, size_t model);

/* Judge the models by EMD, on a table that has them in the report's order. */
int report_judge(emd_report *report, emd_prediction_table *predictions, emd_context *context,
                 emd_error *err) EMD_MUST_USE;

/* Remark on how far the values can be trusted, and on whether the criteria agree. */
void remark_on_outcome(emd_report *report);

#endif
