#include <emd/noise.h>

#include <gsl/gsl_randist.h>
#include <math.h>

const char *const emd_noise_names[] = {"gaussian", "cauchy", "uniform", NULL};

static double draw_noise(const emd_electrode *electrode, const gsl_rng *rng)
{
    switch (electrode->noise) {
    case EMD_CAUCHY_NOISE:
        return gsl_ran_cauchy(rng, electrode->width / 2);
    case EMD_UNIFORM_NOISE:
        return gsl_ran_flat(rng, -electrode->width, electrode->width);
    case EMD_GAUSSIAN_NOISE:
        break;
    }
    return gsl_ran_gaussian_ziggurat(rng, electrode->width);
}

void emd_electrode_read(const emd_electrode *electrode, const gsl_rng *rng, size_t n,
                        double *voltages)
{
    for (size_t i = 0; i < n; i++) {
        const double v = voltages[i] + (electrode->width > 0 ? draw_noise(electrode, rng) : 0);
        voltages[i] = electrode->digitise ? (v < -128 ? -128 : v > 127 ? 127 : (int)v) : v;
    }
}
