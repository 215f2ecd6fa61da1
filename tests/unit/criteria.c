#include "check.h"
#include "core/memory.h"
#include "landscapes.h"

#include <emd/assess.h>
#include <emd/radiation.h>
#include <emd/random.h>
#include <emd/table.h>
#include <emd/weights.h>
#include <gsl/gsl_randist.h>
#include <omp.h>
#include <string.h>

static emd_error err;

static emd_posterior sample(const landscape *land, size_t live_points)
{
    const emd_inference problem = inference_on(land);
    emd_posterior posterior;
    assert_ok(
        emd_evidence_sample(&problem, live_points, EMD_DEFAULT_DLOGZ, 0, &posterior, NULL, &err));
    return posterior;
}

Test(evidence, is_within_four_errors_on_hard_likelihoods)
{
    omp_set_num_threads(1);
    for (const landscape *land = landscapes; land < landscapes + COUNT_OF(landscapes); land++) {
        emd_posterior posterior =
            sample(land, land->dimensions > 2 && land->at == curved_ridge ? 40 : 256);
        cr_assert(fabs(posterior.log_evidence - log(land->evidence)) < 4 * posterior.error,
                  "%s: %g +- %g", land->name, posterior.log_evidence, posterior.error);
        emd_posterior_free(&posterior);
    }
}

Test(evidence, gives_each_mode_its_mass_on_any_threads)
{
    const landscape land = {"two modes", 2, two_modes, 1};
    omp_set_num_threads(1);
    emd_posterior one = sample(&land, 4000);
    omp_set_num_threads(3);
    emd_posterior three = sample(&land, 4000);
    cr_assert(one.count == three.count && one.log_evidence == three.log_evidence);

    enum { DRAWS = 1000 };
    size_t indices[DRAWS], low = 0;
    emd_stream stream;
    emd_posterior_resample(&one, emd_stream_start(&stream, 1, "test", "", 0), DRAWS, indices);
    for (size_t i = 0; i < DRAWS; i++)
        low += one.parameters[2 * indices[i]] < 0.5;
    assert_near((double)low / DRAWS, 0.3, 0.06);
    assert_near(emd_posterior_moments(&one, 1).mean, 0.3 * 0.25 + 0.7 * 0.7, 0.01);
    emd_posterior_free(&one);
    emd_posterior_free(&three);
}

/* Nine tenths of the evidence lie in a spike, as narrow as `data` says. */
static double spike_on_hill(const void *data, size_t thread, const double *x)
{
    (void)thread;
    return fmax(round_peak(2, x, 0.3, 0.05) + log(0.1),
                round_peak(2, x, 0.8, *(const double *)data) + log(0.9));
}

Test(evidence, counts_a_known_optimum)
{
    const emd_inference problem = {"spike",
                                   2,
                                   NULL,
                                   spike_on_hill,
                                   &(double){1e-7},
                                   .optimum_count = 1,
                                   .optima = (double[]){0.8, 0.8}};
    emd_posterior posterior;
    assert_ok(emd_evidence_sample(&problem, 256, 0.01, 0, &posterior, NULL, &err));
    cr_assert(posterior.error < 0.05);
    assert_near(posterior.log_evidence, 0, 4 * posterior.error);
    assert_near(emd_posterior_moments(&posterior, 0).mean, 0.1 * 0.3 + 0.9 * 0.8, 0.02);
    emd_posterior_free(&posterior);
}

/* A climb that reports a broad peak where there is only a needle. */
/* NOLINTNEXTLINE(readability-non-const-parameter): a climb may move x. */
static bool overstate_width(const void *data, double *x, double *root)
{
    (void)data;
    memcpy(root, (double[]){0.01, 0, 0, 0.01}, 4 * sizeof *root);
    return x[0] == 0.8;
}

Test(evidence, fails_on_an_optimum_that_no_draw_reaches)
{
    const emd_inference problem = {"needle",
                                   2,
                                   NULL,
                                   spike_on_hill,
                                   &(double){1e-12},
                                   .optimum_count = 1,
                                   .optima = (double[]){0.8, 0.8},
                                   .climb = overstate_width};
    emd_posterior posterior;
    cr_assert(emd_evidence_sample(&problem, 256, 0.01, 0, &posterior, NULL, &err) != 0);
    cr_assert(strstr(err.message, "cannot account for an optimum"), "%s", err.message);
    emd_posterior_free(&posterior);
}

