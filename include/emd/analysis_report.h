/* An analysis as a report to read or to send: its findings, figures, parameters and methods. */
#ifndef EMD_ANALYSIS_REPORT_H
#define EMD_ANALYSIS_REPORT_H

#include <emd/analysis.h>

EMD_BEGIN_DECLS

typedef enum { EMD_REPORT_PDF, EMD_REPORT_HTML } emd_report_type;

/* The HTML is one file that needs no other. gnuplot draws the figures, from scripts that are sought
 * in `folders`, as for emd_figure_style. After a failure the stream may hold a part of the report.
 * The caller checks the stream. */
int emd_analysis_report(const emd_analysis *analysis, emd_report_type type,
                        const char *const *folders, FILE *out, emd_context *context, emd_error *err)
    EMD_MUST_USE;

EMD_END_DECLS

#endif
