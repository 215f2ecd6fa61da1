/* Each value is moved to the nearest point of a fine grid, whose Fourier transform is taken. */
#include "model/periodogram.h"

#include "core/fourier.h"
#include "core/memory.h"
#include "core/sort.h"
#include "core/statistics.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Grid points in the shortest cycle, and frequencies in the width of a peak. */
enum { POINTS_PER_CYCLE = 4, OVERSAMPLING = 4 };

/* Uneven times resolve cycles far shorter than their median gap. A lattice is looked for down to
 * this fraction of that, and without one the scan goes as far. */
enum { FINEST_DIVISION = 32 };
enum { MOST_CYCLES = 1 << 16, MOST_UNEVEN_CYCLES = 1 << 13 };

/* Are nine gaps in ten near a multiple of the step, as months are even when counted in days? */
static bool is_lattice(size_t n, const double *gaps, double step)
{
    size_t near = 0;
    for (size_t i = 0; i < n; i++)
        near += fabs(gaps[i] / step - rint(gaps[i] / step)) <= 0.11;
    return 10 * near >= 9 * n;
}

/* The most cycles over the span that these sorted times resolve: on a lattice, Nyquist's limit.
 * The times are overwritten, and there is room for n more after them. */
static double resolved_cycles(size_t n, double *times, double span)
{
    size_t count = 0;
    for (size_t i = 0; i + 1 < n; i++)
        if (times[i + 1] - times[i] > 1e-9 * span)
            times[count++] = times[i + 1] - times[i];
    sort_values(count, times, times + n);
    const double median = times[count / 2], nyquist = span / median / 2;
    for (int division = 1; division <= FINEST_DIVISION; division++)
        if (is_lattice(count, times, median / division))
            return fmin(division * nyquist, MOST_CYCLES);
    return fmin(FINEST_DIVISION * nyquist, fmax(MOST_UNEVEN_CYCLES, fmin(nyquist, MOST_CYCLES)));
}

/* List the highest local maxima among powers[1] to powers[last], which are `spacing` apart. */
static void list_peaks(size_t last, const double *powers, double spacing, spectrum *found)
{
    double heights[MOST_FREQUENCIES];
    for (size_t k = 1; k <= last; k++) {
        const double left = powers[k - 1], height = powers[k], right = powers[k + 1];
        if (!(height > left && height >= right) ||
            (found->count == MOST_FREQUENCIES && height <= heights[MOST_FREQUENCIES - 1]))
            continue;
        found->count += found->count < MOST_FREQUENCIES;
        size_t place = found->count - 1;
        for (; place > 0 && heights[place - 1] < height; place--) {
            heights[place] = heights[place - 1];
            found->peaks[place] = found->peaks[place - 1];
        }
        const double vertex = (left - right) / (2 * (left - 2 * height + right));
        heights[place] = height;
        found->peaks[place] = spacing * fmin((double)k + vertex, (double)last - 0.5);
    }
}

int find_spectrum(size_t n, const double *times, size_t series, const double *values,
                  spectrum *found, emd_error *err)
{
    *found = (spectrum){0};
    if (!isfinite(mean_of(n, times)))
        return 0;
    double *sorted = allocate(2 * n, sizeof *sorted, err);
    if (!sorted)
        return -1;
    memcpy(sorted, times, n * sizeof *times);
    sort_values(n, sorted, sorted + n);
    const double start = sorted[0], span = sorted[n - 1] - start;
    const double cycles = span > 0 && isfinite(span) ? resolved_cycles(n, sorted, span) : 0;
    free(sorted);
    if (cycles == 0)
        return 0;

    const size_t last = (size_t)(OVERSAMPLING * cycles);
    size_t size = 1024;
    while (size < POINTS_PER_CYCLE * last)
        size *= 2;
    double *grid = allocate_aligned(size + 2 + last + 2, sizeof *grid, err);
    if (!grid)
        return -1;
    double *powers = grid + size + 2;
    const double density = (double)size / OVERSAMPLING / span;
    const fourier_plans plans = fourier_plan(size, grid, (fftw_complex *)grid, 0);
    for (const double *run = values; run < values + series * n; run += n) {
        const double mean = mean_of(n, run);
        memset(grid, 0, size * sizeof *grid);
        for (size_t i = 0; i < n; i++)
            grid[lrint((times[i] - start) * density)] += run[i] - mean;
        fftw_execute(plans.forward);
        for (size_t k = 0; k <= last + 1; k++)
            powers[k] += grid[2 * k] * grid[2 * k] + grid[2 * k + 1] * grid[2 * k + 1];
    }
    fourier_free(plans);
    found->lowest = 2 * M_PI / span;
    found->highest = cycles * found->lowest;
    list_peaks(last, powers, found->lowest / OVERSAMPLING, found);
    free(grid);
    return 0;
}
