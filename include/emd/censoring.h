/* Censored rows, of which it is known only that the truth is at least the value given.
 *
 * The loss of such a row is -ln P(Y >= observed), under any law. A law's own functions ignore
 * rows->censored. Those below heed it, and are the law's own where it is NULL. */
#ifndef EMD_CENSORING_H
#define EMD_CENSORING_H

#include <emd/law.h>

EMD_BEGIN_DECLS

/* They stay accurate where the probability is too small for a double. `losses` may be
 * rows->observed or rows->predicted. */
void emd_censored_losses(const emd_law *law, const emd_law_rows *rows, double *losses);
double emd_censored_total_loss(const emd_law *law, const emd_law_rows *rows);

/* A censored row's derivatives are central differences, good to about 8 digits. Its curvature also
 * stands in for its information, whose expectation would depend on how rows come to be censored. */
emd_law_derivatives emd_censored_score, emd_censored_root_curvature;

/* Also fails if the likelihood keeps rising with the scale, as it may when few rows are exact. */
int emd_censored_fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale,
                           emd_error *err) EMD_MUST_USE;

/* The distribution of the time C at which a row is censored if Y >= C. */
typedef struct {
    size_t count;
    double *times;         /* [count], rising */
    double *probabilities; /* [count], P(C = time); with what is left of 1, there is no censoring */
    double *cumulative;    /* [count], P(C <= time) */
} emd_censoring;

/* Kaplan and Meier's estimate, with the roles of events and censored rows exchanged. `censored` may
 * be NULL for none. The result needs emd_censoring_free(), even on failure. */
int emd_censoring_estimate(size_t n, const double *observed, const double *censored,
                           emd_censoring *censoring, emd_error *err) EMD_MUST_USE;
void emd_censoring_free(emd_censoring *censoring);

/* The least time at which P(C <= time) exceeds `probability`, or infinity. */
double emd_censoring_quantile(const emd_censoring *censoring, double probability);

/* Draw a time for each of n values. A value that reaches its time is replaced by it and gets a 1 in
 * `censored`; the others get a 0. */
void emd_censoring_apply(const emd_censoring *censoring, const gsl_rng *rng, size_t n,
                         double *values, double *censored);

EMD_END_DECLS

#endif
