#include "check.h"
#include "core/memory.h"
#include "core/statistics.h"
#include "sim/poisson.h"

#include <emd/blackbody.h>
#include <emd/random.h>
#include <gsl/gsl_cdf.h>

enum { DRAWS = 100000 };

Test(blackbody, laws_follow_from_the_si_constants)
{
    const double h = 6.62607015e-34, c = 299792458, k = 1.380649e-23, metres = 15e-6;
    double radiance;
    emd_blackbody_radiance(EMD_PLANCK, 4000, 1, &(double){15}, &radiance);
    assert_near(radiance * 1e12 * pow(metres, 5) * expm1(h * c / (metres * k * 4000)) / (h * c * c),
                2, 1e-14);
    emd_blackbody_radiance(EMD_RAYLEIGH_JEANS, 4000, 1, &(double){15}, &radiance);
    assert_near(radiance * 1e12 * pow(metres, 4) / (c * k * 4000), 2, 1e-14);
}

Test(blackbody, counts_have_the_poisson_distribution)
{
    const double means[] = {0.01, 3, 9.99, 10, 57.3, 100, 4000};
    for (size_t m = 0; m < COUNT_OF(means); m++) {
        emd_stream stream;
        const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", m);
        unsigned seen[5000] = {0}, below = 0;
        for (size_t i = 0; i < DRAWS; i++)
            seen[(size_t)poisson_draw(rng, means[m])]++;
        for (unsigned count = 0; count < COUNT_OF(seen); count++) {
            below += seen[count];
            /* Kolmogorov's bound at the 0.1% level. */
            assert_near((double)below / DRAWS, gsl_cdf_poisson_P(count, means[m]),
                        1.95 / sqrt(DRAWS));
        }
    }
}

Test(blackbody, huge_counts_keep_their_mean_and_variance)
{
    static double excess[DRAWS];
    const double means[] = {5e9, 1e15, 1e24};
    for (size_t m = 0; m < COUNT_OF(means); m++) {
        emd_stream stream;
        const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", m);
        for (size_t i = 0; i < DRAWS; i++)
            excess[i] = (poisson_draw(rng, means[m]) - means[m]) / sqrt(means[m]);
        assert_near(mean_of(DRAWS, excess), 0, 4 / sqrt(DRAWS));
        assert_near(sd_about(DRAWS, excess, 0), 1, 3 / sqrt(DRAWS));
    }
}

Test(blackbody, readings_scatter_about_the_biased_law)
{
    static double wavelengths[DRAWS], readings[DRAWS], radiance[DRAWS];
    const emd_blackbody body = {EMD_PLANCK, 4000, 15, 30, 1e5, -1e-3};
    emd_stream stream;
    emd_error err;
    assert_ok(emd_blackbody_observe(&body, DRAWS, emd_stream_start(&stream, 1, "test", "", 0),
                                    wavelengths, readings, &err));
    cr_assert(wavelengths[0] == 15 && wavelengths[DRAWS - 1] == 30);
    emd_blackbody_radiance(EMD_PLANCK, 4000, DRAWS, wavelengths, radiance);
    for (size_t i = 0; i < DRAWS; i++)
        readings[i] = (readings[i] - radiance[i] - body.bias) / sqrt(radiance[i] / body.scale);
    assert_near(mean_of(DRAWS, readings), 0, 4 / sqrt(DRAWS));
    assert_near(sd_about(DRAWS, readings, 0), 1, 3 / sqrt(DRAWS));
}
