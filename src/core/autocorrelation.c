/* Geyer's initial monotone sequence (Statistical Science 7, 1992): with autocorrelations rho,
 * tau = -1 + 2 sum_k (rho_2k + rho_2k+1), summed while the pairs are positive and made to fall. */
#include "core/autocorrelation.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "core/vector.h"

#include <float.h>
#include <stdbool.h>

/* A series of up to SHORT values is summed lag by lag to the end. A longer one is summed LAGS at a
 * time in a pass; if that does not reach the end, the means of RUN neighbours stand in for it. */
enum { SHORT = 4096, LAGS = 8, MOST_LAGS = 16, RUN = 8 };

/* Value i is the mean of `run` neighbours of (x - subtracted - centre) * factor. */
typedef struct {
    size_t count, run;
    const double *x, *subtracted;
    double centre, factor;
} series;

VECTORISED static void load_series(const series *s, size_t first, size_t count, double *values)
{
    const size_t run = s->run;
    const double *x = s->x + first * run, centre = s->centre, factor = s->factor / (double)run;
    const double *y = s->subtracted ? s->subtracted + first * run : NULL;
    if (run == 1) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            values[i] = (x[i] - (y ? y[i] : 0) - centre) * factor;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t j = i * run; j < (i + 1) * run; j++)
            sum += x[j] - (y ? y[j] : 0) - centre;
        values[i] = sum * factor;
    }
}

/* Add sum_i a[i] b[i + lag] to sums[lag], for LAGS lags. */
VECTORISED static void add_lagged_products(size_t n, const double *a, const double *b, double *sums)
{
    double s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
#pragma omp simd reduction(+ : s0, s1, s2, s3, s4, s5, s6, s7)
    for (size_t i = 0; i < n; i++) {
        s0 += a[i] * b[i];
        s1 += a[i] * b[i + 1];
        s2 += a[i] * b[i + 2];
        s3 += a[i] * b[i + 3];
        s4 += a[i] * b[i + 4];
        s5 += a[i] * b[i + 5];
        s6 += a[i] * b[i + 6];
        s7 += a[i] * b[i + 7];
    }
    const double found[LAGS] = {s0, s1, s2, s3, s4, s5, s6, s7};
    for (size_t lag = 0; lag < LAGS; lag++)
        sums[lag] += found[lag];
}

/* Geyer's sum so far, in units of sums of products. */
typedef struct {
    double squares, total, last_pair;
    bool has_ended;
} sequence;

static void add_lags(sequence *sum, size_t first_lag, const double *products)
{
    if (first_lag == 0)
        *sum = (sequence){.squares = products[0], .total = -products[0], .last_pair = INFINITY};
    for (size_t lag = 0; lag < LAGS && !sum->has_ended; lag += 2) {
        const double pair = products[lag] + products[lag + 1];
        sum->has_ended = !(pair > 0);
        if (!sum->has_ended) {
            sum->last_pair = fmin(sum->last_pair, pair);
            sum->total += 2 * sum->last_pair;
        }
    }
}

/* The values from `first` on, then zeros up to `room`. */
static void load_padded(const series *s, size_t first, size_t room, double *values)
{
    const size_t count = smaller(room, s->count - first);
    load_series(s, first, count, values);
    for (size_t i = count; i < room; i++)
        values[i] = 0;
}

static sequence sum_short_series(const series *s)
{
    double values[SHORT + LAGS];
    load_padded(s, 0, s->count + LAGS, values);
    sequence sum = {0};
    for (size_t lag = 0; lag < s->count && !sum.has_ended; lag += LAGS) {
        double products[LAGS] = {0};
        add_lagged_products(s->count - lag, values, values + lag, products);
        add_lags(&sum, lag, products);
    }
    sum.has_ended = true;
    return sum;
}

static sequence sum_long_series(const series *s)
{
    double values[SHORT + MOST_LAGS];
    sequence sum = {0};
    for (size_t lag = 0; lag < MOST_LAGS && !sum.has_ended; lag += LAGS) {
        double products[LAGS] = {0};
        for (size_t first = 0; first < s->count; first += SHORT) {
            load_padded(s, first, SHORT + MOST_LAGS, values);
            add_lagged_products(SHORT, values, values + lag, products);
        }
        add_lags(&sum, lag, products);
    }
    return sum;
}

static sequence sum_series(const series *s)
{
    return s->count <= SHORT ? sum_short_series(s) : sum_long_series(s);
}

double autocorrelation_time(size_t n, const double *x, const double *subtracted)
{
    if (n < 3)
        return 1;
    const double mean = mean_of(n, x), other_mean = subtracted ? mean_of(n, subtracted) : 0;
    const double range =
        largest_deviation(n, x, mean) + (subtracted ? largest_deviation(n, subtracted, other_mean) : 0);
    if (!(range >= DBL_MIN && range <= DBL_MAX))
        return 1;
    series s = {n, 1, x, subtracted, mean - other_mean, 1 / range};
    sequence sum = sum_series(&s);
    const double variance = sum.squares / (double)n;
    /* Residuals that are constant but for rounding have no pattern worth the name. */
    if (!(variance > 1e-28))
        return 1;
    while (!sum.has_ended) {
        s.run *= RUN;
        s.count = n / s.run;
        sum = sum_series(&s);
    }
    /* The variance of the mean is total / count^2, whatever the length of the runs. */
    const double time = sum.total / (double)s.count * (double)s.run / variance;
    return fmin(fmax(time, 1), (double)n / 2);
}
