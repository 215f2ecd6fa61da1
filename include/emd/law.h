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
} emd_law_rows;

/* Rows [first, first + count) of those. */
emd_law_rows emd_law_rows_part(const emd_law_rows *rows, size_t first, size_t count);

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

    /* What a fit may rely on, to go faster or further. */
    bool is_additive;      /* observation = prediction + scale * noise */
    bool is_least_squares; /* and the loss is quadratic in the prediction */
    bool has_corner;       /* the loss has one, which `smoothing` rounds */
    bool scale_is_slow;    /* fit_scale takes many passes over the rows */

    /* Minus the log density, in nats. `losses` may be rows->observed or rows->predicted. */
    void (*losses)(const emd_law *law, const emd_law_rows *rows, double *losses);

    /* Their sum. */
    double (*total_loss)(const emd_law *law, const emd_law_rows *rows);

    /* The derivatives of the log density. */
    emd_law_derivatives *score;

    /* The square roots of the Fisher information, which weigh a row in least squares. */
    emd_law_derivatives *root_information;

    /* The same for the positive curvature that gives a fit its best steps. It may depend on the
     * observation, as the weights of iteratively reweighted least squares do. */
    emd_law_derivatives *root_curvature;

    /* P(Y <= observed) and P(Y > observed), each accurate in its own tail. */
    void (*distribution)(const emd_law *law, const emd_law_rows *rows, double *below,
                         double *above);

    /* The y at which P(Y <= y) is each of `probabilities`. `values` may be `probabilities`. */
    void (*quantile)(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                     double *values);

    /* A random observation. */
    void (*draw)(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values);

    /* The constant scale of greatest likelihood, whatever scales the rows have. Fails if that is
     * 0, as for an exact prediction. NULL for a law that has no scale. */
    int (*fit_scale)(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err);

    /* For a law of the form prediction + scale z, with z symmetric about 0: the quantiles of |z|
     * at i / (n + 1), for i = first + 1 to first + count. NULL for any other law. */
    void (*size_quantiles)(const emd_law *law, size_t n, size_t first, size_t count, double *sizes);
};

/* Cauchy's law is Student's with one degree of freedom. */
extern const emd_law_type emd_gaussian_law, emd_laplace_law, emd_student_law;

EMD_END_DECLS

#endif
