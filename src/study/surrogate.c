#include "study/surrogate.h"

#include "core/memory.h"

#include <emd/random.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LOWEST_BAND = 4 }; /* frequencies; fewer would give too rough a mean */

/* Rank the residuals by size. The ith smallest stands at i / (n + 1) of the distribution of sizes,
 * which gives it its score, and the table is straight between them. */
static void rank_sizes(size_t n, double *scores, double *sizes, size_t *order, double *table)
{
    for (size_t i = 0; i < n; i++)
        sizes[i] = fabs(scores[i]);
    gsl_sort_index(order, sizes, 1, n);
    for (size_t rank = 0; rank < n; rank++) {
        const double score = gsl_cdf_ugaussian_Qinv((double)(n - rank) / (double)(n + 1) / 2);
        scores[order[rank]] = copysign(score, scores[order[rank]]);
    }
    const size_t middle = SCORE_KNOTS / 2;
    for (size_t k = 0; k <= middle; k++) {
        const double share = erf(LARGEST_SCORE * (double)k / (double)middle / M_SQRT2);
        const double place = share * (double)(n + 1);
        const size_t below = smaller((size_t)place, n);
        const double low = below ? sizes[order[below - 1]] : 0;
        const double high = sizes[order[smaller(below, n - 1)]];
        table[middle + k] = low + (place - (double)below) * (high - low);
        table[middle - k] = -table[middle + k];
    }
}

/* A fit empties the lowest frequencies of its residuals, so the mean power of each octave is raised
 * to that of any above it. The amplitudes give a series of variance 1. */
static void smooth_spectrum(size_t length, const double *spectrum, bool is_white,
                            double *amplitudes)
{
    double power = is_white ? 1 : 1e-6, variance = 0;
    for (size_t stop = length / 2 + 1, first; stop > 0; stop = first) {
        first = stop < (size_t)2 * LOWEST_BAND ? 0 : stop / 2;
        double sum = 0;
        for (size_t i = 2 * first; !is_white && i < 2 * stop; i++)
            sum += spectrum[i] * spectrum[i];
        power = fmax(power, sum / (double)(stop - first));
        for (size_t f = first; f < stop; f++) {
            const bool is_real = f == 0 || f == length / 2;
            amplitudes[f] = sqrt(is_real ? power : power / 2);
            variance += is_real ? power : 2 * power;
        }
    }
    for (size_t f = 0; f <= length / 2; f++)
        amplitudes[f] /= sqrt(variance);
}

/* The correlations are shrunk a little, so that outputs may be copies of each other. */
static int learn_mixing(surrogate *noise, emd_error *err)
{
    const size_t n = noise->rows, outputs = noise->outputs;
    noise->mixing = allocate(outputs * outputs, sizeof(double), err);
    if (!noise->mixing)
        return -1;
    for (size_t j = 0; j < outputs; j++)
        for (size_t k = 0; k <= j; k++) {
            const double *x = noise->scores + j * n, *y = noise->scores + k * n;
            double products = 0, squares = 0; /* all outputs have the same sizes of score */
            for (size_t i = 0; i < n; i++) {
                products += x[i] * y[i];
                squares += x[i] * x[i];
            }
            noise->mixing[j * outputs + k] = j == k ? 1 : 0.999 * products / squares;
        }
    gsl_matrix_view matrix = gsl_matrix_view_array(noise->mixing, outputs, outputs);
    if (gsl_linalg_cholesky_decomp1(&matrix.matrix))
        return EMD_FAIL(err, EMD_BAD_DATA, "the outputs' residuals have no correlation matrix");
    return 0;
}

/* An even length from n up that is at most 8 times a power of 2, which FFTW is quick at.
 */
static size_t quick_length(size_t n)
{
    size_t step = 2;
    while (8 * step < n)
        step *= 2;
    return (n + step - 1) / step * step;
}

static int learn_spectra(surrogate *noise, bool is_white, emd_error *err)
{
    const size_t length = noise->length = quick_length(noise->rows), frequencies = length / 2 + 1;
    noise->amplitudes = allocate(noise->outputs * frequencies, sizeof(double), err);
    double *series =
        noise->amplitudes ? allocate_aligned(2 * frequencies, sizeof *series, err) : NULL;
    if (!series)
        return -1;
    noise->plans = fourier_plan(length, series, (fftw_complex *)series, 0);
    for (size_t k = 0; k < noise->outputs; k++) {
        memset(series, 0, 2 * frequencies * sizeof *series);
        memcpy(series, noise->scores + k * noise->rows, noise->rows * sizeof *series);
        fftw_execute(noise->plans.forward);
        smooth_spectrum(length, series, is_white, noise->amplitudes + k * frequencies);
    }
    free(series);
    return learn_mixing(noise, err);
}

