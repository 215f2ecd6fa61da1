/* Synthetic losses, residuals and verdicts under every law. */
#include "check.h"
#include "core/memory.h"
#include "core/sort.h"
#include "core/statistics.h"

#include <emd/judgement.h>
#include <emd/random.h>
#include <gsl/gsl_randist.h>

enum { ROWS = 5000 };
static double predicted[ROWS], scales[ROWS], trials[ROWS], censored[ROWS], observed[ROWS];

typedef struct {
    emd_loss_kind kind;
    double least, most; /* predictions, spread evenly in their logarithm */
    double scale, trials;
    bool scale_varies, is_censored;
} scenario;

static const scenario scenarios[] = {
    {EMD_POISSON, 0.01, .most = 30},
    {EMD_POISSON, 1e3, .most = 1e9},
    {EMD_NEGBIN, 0.5, 2000, .scale = 1.2},
    {EMD_NEGBIN, 2, 20, .scale = 0.5, .is_censored = true},
    {EMD_BINOMIAL, 1e-3, .most = 0.99},
    {EMD_BINOMIAL, 0.05, 0.9, .trials = 20},
    {EMD_GAMMA, 1, 50, .scale = 1.5},
    {EMD_LOGNORMAL_LOSS, 1, 50, .scale = 0.4, .scale_varies = true},
    {EMD_WEIBULL, 5, 20, .scale = 0.7, .is_censored = true},
    {EMD_GAUSSIAN, 5, 20, .scale = 3, .is_censored = true},
    {EMD_CAUCHY, 1, 2, .scale = 1, .scale_varies = true},
    {EMD_UNIFORM_LOSS, 1, 2, .scale = 1, .scale_varies = true}};

/* Fill in the rows, and draw their observations. */
static emd_prediction simulate(const scenario *s, const gsl_rng *rng)
{
    for (size_t i = 0; i < ROWS; i++) {
        predicted[i] = s->least * pow(s->most / s->least, gsl_rng_uniform(rng));
        scales[i] = s->scale * (0.5 + gsl_rng_uniform(rng));
        trials[i] = s->trials + (double)(i % 3);
    }
    const emd_prediction prediction = {ROWS,
                                       predicted,
                                       {s->kind, 0},
                                       s->scale,
                                       s->scale_varies ? scales : NULL,
                                       s->trials > 0 ? trials : NULL,
                                       s->is_censored ? censored : NULL};
    const emd_law law = emd_loss_law(&prediction.loss);
    const emd_law_rows rows = emd_prediction_rows(&prediction, NULL);
    law.type->draw(&law, &rows, rng, observed);
    for (size_t i = 0; s->is_censored && i < ROWS; i++) {
        const double time = gsl_ran_flat(rng, 3, 30);
        const double limit = emd_law_is_discrete(&law) ? floor(time) : time;
        censored[i] = observed[i] >= limit;
        observed[i] = fmin(observed[i], limit);
    }
    return prediction;
}

/* Each quantile lies between the sorted draws that are 4.5 standard errors to either side. */
static void check_ranks(size_t n, const double *quantiles, size_t count, double *draws,
                        const scenario *s)
{
    sort_values(count, draws, draws + count);
    for (size_t i = 0; i < n; i++) {
        const double p = (double)(i + 1) / (double)(n + 1), rank = p * (double)count;
        const double margin = 4.5 * sqrt(rank * (1 - p));
        const double low = draws[(size_t)(rank - margin)], high = draws[(size_t)(rank + margin)];
        cr_assert(quantiles[i] > low - 0.01 && quantiles[i] < high + 0.01,
                  "scenario %td, p = %g: %g is not from %g to %g", s - scenarios, p, quantiles[i],
                  low, high);
    }
}

Test(synthetic, quantiles_match_a_large_simulation)
{
    enum { QUANTILES = 999, DRAWS = 100000 };
    static double quantiles[QUANTILES], draws[2 * DRAWS];
    emd_error err;
    emd_stream stream;
    for (const scenario *s = scenarios; s < scenarios + COUNT_OF(scenarios); s++) {
        const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", 0);
        const emd_prediction prediction = simulate(s, rng);
        assert_ok(
            emd_prediction_synthesise(&prediction, observed, QUANTILES, NULL, quantiles, &err));
        assert_ok(emd_prediction_synthesise(&prediction, observed, DRAWS, rng, draws, &err));
        check_ranks(QUANTILES, quantiles, DRAWS, draws, s);
    }
}

/* The four outcomes have probabilities 0.8, 0.6, 0.4 and 0.2, and half of that in the mixture. */
Test(synthetic, two_coins_give_their_four_losses_exactly)
{
    const emd_prediction coins = {2, (double[]){0.2, 0.6}, .loss = {EMD_BINOMIAL, 0}};
    const double chances[] = {0.8, 0.8, 0.8, 0.8, 0.6, 0.6, 0.6, 0.4, 0.4, 0.2};
    double losses[COUNT_OF(chances)];
    emd_error err;
    assert_ok(emd_prediction_synthesise(&coins, NULL, COUNT_OF(chances), NULL, losses, &err));
    for (size_t i = 0; i < COUNT_OF(chances); i++)
        assert_near(losses[i], -log(chances[i]), 1e-15);
}

Test(synthetic, quantile_residuals_are_standard_normal)
{
    static double residuals[ROWS];
    emd_stream stream;
    for (const scenario *s = scenarios; s < scenarios + COUNT_OF(scenarios); s++) {
        const gsl_rng *rng = emd_stream_start(&stream, 2, "test", "", 0);
        const emd_prediction prediction = simulate(s, rng);
        emd_prediction_quantile_residuals(&prediction, observed, rng, residuals);
        assert_near(mean_of(ROWS, residuals), 0, 0.06);
        assert_near(sd_about(ROWS, residuals, 0), 1, 0.04);
    }
}

Test(synthetic, underdispersed_counts_are_poisson_unless_one_large_count_misleads)
{
    const double narrow[] = {4, 5, 6, 5, 4, 6}, fives[] = {5, 5, 5, 5, 5, 5};
    emd_prediction negbin = {6, fives, {EMD_NEGBIN, 0}, .scale = NAN};
    double losses[6];
    emd_error err;
    assert_ok(emd_prediction_losses(&negbin, narrow, losses, &err));
    assert_near(negbin.scale, 0, 0);
    assert_near(losses[0], -log(gsl_ran_poisson_pdf(4, 5)), 1e-13);

    negbin = (emd_prediction){6, (double[]){9, 9, 9, 9, 9, 5000}, {EMD_NEGBIN, 0}, .scale = NAN};
    assert_ok(emd_prediction_losses(&negbin, (double[]){0, 1, 40, 0, 4, 5000}, losses, &err));
    cr_assert(negbin.scale > 1);
}
