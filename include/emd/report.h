/* Every criterion for several models, how they rank the models, and what a reader should be told.
 *
 * From models and data, call emd_report_on_models(), and from predictions that were made elsewhere,
 * emd_report_on_predictions(). From posterior draws, call emd_report_new(),
 * emd_report_add_draws() for each model, and emd_report_conclude(). */
#ifndef EMD_REPORT_H
#define EMD_REPORT_H

#include <emd/criteria.h>
#include <emd/draws.h>
#include <emd/judgement.h>
#include <emd/model_set.h>

EMD_BEGIN_DECLS

typedef enum {
    EMD_USUAL_CRITERIA,
    EMD_ALL_CRITERIA,  /* with those of EMD_VARIANT */
    EMD_POINTS_ONLY,   /* each observation's WAIC and LOO, and what follows from them */
    EMD_POSTERIOR_ONLY /* the parameters' posterior, and what follows from it */
} emd_report_scope;

typedef struct {
    emd_report_scope scope;
    size_t only_count; /* if above 0, just the criteria with these names are computed */
    const char *const *only;

    /* For models; all but the first also for predictions. */
    emd_assess_settings assess;
    double c;       /* EMD's, as in emd_sampling */
    size_t paths;   /* likewise */
    bool in_sample; /* EMD judges the fitted rows, and not test rows or held-out predictions */

    /* For draws. */
    bool held_out;    /* each column is from a fit without it */
    bool with_refits; /* some will be given, so LOO is computed whatever is chosen */
    bool by_place;    /* pair the models' observations whatever their names */
    double r_eff;     /* effective draws per draw; 0 to go by the chains */
} emd_report_settings;

/* Start from these. A call that takes settings also takes NULL for them. */
emd_report_settings emd_report_defaults(void);

/* The remarks that a program may want to follow with advice have kinds of their own. */
typedef enum {
    EMD_REMARK_OTHER,
    EMD_REMARK_NO_PRIOR,      /* criteria were skipped, as a parameter has none */
    EMD_REMARK_NO_TEST,       /* others were, for want of test data */
    EMD_REMARK_NO_COUNT,      /* or of the numbers of parameters */
    EMD_REMARK_SLOW_MIXING,   /* more live points would help */
    EMD_REMARK_NOT_CONVERGED, /* of the prior mean; nested sampling would help */
    EMD_REMARK_HIGH_K,        /* LOO is unreliable */
    EMD_REMARK_KINDS
} emd_remark_kind;

typedef struct {
    emd_remark_kind kind;
    bool is_alert; /* it should be seen even by one who does not read the results */
    size_t model;  /* that it is about, if it is of such a kind */
    char *text;
} emd_remark;

typedef struct {
    emd_report_settings settings;
    unsigned needs; /* of the criteria that were chosen */

    size_t count;
    char **names;           /* count */
    emd_assessment *models; /* count */
    emd_judgement emd;      /* at one c, with the verdicts; all zeros unless it was computed */
    size_t remark_count;
    emd_remark *remarks;

    /* The rest is the library's. */
    emd_estimate *values;
    emd_labels labels; /* of the first model's observations */
    size_t name_capacity, model_capacity, remark_capacity;
    emd_error failure; /* to add a remark */
} emd_report;

/* Fit and assess each model, and compare them. `test` holds other rows, or is NULL. A criterion
 * that needs a missing prior or test rows is skipped, with a remark. The models must outlive the
 * report. Returns one for emd_report_free(), or NULL. */
emd_report *emd_report_on_models(emd_model_set *models, const emd_table *data,
                                 const emd_table *test, const emd_report_settings *settings,
                                 emd_context *context, emd_error *err) EMD_MUST_USE;

/* The criteria that need no more than predictions: the log-likelihood of those that are in-sample
 * (see `keeps_fitted`), with AIC, AICc and BIC where the number of parameters is known; and the
 * risk and EMD of the table's predictions, or of those in `test` unless it is NULL. This fits the
 * tables' scales as emd_prediction_table_losses() does. Returns a report for emd_report_free(), or
 * NULL. */
emd_report *emd_report_on_predictions(emd_prediction_table *table, emd_prediction_table *test,
                                      const emd_report_settings *settings, emd_context *context,
                                      emd_error *err) EMD_MUST_USE;

/* A report of no models yet, for emd_report_free(); or NULL. `only` must outlive it. */
emd_report *emd_report_new(const emd_report_settings *settings, emd_error *err) EMD_MUST_USE;

/* Assess one more model, on the same observations as the first. The draws may then be reused. Each
 * column of the `count` refits is from a fit that left out the observation with that name or
 * number, and gives its exact LOO. After a failure the report can only be freed. */
int emd_report_add_draws(emd_report *report, const char *name, const emd_draws *draws, size_t count,
                         const emd_draws *refits, emd_context *context, emd_error *err)
    EMD_MUST_USE;

/* Compute the criteria of the models that were added, and remark on the outcome. Call it once. */
int emd_report_conclude(emd_report *report, emd_context *context, emd_error *err) EMD_MUST_USE;

/* Add a remark, as an alert or not. A failure to do so is reported by emd_report_conclude(). */
void emd_report_remark(emd_report *report, bool is_alert, const char *format, ...) EMD_PRINTF(3, 4);

void emd_report_free(emd_report *report);

/* The calls below take a concluded report, and an entry of emd_criteria. */

/* Not known unless the criterion was chosen and could be computed. */
emd_estimate emd_report_value(const emd_report *report, const emd_criterion *criterion,
                              size_t model);

/* How many of the models have a known value. */
size_t emd_report_known(const emd_report *report, const emd_criterion *criterion);

/* The log10 ratio of model a over model b, with its standard error, paired where it can be.
 * Not known unless the criterion is a score and both models have it. */
emd_estimate emd_report_ratio(const emd_report *report, const emd_criterion *criterion, size_t a,
                              size_t b);

/* Are its ratios those of another criterion in the report? */
bool emd_report_repeats(const emd_report *report, const emd_criterion *criterion);

typedef struct {
    bool decided; /* false for a tie or a missing value */
    size_t best, second;
    emd_estimate ratio; /* of the best over the second */
} emd_ranking;

emd_ranking emd_report_ranking(const emd_report *report, const emd_criterion *criterion);

EMD_END_DECLS

#endif
