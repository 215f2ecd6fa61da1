#include "check.h"
#include "core/memory.h"
#include "emd/beta.h"

#include <emd/compare.h>
#include <emd/prediction.h>
#include <emd/random.h>
#include <emd/table.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_psi.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

Test(shapes, match_the_reference)
{
    emd_error err;
    FILE *file = fopen(TEST_DATA "emd/shapes.tsv", "r");
    emd_reader *reader = emd_reader_open(file, "shapes", NULL, &err);
    for (size_t column = 0; column < 4; column++)
        assert_ok(emd_reader_select(reader, column, EMD_FINITE, &err));
    emd_table *table = emd_table_read(reader, &err);
    cr_assert_eq(table->rows, 64);
    const emd_column *c = table->columns;
    for (size_t i = 0; i < table->rows; i++) {
        const beta_shapes shapes = solve_shapes(c[0].values[i], c[1].values[i]);
        assert_near(shapes.alpha / c[2].values[i], 1, 1e-8);
        assert_near(shapes.beta / c[3].values[i], 1, 1e-8);
    }
    emd_table_free(table);
    emd_reader_close(reader);
    fclose(file);
}

Test(shapes, solve_their_equations_over_the_whole_range)
{
    for (int ratio = -90; ratio <= 90; ratio += 3)
        for (int variance = -16; variance <= 24; variance++) {
            const double r = pow(10, ratio), v = pow(10, variance / 2.0);
            const beta_shapes s = solve_shapes(r, v);
            assert_near(gsl_sf_psi(s.alpha) - gsl_sf_psi(s.beta), log(r), 1e-9 * (1 + sqrt(v)));
            const double larger_term = fmax(s.alpha, s.beta) > 1e12
                                           ? 1 / fmax(s.alpha, s.beta)
                                           : gsl_sf_psi_1(fmax(s.alpha, s.beta));
            assert_near((gsl_sf_psi_1(fmin(s.alpha, s.beta)) + larger_term) / v, 1, 1e-9);
        }
}

/* GSL's distribution function stops converging at huge shapes, where the log-odds are normal. */
static double beta_below(beta_shapes s, double x)
{
    if (fmin(s.alpha, s.beta) < 1e5)
        return gsl_cdf_beta_P(x, s.alpha, s.beta);
    return gsl_cdf_gaussian_P(log(x / (1 - x) * s.beta / s.alpha), sqrt(1 / s.alpha + 1 / s.beta));
}

/* Kolmogorov and Smirnov's test at the 0.1% level, away from the ends that single precision merges.
 */
Test(beta, draws_follow_gsls_distribution_function)
{
    enum { BLOCKS = 1000, N = BLOCKS * BETA_BLOCK };
    static double x[N];
    const beta_shapes cases[] = {{2, 3},       {0.5, 0.5}, {1, 1},     {0.999, 7}, {0.01, 0.02},
                                 {1e-4, 2e-4}, {40, 0.3},  {120, 600}, {2.5, 2e4}, {1.2e8, 6e8}};
    for (uint32_t c = 0; c < COUNT_OF(cases); c++) {
        const beta_law law = beta_law_of(cases[c]);
        float block[BETA_ROOM];
        for (size_t i = 0; i < N; i++) {
            if (i % BETA_BLOCK == 0) {
                beta_source source;
                beta_source_fill(&source, 1, (uint32_t)(i / BETA_BLOCK), c);
                beta_draw_from(&law, &source, block);
            }
            x[i] = block[i % BETA_BLOCK];
        }
        gsl_sort(x, 1, N);
        cr_assert(x[0] >= 0 && x[N - 1] <= 1);
        double worst = 0;
        for (size_t i = 0; i < N; i += 17)
            if (x[i] > 1e-15 && x[i] < 1 - 1e-5)
                worst = fmax(worst, fabs(beta_below(cases[c], x[i]) - ((double)i + 0.5) / N));
        cr_assert(worst > 0 && worst < 1.95 / sqrt(N), "case %u is off by %g", c, worst);
    }
}

Test(ppf, extends_its_end_segments)
{
    emd_error err;
    emd_ppf ppf;
    assert_ok(emd_ppf_from_losses(&ppf, 3, (const double[]){7, 1, 2}, &err));
    const double expected[] = {0, 0.5, 1, 1.5, 2, 4.5, 7, 9.5, 12};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(emd_ppf_at(&ppf, (double)i / 8), expected[i], 1e-15);
    assert_near(emd_ppf_mean(&ppf, 0, 1), 4, 1e-15);
    assert_near(emd_ppf_mean(&ppf, 0.375, 0.625), 2.5, 1e-15);
    assert_near(emd_ppf_mean(&ppf, 0.8, 0.9), 9, 1e-14);
    assert_near(emd_ppf_error(&ppf), sqrt(31) / 3, 1e-15);
    emd_ppf_free(&ppf);
}

