/* Figures of the tables that need some work before they can be drawn. */
#ifndef EMD_PLOT_RESULTS_H
#define EMD_PLOT_RESULTS_H

#include <emd/plot.h>
#include <emd/ppf.h>

EMD_BEGIN_DECLS

/* The candidates' quantile functions. `file` labels messages, and may be NULL. */
int emd_plot_candidates(emd_figure *figure, size_t count, const emd_candidate *candidates,
                        const char *file, const emd_plot_options *options, emd_error *err)
    EMD_MUST_USE;

/* As emd_plot_read(), but unless a view is named, losses are drawn as their quantile functions,
 * and a calibration as its curves, laid out for that `type`. With `drop_missing`, an observation
 * whose loss one model lacks is left out for all. */
int emd_plot_results(emd_figure *figure, emd_reader *reader, const emd_plot_options *options,
                     emd_figure_type type, bool drop_missing, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
