#include "check.h"
#include "core/memory.h"
#include "core/sort.h"
#include "core/statistics.h"

#include <emd/distribution.h>
#include <emd/random.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>

/* Random123's published answer for Philox4x64-10 with a zero key and counter. */
Test(random, is_philox)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 0, "", "", 0);
    stream.key[1] = 0;
    cr_assert_eq(gsl_rng_get(rng), 0x7e68b68aU);
    cr_assert_eq(stream.words[0], 0x16554d9eca36314cU);
}

Test(random, every_part_of_the_key_matters)
{
    const uint64_t seed = emd_seed_derive(1, "ab", "c", 0);
    cr_assert_eq(seed, emd_seed_derive(1, "ab", "c", 0));
    cr_assert_neq(seed, emd_seed_derive(2, "ab", "c", 0));
    cr_assert_neq(seed, emd_seed_derive(1, "a", "bc", 0));
    cr_assert_neq(seed, emd_seed_derive(1, "ab", "d", 0));
    cr_assert_neq(seed, emd_seed_derive(1, "ab", "c", 1));
}

Test(distribution, quantiles_are_the_textbook_ones)
{
    const double z = 1.959963984540054;
    assert_near(emd_distribution_quantile(&(emd_distribution){EMD_UNIFORM, 2, 6}, 0.25), 3, 0);
    assert_near(emd_distribution_quantile(&(emd_distribution){EMD_LOGUNIFORM, 1, 100}, 0.5), 10,
                1e-13);
    assert_near(emd_distribution_quantile(&(emd_distribution){EMD_NORMAL, 1, 2}, 0.975), 1 + 2 * z,
                1e-13);
    assert_near(emd_distribution_quantile(&(emd_distribution){EMD_LOGNORMAL, 0, 1}, 0.025), exp(-z),
                1e-13);
}

static double awkward_value(int kind, const gsl_rng *rng)
{
    switch (kind) {
    case 0:
        return gsl_ran_cauchy(rng, 1);
    case 1:
        return (double)gsl_rng_uniform_int(rng, 3) - 1;
    case 2:
        return 1 + 0x1p-52 * (double)gsl_rng_uniform_int(rng, 100);
    default:
        return ldexp(gsl_ran_ugaussian(rng), (int)gsl_rng_uniform_int(rng, 2000) - 1000);
    }
}

Test(sort, agrees_with_gsl)
{
    enum { MOST = 20000 };
    static double x[MOST], expected[MOST], scratch[MOST];
    const size_t sizes[] = {0, 1, 2, 24, 25, 300, MOST};
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", 0);
    for (int kind = 0; kind < 4; kind++)
        for (size_t s = 0; s < COUNT_OF(sizes); s++) {
            for (size_t i = 0; i < sizes[s]; i++)
                x[i] = expected[i] = awkward_value(kind, rng);
            sort_values(sizes[s], x, scratch);
            gsl_sort(expected, 1, sizes[s]);
            for (size_t i = 0; i < sizes[s]; i++)
                assert_near(x[i], expected[i], 0);
        }
}

Test(statistics, hold_at_any_magnitude)
{
    const double units[] = {1e-200, 1, 1e200};
    for (size_t u = 0; u < COUNT_OF(units); u++) {
        const double x[] = {units[u], 3 * units[u], 5 * units[u]};
        assert_near(mean_of(3, x) / units[u], 3, 1e-15);
        assert_near(sd_about(3, x, x[1]) / units[u], 2, 1e-15);
    }
}

Test(memory, an_impossible_request_is_an_error)
{
    emd_error err;
    double *array = NULL;
    size_t capacity = 0;
    assert_fails(reserve(&array, &capacity, SIZE_MAX / 2, sizeof *array, &err), "out of memory");
    cr_assert_eq(capacity, 0);
    cr_assert_null(allocate(SIZE_MAX / 2, sizeof *array, &err));
}
