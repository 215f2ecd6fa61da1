/* The importance ratios are exp(-l), so their tail is the smallest l. Only the tail is sorted.
 * Elsewhere a weight times its likelihood is a constant, which saves most of the exponentials. */
#include "criteria/psis.h"

#include "core/memory.h"
#include "core/sort.h"
#include "criteria/logspace.h"

#include <float.h>
#include <stdbool.h>
#include <string.h>

enum { SHORTEST_TAIL = 5, PROBES = 128, GRID_LANES = 16, MOST_GRID_POINTS = 4096 };

/* Sort some of the smallest values, at least `wanted` of them, into `lowest`. A few probes give
 * a limit that nearly always lets enough through; if not, the next try takes all. */
static void sort_smallest(size_t n, const double *l, size_t wanted, double *lowest, double *scratch)
{
    double limit = INFINITY;
    if (n >= (size_t)4 * PROBES) {
        for (size_t i = 0; i < PROBES; i++)
            lowest[i] = l[(2 * i + 1) * n / ((size_t)2 * PROBES)];
        sort_values(PROBES, lowest, scratch);
        const double expected = (double)wanted * PROBES / (double)n;
        limit = lowest[(size_t)(expected + 2.5 * sqrt(expected))];
    }
    for (size_t count = 0; count < wanted; limit = INFINITY) {
        count = 0;
        for (size_t i = 0; i < n; i++) {
            lowest[count] = l[i];
            count += l[i] <= limit;
        }
        if (count >= wanted)
            sort_values(count, lowest, scratch);
    }
}

/* sums[g] = sum_i ln(1 - t[g] x[i]), with one logarithm for each product of `run` factors. */
INLINE void sum_logarithms(size_t m, const double *x, size_t run, const double *t, double *sums)
{
    memset(sums, 0, GRID_LANES * sizeof *sums);
    for (size_t first = 0; first < m; first += run) {
        double products[GRID_LANES];
        for (size_t g = 0; g < GRID_LANES; g++)
            products[g] = 1;
        for (size_t i = first; i < smaller(first + run, m); i++) {
#pragma GCC unroll 16
            for (size_t g = 0; g < GRID_LANES; g++)
                products[g] *= 1 - t[g] * x[i];
        }
#pragma omp simd
        for (size_t g = 0; g < GRID_LANES; g++)
            sums[g] += log(products[g]);
    }
}

/* Fit a generalised Pareto law to m excesses in falling order (Zhang and Stephens, 2009).
 * Returns its shape, shrunk towards 1/2, or NaN. */
VECTORISED static double fit_pareto(size_t m, const double *x, double *scale)
{
    const size_t points = smaller(30 + (size_t)sqrt((double)m), MOST_GRID_POINTS);
    const double count = (double)m, quartile = x[m - (m + 2) / 4];
    double t[MOST_GRID_POINTS + GRID_LANES], profile[MOST_GRID_POINTS + GRID_LANES];
#pragma omp simd
    for (int g = 0; g < (int)points + GRID_LANES; g++)
        t[g] = 1 / x[0] + (1 - sqrt((double)points / (g + 0.5))) / (3 * quartile);
    const double extreme = fmax(log1p(-t[0] * x[0]), -log1p(-t[points - 1] * x[0]));
    if (!(extreme < 700))
        return NAN;
    for (size_t g = 0; g < points; g += GRID_LANES)
        sum_logarithms(m, x, (size_t)(700 / fmax(extreme, 1)), t + g, profile + g);
#pragma omp simd
    for (size_t g = 0; g < points; g++)
        profile[g] = count * (log(-t[g] * count / profile[g]) - 1) - profile[g];

    exp_normalise(points, profile);
    double best = 0, sum = 0;
    for (size_t g = 0; g < points; g++)
        best += t[g] * profile[g];
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < m; i++)
        sum += log1p(-best * x[i]);
    *scale = -sum / count / best;
    return (sum + 5) / (count + 10);
}

/* From the m + 1 smallest l, give the m largest log ratios, smoothed if they can be and with a
 * raw maximum of 0. Returns the shape. */
