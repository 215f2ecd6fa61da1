/* Weights for averaging models (Yao, Vehtari, Simpson and Gelman, 2018). Each takes the pointwise
 * elpd of `count` models on the same n observations, and gives weights that sum to 1. */
#ifndef EMD_WEIGHTS_H
#define EMD_WEIGHTS_H

#include <emd/error.h>
#include <stddef.h>
#include <stdint.h>

EMD_BEGIN_DECLS

#define EMD_BOOTSTRAP_DRAWS 1000

/* Those that maximise sum_i ln sum_m w_m exp elpd[m][i]. */
int emd_stacking_weights(size_t count, size_t n, const double *const *elpd, double *weights,
                         emd_error *err) EMD_MUST_USE;

/* Proportional to exp sum_i elpd[m][i]. */
void emd_pseudo_bma_weights(size_t count, size_t n, const double *const *elpd, double *weights);

/* The mean of those over a Bayesian bootstrap of the observations. */
int emd_pseudo_bma_plus_weights(size_t count, size_t n, const double *const *elpd, uint64_t seed,
                                double *weights, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
