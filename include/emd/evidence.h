/* The evidence Z, the mean of the likelihood over the prior, for any likelihood. All methods
 * use the context's threads, and give the same result on any number of them. */
#ifndef EMD_EVIDENCE_H
#define EMD_EVIDENCE_H

#include <emd/context.h>
#include <emd/distribution.h>

EMD_BEGIN_DECLS

#define EMD_MAX_DIMENSIONS 128
#define EMD_MAX_LIVE_POINTS 1000000
#define EMD_MAX_DOUBLINGS 24

#define EMD_DEFAULT_LIVE_POINTS 256
#define EMD_DEFAULT_DLOGZ 0.01
#define EMD_DEFAULT_DOUBLINGS 6
#define EMD_PRIOR_MEAN_TOLERANCE 0x1p-6

typedef struct {
    const char *name; /* with the seed, keys the random streams */
    size_t dimensions;
    const emd_distribution *priors; /* independent, one a dimension; NULL for the unit cube */
    /* Called from several threads, numbered below omp_get_max_threads(). It may return -infinity,
     * and NaN counts as that. */
    double (*log_likelihood)(const void *data, size_t thread, const double *parameters);
    const void *data;
    size_t observations; /* in that likelihood: a guide to whether threads will pay; or 0 */

    /* The rest may be 0 or NULL. */
    const double *lows, *highs; /* bounds at which the priors are cut off, and then rescaled */
    size_t optimum_count;
    const double *optima; /* optimum_count x dimensions: known maxima of the likelihood */
    /* Move the parameters uphill. If they end at a maximum, return true and fill the square `root`,
     * which times its transpose is their covariance. Called from several threads. */
    bool (*climb)(const void *data, double *parameters, double *root);
} emd_inference;

/* Weighted draws from the posterior. */
typedef struct {
    double log_evidence, error; /* with its standard error */
    double information;         /* from prior to posterior, in nats */
    bool mixed_poorly;      /* new points stayed near old ones, so the error may be understated */
    bool walked;            /* nested sampling needed slice steps */
    double undefined_share; /* of the first draws from the prior, that had no likelihood */
    size_t calls;           /* of the likelihood */
    size_t count, dimensions;
    double *parameters;      /* count x dimensions */
    double *log_likelihoods; /* count */
    double *weights;         /* count; they sum to 1 */
} emd_posterior;

/* The method to use. Nested sampling explores, and importance sampling around its draws and the
 * known optima then gives ln Z, and weighted draws that are worth about `draws` or more. Where that
 * fails, the result is from several runs of nested sampling. An optimum that matters and that no
 * draw came near is an error. `posterior` needs emd_posterior_free(), even after a failure. */
int emd_evidence_sample(const emd_inference *problem, size_t live_points, double dlogz,
                        size_t draws, emd_posterior *posterior, emd_context *context,
                        emd_error *err) EMD_MUST_USE;

/* Nested sampling alone (Skilling, 2006), until the live points could add less than `dlogz` to
 * ln Z. It ignores the optima. The draws are in rising order of likelihood, and the error is
 * sqrt(information / live points). `posterior` needs emd_posterior_free(), even after a failure. */
int emd_nested_sample(const emd_inference *problem, size_t live_points, double dlogz,
                      emd_posterior *posterior, emd_context *context, emd_error *err) EMD_MUST_USE;
void emd_posterior_free(emd_posterior *posterior);

typedef struct {
    double mean, variance;
} emd_moments;

/* Of one parameter, or of the log-likelihood for `index` = dimensions. */
emd_moments emd_posterior_moments(const emd_posterior *posterior, size_t index);

/* How many independent draws the weighted ones are worth. */
double emd_posterior_size(const emd_posterior *posterior);

/* The indices of `count` equally weighted draws, in rising order, by systematic resampling. */
void emd_posterior_resample(const emd_posterior *posterior, const gsl_rng *rng, size_t count,
                            size_t *indices);

typedef struct {
    double log_mean, error; /* the standard error of the mean, over the mean */
    size_t draws;
    bool converged; /* the error is below EMD_PRIOR_MEAN_TOLERANCE */
} emd_prior_mean;

/* The plain mean over 1024 draws from the prior, whose number is doubled until it converges, but
 * no more than so many times. It suits only a prior that is not much wider than the posterior. */
int emd_prior_mean_sample(const emd_inference *problem, size_t doublings, emd_prior_mean *result,
                          emd_context *context, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
