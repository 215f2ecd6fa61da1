#include "check.h"
#include "core/memory.h"
#include "model/graph.h"
#include "model/likelihood.h"
#include "xy_table.h"

#include <emd/fit.h>
#include <emd/intervals.h>
#include <emd/radiation.h>
#include <emd/random.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <stdio.h>

enum { ROWS = 301 };

static const char *const names[] = {"x", "my column"};
static emd_error err;

static emd_model *parse_with(const char *text, emd_loss loss)
{
    return emd_model_parse(text, &(emd_model_setup){2, names, .loss = loss}, &err);
}

static emd_model *model_of(const char *formula, emd_loss loss)
{
    char text[256];
    snprintf(text, sizeof text, "m = %s", formula);
    emd_model *model = parse_with(text, loss);
    cr_assert(model, "%s", err.message);
    return model;
}

static double value_of(const char *formula, double x, double a)
{
    emd_model *model = model_of(formula, (emd_loss){0});
    const emd_column columns[] = {{names[0], .values = &x}, {names[1], .values = &x}};
    const emd_table data = {.rows = 1, .width = 2, .columns = columns};
    double value;
    assert_ok(emd_model_predict(model, (double[]){a, 1}, &data, &value, NULL, &err));
    emd_model_free(model);
    return value;
}

