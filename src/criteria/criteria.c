/* The table of criteria. To add one, write its function and give it an entry. */
#include "criteria/logspace.h"
#include "criteria/scores.h"

#include <emd/weights.h>
#include <gsl/gsl_cdf.h>
#include <string.h>

static emd_estimate plain(double value)
{
    return (emd_estimate){true, value, NAN};
}

/* From the maximum likelihood of k parameters on n observations. */

static emd_estimate loglik(const emd_assessment *a)
{
    return plain(a->fit.log_likelihood);
}

static emd_estimate aic(const emd_assessment *a)
{
    return plain(2 * (double)a->parameter_count - 2 * a->fit.log_likelihood);
}

static emd_estimate aicc(const emd_assessment *a)
{
    const double k = (double)a->parameter_count, n = (double)a->observations;
    return plain(n > k + 1 ? aic(a).value + 2 * k * (k + 1) / (n - k - 1) : NAN);
}

static emd_estimate bic(const emd_assessment *a)
{
    const double k = (double)a->parameter_count, n = (double)a->observations;
    return plain(k * log(n) - 2 * a->fit.log_likelihood);
}

static emd_terms risk(const emd_assessment *a)
{
    return (emd_terms){a->test_count, a->test_losses, (double)a->test_count};
}

static emd_estimate emd(const emd_assessment *a)
{
    return a->mean_r;
}

/* From the posterior as a whole. */

static emd_estimate log_evidence(const emd_assessment *a)
{
    return a->log_evidence;
}

static emd_estimate information(const emd_assessment *a)
{
    return plain(a->information);
}

static emd_estimate mean_loglik(const emd_assessment *a)
{
    return plain(a->log_likelihood.mean);
}

static emd_estimate p_d(const emd_assessment *a)
{
    return plain(2 * (a->log_likelihood_at_mean - a->log_likelihood.mean));
}

static emd_estimate p_v(const emd_assessment *a)
{
    return plain(2 * a->log_likelihood.variance);
}

static emd_estimate dic(const emd_assessment *a)
{
    return plain(2 * p_d(a).value - 2 * a->log_likelihood_at_mean);
}

static emd_estimate dic_gelman(const emd_assessment *a)
{
    return plain(2 * p_v(a).value - 2 * a->log_likelihood_at_mean);
}

static emd_estimate dic_pv(const emd_assessment *a)
{
    return plain(p_v(a).value - 2 * a->log_likelihood.mean);
}

static emd_estimate dic_mle(const emd_assessment *a)
{
    return plain(2 * p_v(a).value - 2 * a->fit.log_likelihood);
}

/* From each observation's log-likelihoods. A divisor of -1/2 makes a deviance. */

static emd_terms terms_of(const emd_pointwise *points, emd_point_quantity quantity, double divisor)
{
    return (emd_terms){points->observations, points->values[quantity], divisor};
}

static emd_terms lppd(const emd_assessment *a)
{
    return terms_of(&a->points, EMD_POINT_LPPD, 1);
}

static emd_terms elpd_waic(const emd_assessment *a)
{
    return a->has & EMD_NEEDS_FOLDS ? (emd_terms){0} : terms_of(&a->points, EMD_POINT_ELPD_WAIC, 1);
}

static emd_terms p_waic(const emd_assessment *a)
{
    return terms_of(&a->points, EMD_POINT_P_WAIC, 1);
}

static emd_terms waic(const emd_assessment *a)
{
    return terms_of(&a->points, EMD_POINT_ELPD_WAIC, -0.5);
}

/* Draws from K-fold refits have left each observation out already. */
static emd_terms elpd_left_out(const emd_assessment *a)
{
    return a->has & EMD_NEEDS_FOLDS ? lppd(a) : terms_of(&a->points, EMD_POINT_ELPD_LOO, 1);
}

static emd_terms p_loo(const emd_assessment *a)
{
    return terms_of(&a->points, EMD_POINT_P_LOO, 1);
}

static emd_terms looic(const emd_assessment *a)
{
    return terms_of(&a->points, EMD_POINT_ELPD_LOO, -0.5);
}

static emd_terms elpd_test(const emd_assessment *a)
{
    return terms_of(&a->test_points, EMD_POINT_LPPD, 1);
}

