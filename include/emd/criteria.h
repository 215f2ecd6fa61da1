/* The criteria for comparing models, and one scale for them all. emd-criteria(1) defines each. */
#ifndef EMD_CRITERIA_H
#define EMD_CRITERIA_H

#include <emd/pointwise.h>
#include <stdint.h>

typedef enum {
    EMD_LOGLIK,
    EMD_AIC,
    EMD_AICC,
    EMD_BIC,
    EMD_RISK,
    EMD_LOG_EVIDENCE,
    EMD_INFORMATION,
    EMD_DIC,
    EMD_DIC_GELMAN,
    EMD_DIC_PV,
    EMD_DIC_MLE,
    EMD_P_D,
    EMD_P_V,
    EMD_MEAN_LOGLIK,
    EMD_LPPD,
    EMD_ELPD_WAIC,
    EMD_P_WAIC,
    EMD_WAIC,
    EMD_N_P_WAIC_HIGH,
    EMD_ELPD_LOO,
    EMD_P_LOO,
    EMD_LOOIC,
    EMD_MCSE_ELPD_LOO,
    EMD_K_MAX,
    EMD_K_THRESHOLD,
    EMD_N_K_HIGH,
    EMD_ELPD_TEST,
    EMD_ELPD_KFOLD,
    EMD_ELPD_DIFF, /* five that compare the models by LOO, or by elpd_kfold where that is known */
    EMD_P_WORSE,
    EMD_STACKING,
    EMD_PSEUDO_BMA,
    EMD_PSEUDO_BMA_PLUS,
    EMD_ELPD_DIFF_WAIC, /* the same five by WAIC */
    EMD_P_WORSE_WAIC,
    EMD_STACKING_WAIC,
    EMD_PSEUDO_BMA_WAIC,
    EMD_PSEUDO_BMA_PLUS_WAIC,
    EMD_EMD,
    EMD_CRITERIA
} emd_criterion;

/* What a criterion is computed from. */
enum {
    EMD_NEEDS_FIT = 1,
    EMD_NEEDS_TEST = 2,
    EMD_NEEDS_EVIDENCE = 4,
    EMD_NEEDS_PARAMETERS = 8, /* their posterior */
    EMD_NEEDS_TOTALS = 16,    /* the log-likelihood at posterior draws */
    EMD_NEEDS_POINTS = 32,    /* the same for each observation */
    EMD_NEEDS_LOO = 64,
    EMD_NEEDS_RIVALS = 128, /* other models */
    EMD_NEEDS_FOLDS = 256,  /* log-likelihoods from refits that left the observations out */
    EMD_NEEDS_POSTERIOR = EMD_NEEDS_PARAMETERS | EMD_NEEDS_TOTALS | EMD_NEEDS_POINTS
};

typedef struct {
    const char *name;
    unsigned needs;
    double nats; /* what one unit of it adds to a model's score; 0 if it is no score */
} emd_criterion_info;

extern const emd_criterion_info emd_criteria[EMD_CRITERIA];

typedef struct {
    bool known;
    double value, se; /* NaN where undefined */
} emd_estimate;

/* A model's criteria. Start from all zeros; each call below fills in some. */
typedef struct {
    emd_estimate of[EMD_CRITERIA];
} emd_scores;

/* From the maximum log-likelihood of k parameters on n observations. */
void emd_score_fit(emd_scores *scores, double log_likelihood, size_t k, size_t n);

/* From the posterior mean and variance of the log-likelihood, its value at the posterior mean of
 * the parameters (NaN if that is unknown), and the fit if it has been scored. */
void emd_score_deviance(emd_scores *scores, double mean, double variance, double at_mean);

void emd_score_points(emd_scores *scores, const emd_pointwise *points);

/* One of the ten criteria that compare models, whose points must be of the same observations. */
int emd_score_rivals(emd_criterion criterion, size_t count, emd_scores *const *scores,
                     const emd_pointwise *const *points, uint64_t seed, emd_error *err)
    EMD_MUST_USE;

/* The sum of n terms a[i] - b[i], with its standard error. `b` may be NULL. */
emd_estimate emd_estimate_sum(size_t n, const double *a, const double *b);

/* The difference of two scores over ln 10. Above 0 it favours a. */
double emd_log10_ratio(emd_criterion criterion, const emd_scores *a, const emd_scores *b);

#endif
