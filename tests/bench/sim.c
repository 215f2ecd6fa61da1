/* The simulators' library calls on one thread. Each line is a label, a value and a unit. */
#include "core/memory.h"
#include "sim/simulation.h"

#include <emd/blackbody.h>
#include <emd/pyloric.h>
#include <emd/random.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { REPEATS = 5, SHORT = 4000, LONG = 16384 };

static emd_error err;

static void require(bool ok)
{
    if (ok)
        return;
    fprintf(stderr, "sim: %s\n", err.message);
    exit(1);
}

/* No two cells are alike, so that they do not share rows of the table. */
static void time_kernel(const char *name, network_kernel *kernel, size_t count)
{
    enum { STEPS = 100000 };
    emd_cell cells[256];
    for (size_t i = 0; i < count; i++) {
        require(emd_cell_published(emd_published_names[i * 5 % 16], &cells[i], &err) == 0);
        cells[i].conductances[EMD_NA] += (double)i;
    }
    emd_integrator *integrator = emd_integrator_open(EMD_PRINZ2004, EMD_DEFAULT_STEP, &err);
    require(integrator && emd_thermalise(integrator, count, cells, &err) == 0);
    const emd_circuit circuit = {.cell_count = count, .cells = cells};
    emd_simulation *simulation = emd_simulation_open(integrator, 1, &circuit, &err);
    require(simulation);
    if (kernel)
        simulation->kernel = kernel;
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = omp_get_wtime();
        emd_simulation_advance(simulation, STEPS);
        best = fmin(best, omp_get_wtime() - start);
    }
    printf("%s kernel, %zu cells\t%g\tns per cell and step\n", name, count,
           1e9 * best / STEPS / (double)count);
    emd_simulation_close(simulation);
    emd_integrator_close(integrator);
}

static void time_experiments(const char *input, double sd, double tau)
{
    static double readings[EMD_PYLORIC_BATCH][LONG];
    emd_pyloric *study = emd_pyloric_open(&(emd_pyloric_timing)EMD_PYLORIC_TIMING, 2,
                                          (const char *[]){"LP2", "LP3"}, &err);
    require(study);
    emd_recording recordings[EMD_PYLORIC_BATCH];
    for (size_t k = 0; k < EMD_PYLORIC_BATCH; k++)
        recordings[k] =
            (emd_recording){k % 2, sd, tau, {EMD_GAUSSIAN_NOISE, 1, true}, k, readings[k], NULL};
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = omp_get_wtime();
        require(emd_pyloric_record(study, EMD_PYLORIC_BATCH, recordings, SHORT, NULL, &err) == 0 &&
                emd_pyloric_record(study, EMD_PYLORIC_BATCH, recordings, LONG, NULL, &err) == 0);
        best = fmin(best, omp_get_wtime() - start);
    }
    printf("recordings of %d and %d points, %s\t%g\tms\n", SHORT, LONG, input,
           1e3 * best / EMD_PYLORIC_BATCH);
    emd_pyloric_close(study);
}

static void time_generators(void)
{
    static double wavelengths[LONG], values[LONG];
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "bench", "", 0);
    const emd_blackbody body = {EMD_PLANCK, 4000, 15, 30, 1e5, 0};
    emd_noise_bank *bank = emd_noise_bank_open(1, &(emd_coloured_noise){1, 1.26, 1}, &err);
    require(bank);
    double spectrum = INFINITY, noise = INFINITY;
    for (int repeat = 0; repeat < 100; repeat++) {
        const double start = omp_get_wtime();
        require(emd_blackbody_observe(&body, LONG, rng, wavelengths, values, &err) == 0);
        const double middle = omp_get_wtime();
        emd_noise_sample(bank, 0, repeat * LONG, EMD_DEFAULT_STEP, LONG, values);
        spectrum = fmin(spectrum, middle - start);
        noise = fmin(noise, omp_get_wtime() - middle);
    }
    printf("black-body readings\t%g\tns each\n", 1e9 * spectrum / LONG);
    printf("coloured noise, tau 1.26 ms, every 0.05 ms\t%g\tns per value\n", 1e9 * noise / LONG);
    emd_noise_bank_close(bank);
}

/* Threads that shared a circuit would have to meet at least once in each step. */
static void time_barrier(void)
{
    enum { MEETINGS = 200000 };
    double best = INFINITY;
    for (int run = 0; run < REPEATS; run++) {
        const double start = omp_get_wtime();
#pragma omp parallel num_threads(2)
        for (int i = 0; i < MEETINGS; i++) {
#pragma omp barrier
        }
        best = fmin(best, omp_get_wtime() - start);
    }
    printf("a barrier between two threads\t%g\tns\n", best / MEETINGS * 1e9);
}

int main(void)
{
    const size_t counts[] = {3, 32, 256};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        time_kernel("fastest", NULL, counts[i]);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        time_kernel("AVX2", step_avx2, 32);
#endif
    time_kernel("portable", step_portable, 32);
    time_experiments("no input", 0, 1);
    time_experiments("tau 100 ms", 1e-3, 100);
    time_experiments("tau 1.26 ms", 1e-3, 1.26);
    time_generators();
    time_barrier();
    return 0;
}
