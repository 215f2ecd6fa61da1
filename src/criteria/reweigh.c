/* An influential observation's lppd and LOO depend on the posterior's far tails. Resampled draws
 * never get there, but nested sampling passed through them on its way in. */
#include "criteria/reweigh.h"

#include "core/memory.h"
#include "criteria/logspace.h"
#include "model/dot.h"

#include <omp.h>
#include <stdlib.h>

/* Leave-one-out weights must be worth this many draws to replace the smoothed estimate. */
#define LEAST_SIZE 10

typedef struct {
    size_t count;
    const double *weights;
    double *l, *terms; /* for each draw */
} column;

/* ln E[exp(sign l)]. Leaves each draw's share of it in `terms`. */
static double log_mean_power(const column *c, double sign)
{
    for (size_t s = 0; s < c->count; s++)
        c->terms[s] = log(c->weights[s]) + sign * c->l[s];
    return exp_normalise(c->count, c->terms);
}

static void redo_waic(const column *c, double *const *values, size_t i)
{
    const double mean = dot_product(c->count, c->weights, c->l);
    double variance = 0;
    for (size_t s = 0; s < c->count; s++)
        variance += c->weights[s] * (c->l[s] - mean) * (c->l[s] - mean);
    values[EMD_POINT_LPPD][i] = log_mean_power(c, 1);
    values[EMD_POINT_P_WAIC][i] = variance;
    values[EMD_POINT_ELPD_WAIC][i] = values[EMD_POINT_LPPD][i] - variance;
}

static bool redo_loo(const column *c, double *const *values, size_t i)
{
    const double elpd = -log_mean_power(c, -1), squares = dot_product(c->count, c->terms, c->terms);
    const bool sound = squares < 1.0 / LEAST_SIZE;
    if (sound) {
        double scatter = 0;
        for (size_t s = 0; s < c->count; s++)
            scatter += (c->weights[s] - c->terms[s]) * (c->weights[s] - c->terms[s]);
        values[EMD_POINT_ELPD_LOO][i] = elpd;
        values[EMD_POINT_ESS][i] = 1 / squares;
        values[EMD_POINT_MCSE][i] = sqrt(log1p(scatter));
    }
    values[EMD_POINT_P_LOO][i] = values[EMD_POINT_LPPD][i] - values[EMD_POINT_ELPD_LOO][i];
    return sound;
}

int reweigh_influential(const emd_likelihood *likelihood, const emd_posterior *posterior,
                        emd_pointwise *points, size_t *reweighted, emd_error *err)
{
    const size_t count = posterior->count;
    double *const *values = points->values;
    const double *k = values[EMD_POINT_PARETO_K];
    const double threshold = emd_pareto_k_threshold(points->draws);
    double *room = allocate((size_t)omp_get_max_threads(), 2 * count * sizeof *room, err);
    if (!room)
        return -1;
    size_t sound = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sound)
    for (size_t i = 0; i < points->observations; i++) {
        if (values[EMD_POINT_P_WAIC][i] <= EMD_HIGH_P_WAIC)
            continue;
        const size_t thread = (size_t)omp_get_thread_num();
        double *l = room + 2 * thread * count;
        for (size_t s = 0; s < count; s++)
            emd_likelihood_rows(likelihood, thread,
                                posterior->parameters + s * posterior->dimensions, i, 1, &l[s]);
        const column c = {count, posterior->weights, l, l + count};
        redo_waic(&c, values, i);
        if (k && redo_loo(&c, values, i) && k[i] > threshold)
            sound++;
    }
    *reweighted = sound;
    free(room);
    return 0;
}