VECTORISED static double smooth_tail(size_t m, const double *lowest, double *ratios)
{
    const double least = lowest[0], floor = exp(least - lowest[m]);
    double shape = NAN, scale = 0;
    /* No Pareto law suits a tail whose first quartile is its minimum. */
    if (m >= SHORTEST_TAIL && lowest[m - 1] - least >= DBL_EPSILON / 100 &&
        lowest[m - (m + 2) / 4] < lowest[m - 1]) {
#pragma omp simd
        for (size_t i = 0; i < m; i++)
            ratios[i] = exp(least - lowest[i]) - floor;
        shape = fit_pareto(m, ratios, &scale);
    }
    if (!isfinite(shape)) {
        for (size_t i = 0; i < m; i++)
            ratios[i] = least - lowest[i];
        return INFINITY;
    }
#pragma omp simd
    for (int i = 0; i < (int)m; i++) {
        const double above = (i + 0.5) / (double)m;
        const double ratio = log(floor + scale * expm1(-shape * log(above)) / shape);
        ratios[i] = ratio < 0 ? ratio : 0;
    }
    return shape;
}

typedef struct {
    double count, sum;       /* of the ratios outside the tail */
    double squares, scatter; /* sum w^2 and sum (w p / E[p] - w)^2 */
} sums;

/* The ratios of the draws above the cutoff; the rest get 0. */
VECTORISED static sums weigh_body(size_t n, const double *l, double least, double cutoff, double *w)
{
    double count = 0, sum = 0;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        w[i] = exp_below(least - l[i]);
#pragma omp simd reduction(+ : count, sum)
    for (size_t i = 0; i < n; i++) {
        w[i] = l[i] > cutoff ? w[i] : 0;
        count += l[i] > cutoff ? 1.0 : 0.0;
        sum += w[i];
    }
    return (sums){.count = count, .sum = sum};
}

VECTORISED static void add_body(size_t n, const double *w, double factor, double product, sums *out)
{
    double squares = 0, scatter = 0;
#pragma omp simd reduction(+ : squares, scatter)
    for (size_t i = 0; i < n; i++) {
        const double weight = w[i] * factor, gap = w[i] > 0 ? product - weight : 0;
        squares += weight * weight;
        scatter += gap * gap;
    }
    out->squares += squares;
    out->scatter += scatter;
}

VECTORISED static void add_tail(size_t m, const double *ratios, double log_total,
                                const double *products, double log_products, sums *out)
{
    double squares = 0, scatter = 0;
#pragma omp simd reduction(+ : squares, scatter)
    for (size_t i = 0; i < m; i++) {
        const double weight = exp_below(ratios[i] - log_total);
        const double gap = exp_below(products[i] - log_products) - weight;
        squares += weight * weight;
        scatter += gap * gap;
    }
    out->squares += squares;
    out->scatter += scatter;
}

psis_result psis_leave_out(size_t n, const double *l, double r_eff, double *scratch)
{
    const size_t m = (size_t)ceil(fmin(0.2 * (double)n, 3 * sqrt((double)n / r_eff)));
    double *tail = scratch, *ratios = scratch + m + 1, *w = scratch + n;
    sort_smallest(n, l, m + 1, tail, w);
    const double least = tail[0], cutoff = tail[m];
    psis_result result = {.pareto_k = smooth_tail(m, tail, ratios)};

    /* Draws that tie with the cutoff, but are not in the tail, belong with the body. */
    sums all = weigh_body(n, l, least, cutoff, w);
    const double body = (double)(n - m), ties = body - all.count;
    const double tie_ratio = exp_below(least - cutoff);
    const double log_total = log(all.sum + ties * tie_ratio + exp(log_sum_exp(m, ratios)));

    /* The logarithms of ratio times likelihood, over exp(least): 0 for each of the body. */
    for (size_t i = 0; i < m; i++)
        tail[i] += ratios[i] - least;
    tail[m] = log(body);
    const double log_products = log_sum_exp(m + 1, tail), product = exp(-log_products);
    result.elpd = least + log_products - log_total;

    const double factor = exp(-log_total), tie_weight = tie_ratio * factor;
    all.squares = ties * tie_weight * tie_weight;
    all.scatter = ties * (product - tie_weight) * (product - tie_weight);
    add_body(n, w, factor, product, &all);
    add_tail(m, ratios, log_total, tail, log_products, &all);
    result.ess = r_eff / all.squares;
    result.mcse = sqrt(log1p(all.scatter / r_eff));
    return result;
}
