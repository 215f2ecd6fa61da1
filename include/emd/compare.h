/* The EMD criterion: B(a, b) = P(R_a < R_b), and the verdicts that follow from it. */
#ifndef EMD_COMPARE_H
#define EMD_COMPARE_H

#include <emd/context.h>
#include <emd/gap.h>
#include <emd/process.h>
#include <stdbool.h>

EMD_BEGIN_DECLS

#define EMD_DEFAULT_C 0.25
#define EMD_DEFAULT_THRESHOLD 0.95
#define EMD_DEFAULT_PATHS 10240 /* B's standard error is then below 0.005 */

typedef struct {
    double c;
    size_t paths;      /* per model */
    size_t resolution; /* as for emd_process_new() */
} emd_sampling;

/* Refuse settings that are out of range, as the calls below do. */
int emd_check_sampling(const emd_sampling *sampling, emd_error *err) EMD_MUST_USE;

/* Draw each model's risks (count x paths), with c applying in the unit of emd_unit_of(). */
int emd_sample_risks(size_t count, const emd_candidate *candidates, const emd_sampling *sampling,
                     double *risks, emd_context *context, emd_error *err) EMD_MUST_USE;

typedef struct {
    double b, se; /* se: the Monte Carlo standard error */
} emd_contest;

/* The share of pairs with a[i] < b[j], a tie counting one half. Both arrays are sorted. */
emd_contest emd_contest_of(size_t a_count, const double *a, size_t b_count, const double *b);

typedef struct {
    size_t count, paths;
    double *risks;         /* count x paths, each model's sorted */
    emd_contest *contests; /* count x count: B(a, b) is at a * count + b */
    double *distances;     /* count x count, for emd_gap_between() */
    double c, unit;
} emd_comparison;

/* Sample and compare every pair. Refuses models with different numbers of observed losses.
 * On success `comparison` needs emd_comparison_free(). */
int emd_compare(size_t count, const emd_candidate *candidates, const emd_sampling *sampling,
                emd_comparison *comparison, emd_context *context, emd_error *err) EMD_MUST_USE;
void emd_comparison_free(emd_comparison *comparison);

/* That refusal alone. */
int emd_check_comparable(size_t count, const emd_candidate *candidates, emd_error *err)
    EMD_MUST_USE;

typedef enum {
    EMD_KEPT,      /* no model beats it with B >= threshold */
    EMD_UNDECIDED, /* one does, but its mean loss is not lower beyond sampling error */
    EMD_REJECTED   /* one does, and its mean loss is lower beyond Student's two-sided 95% bound */
} emd_outcome;

extern const char *const emd_outcome_names[];

typedef struct {
    emd_outcome outcome;
    size_t by; /* unless kept: the model that beats it most surely */
} emd_verdict;

emd_verdict emd_verdict_on(const emd_comparison *comparison, const emd_candidate *candidates,
                           size_t model, double threshold);

/* log10(B / (1 - B)). When B is 0 or 1 it is a bound: the ratio for the closest other B that so
 * many paths could have given. */
double emd_log10_odds(double b, size_t paths, bool *is_bound);

EMD_END_DECLS

#endif
