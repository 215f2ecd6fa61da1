/* The views. Each selects its columns, loads them and fills in the figure. */
#ifndef PLOT_VIEWS_H
#define PLOT_VIEWS_H

#include "plot/columns.h"

int view_traces(chart *ch);
int view_raster(chart *ch);
int view_wiring(chart *ch);
int view_bursts(chart *ch);
int view_lines(chart *ch);
int view_points(chart *ch);
int view_fits(chart *ch);
int view_quantiles(chart *ch);
int view_paths(chart *ch);
int view_samples(chart *ch);
int view_histogram(chart *ch);
int view_summary(chart *ch);
int view_estimates(chart *ch);
int view_criteria(chart *ch);
int view_pairs(chart *ch);
int view_matrix(chart *ch);
int view_ratios(chart *ch);
int view_pareto(chart *ch);
int view_bins(chart *ch);
int view_verdicts(chart *ch);

/* For views that choose once the rows are loaded. */
int draw_phases(chart *ch, size_t phase, size_t duty_cycle, size_t pattern) EMD_MUST_USE;

/* A table of pairs, grouped by its two models, and the same as a matrix for each c. */
enum { PAIR_C, PAIR_A, PAIR_B, PAIR_BEMD };
int load_pairs(chart *ch) EMD_MUST_USE;
int draw_matrices(chart *ch) EMD_MUST_USE;

#endif