Test(formula, follows_the_usual_rules)
{
    const struct {
        const char *formula;
        double value;
    } cases[] = {{"2^3^2", 512},
                 {"2**x**2", 512},
                 {"-x^2", -9},
                 {"x^-2", 1.0 / 9},
                 {"1-x-a", -4},
                 {"12/x/a", 2},
                 {"1+a*x^2", 19},
                 {"pi", M_PI},
                 {"`my column`+.5e1", 8},
                 {"a^x", 8},
                 {"6/(x*(a+x)/a)/(4/x)", 0.6},
                 {"x-a*x+(a+x)*a*(a-x)", -13},
                 {"x^0.5", sqrt(3)},
                 {"min(a,x)*max(a,x)", 6},
                 {"(x<3)+2*(x<=3)+4*(x>a)+8*(a>=x)", 6},
                 {"exp(-400*x)+expm1(-400*x)+1/exp(400*x)", -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(value_of(cases[i].formula, 3, 2), cases[i].value, 1e-13);
    cr_assert(isnan(value_of("max(log(-x), a)", 3, 2)));
}

Test(formula, functions_and_their_slopes_match_libm)
{
    const struct {
        const char *formula;
        double (*f)(double);
    } cases[] = {{"abs(a*x)", fabs},         {"sqrt(a*x)", sqrt},   {"exp(a*x)", exp},
                 {"expm1(a*x)", expm1},      {"log(a*x)", log},     {"log1p(a*x)", log1p},
                 {"log2(a*x)", log2},        {"log10(a*x)", log10}, {"sin(a*x)", sin},
                 {"cos(a*x)", cos},          {"tan(a*x)", tan},     {"asin(a*x)", asin},
                 {"acos(a*x)", acos},        {"atan(a*x)", atan},   {"sinh(a*x)", sinh},
                 {"cosh(a*x)", cosh},        {"tanh(a*x)", tanh},   {"erf(a*x)", erf},
                 {"2^(a*x)", exp2},          {"(a*x)^(1/3)", cbrt}, {"max(min(a*x,1),0)", fabs},
                 {"1/(1/(x-(1-a)*x))", fabs}};
    const double x = 0.2, a = 3, h = 1e-6;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_near(value_of(cases[i].formula, x, a), cases[i].f(a * x), 1e-14);
        emd_model *model = model_of(cases[i].formula, (emd_loss){0});
        const emd_table data = XY_TABLE(1, &x, &x);
        emd_likelihood *e = likelihood_open(model, all_rows(&data), FOR_SLOPES, 1, &err);
        const emd_block run = likelihood_begin(e, 0, (double[]){a, 1}, true, 0, 1);
        assert_near(*likelihood_linearise(e, &run, 0, 0).columns[0].of_prediction,
                    (cases[i].f((a + h) * x) - cases[i].f((a - h) * x)) / (2 * h), 1e-8);
        emd_likelihood_free(e);
        emd_model_free(model);
    }
}

Test(formula, exponentials_are_within_two_ulp)
{
    for (int i = -7000; i <= 7000; i++) {
        const double x = i % 2 ? 0.101 * i : 1e-4 * i;
        double y;
        operation_apply(OP_EXP, 1, &x, &x, &y);
        assert_near(y, exp(x), 0x1p-51 * y);
        operation_apply(OP_EXPM1, 1, &x, &x, &y);
        assert_near(y, expm1(x), 0x1p-51 * fabs(y));
    }
}

Test(formula, errors_mark_their_place)
{
    const char *const cases[][2] = {{"m = x=5", "character 6: expected an operator: m = x<HERE>=5"},
                                    {"m = 1,5", "1<HERE>,5"},
                                    {"m = x$+1", "x<HERE>$"},
                                    {"m = 2x", "2<HERE>x"},
                                    {"m = a*(x", "or \")\""},
                                    {"m = a*", "a*<HERE>"},
                                    {"m = a\u00d7x", "a<HERE>"},
                                    {"m = foo(x)", "no function is named \"foo\""},
                                    {"m = min(x)", "or \",\""},
                                    {"m = `z`", "no column"},
                                    {"m = x/sigma", "noise scale"},
                                    {"m = x; y", "scale = FORMULA"},
                                    {"a*x", "NAME = FORMULA"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(parse_with(cases[i][0], (emd_loss){0}) ? 0 : -1, cases[i][1]);
    char deep[1000] = "m=";
    memset(deep + 2, '(', 900);
    assert_fails(parse_with(deep, (emd_loss){0}) ? 0 : -1, "levels of nesting");
}

typedef struct {
    double x[ROWS], y[ROWS];
    emd_column columns[2];
    emd_table data;
} sample;

/* The formula at `truth`, plus its noise, for x from 0 to `span`. */
static void simulate(const emd_model *model, const double *truth, double span, uint64_t seed,
                     sample *s)
{
    emd_stream stream;
    double noise[ROWS], scales[ROWS];
    emd_loss_noise_draws(&model->loss, emd_stream_start(&stream, seed, "test", "", 0), ROWS, noise);
    for (size_t i = 0; i < ROWS; i++)
        s->x[i] = span * (double)i / (ROWS - 1);
    s->columns[0] = (emd_column){"x", .values = s->x};
    s->columns[1] = (emd_column){"observed", .values = s->y};
    s->data = (emd_table){.rows = ROWS, .width = 2, .columns = s->columns};
    assert_ok(emd_model_predict(model, truth, &s->data, s->y, scales, &err));
    for (size_t i = 0; i < ROWS; i++)
        s->y[i] += scales[i] * noise[i];
}

Test(fit, a_line_matches_gsls_regression)
{
    emd_model *model = model_of("a + b*x", (emd_loss){0});
    sample s;
    simulate(model, (double[]){5, -2, 0.3}, 10, 1, &s);
    emd_fit fit;
    assert_ok(emd_model_fit(model, &s.data, &fit, &err));
    double a, b, aa, ab, bb, squares;
    gsl_fit_linear(s.x, 1, s.y, 1, ROWS, &a, &b, &aa, &ab, &bb, &squares);
    assert_near(fit.parameters[0], a, 1e-12);
    assert_near(fit.parameters[1], b, 1e-12);
    assert_near(fit.parameters[2], sqrt(squares / ROWS), 1e-12);
    assert_near(fit.errors[0], sqrt(aa), 1e-12);
    assert_near(fit.errors[1], sqrt(bb), 1e-12);
    assert_near(fit.log_likelihood, -ROWS / 2.0 * (log(2 * M_PI * squares / ROWS) + 1), 1e-9);
    emd_fit_free(&fit);
    emd_model_free(model);
}

Test(fit, laplace_noise_gives_the_median)
{
    emd_model *model = model_of("a", (emd_loss){EMD_LAPLACE, 0});
    sample s;
    simulate(model, (double[]){5, 2}, 1, 1, &s);
    emd_fit fit;
    assert_ok(emd_model_fit(model, &s.data, &fit, &err));
    assert_near(fit.parameters[0], gsl_stats_median(s.y, 1, ROWS), 1e-6);
    emd_fit_free(&fit);
    emd_model_free(model);
}

static void assert_is_maximum(const emd_model *model, const emd_table *data, const double *truth,
                              emd_fit *fit)
{
    emd_likelihood *likelihood = emd_likelihood_new(model, data, 1, &err);
    assert_near(emd_likelihood_total(likelihood, 0, fit->parameters), fit->log_likelihood, 1e-8);
    cr_assert(fit->log_likelihood > emd_likelihood_total(likelihood, 0, truth));
    for (size_t j = 0; j < 2 * model->parameter_count; j++) {
        const double value = fit->parameters[j / 2];
        fit->parameters[j / 2] += (j % 2 ? 0.01 : -0.01) * fit->errors[j / 2];
        cr_assert(emd_likelihood_total(likelihood, 0, fit->parameters) <
                  fit->log_likelihood + 1e-6);
        fit->parameters[j / 2] = value;
    }
    emd_likelihood_free(likelihood);
}

Test(fit, beats_the_truth_from_no_starting_values)
{
    const struct {
        const char *formula;
        double span, truth[6];
    } cases[] = {{"a*exp(-x/tau) + c", 5000, {3e6, 700, 1e5, 5e4}},
                 {"a*exp(-(x-m)^2/(2*w^2))", 1e-3, {2, 7e-4, 5e-5, 0.1}},
                 {"a*x/(k+x)", 100, {20, 8, 0.5}},
                 {"a*x^b", 50, {0.01, 2.5, 1}},
                 {"a/(1+exp(-k*(x-m)))", 2000, {90, 0.01, 1200, 2}},
                 {"a*sin(w*x+p)", 20, {2, 3.1, 1, 0.3}},
                 {"a*exp(-b*x) + c*exp(-d*x)", 10, {5, 3, 2, 0.3, 0.02}},
                 {"a + b*max(x-c, 0)", 10, {1, 2, 6, 0.4}},
                 {"a + b*x; scale = sigma*prediction", 10, {1, 2, 0.05}},
                 {"a*x; scale = exp(c + d*x)", 3000, {2, 1, 1e-3}}};
    const emd_loss losses[] = {
        {EMD_GAUSSIAN, 0}, {EMD_STUDENT, 4}, {EMD_CAUCHY, 0}, {EMD_LAPLACE, 0}};
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(losses); i++) {
        const size_t c = i / COUNT_OF(losses);
        emd_model *model = model_of(cases[c].formula, losses[i % COUNT_OF(losses)]);
        sample s;
        simulate(model, cases[c].truth, cases[c].span, i, &s);
        emd_fit fit;
        cr_assert(emd_model_fit(model, &s.data, &fit, &err) == 0, "%zu: %s", i, err.message);
        assert_is_maximum(model, &s.data, cases[c].truth, &fit);
        emd_fit_free(&fit);
        emd_model_free(model);
    }
}

Test(fit, refuses_what_has_no_single_maximum)
{
    emd_model *line = model_of("a*x", (emd_loss){0});
    sample s;
    simulate(line, (double[]){2, 0.1}, 10, 1, &s);
    emd_model_free(line);
    const char *const cases[][2] = {{"a*b*x", "do not determine \"b\""},
                                    {"x*(3 + exp(a))", "model \"m\""},
                                    {"a*log(-1-x)", "line 1: the model takes the logarithm"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        emd_model *model = model_of(cases[i][0], (emd_loss){0});
        emd_fit fit;
        assert_fails(emd_model_fit(model, &s.data, &fit, &err), cases[i][1]);
        emd_fit_free(&fit);
        emd_model_free(model);
    }
}

/* The likelihood has its maxima at the outer roots of 4 a^3 - 2 a + 0.2. */
Test(fit, the_search_lists_both_maxima_and_a_profile_finds_the_higher)
{
    const char *const header[] = {"x", "observed"};
    emd_column columns[] = {{"x", .values = (double[]){1, 0}},
                            {"observed", .values = (double[]){1, -0.1}}};
    const emd_table data = {.rows = 2, .width = 2, .columns = columns};
    emd_error failure;
    emd_model *model = emd_model_parse("m = a^2*x + a*(1 - x)",
                                       &(emd_model_setup){2, header, .scale = "1"}, &failure);
    cr_assert(model);
    emd_fit fit;
    cr_assert(emd_model_fit(model, &data, &fit, &failure) == 0);
    cr_assert(fit.optimum_count == 2);
    cr_assert(fabs(fit.optima[0] + 0.752618572) < 1e-6);
    cr_assert(fabs(fit.optima[1] - 0.650487994) < 1e-6);
    emd_fit_free(&fit);

    emd_interval interval;
    cr_assert(emd_model_fit_from(model, &data, (double[]){0.6}, &fit, &failure) == 0);
    cr_assert(fit.parameters[0] > 0);
    cr_assert(emd_profile_intervals(model, &data, &fit, 0.95, &interval, NULL, &failure) == 0);
    cr_assert(fabs(fit.parameters[0] + 0.752618572) < 1e-6);
    emd_fit_free(&fit);
    emd_model_free(model);
}

static double rms_error(emd_radiation_law law, double temperature, const sample *s)
{
    double radiance[ROWS], sum = 0;
    emd_blackbody_radiance(law, temperature, ROWS, s->x, radiance);
    for (size_t i = 0; i < ROWS; i++)
        sum += pow(s->y[i] - radiance[i], 2);
    return sqrt(sum / ROWS);
}

Test(laws, no_temperature_on_a_grid_fits_better)
{
    for (uint64_t trial = 0; trial < 200; trial++) {
        emd_stream stream;
        const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", trial);
        emd_blackbody body = {.law = trial / 2 % 2};
        body.temperature = gsl_ran_flat(rng, 1000, 5000);
        body.shortest = 10 * pow(50, gsl_rng_uniform(rng));
        body.longest = body.shortest + gsl_ran_flat(rng, 5, 500);
        body.scale = exp2(gsl_ran_flat(rng, 13, 20));
        body.bias = gsl_ran_gaussian(rng, 1e-4);
        sample s;
        assert_ok(emd_blackbody_observe(&body, ROWS, rng, s.x, s.y, &err));
        const emd_radiation_law law = trial % 2;
        double temperature, sigma;
        assert_ok(emd_radiation_fit(law, ROWS, s.x, s.y, &temperature, &sigma, &err));
        assert_near(rms_error(law, temperature, &s), sigma, 1e-9 * sigma);
        for (int step = -20; step < 100; step++)
            cr_assert(rms_error(law, pow(10, step / 10.0), &s) > sigma * (1 - 1e-6), "trial %d",
                      (int)trial);
    }
}