static int by_row(const void *first, const void *second)
{
    const size_t a = *(const size_t *)first, b = *(const size_t *)second;
    return (a > b) - (a < b);
}

static int learn_groups(surrogate *noise, const double *groups, emd_error *err)
{
    const size_t n = noise->rows;
    size_t *rows = noise->by_group = allocate(3 * n, sizeof *rows, err);
    if (!rows)
        return -1;
    noise->group_start = rows + n;
    noise->group_size = rows + 2 * n;
    gsl_sort_index(rows, groups, 1, n);
    for (size_t start = 0, stop = 0; start < n; start = stop) {
        while (stop < n && groups[rows[stop]] == groups[rows[start]])
            stop++;
        qsort(rows + start, stop - start, sizeof *rows, by_row);
        for (size_t i = start; i < stop; i++) {
            noise->group_start[i] = start;
            noise->group_size[i] = stop - start;
        }
    }
    return 0;
}

int surrogate_learn(surrogate *noise, const emd_prediction_table *table,
                    const emd_prediction *prediction, bool independent, uint64_t seed,
                    emd_error *err)
{
    const size_t n = noise->rows = table->rows;
    const size_t outputs = noise->outputs = emd_prediction_table_outputs(table);
    int status = -1;
    noise->residuals = allocate(outputs * SCORE_KNOTS, sizeof(double), err);
    noise->scores = allocate(outputs * n, sizeof(double), err);
    double *sizes = allocate(n, sizeof *sizes, err);
    size_t *order = allocate(n, sizeof *order, err);
    if (!noise->residuals || !noise->scores || !sizes || !order)
        goto done;
    for (size_t k = 0; k < outputs; k++) {
        const emd_prediction part = emd_prediction_table_part(table, prediction, k);
        const double *observed = table->observed + k * n;
        emd_stream stream;
        independent |= emd_prediction_facts(&part, observed, sizes).sorted_by_observation;
        emd_prediction_quantile_residuals(&part, observed,
                                          emd_stream_start(&stream, seed, "residuals", "", k),
                                          noise->scores + k * n);
        rank_sizes(n, noise->scores + k * n, sizes, order, noise->residuals + k * SCORE_KNOTS);
    }
    status = table->groups ? learn_groups(noise, table->groups, err)
                           : learn_spectra(noise, independent, err);
done:
    free(sizes);
    free(order);
    return status;
}

/* Each group takes the scores of the group of a random row, with a random sign. Where their sizes
 * differ it goes round them, from that row on. */
static void draw_groups(const surrogate *noise, const gsl_rng *rng, double *scores)
{
    const size_t n = noise->rows;
    for (size_t start = 0; start < n; start += noise->group_size[start]) {
        const size_t chosen = (size_t)(gsl_rng_uniform(rng) * (double)n);
        const size_t first = noise->group_start[chosen], size = noise->group_size[chosen];
        const size_t shift = size == noise->group_size[start] ? 0 : chosen - first;
        const double sign = gsl_rng_uniform(rng) < 0.5 ? -1 : 1;
        for (size_t i = 0; i < noise->group_size[start]; i++) {
            const size_t to = noise->by_group[start + i];
            const size_t from = noise->by_group[first + (i + shift) % size];
            for (size_t k = 0; k < noise->outputs; k++)
                scores[k * n + to] = sign * noise->scores[k * n + from];
        }
    }
}

int surrogate_draw(const surrogate *noise, const gsl_rng *rng, double *scores, emd_error *err)
{
    if (noise->by_group) {
        draw_groups(noise, rng, scores);
        return 0;
    }
    const size_t outputs = noise->outputs, room = noise->length + 2;
    double *series = allocate_aligned((1 + outputs) * room, sizeof *series, err);
    if (!series)
        return -1;
    double *white = series + room;
    for (size_t i = 0; i < outputs * room; i++)
        white[i] = gsl_ran_gaussian_ziggurat(rng, 1);
    for (size_t k = 0; k < outputs; k++) {
        const double *amplitudes = noise->amplitudes + k * room / 2;
        for (size_t i = 0; i < room; i++) {
            double mixed = 0;
            for (size_t j = 0; j <= k; j++)
                mixed += noise->mixing[k * outputs + j] * white[j * room + i];
            series[i] = amplitudes[i / 2] * mixed;
        }
        fftw_execute_dft_c2r(noise->plans.backward, (fftw_complex *)series, series);
        memcpy(scores + k * noise->rows, series, noise->rows * sizeof *scores);
    }
    free(series);
    return 0;
}

void surrogate_free(surrogate *noise)
{
    if (noise->plans.forward)
        fourier_free(noise->plans);
    free(noise->residuals);
    free(noise->scores);
    free(noise->by_group);
    free(noise->amplitudes);
    free(noise->mixing);
}
