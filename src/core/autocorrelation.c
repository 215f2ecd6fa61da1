/* Geyer's initial monotone sequence (Statistical Science 7, 1992): with autocorrelations rho,
 * tau = -1 + 2 sum_k (rho_2k + rho_2k+1), summed while the pairs are positive and made to fall. */
#include "core/autocorrelation.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "core/vector.h"

#include <float.h>
#include <stdbool.h>
#include <string.h>

/* A series of up to SHORT values is summed lag by lag to the end. A longer one is summed up to
 * MOST_LAGS; if that does not reach the end, the means of RUN neighbours stand in for it. */
enum { SHORT = 4096, LAGS = 8, MOST_LAGS = 16, RUN = 8 };

/* Value i is the mean of `run` neighbours of (x - subtracted) * factor, about its mean. */
typedef struct {
    size_t count, run;
    const double *x, *subtracted;
    double mean, subtracted_mean, factor;
} series;

/* Add weight times the sum of each run of x - centre to a value. */
VECTORISED static void add_runs(size_t count, size_t run, const double *x, double centre,
                                double weight, double *restrict values)
{
    if (run == 1) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            values[i] += weight * (x[i] - centre);
        return;
    }
    for (size_t i = 0; i < count; i++, x += run) {
        double sums[RUN] = {0}, sum = 0;
        for (size_t j = 0; j < run; j += RUN)
            for (size_t k = 0; k < RUN; k++)
                sums[k] += x[j + k] - centre;
        for (size_t k = 0; k < RUN; k++)
            sum += sums[k];
        values[i] += weight * sum;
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
    const double weight = s->factor / (double)s->run;
    memset(values, 0, room * sizeof *values);
    add_runs(count, s->run, s->x + first * s->run, s->mean, weight, values);
    if (s->subtracted)
        add_runs(count, s->run, s->subtracted + first * s->run, s->subtracted_mean, -weight,
                 values);
}

static sequence sum_series(const series *s)
{
    const bool is_short = s->count <= SHORT;
    double values[SHORT + MOST_LAGS];
    sequence sum = {0};
    for (size_t lag = 0; lag < (is_short ? s->count : MOST_LAGS) && !sum.has_ended; lag += LAGS) {
        double products[LAGS] = {0};
        for (size_t first = 0; first < s->count; first += SHORT) {
            if (lag == 0 || !is_short) /* a short series stays loaded */
                load_padded(s, first, smaller(s->count, SHORT) + MOST_LAGS, values);
            add_lagged_products(is_short ? s->count - lag : SHORT, values, values + lag, products);
        }
        add_lags(&sum, lag, products);
    }
    sum.has_ended |= is_short;
    return sum;
}

/* No value is further than `range` from the mean. */
static double time_of(series s, double range)
{
    const size_t n = s.count;
    if (n < 3 || !(range >= DBL_MIN && range <= DBL_MAX))
        return 1;
    s.factor = 1 / range;
    sequence sum = sum_series(&s);
    const double variance = sum.squares / (double)n;
    if (!(variance > 1e-28)) /* constant, but for rounding */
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

double autocorrelation_time(size_t n, const double *x, const double *subtracted)
{
    series s = {.count = n, .run = 1, .x = x, .subtracted = subtracted, .mean = mean_of(n, x)};
    double range = largest_deviation(n, x, s.mean);
    if (subtracted) {
        s.subtracted_mean = mean_of(n, subtracted);
        range += largest_deviation(n, subtracted, s.subtracted_mean);
    }
    return time_of(s, range);
}

double autocorrelation_time_about(size_t n, const double *x, double mean, double range)
{
    return time_of((series){.count = n, .run = 1, .x = x, .mean = mean}, range);
}
