/* WAIC and PSIS-LOO for each observation, from log-likelihoods at posterior draws
 * (Vehtari, Gelman and Gabry, 2017). The results match those of the R package loo. */
#ifndef EMD_POINTWISE_H
#define EMD_POINTWISE_H

#include <emd/context.h>

EMD_BEGIN_DECLS

/* Above this, an observation's variance is too large for WAIC's approximation. */
#define EMD_HIGH_P_WAIC 0.4

/* A matrix of ln p(y_i | theta_s), which need not be held in memory. */
typedef struct emd_draw_matrix {
    size_t draws, observations;
    /* Write all the draws of `count` observations from `first` on, an observation after an
     * observation. Called from several threads, numbered below omp_get_max_threads(). */
    void (*fill)(const struct emd_draw_matrix *matrix, size_t thread, size_t first, size_t count,
                 double *values);
    const void *data;
    size_t batch; /* how many observations to fill at a time; 0 for as many as fit the cache */

    /* The effective sample size over the number of draws: 1 if they are independent. With 0 it
     * is estimated for each observation, from draws that come a chain after a chain. */
    double r_eff;
    size_t chains;
    const size_t *chain_lengths;
} emd_draw_matrix;

/* Independent draws in an array, a draw after a draw. It is not copied. */
emd_draw_matrix emd_draw_matrix_in(size_t draws, size_t observations, const double *values);

typedef enum {
    EMD_POINT_LPPD,
    EMD_POINT_ELPD_WAIC,
    EMD_POINT_P_WAIC,
    EMD_POINT_ELPD_LOO, /* this and the rest belong to LOO */
    EMD_POINT_P_LOO,
    EMD_POINT_PARETO_K, /* infinite if no tail could be fitted; 0 for a constant, which is exact */
    EMD_POINT_ESS,
    EMD_POINT_MCSE,
    EMD_POINT_R_EFF,
    EMD_POINT_QUANTITIES
} emd_point_quantity;

extern const char *const emd_point_names[EMD_POINT_QUANTITIES];

typedef struct {
    size_t draws, observations;
    double *values[EMD_POINT_QUANTITIES]; /* observations each; NULL for those left out */
} emd_pointwise;

/* Compute with LOO or without. Refuses fewer than two draws. `points` needs emd_pointwise_free(),
 * even after a failure. */
int emd_pointwise_compute(const emd_draw_matrix *matrix, bool loo, emd_pointwise *points,
                          emd_context *context, emd_error *err) EMD_MUST_USE;
void emd_pointwise_free(emd_pointwise *points);

/* The largest Pareto k at which so many draws give a reliable estimate. */
double emd_pareto_k_threshold(size_t draws);

EMD_END_DECLS

#endif
