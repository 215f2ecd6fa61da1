/* Observation laws: how an observation is distributed about its prediction, given a scale.
 *
 * A law is a table of functions over runs of rows, called as law.type->score(&law, &rows, ...).
 * They are thread-safe, and each result has a value for every row. emd_loss_law() gives the law
 * behind a loss. */
#ifndef EMD_LAW_H
#define EMD_LAW_H

#include <emd/error.h>
#include <gsl/gsl_rng.h>
#include <stdbool.h>
#include <stddef.h>

EMD_BEGIN_DECLS

typedef struct {
    size_t count;
    const double *observed;  /* [count]; not read by information, quantile and draw */
    const double *predicted; /* [count]; or NULL for 0, so that `observed` holds residuals */
    const double *scales;    /* [count], all above 0; or NULL */
    double scale;            /* of every row, where `scales` is NULL */
    const double *trials;    /* [count], for the binomial law; or NULL for 1 */
    const double *censored;  /* [count], not 0 where the truth is at least `observed`; or NULL */
} emd_law_rows;

/* Rows [first, first + count) of those. */
emd_law_rows emd_law_rows_part(const emd_law_rows *rows, size_t first, size_t count);

typedef enum {
    EMD_ANY_NUMBER,
    EMD_POSITIVE,     /* above 0 */
    EMD_NON_NEGATIVE, /* 0 or more */
    EMD_COUNTS,       /* 0, 1, 2 and so on */
    EMD_PROBABILITIES /* from 0 to 1 */
} emd_domain;

typedef struct emd_law_type emd_law_type;

typedef struct {
    const emd_law_type *type;
    double df;        /* Student's degrees of freedom */
    double smoothing; /* 0, or d while a fit rounds Laplace's corner |e| to sqrt(e^2 + d^2) */
} emd_law;

/* One result for the prediction and one for the scale. Neither may overlap the rows. */
typedef void emd_law_derivatives(const emd_law *law, const emd_law_rows *rows,
                                 double *for_prediction, double *for_scale);

struct emd_law_type {
    const char *name;

    /* Where observations and predictions may lie. A prediction outside its domain has a loss that
     * is not finite. The prediction of a law that is not additive cannot be NULL. */
    emd_domain observations, predictions;
    bool has_trials;        /* which a count may not exceed */
    bool allows_zero_scale; /* at which it is a simpler law, and where a fit may end */

    /* What a fit may rely on, to go faster or further. */
    bool is_additive;      /* observation = prediction + scale * noise */
    bool is_least_squares; /* and the loss is quadratic in the prediction */
    bool has_corner;       /* the loss has one, which `smoothing` rounds */
    bool has_edges;        /* the density jumps to 0, so a fit is minimax and has no errors */
    bool scale_is_slow;    /* fit_scale takes many passes over the rows */

    /* Minus the log density or probability, in nats. `losses` may be rows->observed or
     * rows->predicted. */
    void (*losses)(const emd_law *law, const emd_law_rows *rows, double *losses);

    /* Their sum. */
    double (*total_loss)(const emd_law *law, const emd_law_rows *rows);

    /* The derivatives of the log density. A law that has no scale gives 0 for it, here and below.
     */
    emd_law_derivatives *score;

    /* The square roots of the Fisher information, which weigh a row in least squares. */
    emd_law_derivatives *root_information;

    /* The same for the positive curvature that gives a fit its best steps. It may depend on the
     * observation, as the weights of iteratively reweighted least squares do. */
    emd_law_derivatives *root_curvature;

    /* The Fisher information between prediction and scale, over the product of the two roots: the
     * correlation of their scores. NULL where that is 0. */
    void (*score_correlation)(const emd_law *law, const emd_law_rows *rows, double *correlations);

    /* P(Y <= observed) and P(Y > observed), each accurate in its own tail. */
    void (*distribution)(const emd_law *law, const emd_law_rows *rows, double *below,
                         double *above);

    /* The least y at which P(Y <= y) reaches each of `probabilities`. `values` may be
     * `probabilities`. */
    void (*quantile)(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                     double *values);

    /* A random observation. */
    void (*draw)(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values);

    /* The constant scale of greatest likelihood, whatever scales the rows have. Fails if that is
     * 0, as for an exact prediction, unless the law allows it. NULL for a law that has no scale. */
    int (*fit_scale)(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err);

    /* For a law of the form prediction + scale z, with z symmetric about 0: the quantiles of |z|
     * at i / (n + 1), for i = first + 1 to first + count. NULL for any other law. */
    void (*size_quantiles)(const emd_law *law, size_t n, size_t first, size_t count, double *sizes);
};

/* Cauchy's law is Student's with one degree of freedom. */
extern const emd_law_type emd_gaussian_law, emd_laplace_law, emd_student_law;
extern const emd_law_type emd_uniform_law, emd_lognormal_law, emd_gamma_law, emd_weibull_law;
extern const emd_law_type emd_poisson_law, emd_negbin_law, emd_binomial_law;

bool emd_law_has_scale(const emd_law *law);

/* Whether it gives probabilities of counts, which cannot be compared with densities. */
bool emd_law_is_discrete(const emd_law *law);

/* Refuse the first row whose observation or number of trials the law cannot have. The message gives
 * the value and the cause, and *row the index, so that the caller can put the place before it. */
int emd_law_check_observations(const emd_law *law, const emd_law_rows *rows, size_t *row,
                               emd_error *err) EMD_MUST_USE;

/* The same for a prediction outside its domain, or on the edge of it where that makes the
 * observation impossible, as a probability of 0 does a success. rows->observed may be NULL. */
int emd_law_check_predictions(const emd_law *law, const emd_law_rows *rows, size_t *row,
                              emd_error *err) EMD_MUST_USE;

/* For each row, a prediction that suits its observation and lies inside the domain: a target for a
 * search for starting values. A scale that is not in the observations' units can start at 1. */
void emd_law_guess_predictions(const emd_law *law, const emd_law_rows *rows, double *predictions);

EMD_END_DECLS

#endif
