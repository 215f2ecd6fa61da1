/* Maximum likelihood. The calls are thread-safe, give the same result on any number of threads,
 * and start none for fewer than 100000 rows. */
#ifndef EMD_FIT_H
#define EMD_FIT_H

#include <emd/model.h>

EMD_BEGIN_DECLS

#define EMD_MOST_OPTIMA 16

typedef struct {
    double *parameters; /* one for each of the model's */
    /* Standard errors from the expected information, or the observed one under censoring. Where
     * uncensored additive noise has a fitted constant scale, or a fitted multiple of weights, those
     * of the prediction's p parameters are widened by sqrt(n / (n - p)), as is usual in least
     * squares. A parameter that ends on a bound, or only places a jump, has NaN, and counts as
     * fixed for the others. Under the uniform law all are NaN. */
    double *errors;
    double *covariance; /* a row for each parameter, to match; 0 for one on a bound */
    /* This times its transpose is the covariance, and it keeps the digits that are lost there. */
    double *covariance_root;
    double log_likelihood; /* -infinity if no point was found where the model is defined */
    bool exact;            /* the residuals are rounding errors, so the scale means nothing */

    /* The distinct maxima that the search reached: the fit itself, and then the others, best first.
     * There may be more, such as far lower ones and the images of these under a symmetry. */
    size_t optimum_count;
    double *optima; /* a row of parameters for each */
    double optimum_log_likelihoods[EMD_MOST_OPTIMA];
} emd_fit;

/* Search for the highest maximum. Starting values are followed first, and settle ties. Fails,
 * naming the model, unless it ends at a maximum that determines every parameter, which perfect
 * separation, or a level with only zero counts, does not. `fit` needs emd_fit_free() even then,
 * and holds the best point that was seen. */
int emd_model_fit(const emd_model *model, const emd_table *data, emd_fit *fit, emd_error *err)
    EMD_MUST_USE;

/* The same from one point, with a value for every parameter, and no search. */
int emd_model_fit_from(const emd_model *model, const emd_table *data, const double *start,
                       emd_fit *fit, emd_error *err) EMD_MUST_USE;

/* The row of fit->optima that is about as good as the fit, within 2 in log-likelihood, and yet over
 * 3 standard errors from it; or 0 if there is none. *parameter is the one that differs most. */
size_t emd_fit_rival(const emd_model *model, const emd_fit *fit, size_t *parameter);

void emd_fit_free(emd_fit *fit);

EMD_END_DECLS

#endif