Test(contest, agrees_with_a_loop_over_all_pairs)
{
    enum { M = 57, N = 40 };
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", 0);
    for (int levels = 1; levels < 2000; levels *= 3) {
        double a[M], b[N], wins[M] = {0}, losses[N] = {0};
        for (size_t i = 0; i < M + N; i++)
            *(i < M ? &a[i] : &b[i - M]) = floor(levels * gsl_rng_uniform(rng) * (i < M ? 1 : 1.3));
        gsl_sort(a, 1, M);
        gsl_sort(b, 1, N);
        for (size_t i = 0; i < M; i++)
            for (size_t j = 0; j < N; j++) {
                const double score = a[i] < b[j] ? 1 : a[i] == b[j] ? 0.5 : 0;
                wins[i] += score / N;
                losses[j] += score / M;
            }
        const emd_contest contest = emd_contest_of(M, a, N, b);
        assert_near(contest.b, gsl_stats_mean(wins, 1, M), 1e-14);
        assert_near(contest.se,
                    sqrt(gsl_stats_variance(wins, 1, M) / M + gsl_stats_variance(losses, 1, N) / N),
                    1e-12);
        assert_near(contest.b + emd_contest_of(N, b, M, a).b, 1, 1e-15);
    }
}

enum { LOSSES = 300, KINDS = 5, PATHS = 300 };

/* Smooth, heavy-tailed, tied, 0/1 and constant losses, with synthetic ones that differ. */
static emd_candidate awkward_candidate(int kind, double shift)
{
    emd_error err;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", (uint64_t)kind);
    double losses[2 * LOSSES];
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        const double x = gsl_ran_exponential(rng, i < LOSSES ? 1 : 0.7);
        losses[i] = shift + (kind == 0   ? x
                             : kind == 1 ? exp(3 * x)
                             : kind == 2 ? rint(x)
                             : kind == 3 ? x > 2
                                         : 5);
    }
    emd_candidate candidate;
    const char name[] = {(char)('a' + kind), 0};
    assert_ok(
        emd_candidate_from_losses(&candidate, name, LOSSES, losses, LOSSES, losses + LOSSES, &err));
    return candidate;
}

Test(process, paths_never_fall)
{
    emd_error err;
    for (int kind = 0; kind < KINDS; kind++)
        for (int power = -12; power <= 12; power += 6) {
            emd_candidate candidate = awkward_candidate(kind, 0);
            emd_process *process =
                emd_process_new(&candidate, ldexp(1, power), power ? 0 : 6, 1, &err);
            const size_t points = emd_process_points(process);
            double risks[EMD_PATH_BLOCK], *paths = calloc(EMD_PATH_BLOCK * points, sizeof *paths);
            assert_ok(emd_process_draw(process, 3, EMD_PATH_BLOCK, risks, paths, &err));
            for (size_t i = 1; i < EMD_PATH_BLOCK * points; i++)
                if (i % points && !(paths[i] >= paths[i - 1]))
                    cr_assert_fail("a path of kind %d falls", kind);
            cr_assert(risks[0] >= paths[0] && risks[0] <= paths[points - 1]);
            free(paths);
            emd_process_free(process);
            emd_candidate_free(&candidate);
        }
}

Test(process, shifting_the_losses_shifts_the_risks)
{
    emd_error err;
    for (int kind = 0; kind < KINDS; kind++) {
        emd_candidate pair[] = {awkward_candidate(kind, 0), awkward_candidate(kind, -64)};
        double risks[2 * PATHS];
        assert_ok(emd_sample_risks(2, pair, &(emd_sampling){0.25, PATHS, 0}, risks, NULL, &err));
        for (size_t i = 0; i < PATHS; i++)
            assert_near(risks[PATHS + i], risks[i] - 64, 1e-6 * (1 + pair[0].observed.sd));
        emd_candidate_free(&pair[0]);
        emd_candidate_free(&pair[1]);
    }
}

Test(compare, the_order_of_models_does_not_matter)
{
    emd_error err;
    emd_candidate forward[KINDS], backward[KINDS];
    for (int kind = 0; kind < KINDS; kind++)
        backward[KINDS - 1 - kind] = forward[kind] = awkward_candidate(kind, 0);
    const emd_sampling sampling = {4, PATHS, 0};
    emd_comparison one, other;
    assert_ok(emd_compare(KINDS, forward, &sampling, &one, NULL, &err));
    assert_ok(emd_compare(KINDS, backward, &sampling, &other, NULL, &err));
    for (size_t a = 0; a < KINDS; a++) {
        for (size_t b = 0; b < KINDS; b++) {
            const double value = one.contests[a * KINDS + b].b;
            assert_near(value + one.contests[b * KINDS + a].b, 1, 2e-16);
            assert_near(value, other.contests[(KINDS - 1 - a) * KINDS + KINDS - 1 - b].b, 0);
        }
        emd_candidate_free(&forward[a]);
    }
    emd_comparison_free(&one);
    emd_comparison_free(&other);
}

/* Half the scales are 1 and half are 4, so P(loss <= q) is the mean of two known laws. */
Test(prediction, synthetic_losses_mix_varying_scales)
{
    enum { N = EMD_DEFAULT_SYNTHETIC_COUNT };
    static double noise[N], losses[N];
    emd_error err;
    const emd_prediction prediction = {
        4, NULL, {EMD_LAPLACE, 0}, NAN, .scales = (const double[]){4, 1, 1, 4}};
    emd_loss_noise_quantiles(&prediction.loss, N, noise);
    assert_ok(emd_prediction_synthetic_losses(&prediction, N, noise, losses, &err));
    gsl_sort(losses, 1, N);
    for (size_t i = 0; i < N; i += 100)
        assert_near(gsl_cdf_exponential_P(losses[i] - log(2), 1) / 2 +
                        gsl_cdf_exponential_P(losses[i] - log(8), 1) / 2,
                    (double)(i + 1) / (N + 1), 5e-4);
}
