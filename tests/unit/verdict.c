/* Sampling errors, and how often the default verdict rejects where the right answer is known. */
#include "check.h"
#include "core/autocorrelation.h"
#include "core/memory.h"

#include <emd/compare.h>
#include <emd/random.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

/* Gaussian noise of variance 1, whose neighbours have correlation rho. */
static void draw_noise(uint64_t run, double rho, size_t n, double *e)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", run);
    e[0] = gsl_ran_ugaussian(rng);
    for (size_t i = 1; i < n; i++)
        e[i] = rho * e[i - 1] + sqrt(1 - rho * rho) * gsl_ran_ugaussian(rng);
}

Test(dependence, is_that_of_an_autoregression)
{
    enum { N = 200000 };
    static double e[N];
    const double correlations[] = {0, 0.5, 0.9, 0.99};
    for (size_t i = 0; i < COUNT_OF(correlations); i++) {
        const double rho = correlations[i];
        draw_noise(i, rho, N, e);
        assert_near(autocorrelation_time(N, e, NULL) * (1 - rho) / (1 + rho), 1, 0.25);
    }
}

/* About the mean, 1..6 has lagged products 17.5, 8.75, 1, -4.75: one positive pair, of 26.25. */
Test(dependence, follows_geyers_sum)
{
    assert_near(autocorrelation_time(6, (const double[]){1, 2, 3, 4, 5, 6}, NULL), 2, 1e-14);
    assert_near(autocorrelation_time(6, (const double[]){1, -1, 1, -1, 1, -1}, NULL), 1, 0);
}

Test(gap, agrees_with_the_variance_of_the_differences_for_any_choice_of_models)
{
    enum { MODELS = 79, N = 1031 };
    static double losses[MODELS][N], d[N];
    emd_error err;
    emd_candidate candidates[MODELS];
    for (size_t m = 0; m < MODELS; m++) {
        draw_noise(m, 0, N, losses[m]);
        assert_ok(emd_candidate_from_losses(&candidates[m], "m", N, losses[m], 2, losses[m], &err));
        emd_assume_independent(&candidates[m]);
    }
    double *distances = emd_distances(MODELS, candidates, &err);
    for (size_t a = 0; a < MODELS; a++)
        for (size_t b = a + 1; b < MODELS; b += 3) {
            for (size_t i = 0; i < N; i++)
                d[i] = losses[a][i] - losses[b][i];
            const emd_gap gap =
                emd_gap_between(&candidates[a], &candidates[b], distances[a * MODELS + b]);
            assert_near(gap.se, gsl_stats_sd(d, 1, N) / sqrt(N), 1e-14);
            double *alone = emd_distances(2, (emd_candidate[]){candidates[b], candidates[a]}, &err);
            assert_near(alone[1], distances[a * MODELS + b], 0);
            free(alone);
        }
    free(distances);
    for (size_t m = 0; m < MODELS; m++)
        emd_candidate_free(&candidates[m]);
}

enum { RUNS = 100, MOST_ROWS = 1000, SYNTHETIC = 1000 };

/* A candidate under the Gaussian loss. `squares` holds the quantiles of a squared normal. */
static emd_candidate candidate_of(const char *name, size_t n, const double *y,
                                  const double *predicted, const double *squares)
{
    double observed[MOST_ROWS], synthetic[SYNTHETIC], variance = 0;
    for (size_t i = 0; i < n; i++)
        variance += pow(y[i] - predicted[i], 2) / (double)n;
    for (size_t i = 0; i < n; i++)
        observed[i] = (log(variance) + pow(y[i] - predicted[i], 2) / variance) / 2;
    for (size_t i = 0; i < SYNTHETIC; i++)
        synthetic[i] = (log(variance) + squares[i]) / 2;
    const emd_loss_facts facts = emd_loss_facts_of(n, y, predicted, NULL, true);
    emd_error err;
    emd_candidate candidate;
    assert_ok(emd_candidate_from_facts(&candidate, name, n, observed, SYNTHETIC, synthetic, &facts,
                                       NULL, &err));
    return candidate;
}

/* A line against a flat model. The truth is `share` of the line, so 1/2 is an exact tie. */
typedef struct {
    size_t n;
    double slope, share, rho;
} scenario;

static void count_rejections(scenario s, int rejections[2])
{
    double line[MOST_ROWS], flat[MOST_ROWS], y[MOST_ROWS], squares[SYNTHETIC];
    for (size_t i = 0; i < SYNTHETIC; i++)
        squares[i] = pow(gsl_cdf_ugaussian_Pinv(0.5 + 0.5 * (double)(i + 1) / (SYNTHETIC + 1)), 2);
    rejections[0] = rejections[1] = 0;
    for (uint64_t run = 0; run < RUNS; run++) {
        draw_noise(run, s.rho, s.n, y);
        for (size_t i = 0; i < s.n; i++) {
            line[i] = s.slope * (2 * (double)i / (double)(s.n - 1) - 1);
            flat[i] = 0.3;
            y[i] += s.share * line[i] + (1 - s.share) * flat[i];
        }
        emd_candidate pair[] = {candidate_of("line", s.n, y, line, squares),
                                candidate_of("flat", s.n, y, flat, squares)};
        emd_error err;
        emd_comparison comparison;
        assert_ok(emd_compare(2, pair, &(emd_sampling){EMD_DEFAULT_C, 512, 0}, &comparison,
                              &(emd_context){.seed = run}, &err));
        for (size_t m = 0; m < 2; m++)
            rejections[m] +=
                emd_verdict_on(&comparison, pair, m, EMD_DEFAULT_THRESHOLD).outcome == EMD_REJECTED;
        emd_comparison_free(&comparison);
        emd_candidate_free(&pair[0]);
        emd_candidate_free(&pair[1]);
    }
}

Test(verdict, rejects_a_clearly_worse_model_and_never_the_true_one)
{
    const scenario cases[] = {{40, 2, 1, 0}, {100, 1.5, 1, 0}, {1000, 2.5, 1, 0.9}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int rejections[2];
        count_rejections(cases[i], rejections);
        cr_assert_eq(rejections[0], 0);
        cr_assert_geq(rejections[1], 78, "case %zu: %d", i, rejections[1]);
    }
}

Test(verdict, seldom_rejects_in_a_tie)
{
    const scenario cases[] = {{20, 1, 0.5, 0}, {500, 1, 0.5, 0.9}, {500, 1, 0.5, 0.99}};
    const int most[] = {12, 12, 20}; /* 6% each way, or 10% where the rows are worth only three */
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int rejections[2];
        count_rejections(cases[i], rejections);
        cr_assert_leq(rejections[0] + rejections[1], most[i], "case %zu: %d and %d", i,
                      rejections[0], rejections[1]);
    }
}