/* The expected value is by quadrature: see tests/data/criteria/README.md. */
Test(evidence, reports_its_actual_scatter)
{
    enum { ROWS = 40, SEEDS = 40 };
    omp_set_num_threads(1);
    FILE *in = fopen(TEST_DATA "criteria/spectrum.tsv", "r");
    emd_reader *reader = emd_reader_open(in, "spectrum", NULL, &err);
    assert_ok(emd_reader_select(reader, 0, EMD_FINITE, &err));
    assert_ok(emd_reader_select(reader, 1, EMD_FINITE, &err));
    emd_table *table = emd_table_read(reader, &err);
    double x[ROWS], y[ROWS], bias = 0, squares = 0;
    memcpy(x, table->columns[0].values, table->rows * sizeof *x);
    memcpy(y, table->columns[1].values, table->rows * sizeof *y);
    emd_table_free(table);
    emd_reader_close(reader);
    fclose(in);

    const emd_column columns[] = {{"x", .values = x}, {"observed", .values = y}};
    const emd_table data = {.rows = ROWS, .width = 2, .columns = columns};
    emd_model *model = emd_radiation_model(
        EMD_PLANCK, "x", &(emd_model_setup){.column_count = 1, .columns = (const char *[]){"x"}},
        &err);
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const emd_assess_settings settings = {.live_points = 256, .dlogz = 0.01};
        emd_assessment found;
        assert_ok(emd_assess(model, &data, NULL, EMD_NEEDS_EVIDENCE, &settings, &found,
                             &(emd_context){.seed = seed}, &err));
        const emd_estimate *evidence = &found.log_evidence;
        const double z = (evidence->value - 239.93507754) / evidence->se;
        bias += z / SEEDS;
        squares += z * z / SEEDS;
        emd_assessment_free(&found);
    }
    emd_model_free(model);
    assert_near(bias, 0, 3.5 / sqrt(SEEDS));
    assert_near(sqrt(squares), 1, 3.5 / sqrt(2 * SEEDS));
}

/* For L = 10 on a tenth of the prior and 1 elsewhere, sd / mean = 2.7 / 1.9. That over the root of
 * the draws first falls below 2^-6 at 8271. */
Test(evidence, prior_mean_doubles_until_it_converges)
{
    const landscape land = {"plateaus", 1, plateaus, 1.9};
    const emd_inference problem = inference_on(&land);
    emd_prior_mean mean;
    assert_ok(emd_prior_mean_sample(&problem, 6, &mean, NULL, &err));
    cr_assert(mean.converged && (mean.draws == 8192 || mean.draws == 16384));
    assert_near(mean.error * sqrt((double)mean.draws), 2.7 / 1.9, 0.03);
    assert_near(mean.log_mean, log(1.9), 4 * mean.error);
    assert_ok(emd_prior_mean_sample(&problem, 1, &mean, NULL, &err));
    cr_assert(!mean.converged && mean.draws == 2048);
}

/* At the maximum, no model's mean share p_m / (w . p) exceeds 1, and those with weight reach it. */
Test(stacking, meets_the_conditions_for_a_maximum)
{
    enum { MODELS = 24, N = 300 };
    static double elpd[MODELS][N];
    const double *rows[MODELS];
    for (uint64_t trial = 0; trial < 40; trial++) {
        emd_stream stream;
        const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", trial);
        const size_t count = 2 + trial * 7 % (MODELS - 1), n = trial % 5 ? N : 3;
        const double spread = pow(10, gsl_ran_flat(rng, -3, 3));
        for (size_t m = 0; m < count; m++) {
            rows[m] = elpd[m % 7 == 6 ? 0 : m];
            for (size_t i = 0; i < n; i++)
                elpd[m][i] = spread * (gsl_ran_gaussian(rng, 1) - 0.1 * (double)m) - 1000;
        }
        double w[MODELS], shares[MODELS] = {0};
        assert_ok(emd_stacking_weights(count, n, rows, w, &err));
        for (size_t m = 0; m < count; m++) {
            for (size_t i = 0; i < n; i++) {
                double mixture = 0;
                for (size_t other = 0; other < count; other++)
                    mixture += w[other] > 0 ? w[other] * exp(rows[other][i] - rows[m][i]) : 0;
                shares[m] += 1 / mixture / (double)n;
            }
            cr_assert(shares[m] < 1 + 1e-9 && w[m] * (1 - shares[m]) < 1e-9, "trial %d",
                      (int)trial);
        }
    }
}

Test(pointwise, survives_any_range_and_any_shift)
{
    enum { DRAWS = 1000, N = 4 };
    static double l[DRAWS][N];
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", 0);
    for (size_t s = 0; s < DRAWS; s++) {
        l[s][0] = gsl_ran_gaussian(rng, 0.5);
        l[s][1] = l[s][0] - 1e5;
        l[s][2] = 1e4 * l[s][0];
        l[s][3] = s == 7 ? -2000 : l[s][0];
    }
    const emd_draw_matrix matrix = emd_draw_matrix_in(DRAWS, N, l[0]);
    emd_pointwise points;
    assert_ok(emd_pointwise_compute(&matrix, true, &points, NULL, &err));
    const double *elpd = points.values[EMD_POINT_ELPD_LOO], *k = points.values[EMD_POINT_PARETO_K];
    assert_near(elpd[0], -0.125, 0.07); /* -ln E[exp -l] of a normal */
    assert_near(elpd[1], elpd[0] - 1e5, 1e-9);
    assert_near(k[1], k[0], 1e-8);
    cr_assert(isfinite(elpd[2]) && k[2] > 1 && k[3] > 1);
    assert_near(elpd[3], log(DRAWS) - 2000, 1e-9);
    emd_pointwise_free(&points);
}
