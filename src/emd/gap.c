#include <emd/gap.h>

#include <gsl/gsl_cdf.h>
#include <math.h>

static bool has_row_order(const emd_candidate *candidate)
{
    const emd_order order = candidate->facts.order;
    return order == EMD_ORDER_KNOWN || (order == EMD_ORDER_PRESUMED && !candidate->scatter.sorted);
}

double emd_dependence(const emd_candidate *candidate)
{
    if (candidate->scatter.groups || candidate->facts.sorted_by_observation ||
        !has_row_order(candidate))
        return 1;
    const double loss_time =
        candidate->facts.losses_follow_prediction ? 1 : candidate->scatter.time;
    const double time = fmax(candidate->facts.residual_time, loss_time);
    return fmax(fmin(time, (double)candidate->observed.count / 2), 1);
}

/* The standard error of the mean loss, if the rows or groups are independent. */
static double independent_error(const emd_candidate *candidate)
{
    return candidate->scatter.groups ? candidate->scatter.group_error
                                     : emd_ppf_error(&candidate->observed);
}

double emd_risk_error(const emd_candidate *candidate)
{
    return independent_error(candidate) * sqrt(emd_dependence(candidate));
}

void emd_assume_independent(emd_candidate *candidate)
{
    candidate->facts.residual_time = 1;
    candidate->scatter.time = 1;
}

/* One sorted column is a table sorted by that column, whose rows still belong together. */
static bool can_pair(const emd_candidate *a, const emd_candidate *b)
{
    return a->facts.order != EMD_ORDER_UNKNOWN && b->facts.order != EMD_ORDER_UNKNOWN &&
           (has_row_order(a) || has_row_order(b));
}

/* With k independent rows or groups among n rows, the gap's variance is k/(k - 1) distance / n^2.
 * Dependence tau multiplies it by tau, and leaves k/tau - 1 degrees of freedom. */
emd_gap emd_gap_between(const emd_candidate *a, const emd_candidate *b, double distance)
{
    const double n = (double)a->observed.count;
    const double k = fmin(a->scatter.groups ? (double)a->scatter.groups : n,
                          b->scatter.groups ? (double)b->scatter.groups : n);
    emd_gap gap = {.gap = a->observed.mean - b->observed.mean,
                   .paired = can_pair(a, b) && !isnan(distance)};
    const double tau = gap.gap < 0   ? emd_dependence(a)
                       : gap.gap > 0 ? emd_dependence(b)
                                     : fmax(emd_dependence(a), emd_dependence(b));
    const double error = gap.paired ? sqrt(k / (k - 1) * distance) / n
                                    : hypot(independent_error(a), independent_error(b));
    gap.se = error * sqrt(tau);
    gap.df = fmax(k / tau - 1, 1);
    return gap;
}

double emd_gap_p_value(const emd_gap *gap)
{
    if (gap->gap == 0)
        return 1;
    const double t = fabs(gap->gap) / gap->se;
    return t < 1e100 ? 2 * gsl_cdf_tdist_Q(t, gap->df) : 0;
}
