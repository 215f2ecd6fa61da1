#include "sim/poisson.h"

#include <gsl/gsl_sf_gamma.h>
#include <math.h>

static double by_inversion(const gsl_rng *rng, double mean)
{
    double term = exp(-mean), rest = gsl_rng_uniform(rng), count = 0;
    while (rest >= term && term > 0) {
        rest -= term;
        term *= mean / ++count;
    }
    return count;
}

/* For large counts, Stirling's series is arranged so that no large terms cancel. */
static double log_probability(double count, double mean)
{
    if (count < 100)
        return count * log(mean) - mean - gsl_sf_lnfact((unsigned)count);
    const double excess = count - mean;
    return excess - count * log1p(excess / mean) - 0.5 * log(2 * M_PI * count) -
           (1 - 1 / (30 * count * count)) / (12 * count);
}

/* Transformed rejection with a squeeze (Hoermann, 1993), which holds for means from 10. */
static double by_rejection(const gsl_rng *rng, double mean)
{
    const double b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
    for (;;) {
        const double u = gsl_rng_uniform_pos(rng) - 0.5, v = gsl_rng_uniform_pos(rng);
        const double edge = 0.5 - fabs(u);
        const double count = floor((2 * a / edge + b) * u + mean + 0.43);
        if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2))
            return count;
        if (count < 0 || (edge < 0.013 && v > edge))
            continue;
        const double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
        if (log(v * hat) <= log_probability(count, mean))
            return count;
    }
}

double poisson_draw(const gsl_rng *rng, double mean)
{
    return mean < 10 ? by_inversion(rng, mean) : by_rejection(rng, mean);
}
