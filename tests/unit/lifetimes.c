/* The laws of positive values, far tails, and censoring times. The expected values are from R 4.2:
 * its d, p and q functions with log = TRUE where that applies, and survival's survfit(). */
#include "check.h"
#include "core/memory.h"

#include <emd/censoring.h>
#include <emd/loss.h>
#include <emd/random.h>

typedef struct {
    const char *loss;
    double y, prediction, scale, expected;
} example;

static emd_loss loss_named(const char *name)
{
    int kind = 0;
    while (emd_loss_names[kind] && strcmp(emd_loss_names[kind], name) != 0)
        kind++;
    cr_assert(emd_loss_names[kind], "no loss is named %s", name);
    return (emd_loss){.kind = (emd_loss_kind)kind, .df = 4};
}

static double loss_of(const example *e, double censored)
{
    const emd_loss loss = loss_named(e->loss);
    const double trials = 1000;
    const emd_law_rows row = {
        1, &e->y, &e->prediction, .scale = e->scale, .trials = &trials, .censored = &censored};
    double value;
    emd_loss_of_rows(&loss, &row, &value);
    return value;
}

Test(lifetimes, the_losses_are_rs)
{
    static const example examples[] = {
        {"gamma", 3, 2, 0.6, 1.79919691983652},   {"gamma", 2.001, 2, 1e-3, -5.17021125789045},
        {"gamma", 1e-5, 2, 5, -7.69884915238699}, {"lognormal", 3, 2, 0.6, 1.73506124518063},
        {"weibull", 3, 2, 0.6, 1.87756753037852}, {"uniform", 3, 2, 1, M_LN2}};
    for (const example *e = examples; e < examples + COUNT_OF(examples); e++)
        assert_near(loss_of(e, 0), e->expected, 1e-10);
}

Test(lifetimes, there_is_no_finite_loss_outside_a_laws_domain)
{
    static const example examples[] = {
        {"gamma", 3, -2, 1, 0},     {"gamma", 3, 0, 1, 0},      {"gamma", 3, 2, -1, 0},
        {"lognormal", 3, -2, 1, 0}, {"lognormal", 3, 2, -1, 0}, {"weibull", 3, -2, 1, 0},
        {"weibull", 3, 0, 1, 0},    {"weibull", 3, 2, -1, 0},   {"gaussian", 3, 2, -1, 0},
        {"uniform", 3.01, 2, 1, 0}, {"uniform", 3, NAN, 1, 0}};
    for (const example *e = examples; e < examples + COUNT_OF(examples); e++) {
        cr_expect(!isfinite(loss_of(e, 0)), "example %td", e - examples);
        cr_expect(!isfinite(loss_of(e, 1)), "example %td, censored", e - examples);
    }
}

Test(lifetimes, a_censored_loss_is_right_where_its_probability_underflows)
{
    static const example examples[] = {
        {"gaussian", 30, 0, 1, 454.321243956343},    {"gaussian", 50, 0, 1, 1254.83136113942},
        {"gaussian", 1e4, 0, 1, 50000010.1292789},   {"gaussian", 1e9, 0, 1, 5e17},
        {"student", 1e80, 0, 1, 735.728617469426},   {"laplace", 1000, 0, 1, 1000 + M_LN2},
        {"lognormal", 1e80, 2, 4, 1057.15989224097}, {"weibull", 200, 2, 0.6, 2154.43469003188},
        {"weibull", 2e4, 2, 0.6, 4641588.83361278},  {"gamma", 2000, 2, 0.6, 2764.17854515312},
        {"poisson", 400, 2, 1, 1725.23682581134},    {"negbin", 5000, 2, 0.6, 4340.46162464143},
        {"binomial", 900, 0.1, 1, 1760.9369409101}};
    for (const example *e = examples; e < examples + COUNT_OF(examples); e++)
        assert_near(loss_of(e, 1) / e->expected, 1, 1e-10);
}

Test(lifetimes, gamma_quantiles_are_rs_at_small_and_large_shapes)
{
    const emd_law law = {.type = &emd_gamma_law};
    const double probabilities[] = {1e-9, 0.3, 1 - 0x1p-30}, ones[] = {1, 1, 1};
    const double scales[] = {5, 1, 0.01};
    const double expected[][3] = {{1.44968958521441e-224, 1.22830547278036e-12, 373.561214994491},
                                  {1.0000000005e-09, 0.356674943938732, 20.7944154167984},
                                  {0.941182841144586, 0.994731926201958, 1.06126875537883}};
    for (size_t k = 0; k < COUNT_OF(scales); k++) {
        double values[3];
        law.type->quantile(&law, &(emd_law_rows){3, .predicted = ones, .scale = scales[k]},
                           probabilities, values);
        for (size_t i = 0; i < 3; i++)
            assert_near(values[i] / expected[k][i], 1, 1e-9);
    }
}

Test(lifetimes, rows_are_censored_by_kaplan_and_meiers_estimate)
{
    enum { N = 20000 };
    const double times[] = {3, 1, 2, 8, 2, 3, 3, 5}, flags[] = {1, 0, 1, 0, 0, 1, 0, 1};
    const double censoring_times[] = {2, 3, 5}, uncensored[] = {6.0 / 7, 18.0 / 35, 9.0 / 35};
    emd_censoring censoring;
    emd_error err;
    assert_ok(emd_censoring_estimate(COUNT_OF(times), times, flags, &censoring, &err));
    cr_assert(censoring.count == 3);
    for (size_t i = 0; i < 3; i++) {
        assert_near(censoring.times[i], censoring_times[i], 0);
        assert_near(censoring.cumulative[i], 1 - uncensored[i], 1e-15);
        assert_near(censoring.probabilities[i], (i ? uncensored[i - 1] : 1) - uncensored[i], 1e-15);
    }
    static double values[N], censored[N];
    for (size_t i = 0; i < N; i++)
        values[i] = 3;
    emd_stream stream;
    emd_censoring_apply(&censoring, emd_stream_start(&stream, 1, "test", "", 0), N, values,
                        censored);
    double share_censored = 0, share_at_two = 0;
    for (size_t i = 0; i < N; i++) {
        share_censored += censored[i] / N;
        share_at_two += (double)(values[i] == 2) / N;
    }
    assert_near(share_censored, 1 - uncensored[1], 0.015);
    assert_near(share_at_two, 1 - uncensored[0], 0.01);
    emd_censoring_free(&censoring);
}

Test(lifetimes, rows_that_are_all_censored_above_their_predictions_have_no_scale)
{
    const emd_law law = {.type = &emd_gaussian_law};
    const double residuals[] = {1, 2, 3}, flags[] = {1, 1, 1};
    emd_error err;
    double scale;
    assert_fails(emd_censored_fit_scale(&law, &(emd_law_rows){3, residuals, .censored = flags},
                                        &scale, &err),
                 "rises without end");
}