static emd_estimate count_above(const emd_assessment *a, emd_point_quantity quantity, double limit)
{
    size_t count = 0;
    for (size_t i = 0; i < a->observations; i++)
        count += a->points.values[quantity][i] > limit;
    return plain((double)count);
}

static emd_estimate n_p_waic_high(const emd_assessment *a)
{
    return count_above(a, EMD_POINT_P_WAIC, EMD_HIGH_P_WAIC);
}

static emd_estimate k_max(const emd_assessment *a)
{
    return plain(largest_of(a->observations, a->points.values[EMD_POINT_PARETO_K]));
}

static emd_estimate k_threshold(const emd_assessment *a)
{
    return plain(emd_pareto_k_threshold(a->points.draws));
}

/* With under ten draws the threshold is below the 0 of an exact observation. */
static emd_estimate n_k_high(const emd_assessment *a)
{
    return count_above(a, EMD_POINT_PARETO_K, fmax(k_threshold(a).value, 0));
}

static emd_estimate mcse_elpd_loo(const emd_assessment *a)
{
    const double *errors = a->points.values[EMD_POINT_MCSE];
    double variance = 0;
    for (size_t i = 0; i < a->observations; i++)
        variance += errors[i] * errors[i];
    return plain(n_k_high(a).value > 0 ? NAN : sqrt(variance));
}

/* From all the models' terms. */

static int stacking(const emd_rivals *rivals, emd_error *err)
{
    return emd_stacking_weights(rivals->count, rivals->n, rivals->terms, rivals->values, err);
}

static int pseudo_bma(const emd_rivals *rivals, emd_error *err)
{
    (void)err;
    emd_pseudo_bma_weights(rivals->count, rivals->n, rivals->terms, rivals->values);
    return 0;
}

static int pseudo_bma_plus(const emd_rivals *rivals, emd_error *err)
{
    return emd_pseudo_bma_plus_weights(rivals->count, rivals->n, rivals->terms, rivals->seed,
                                       rivals->values, err);
}

static int elpd_diff(const emd_rivals *rivals, emd_error *err)
{
    double *values = rivals->values;
    if (pseudo_bma(rivals, err))
        return -1;
    size_t best = 0;
    for (size_t m = 0; m < rivals->count; m++)
        best = values[m] > values[best] ? m : best;
    for (size_t m = 0; m < rivals->count; m++) {
        const emd_estimate gap = estimate_sum(rivals->n, rivals->terms[m], rivals->terms[best]);
        values[m] = gap.value;
        rivals->errors[m] = gap.se;
    }
    return 0;
}

static int p_worse(const emd_rivals *rivals, emd_error *err)
{
    double *values = rivals->values, *errors = rivals->errors;
    if (elpd_diff(rivals, err))
        return -1;
    for (size_t m = 0; m < rivals->count; m++) {
        values[m] = errors[m] > 0 ? gsl_cdf_ugaussian_P(-values[m] / errors[m]) : NAN;
        errors[m] = NAN;
    }
    return 0;
}

enum {
    FIT = EMD_NEEDS_FIT,
    COUNT = EMD_NEEDS_COUNT,
    TEST = EMD_NEEDS_TEST,
    PARAMETERS = EMD_NEEDS_PARAMETERS,
    TOTALS = EMD_NEEDS_TOTALS,
    POINTS = EMD_NEEDS_POINTS,
    LOO = EMD_NEEDS_POINTS | EMD_NEEDS_LOO
};

