#include <emd/weights.h>

#include "core/memory.h"
#include "core/statistics.h"
#include "criteria/logspace.h"
#include "model/dot.h"

#include <emd/random.h>
#include <gsl/gsl_linalg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 256, MOST_NEWTON_STEPS = 200, THREADED_WORK = 1 << 22 };

VECTORISED static double dot(size_t n, const double *a, const double *b)
{
    return dot_product(n, a, b);
}

/* Stacking minimises sum w - mean_i ln (P w)_i over w >= 0, whose minimum lies on the simplex.
 * A primal-dual interior-point method needs some twenty steps, where the fixed-point iteration
 * needs thousands. */
typedef struct {
    size_t count, n;
    double *densities; /* P: count x n, with each observation's scaled to sum to 1 */
    double *shares;    /* count x BLOCK: P / (P w) */
    double *gradient, *slack, *step, *hessian;
} stacking;

VECTORISED static void find_shares(const stacking *s, const double *w, size_t first, size_t rows)
{
    double mixture[BLOCK] = {0};
    for (size_t m = 0; m < s->count; m++) {
#pragma omp simd
        for (size_t i = 0; i < rows; i++)
            mixture[i] += w[m] * s->densities[m * s->n + first + i];
    }
    for (size_t m = 0; m < s->count; m++) {
#pragma omp simd
        for (size_t i = 0; i < rows; i++)
            s->shares[m * BLOCK + i] = s->densities[m * s->n + first + i] / mixture[i];
    }
}

static void differentiate(const stacking *s, const double *w)
{
    const size_t count = s->count;
    const double n = (double)s->n;
    memset(s->hessian, 0, count * count * sizeof *s->hessian);
    for (size_t m = 0; m < count; m++)
        s->gradient[m] = 1;
    for (size_t first = 0; first < s->n; first += BLOCK) {
        const size_t rows = smaller(BLOCK, s->n - first);
        find_shares(s, w, first, rows);
#pragma omp parallel for schedule(dynamic) if (count >= 32)
        for (size_t m = 0; m < count; m++) {
            const double *share = s->shares + m * BLOCK;
            s->gradient[m] -= (double)rows * mean_of(rows, share) / n;
            for (size_t other = 0; other <= m; other++)
                s->hessian[m * count + other] += dot(rows, share, s->shares + other * BLOCK) / n;
        }
    }
}

/* One Newton step towards gradient = slack and w slack = barrier. Returns false at the end. */
static bool improve(const stacking *s, double *w)
{
    const size_t count = s->count;
    differentiate(s, w);
    const double gap = dot(count, w, s->slack) / (double)count;
    double infeasibility = 0;
    for (size_t m = 0; m < count; m++)
        infeasibility = fmax(infeasibility, fabs(s->gradient[m] - s->slack[m]));
    const double barrier = gap * (infeasibility > fmax(10 * gap, 1e-10) ? 0.5 : 0.1);
    for (size_t m = 0; m < count; m++) {
        s->hessian[m * count + m] += s->slack[m] / w[m] + 1e-13;
        s->step[m] = barrier / w[m] - s->gradient[m];
    }
    gsl_matrix_view hessian = gsl_matrix_view_array(s->hessian, count, count);
    gsl_vector_view step = gsl_vector_view_array(s->step, count);
    if (gap < 1e-15 || gsl_linalg_cholesky_decomp1(&hessian.matrix) ||
        gsl_linalg_cholesky_svx(&hessian.matrix, &step.vector))
        return false;

    double *slack_step = s->gradient, reach = 1;
    for (size_t m = 0; m < count; m++) {
        slack_step[m] = (barrier - s->slack[m] * (w[m] + s->step[m])) / w[m];
        reach = fmax(reach, -fmin(s->step[m] / w[m], slack_step[m] / s->slack[m]) / 0.95);
    }
    for (size_t m = 0; m < count; m++) {
        w[m] += s->step[m] / reach;
        s->slack[m] += slack_step[m] / reach;
    }
    return true;
}

int emd_stacking_weights(size_t count, size_t n, const double *const *elpd, double *weights,
                         emd_error *err)
{
    double *room = allocate(count, (n + BLOCK + count + 3) * sizeof *room, err);
    if (!room)
        return -1;
    stacking s = {count, n, .densities = room, .shares = room + count * n};
    s.gradient = s.shares + count * BLOCK;
    s.slack = s.gradient + count;
    s.step = s.slack + count;
    s.hessian = s.step + count;
    for (size_t i = 0; i < n; i++) {
        for (size_t m = 0; m < count; m++)
            s.step[m] = elpd[m][i];
        exp_normalise(count, s.step);
        for (size_t m = 0; m < count; m++)
            s.densities[m * n + i] = s.step[m] > 1e-100 ? s.step[m] : 0;
    }
    for (size_t m = 0; m < count; m++) {
        weights[m] = 1 / (double)count;
        s.slack[m] = 1;
    }
    for (int i = 0; i < MOST_NEWTON_STEPS && improve(&s, weights);)
        i++;
    /* The barrier leaves a trace of weight on models that have none. */
    for (size_t m = 0; m < count; m++)
        weights[m] = weights[m] < 1e-3 * s.slack[m] ? -INFINITY : log(weights[m]);
    exp_normalise(count, weights);
    free(room);
    return 0;
}

void emd_pseudo_bma_weights(size_t count, size_t n, const double *const *elpd, double *weights)
{
    for (size_t m = 0; m < count; m++)
        weights[m] = (double)n * mean_of(n, elpd[m]);
    exp_normalise(count, weights);
}

VECTORISED static double make_exponential(size_t n, double *u)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++) {
        u[i] = -log(u[i]);
        sum += u[i];
    }
    return sum;
}

/* Exponential draws over their sum are Dirichlet(1, ..., 1). */
static void bootstrap(size_t count, size_t n, const double *const *elpd, const gsl_rng *rng,
                      double *weights)
{
    double total = 0, draws[BLOCK];
    for (size_t first = 0; first < n; first += BLOCK) {
        const size_t rows = smaller(BLOCK, n - first);
        for (size_t i = 0; i < rows; i++)
            draws[i] = ((uint32_t)gsl_rng_get(rng) + 0.5) * 0x1p-32;
        total += make_exponential(rows, draws);
        for (size_t m = 0; m < count; m++)
            weights[m] += dot(rows, draws, elpd[m] + first);
    }
    for (size_t m = 0; m < count; m++)
        weights[m] *= (double)n / total;
    exp_normalise(count, weights);
}

int emd_pseudo_bma_plus_weights(size_t count, size_t n, const double *const *elpd, uint64_t seed,
                                double *weights, emd_error *err)
{
    double *draws = allocate(EMD_BOOTSTRAP_DRAWS, count * sizeof *draws, err);
    if (!draws)
        return -1;
#pragma omp parallel for if (EMD_BOOTSTRAP_DRAWS * n * count > THREADED_WORK)
    for (size_t b = 0; b < EMD_BOOTSTRAP_DRAWS; b++) {
        emd_stream stream;
        bootstrap(count, n, elpd, emd_stream_start(&stream, seed, "bootstrap", "", b),
                  draws + b * count);
    }
    for (size_t m = 0; m < count; m++) {
        double sum = 0;
        for (size_t b = 0; b < EMD_BOOTSTRAP_DRAWS; b++)
            sum += draws[b * count + m];
        weights[m] = sum / EMD_BOOTSTRAP_DRAWS;
    }
    free(draws);
    return 0;
}
