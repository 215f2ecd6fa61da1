#include "check.h"
#include "core/memory.h"
#include "core/statistics.h"

#include <emd/noise.h>
#include <emd/random.h>
#include <gsl/gsl_cdf.h>
#include <stdlib.h>

static emd_noise_bank *open_bank(size_t count, const emd_coloured_noise *processes)
{
    emd_error err;
    emd_noise_bank *bank = emd_noise_bank_open(count, processes, &err);
    cr_assert(bank, "%s", err.message);
    return bank;
}

static double mean_product(size_t n, const double *x, const double *y)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum / (double)n;
}

/* Over a span of 300000 tau, an autocovariance has a standard error below 0.0035 sd^2. */
Test(noise, has_the_stated_autocovariance)
{
    enum { N = 1000000, LAGS = 16 };
    static double x[N + LAGS];
    emd_noise_bank *bank = open_bank(1, &(emd_coloured_noise){.sd = 3, .tau = 7, .seed = 1});
    emd_noise_sample(bank, 0, 0, 2.1, N + LAGS, x);
    assert_near(mean_of(N, x), 0, 0.03);
    for (int lag = 0; lag <= LAGS; lag++)
        assert_near(mean_product(N, x, x + lag) / 9, exp(-pow(2.1 * lag / 7, 2) / 2), 0.012);
    emd_noise_bank_close(bank);
}

Test(noise, keeps_its_variance_when_tau_exceeds_the_duration)
{
    enum { N = 2000 };
    static emd_coloured_noise processes[N];
    static double first[N], change[N];
    for (size_t i = 0; i < N; i++)
        processes[i] = (emd_coloured_noise){.sd = 2, .tau = 1e4, .seed = i};
    emd_noise_bank *bank = open_bank(N, processes);
    for (size_t i = 0; i < N; i++) {
        double ends[2];
        emd_noise_sample(bank, i, 0, 100, 2, ends);
        first[i] = ends[0];
        change[i] = ends[1] - ends[0];
    }
    assert_near(sd_about(N, first, 0) / 2, 1, 2.5 / sqrt(N));
    assert_near(sd_about(N, change, 0) / (2 * 100 / 1e4), 1, 2.5 / sqrt(N));
    emd_noise_bank_close(bank);
}

/* The second derivative has an sd of sqrt(3), so a seam between blocks would stand out. */
Test(noise, is_smooth_and_the_same_at_any_interval)
{
    enum { N = 100000, SKIPPED = 37 };
    static double fine[N], coarse[N / SKIPPED];
    emd_noise_bank *bank = open_bank(1, &(emd_coloured_noise){.sd = 1, .tau = 1, .seed = 5});
    emd_noise_sample(bank, 0, 0, 0.01, N, fine);
    for (size_t i = 1; i + 1 < N; i++)
        assert_near((fine[i - 1] - 2 * fine[i] + fine[i + 1]) / 1e-4, 0, 15);
    emd_noise_sample(bank, 0, 0, 0.01 * SKIPPED, COUNT_OF(coarse), coarse);
    for (size_t i = 0; i < COUNT_OF(coarse); i++)
        assert_near(coarse[i], fine[i * SKIPPED], 1e-11);
    emd_noise_bank_close(bank);
}

Test(electrode, widths_mean_what_they_say)
{
    enum { N = 40000 };
    static double readings[N];
    const double within_one[] = {[EMD_GAUSSIAN_NOISE] = 2 * gsl_cdf_gaussian_P(1, 4) - 1,
                                 [EMD_CAUCHY_NOISE] = 2 * gsl_cdf_cauchy_P(1, 2) - 1,
                                 [EMD_UNIFORM_NOISE] = 0.25};
    for (emd_noise_kind kind = 0; kind < COUNT_OF(within_one); kind++) {
        emd_stream stream;
        memset(readings, 0, sizeof readings);
        emd_electrode_read(&(emd_electrode){kind, 4, false},
                           emd_stream_start(&stream, 1, "test", "", kind), N, readings);
        double count = 0;
        for (size_t i = 0; i < N; i++)
            count += fabs(readings[i]) < 1;
        assert_near(count / N, within_one[kind], 0.008);
    }
}

Test(electrode, digitises_as_a_signed_byte)
{
    double readings[] = {-1e300, -128.5, -50.9, -0.5, 0.9, 126.99, 127.5, 1e300};
    const double expected[] = {-128, -128, -50, 0, 0, 126, 127, 127};
    emd_electrode_read(&(emd_electrode){.digitise = true}, NULL, COUNT_OF(readings), readings);
    cr_assert_arr_eq(readings, expected, sizeof expected);
}
