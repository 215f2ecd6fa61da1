/* The sampling error of a mean loss, and of the gap between two models' mean losses. */
#ifndef EMD_GAP_H
#define EMD_GAP_H

#include <emd/ppf.h>

EMD_BEGIN_DECLS

/* How many neighbouring rows are worth one independent row: the autocorrelation time of the
 * model's residuals or of its losses, whichever is larger. It is 1 if the rows are grouped, or
 * their order is unknown or comes from sorting. */
double emd_dependence(const emd_candidate *candidate);

/* The standard error of the mean loss, allowing for that dependence or for groups. */
double emd_risk_error(const emd_candidate *candidate);

/* Have the candidate's rows count as independent. Groups stay. */
void emd_assume_independent(emd_candidate *candidate);

/* For each pair, the sum of squared differences between their deviations (see emd_scatter), or NaN
 * where that is not known. Returns count x count values for free(), or NULL. */
double *emd_distances(size_t count, const emd_candidate *candidates, emd_error *err) EMD_MUST_USE;

typedef struct {
    double gap;    /* a's mean loss minus b's */
    double se, df; /* its standard error, and the degrees of freedom of that */
    bool paired;   /* by observation or by group */
} emd_gap;

/* `distance` is the pair's, from emd_distances(). The dependence is the better model's: that of
 * the differences would mistake a smooth difference between the models for dependence. */
emd_gap emd_gap_between(const emd_candidate *a, const emd_candidate *b, double distance);

/* The chance of so large a gap, of either sign, between models of equal risk, by Student's law. */
double emd_gap_p_value(const emd_gap *gap);

EMD_END_DECLS

#endif
