#include "criteria/chains.h"

#include "core/fourier.h"
#include "core/memory.h"
#include "core/statistics.h"
#include "criteria/logspace.h"
#include "model/dot.h"

#include <string.h>

/* Most chains forget within a few lags, which are summed directly. Past DIRECT_LAGS, Fourier
 * transforms give all the rest. */
enum { SHORTEST_CHAIN = 6, DIRECT_LAGS = 1024 };

typedef struct {
    size_t chains, length;
    double *x;           /* chains x length, each about its own mean */
    double *covariances; /* length, followed by room for a transform */
} series;

size_t efficiency_room(size_t draws)
{
    return 6 * draws;
}

VECTORISED static void find_likelihoods(size_t n, const double *l, double largest, double *x)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] = l[i] - largest > -300 ? exp_below(l[i] - largest) : 0;
}

VECTORISED static void subtract(size_t n, double mean, double *x)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] -= mean;
}

VECTORISED static double lagged_products(const series *s, size_t lag)
{
    double sum = 0;
    for (const double *x = s->x; x < s->x + s->chains * s->length; x += s->length)
        sum += dot_product(s->length - lag, x, x + lag);
    return sum;
}

static void transform_all_lags(const series *s)
{
    size_t size = 2;
    while (size < 2 * s->length)
        size *= 2;
    double *wave = s->covariances + s->length;
    fftw_complex *spectrum = (fftw_complex *)wave;
    const fourier_plans plans = fourier_plan(size, wave, spectrum, FFTW_UNALIGNED);
    memset(s->covariances, 0, s->length * sizeof *wave);
    for (size_t c = 0; c < s->chains; c++) {
        memset(wave, 0, size * sizeof *wave);
        memcpy(wave, s->x + c * s->length, s->length * sizeof *wave);
        fftw_execute(plans.forward);
        for (size_t i = 0; i <= size / 2; i++) {
            spectrum[i][0] = spectrum[i][0] * spectrum[i][0] + spectrum[i][1] * spectrum[i][1];
            spectrum[i][1] = 0;
        }
        fftw_execute(plans.backward);
        for (size_t lag = 0; lag < s->length; lag++)
            s->covariances[lag] += wave[lag] / (double)size;
    }
    fourier_free(plans);
}

/* Call for each lag in turn. */
static double covariance(const series *s, size_t lag)
{
    if (lag == DIRECT_LAGS)
        transform_all_lags(s);
    return (lag < DIRECT_LAGS ? lagged_products(s, lag) : s->covariances[lag]) /
           (double)(s->chains * s->length);
}

double relative_efficiency(size_t chains, const size_t *lengths, const double *l, double *scratch)
{
    size_t draws = 0, length = lengths[0];
    for (size_t c = 0; c < chains; c++) {
        draws += lengths[c];
        length = smaller(length, lengths[c]);
    }
    if (length < SHORTEST_CHAIN)
        return 1;
    const size_t halves = 2 * chains, half = length / 2; /* without an odd chain's middle draw */
    double *means = scratch + draws; /* until that room is needed for covariances */
    const series s = {halves, half, scratch, means};
    const double largest = largest_of(draws, l), n = (double)half;
    for (size_t c = 0; c < chains; l += lengths[c++]) {
        find_likelihoods(half, l, largest, s.x + 2 * c * half);
        find_likelihoods(half, l + length - half, largest, s.x + (2 * c + 1) * half);
    }
    for (size_t h = 0; h < halves; h++) {
        means[h] = mean_of(half, s.x + h * half);
        subtract(half, means[h], s.x + h * half);
    }
    const double between = sd_about(halves, means, mean_of(halves, means));
    const double variance = covariance(&s, 0), within = variance * n / (n - 1);
    const double pooled = variance + between * between;
    if (!(pooled > 0))
        return 1;

    /* Pairs of autocorrelations are summed while they are positive, and made to fall. */
    double even = 1, pair = 2 - (within - covariance(&s, 1)) / pooled, cap = pair, time = -1;
    size_t lag = 2;
    for (; lag + 3 < half && pair > 0; lag += 2) {
        cap = fmin(cap, pair);
        time += 2 * cap;
        even = 1 - (within - covariance(&s, lag)) / pooled;
        pair = even + 1 - (within - covariance(&s, lag + 1)) / pooled;
    }
    /* Where not even one pair is summed, loo takes the time to be 2. */
    time = lag == 2 ? 2 : time + (pair >= 0 ? even : fmax(even, 0));
    const double used = (double)halves * n;
    return used / (double)(chains * length) / fmax(time, 1 / log10(used));
}
