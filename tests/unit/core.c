#include "check.h"
#include "core/memory.h"
#include "core/ordered.h"
#include "core/sort.h"
#include "core/statistics.h"

#include <emd/distribution.h>
#include <emd/random.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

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
    enum { MOST = 200000 };
    static double x[MOST], expected[MOST], scratch[MOST];
    const size_t sizes[] = {0, 1, 2, 7, 16, 17, 300, 20000, MOST};
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", 0);
    omp_set_num_threads(3);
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

/* For 1, 2, ..., n the mean is (n + 1) / 2 and the variance n (n + 1) / 12. */
Test(statistics, of_many_values_do_not_depend_on_the_threads)
{
    enum { N = 300001 };
    static double x[N];
    for (size_t i = 0; i < N; i++)
        x[i] = (double)(i * 7919 % N + 1) / 10;
    omp_set_num_threads(1);
    const double mean = mean_of(N, x), sd = sd_about(N, x, mean);
    assert_near(mean, (N + 1) / 20.0, 1e-9);
    assert_near(sd, sqrt(N * (N + 1.0) / 12) / 10, 1e-9);
    omp_set_num_threads(3);
    assert_near(mean_of(N, x), mean, 0);
    assert_near(sd_about(N, x, mean), sd, 0);
    assert_near(largest_deviation(N, x, 0), N / 10.0, 0);
}

typedef struct {
    size_t count, failing, fetched, delivered;
    size_t slots[12];
} squares;

static bool fetch_number(void *context, size_t slot)
{
    squares *job = context;
    job->slots[slot] = job->fetched;
    return job->fetched++ < job->count;
}

static void square_number(void *context, size_t slot)
{
    size_t *number = &((squares *)context)->slots[slot];
    if (*number % 100 == 1) /* so that the other threads run out of slots */
        usleep(1000);
    *number *= *number;
}

static int check_square(void *context, size_t slot, emd_error *err)
{
    squares *job = context;
    if (job->slots[slot] != job->delivered * job->delivered)
        return EMD_FAIL(err, EMD_BAD_DATA, "out of order");
    return job->delivered++ == job->failing ? EMD_FAIL(err, EMD_BAD_DATA, "as planned") : 0;
}

Test(ordered, delivers_every_piece_in_order_until_one_fails)
{
    const ordered_stages stages = {fetch_number, square_number, check_square};
    emd_error err;
    for (int threads = 1; threads <= 4; threads++) {
        omp_set_num_threads(threads);
        for (size_t count = 0; count < 2000; count = 3 * count + 1) {
            squares job = {.count = count, .failing = count};
            assert_ok(run_ordered(&stages, &job, ordered_slots(true), &err));
            cr_assert_eq(job.delivered, count);
            job = (squares){.count = SIZE_MAX, .failing = count};
            assert_fails(run_ordered(&stages, &job, ordered_slots(true), &err), "as planned");
            cr_assert_eq(job.delivered, count + 1);
        }
    }
}

typedef struct {
    size_t failing, delivered;
    atomic_int held; /* results begun and not released */
    atomic_int threads;
} census;

typedef struct {
    census *owner;
    size_t index;
} numbered;

static int number_result(void *data, size_t index, void *result, emd_error *err)
{
    census *job = data;
    *(numbered *)result = (numbered){job, index};
    job->held++;
    job->threads = omp_get_num_threads();
    if (index % 50 == 0) /* so that later tasks end, and fail, before it */
        usleep(2000);
    return index < job->failing ? 0 : EMD_FAIL(err, EMD_BAD_DATA, "task %zu failed", index);
}

static int check_number(void *data, void *result, emd_error *err)
{
    census *job = data;
    if (((numbered *)result)->index != job->delivered++)
        return EMD_FAIL(err, EMD_BAD_DATA, "out of order");
    return 0;
}

static void release_number(void *result)
{
    ((numbered *)result)->owner->held--;
}

Test(ordered, delivers_the_tasks_before_the_earliest_failure_and_releases_all)
{
    const ordered_tasks tasks = {.result_size = sizeof(numbered),
                                 .work = number_result,
                                 .deliver = check_number,
                                 .release = release_number};
    emd_error err;
    for (int threads = 1; threads <= 40; threads = 3 * threads + 1) {
        omp_set_num_threads(threads);
        census job = {.failing = SIZE_MAX};
        assert_ok(run_ordered_tasks(&tasks, &job, 0, &err));
        assert_ok(run_ordered_tasks(&tasks, &job, 300, &err));
        cr_assert(job.delivered == 300 && job.held == 0 && job.threads == threads);
        job = (census){.failing = 150};
        assert_fails(run_ordered_tasks(&tasks, &job, 300, &err), "task 150 failed");
        cr_assert(job.delivered == 150 && job.held == 0);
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
