/* The uniform law, whose scale is its half-width: rho(z) = ln 2 for |z| <= 1, and infinity beyond.
 */
#include "core/statistics.h"
#include "core/vector.h"
#include "law/symmetric.h"

#include <float.h>

/* The largest residual, times the rounded inverse of itself, may come to this. */
#define EDGE (1 + 4 * DBL_EPSILON)

VECTORISED static void uniform_rho(size_t n, double offset, double *z)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        z[i] = fabs(z[i]) <= EDGE ? offset : INFINITY;
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    (void)law;
    standardise(rows, 1, values);
    uniform_rho(rows->count, M_LN2 + constant_log_scale(rows), values);
    add_varying_log_scales(rows, values);
}

/* From z and 1 / s to 0 and -1 / s. A row outside the support calls for a larger scale. */
VECTORISED static void uniform_score(size_t n, double *for_prediction, double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = for_prediction[i], inverse = for_scale[i];
        for_prediction[i] = 0;
        for_scale[i] = fabs(z) <= EDGE ? -inverse : INFINITY;
    }
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    (void)law;
    standardise(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    uniform_score(rows->count, for_prediction, for_scale);
}

/* The law has no Fisher information. These weights still show which parameters the rows determine.
 */
static void relative_weights(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    (void)law;
    divide_by_scales(rows, 1, for_prediction);
    divide_by_scales(rows, 1, for_scale);
}

/* `below` holds z at first. */
VECTORISED static void uniform_tails(size_t n, double *below, double *above)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = below[i] < -1 ? -1 : below[i] > 1 ? 1 : below[i];
        below[i] = (1 + z) / 2;
        above[i] = (1 - z) / 2;
    }
}

static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    (void)law;
    standardise(rows, 1, below);
    uniform_tails(rows->count, below, above);
}

static void quantile(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                     double *values)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++)
        values[i] = 2 * probabilities[i] - 1;
    shift_and_scale(rows, values);
}

static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    for (size_t i = 0; i < rows->count; i++)
        values[i] = gsl_rng_uniform_pos(rng);
    quantile(law, rows, values, values);
}

static totals largest_residual(size_t n, const double *e, double centre, double unused)
{
    (void)unused;
    return (totals){.first = largest_deviation(n, e, centre)};
}

static int fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err)
{
    (void)law;
    residual_sizes sizes;
    if (measure_residuals(rows, &sizes, err))
        return -1;
    *scale = reduce_residuals(MAXIMA, largest_residual, rows, 0, 0).first;
    return 0;
}

static void size_quantiles(const emd_law *law, size_t n, size_t first, size_t count, double *sizes)
{
    (void)law;
    for (size_t i = 0; i < count; i++)
        sizes[i] = (double)(first + i + 1) / (double)(n + 1);
}

const emd_law_type emd_uniform_law = {.name = "uniform",
                                      .is_additive = true,
                                      .has_edges = true,
                                      .losses = losses,
                                      .total_loss = sum_of_losses,
                                      .score = score,
                                      .root_information = relative_weights,
                                      .root_curvature = relative_weights,
                                      .distribution = distribution,
                                      .quantile = quantile,
                                      .draw = draw,
                                      .fit_scale = fit_scale,
                                      .size_quantiles = size_quantiles};
