#include <emd/criteria.h>

#include "core/memory.h"
#include "criteria/logspace.h"

#include <emd/weights.h>
#include <gsl/gsl_cdf.h>
#include <stdlib.h>

enum {
    FIT = EMD_NEEDS_FIT,
    TOTALS = EMD_NEEDS_TOTALS,
    POINTS = EMD_NEEDS_POINTS,
    LOO = EMD_NEEDS_POINTS | EMD_NEEDS_LOO,
    RIVALS = EMD_NEEDS_RIVALS
};

const emd_criterion_info emd_criteria[EMD_CRITERIA] = {
    [EMD_LOGLIK] = {"loglik", FIT, 1},
    [EMD_AIC] = {"aic", FIT, -0.5},
    [EMD_AICC] = {"aicc", FIT, -0.5},
    [EMD_BIC] = {"bic", FIT, -0.5},
    [EMD_RISK] = {"risk", FIT | EMD_NEEDS_TEST, -1},
    [EMD_LOG_EVIDENCE] = {"log_evidence", EMD_NEEDS_EVIDENCE, 1},
    [EMD_INFORMATION] = {"information", EMD_NEEDS_PARAMETERS, 0},
    [EMD_DIC] = {"dic", EMD_NEEDS_PARAMETERS, -0.5},
    [EMD_DIC_GELMAN] = {"dic_gelman", EMD_NEEDS_PARAMETERS, -0.5},
    [EMD_DIC_PV] = {"dic_pv", TOTALS, -0.5},
    [EMD_DIC_MLE] = {"dic_mle", FIT | TOTALS, -0.5},
    [EMD_P_D] = {"p_d", EMD_NEEDS_PARAMETERS, 0},
    [EMD_P_V] = {"p_v", TOTALS, 0},
    [EMD_MEAN_LOGLIK] = {"mean_loglik", TOTALS, 0},
    [EMD_LPPD] = {"lppd", POINTS, 0},
    [EMD_ELPD_WAIC] = {"elpd_waic", POINTS, 1},
    [EMD_P_WAIC] = {"p_waic", POINTS, 0},
    [EMD_WAIC] = {"waic", POINTS, -0.5},
    [EMD_N_P_WAIC_HIGH] = {"n_p_waic_high", POINTS, 0},
    [EMD_ELPD_LOO] = {"elpd_loo", LOO, 1},
    [EMD_P_LOO] = {"p_loo", LOO, 0},
    [EMD_LOOIC] = {"looic", LOO, -0.5},
    [EMD_MCSE_ELPD_LOO] = {"mcse_elpd_loo", LOO, 0},
    [EMD_K_MAX] = {"k_max", LOO, 0},
    [EMD_K_THRESHOLD] = {"k_threshold", LOO, 0},
    [EMD_N_K_HIGH] = {"n_k_high", LOO, 0},
    [EMD_ELPD_TEST] = {"elpd_test", EMD_NEEDS_PARAMETERS | EMD_NEEDS_TEST, 1},
    [EMD_ELPD_KFOLD] = {"elpd_kfold", EMD_NEEDS_FOLDS, 1},
    [EMD_ELPD_DIFF] = {"elpd_diff", LOO | RIVALS, 0},
    [EMD_P_WORSE] = {"p_worse", LOO | RIVALS, 0},
    [EMD_STACKING] = {"stacking", LOO | RIVALS, 0},
    [EMD_PSEUDO_BMA] = {"pseudo_bma", LOO | RIVALS, 0},
    [EMD_PSEUDO_BMA_PLUS] = {"pseudo_bma_plus", LOO | RIVALS, 0},
    [EMD_ELPD_DIFF_WAIC] = {"elpd_diff_waic", POINTS | RIVALS, 0},
    [EMD_P_WORSE_WAIC] = {"p_worse_waic", POINTS | RIVALS, 0},
    [EMD_STACKING_WAIC] = {"stacking_waic", POINTS | RIVALS, 0},
    [EMD_PSEUDO_BMA_WAIC] = {"pseudo_bma_waic", POINTS | RIVALS, 0},
    [EMD_PSEUDO_BMA_PLUS_WAIC] = {"pseudo_bma_plus_waic", POINTS | RIVALS, 0},
    [EMD_EMD] = {"emd", FIT, -1}};

static emd_estimate plain(double value)
{
    return (emd_estimate){true, value, NAN};
}

void emd_score_fit(emd_scores *scores, double log_likelihood, size_t k, size_t n)
{
    const double aic = 2 * (double)k - 2 * log_likelihood;
    scores->of[EMD_LOGLIK] = plain(log_likelihood);
    scores->of[EMD_AIC] = plain(aic);
    scores->of[EMD_AICC] =
        plain(n > k + 1 ? aic + (double)(2 * k * (k + 1)) / (double)(n - k - 1) : NAN);
    scores->of[EMD_BIC] = plain((double)k * log((double)n) - 2 * log_likelihood);
}

void emd_score_deviance(emd_scores *scores, double mean, double variance, double at_mean)
{
    const double p_v = 2 * variance, p_d = 2 * (at_mean - mean);
    scores->of[EMD_MEAN_LOGLIK] = plain(mean);
    scores->of[EMD_P_V] = plain(p_v);
    scores->of[EMD_DIC_PV] = plain(p_v - 2 * mean);
    if (scores->of[EMD_LOGLIK].known)
        scores->of[EMD_DIC_MLE] = plain(2 * p_v - 2 * scores->of[EMD_LOGLIK].value);
    if (isnan(at_mean))
        return;
    scores->of[EMD_P_D] = plain(p_d);
    scores->of[EMD_DIC] = plain(2 * p_d - 2 * at_mean);
    scores->of[EMD_DIC_GELMAN] = plain(2 * p_v - 2 * at_mean);
}

