/* Confidence intervals for a fit's parameters and curve, and intervals for new observations.
 *
 * Least squares with a fitted scale, of p parameters to n rows, has Student's t with n - p degrees
 * of freedom where other fits have the normal distribution. No result depends on the threads. */
#ifndef EMD_INTERVALS_H
#define EMD_INTERVALS_H

#include <emd/context.h>
#include <emd/fit.h>

EMD_BEGIN_DECLS

#define EMD_DEFAULT_LEVEL 0.95

/* Beyond either of these, profiles are slow and seldom differ from Wald's limits. */
#define EMD_MOST_PROFILED_ROWS 10000
#define EMD_MOST_PROFILED_PARAMETERS 20

typedef enum {
    EMD_LIMIT_OF_DATA,  /* the data rule out what lies beyond it */
    EMD_LIMIT_OF_MODEL, /* they do not, but it is a bound, or the model is undefined beyond it */
    EMD_NO_LIMIT        /* nothing limits the parameter on this side, and the value is infinite */
} emd_limit_kind;

typedef struct {
    double value;
    emd_limit_kind kind;
} emd_limit;

typedef struct {
    emd_limit low, high;
} emd_interval;

/* Wald's intervals, one for each parameter: so many standard errors either way, within its bounds.
 * That of a scale is symmetric in its logarithm. A parameter with no error has NaN for a limit.
 * `rows` is how many were fitted, and `level` lies between 0 and 1. */
void emd_wald_intervals(const emd_model *model, const emd_fit *fit, size_t rows, double level,
                        emd_interval *intervals);

/* Is the fit within the two sizes above? */
bool emd_profile_is_quick(const emd_model *model, size_t rows);

/* Profile-likelihood intervals: the values at which a parameter can be held, while the others are
 * fitted again, before the likelihood falls significantly.
 *
 * Should a profile lead to a higher maximum, that replaces `fit`, and the intervals are about it.
 * It is an error if a profile leads higher but to no maximum. Under the uniform law, whose
 * likelihood ratio has no known distribution, the limits are NaN. */
int emd_profile_intervals(const emd_model *model, const emd_table *data, emd_fit *fit, double level,
                          emd_interval *intervals, emd_context *context, emd_error *err)
    EMD_MUST_USE;

/* The caller gives each of these room for every row, of one output after another. */
typedef struct {
    double *curve;
    double *low, *high;         /* where the true curve lies */
    double *new_low, *new_high; /* where a new observation will */
} emd_bands;

/* Predict the rows of `wanted`, which needs no observations, from a fit to `fitted_rows` rows.
 *
 * The curve's error follows from its slopes and the covariance: in its logarithm if the law needs
 * it positive, and in its log odds if it is a probability. A new observation follows the law about
 * a curve that is so uncertain. It is an error, which names the line, if the model is undefined at
 * a row. For a model with no parameters, `fit` may be all zeros. */
int emd_predict_bands(const emd_model *model, const emd_fit *fit, size_t fitted_rows,
                      const emd_table *wanted, double level, const emd_bands *bands,
                      emd_context *context, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
