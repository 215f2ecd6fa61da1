/* Coloured noise, as white noise smoothed by exp(-t^2 / tau^2).
 *
 * The smoothed values lie on a grid of tau/4, and cubics interpolate between them. White noise at
 * every second point is enough: the variance then ripples by 2 exp(-2 pi^2), or 5e-9. The grid is
 * made in blocks (overlap-save), each from streams keyed by its number, so memory does not grow
 * with the duration and any time can be reached at once. */
#include <emd/noise.h>

#include "core/fourier.h"
#include "core/memory.h"
#include "core/vector.h"

#include <emd/random.h>
#include <gsl/gsl_randist.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    POINTS_PER_TAU = 4,
    BLOCK = 1024,
    MARGIN = 32, /* at either end, spoilt by wrapping; the filter falls to e^-56 within it */
    USABLE = BLOCK - 2 * MARGIN,
    FREQUENCIES = BLOCK / 2 + 1
};

typedef struct {
    emd_coloured_noise settings;
    double block; /* the number of the one in `grid`, or -1 */
    double grid[BLOCK];
} coloured_process;

struct emd_noise_bank {
    alignas(64) double signal[BLOCK];
    fftw_complex spectrum[FREQUENCIES];
    double gain[FREQUENCIES];
    fourier_plans plans;
    coloured_process processes[];
};

/* The transform of the filter exp(-(j/4)^2) is 4 sqrt(pi) exp(-(2 w)^2), and its squares at every
 * second point add up to sqrt(2 pi). FFTW leaves the division by BLOCK to its caller. */
static void fill_gain(double *gain)
{
    const double peak = POINTS_PER_TAU * sqrt(M_PI) / pow(2 * M_PI, 0.25) / BLOCK;
    for (int k = 0; k < FREQUENCIES; k++) {
        const double twice_w = 4 * M_PI * k / BLOCK;
        gain[k] = peak * exp(-twice_w * twice_w);
    }
}

emd_noise_bank *emd_noise_bank_open(size_t count, const emd_coloured_noise *processes,
                                    emd_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (processes[i].sd >= 0 && processes[i].sd <= EMD_MAX_NOISE_SD && processes[i].tau > 0)
            continue;
        emd_error_set(err, EMD_BAD_ARGUMENT, "noise needs an sd from 0 to %g and a tau above 0",
                      EMD_MAX_NOISE_SD);
        return NULL;
    }
    emd_noise_bank *bank = allocate_aligned(1, sizeof *bank + count * sizeof *bank->processes, err);
    if (!bank)
        return NULL;
    bank->plans = fourier_plan(BLOCK, bank->signal, bank->spectrum, 0);
    for (size_t i = 0; i < count; i++) {
        bank->processes[i].settings = processes[i];
        bank->processes[i].block = -1;
    }
    fill_gain(bank->gain);
    return bank;
}

void emd_noise_bank_close(emd_noise_bank *bank)
{
    if (bank)
        fourier_free(bank->plans);
    free(bank);
}

static void draw_white(const emd_coloured_noise *settings, uint64_t block, size_t n, double *signal)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, settings->seed, "coloured noise", "", block);
    for (size_t i = 0; i < n; i += 2) {
        signal[i] = gsl_ran_gaussian_ziggurat(rng, settings->sd);
        signal[i + 1] = 0;
    }
}

static void make_block(emd_noise_bank *bank, coloured_process *process, double block)
{
    draw_white(&process->settings, (uint64_t)block, USABLE, bank->signal);
    draw_white(&process->settings, (uint64_t)block + 1, BLOCK - USABLE, bank->signal + USABLE);
    fftw_execute(bank->plans.forward);
    for (int k = 0; k < FREQUENCIES; k++) {
        bank->spectrum[k][0] *= bank->gain[k];
        bank->spectrum[k][1] *= bank->gain[k];
    }
    fftw_execute(bank->plans.backward);
    memcpy(process->grid, bank->signal, sizeof process->grid);
    process->block = block;
}

/* How many of the n samples lie before grid point j, kept in [0, n]. */
INLINE int samples_before(int j, double first, double spacing, double origin, int n)
{
    const double count = ceil((origin + j) * spacing - first);
    return count < 0 ? 0 : count < n ? (int)count : n;
}

/* Sample i lies at (first + i) rate - origin on the grid. Between the points j and j + 1 it takes
 * the value of Lagrange's cubic through j - 1 to j + 2. */
VECTORISED static void interpolate(const double *grid, double first, double rate, double origin,
                                   int n, double *restrict values)
{
    enum { RUN = 8 };
    const double spacing = 1 / rate;
    for (int j = (int)(first * rate - origin), done = 0; done < n; j++) {
        const double a = grid[j - 1], b = grid[j], c = grid[j + 1], d = grid[j + 2];
        const double bend = 0.5 * (a + c) - b, twist = 0.5 * (b - c) + (1. / 6) * (d - a);
        const double slope = c - b - bend - twist;
        const int end = samples_before(j + 1, first, spacing, origin, n);
        for (; done < end; done += RUN) {
#pragma omp simd simdlen(RUN)
            for (int i = 0; i < RUN; i++) {
                const double x = (first + done + i) * rate - (origin + j);
                if (i < end - done)
                    values[done + i] = b + x * (slope + x * (bend + x * twist));
            }
        }
        done = end;
    }
}

void emd_noise_sample(emd_noise_bank *bank, size_t process, double first, double interval, size_t n,
                      double *values)
{
    coloured_process *own = &bank->processes[process];
    const double rate = POINTS_PER_TAU * interval / own->settings.tau;
    for (size_t done = 0; done < n;) {
        const double next = first + (double)done, block = floor(next * rate / USABLE);
        if (block != own->block)
            make_block(bank, own, block);
        const double fitting = ceil((block + 1) * USABLE / rate - next);
        const int count = (int)fmax(1, fmin(fitting, (double)smaller(n - done, 1 << 20)));
        interpolate(own->grid, next, rate, block * USABLE - MARGIN, count, values + done);
        done += (size_t)count;
    }
}