emd_estimate emd_estimate_sum(size_t n, const double *a, const double *b)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < n; i++)
        sum += a[i] - (b ? b[i] : 0);
    for (size_t i = 0; i < n; i++) {
        const double deviation = a[i] - (b ? b[i] : 0) - sum / (double)n;
        squares += deviation * deviation;
    }
    return (emd_estimate){true, sum, n > 1 ? sqrt(squares * (double)n / (double)(n - 1)) : NAN};
}

static emd_estimate as_deviance(emd_estimate elpd)
{
    return (emd_estimate){true, -2 * elpd.value, 2 * elpd.se};
}

static emd_estimate count_above(size_t n, const double *x, double limit)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        count += x[i] > limit;
    return plain((double)count);
}

void emd_score_points(emd_scores *scores, const emd_pointwise *points)
{
    const size_t n = points->observations;
    double *const *values = points->values;
    emd_estimate *of = scores->of;
    of[EMD_LPPD] = emd_estimate_sum(n, values[EMD_POINT_LPPD], NULL);
    of[EMD_ELPD_WAIC] = emd_estimate_sum(n, values[EMD_POINT_ELPD_WAIC], NULL);
    of[EMD_P_WAIC] = emd_estimate_sum(n, values[EMD_POINT_P_WAIC], NULL);
    of[EMD_WAIC] = as_deviance(of[EMD_ELPD_WAIC]);
    of[EMD_N_P_WAIC_HIGH] = count_above(n, values[EMD_POINT_P_WAIC], EMD_HIGH_P_WAIC);
    if (!values[EMD_POINT_ELPD_LOO])
        return;
    of[EMD_ELPD_LOO] = emd_estimate_sum(n, values[EMD_POINT_ELPD_LOO], NULL);
    of[EMD_P_LOO] = emd_estimate_sum(n, values[EMD_POINT_P_LOO], NULL);
    of[EMD_LOOIC] = as_deviance(of[EMD_ELPD_LOO]);
    of[EMD_K_MAX] = plain(largest_of(n, values[EMD_POINT_PARETO_K]));
    of[EMD_K_THRESHOLD] = plain(emd_pareto_k_threshold(points->draws));
    /* With under ten draws the threshold is below the 0 of an exact observation. */
    of[EMD_N_K_HIGH] =
        count_above(n, values[EMD_POINT_PARETO_K], fmax(of[EMD_K_THRESHOLD].value, 0));
    double variance = 0;
    for (size_t i = 0; i < n; i++)
        variance += values[EMD_POINT_MCSE][i] * values[EMD_POINT_MCSE][i];
    of[EMD_MCSE_ELPD_LOO] = plain(of[EMD_N_K_HIGH].value > 0 ? NAN : sqrt(variance));
}

/* `kind` is one of the five by LOO, whichever elpd is given. */
static int compare(emd_criterion kind, size_t count, size_t n, const double *const *elpd,
                   uint64_t seed, double *values, double *errors, emd_error *err)
{
    for (size_t m = 0; m < count; m++)
        errors[m] = NAN;
    if (kind == EMD_STACKING)
        return emd_stacking_weights(count, n, elpd, values, err);
    if (kind == EMD_PSEUDO_BMA_PLUS)
        return emd_pseudo_bma_plus_weights(count, n, elpd, seed, values, err);
    emd_pseudo_bma_weights(count, n, elpd, values);
    size_t best = 0;
    for (size_t m = 0; m < count; m++)
        best = values[m] > values[best] ? m : best;
    for (size_t m = 0; kind != EMD_PSEUDO_BMA && m < count; m++) {
        const emd_estimate gap = emd_estimate_sum(n, elpd[m], elpd[best]);
        values[m] = kind == EMD_ELPD_DIFF ? gap.value
                    : gap.se > 0          ? gsl_cdf_ugaussian_P(-gap.value / gap.se)
                                          : NAN;
        errors[m] = kind == EMD_ELPD_DIFF ? gap.se : NAN;
    }
    return 0;
}

int emd_score_rivals(emd_criterion criterion, size_t count, emd_scores *const *scores,
                     const emd_pointwise *const *points, uint64_t seed, emd_error *err)
{
    const bool by_loo = criterion < EMD_ELPD_DIFF_WAIC;
    const emd_criterion kind = by_loo ? criterion : criterion - EMD_ELPD_DIFF_WAIC + EMD_ELPD_DIFF;
    const emd_point_quantity left_out =
        scores[0]->of[EMD_ELPD_KFOLD].known ? EMD_POINT_LPPD : EMD_POINT_ELPD_LOO;
    const double **elpd = allocate(count, sizeof *elpd, err);
    double *values = elpd ? allocate(2 * count, sizeof *values, err) : NULL;
    for (size_t m = 0; values && m < count; m++)
        elpd[m] = points[m]->values[by_loo ? left_out : EMD_POINT_ELPD_WAIC];
    const int status = values ? compare(kind, count, points[0]->observations, elpd, seed, values,
                                        values + count, err)
                              : -1;
    for (size_t m = 0; status == 0 && m < count; m++)
        scores[m]->of[criterion] = (emd_estimate){true, values[m], values[count + m]};
    free(elpd);
    free(values);
    return status;
}

double emd_log10_ratio(emd_criterion criterion, const emd_scores *a, const emd_scores *b)
{
    return emd_criteria[criterion].nats * (a->of[criterion].value - b->of[criterion].value) /
               M_LN10 +
           0.0;
}