const emd_criterion emd_criteria[] = {
    {"loglik", FIT, 1, EMD_HEADLINE, .value = loglik},
    {"aic", FIT | COUNT, -0.5, EMD_HEADLINE, .value = aic},
    {"aicc", FIT | COUNT, -0.5, EMD_HEADLINE, .value = aicc},
    {"bic", FIT | COUNT, -0.5, EMD_HEADLINE, .value = bic},
    {"risk", FIT | TEST, -1, EMD_HEADLINE, .terms = risk, .priority = 1},
    {"log_evidence", EMD_NEEDS_EVIDENCE, 1, EMD_HEADLINE, .value = log_evidence, .priority = 2},
    {"information", PARAMETERS, 0, EMD_DETAIL, .value = information},
    {"dic", PARAMETERS, -0.5, EMD_HEADLINE, .value = dic},
    {"dic_gelman", PARAMETERS, -0.5, EMD_DETAIL, .value = dic_gelman},
    {"dic_pv", TOTALS, -0.5, EMD_DETAIL, .value = dic_pv, .stands_in_for = "dic"},
    {"dic_mle", FIT | TOTALS, -0.5, EMD_HEADLINE, .value = dic_mle},
    {"p_d", PARAMETERS, 0, EMD_DETAIL, .value = p_d},
    {"p_v", TOTALS, 0, EMD_DETAIL, .value = p_v},
    {"mean_loglik", TOTALS, 0, EMD_DETAIL, .value = mean_loglik},
    {"lppd", POINTS, 0, EMD_DETAIL, .terms = lppd},
    {"elpd_waic", POINTS, 1, EMD_HEADLINE, .terms = elpd_waic, .priority = 3},
    {"p_waic", POINTS, 0, EMD_HEADLINE, .terms = p_waic},
    {"waic", POINTS, -0.5, EMD_DETAIL, .terms = waic, .restates = "elpd_waic", .priority = 3},
    {"n_p_waic_high", POINTS, 0, EMD_DETAIL, .value = n_p_waic_high},
    {"elpd_loo", LOO, 1, EMD_HEADLINE, .terms = elpd_left_out, .priority = 4},
    {"p_loo", LOO, 0, EMD_HEADLINE, .terms = p_loo},
    {"looic", LOO, -0.5, EMD_DETAIL, .terms = looic, .restates = "elpd_loo", .priority = 4},
    {"mcse_elpd_loo", LOO, 0, EMD_DETAIL, .value = mcse_elpd_loo},
    {"k_max", LOO, 0, EMD_HEADLINE, .value = k_max},
    {"k_threshold", LOO, 0, EMD_DETAIL, .value = k_threshold},
    {"n_k_high", LOO, 0, EMD_DETAIL, .value = n_k_high},
    {"elpd_test", PARAMETERS | TEST, 1, EMD_HEADLINE, .terms = elpd_test, .priority = 5},
    {"elpd_kfold", EMD_NEEDS_FOLDS, 1, EMD_HEADLINE, .terms = elpd_left_out, .priority = 5},
    {"elpd_diff", LOO, 0, EMD_HEADLINE, .terms = elpd_left_out, .compare = elpd_diff,
     .error_name = "se_diff"},
    {"p_worse", LOO, 0, EMD_DETAIL, .terms = elpd_left_out, .compare = p_worse},
    {"stacking", LOO, 0, EMD_HEADLINE, .terms = elpd_left_out, .compare = stacking},
    {"pseudo_bma", LOO, 0, EMD_DETAIL, .terms = elpd_left_out, .compare = pseudo_bma},
    {"pseudo_bma_plus", LOO, 0, EMD_HEADLINE, .terms = elpd_left_out, .compare = pseudo_bma_plus},
    {"elpd_diff_waic", POINTS, 0, EMD_VARIANT, .terms = elpd_waic, .compare = elpd_diff,
     .error_name = "se_diff_waic"},
    {"p_worse_waic", POINTS, 0, EMD_VARIANT, .terms = elpd_waic, .compare = p_worse},
    {"stacking_waic", POINTS, 0, EMD_VARIANT, .terms = elpd_waic, .compare = stacking},
    {"pseudo_bma_waic", POINTS, 0, EMD_VARIANT, .terms = elpd_waic, .compare = pseudo_bma},
    {"pseudo_bma_plus_waic", POINTS, 0, EMD_VARIANT, .terms = elpd_waic,
     .compare = pseudo_bma_plus},
    {"emd", FIT | EMD_NEEDS_EMD, -1, EMD_HEADLINE, .value = emd},
    {0}};

const emd_criterion *emd_criterion_named(const char *name)
{
    for (const emd_criterion *criterion = emd_criteria; criterion->name; criterion++)
        if (strcmp(criterion->name, name) == 0)
            return criterion;
    return NULL;
}
