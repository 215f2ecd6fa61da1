/* Held-out predictions against fits, from no starting values, to the other rows. */
#include "check.h"
#include "core/memory.h"
#include "xy_table.h"

#include <emd/fit.h>
#include <emd/formula.h>
#include <emd/held_out.h>
#include <emd/random.h>
#include <gsl/gsl_randist.h>

enum { MOST_ROWS = 3000, ROWS_CHECKED = 6 };

static emd_error err;

typedef struct {
    size_t count;
    double x[MOST_ROWS], y[MOST_ROWS], groups[MOST_ROWS];
} sample;

typedef struct {
    const char *formula;
    emd_loss loss;
    double truth[3];
} example;

static const example examples[] = {
    {"m = a + b*x", {EMD_STUDENT, 4}, {10, 2, 0.5}},
    {"m = a + b*x", {EMD_CAUCHY, 0}, {10, 2, 0.5}},
    {"m = a + b*x", {EMD_LAPLACE, 0}, {10, 2, 0.5}},
    {"m = a*x/(k + x)", {EMD_GAUSSIAN, 0}, {10, 3, 0.3}},
    {"m = a*exp(b*x)", {EMD_GAUSSIAN, 0}, {1, 0.1, 0.3}},
    {"m = a + b*x; scale = sigma*prediction", {EMD_GAUSSIAN, 0}, {10, 2, 0.05}},
};

static emd_model *model_of(const example *e)
{
    static const char *const names[] = {"x"};
    emd_model *model =
        emd_model_parse(e->formula, &(emd_model_setup){1, names, .loss = e->loss}, &err);
    cr_assert(model, "%s", err.message);
    return model;
}

/* Row 0 lies far out along x, and rows 0, 1 and every 16th are outliers. */
static void simulate(const emd_model *model, const double *truth, size_t count, size_t groups,
                     sample *s)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", count);
    s->count = count;
    for (size_t i = 0; i < count; i++) {
        s->x[i] = i == 0 ? 25 : gsl_ran_flat(rng, 0.5, 10);
        s->groups[i] = groups ? -0.5 * (double)(i % groups) : (double)i;
    }
    double scales[MOST_ROWS];
    const emd_table data = XY_TABLE(count, s->x, NULL);
    assert_ok(emd_model_predict(model, truth, &data, s->y, scales, &err));
    for (size_t i = 0; i < count; i++)
        s->y[i] += scales[i] * (gsl_ran_gaussian(rng, 1) + (i < 2 || i % 16 == 0 ? 6 : 0));
}

/* The largest error in the first few rows, in units of the noise. */
static double largest_error(const example *e, size_t count, size_t groups,
                            emd_held_out_report *report)
{
    static sample all, others;
    emd_model *model = model_of(e);
    simulate(model, e->truth, count, groups, &all);
    const emd_table data = XY_TABLE(count, all.x, all.y);
    emd_fit fit;
    double held_out[MOST_ROWS], largest = 0;
    assert_ok(emd_model_fit(model, &data, &fit, &err));
    assert_ok(emd_model_predict_held_out(model, fit.parameters, &data, groups ? all.groups : NULL,
                                         held_out, report, &err));
    for (size_t row = 0; row < ROWS_CHECKED; row++) {
        others.count = 0;
        for (size_t i = 0; i < count; i++)
            if (all.groups[i] != all.groups[row]) {
                others.x[others.count] = all.x[i];
                others.y[others.count++] = all.y[i];
            }
        const emd_table training = XY_TABLE(others.count, others.x, others.y);
        const emd_table test = XY_TABLE(1, all.x + row, NULL);
        double expected, scale;
        emd_fit_free(&fit);
        assert_ok(emd_model_fit(model, &training, &fit, &err));
        assert_ok(emd_model_predict(model, fit.parameters, &test, &expected, &scale, &err));
        cr_assert(isfinite(held_out[row]));
        largest = fmax(largest, fabs(held_out[row] - expected) / scale);
    }
    emd_fit_free(&fit);
    emd_model_free(model);
    return largest;
}

Test(held_out, linear_least_squares_is_exact_without_refits)
{
    const example linear[] = {{"m = a + b*x", {EMD_GAUSSIAN, 0}, {10, 2, 0.5}},
                              {"m = a + b*x; scale = x", {EMD_SQUARED, 0}, {10, 2}},
                              {"m = a + b*x; scale = sigma*x", {EMD_GAUSSIAN, 0}, {10, 2, 0.1}}};
    for (size_t i = 0; i < COUNT_OF(linear); i++)
        for (size_t groups = 0; groups <= 2; groups += 2) {
            emd_held_out_report report;
            assert_near(largest_error(&linear[i], groups ? 600 : 20, groups, &report), 0, 1e-7);
            cr_assert(report.refits == 0);
        }
}

Test(held_out, small_tables_match_true_refits)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        for (size_t groups = 0; groups <= 7; groups += 7) {
            emd_held_out_report report;
            assert_near(largest_error(&examples[i], 30, groups, &report), 0, 1e-4);
        }
}

/* A step of up to 0.06 is taken here. Under the robust laws it rests on the expected information,
 * which these outliers put off by a tenth or more. */
Test(held_out, large_tables_come_close_with_few_refits)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        for (size_t groups = 0; groups <= 300; groups += 300) {
            emd_held_out_report report;
            const double tolerance = examples[i].loss.kind == EMD_GAUSSIAN ? 0.001 : 0.01;
            assert_near(largest_error(&examples[i], MOST_ROWS, groups, &report), 0, tolerance);
            cr_assert(report.refits <= 10, "%zu: %zu refits", i, report.refits);
        }
}

Test(held_out, a_scale_given_too_small_does_not_cause_refits)
{
    static sample s;
    emd_model *truth = model_of(&examples[3]);
    simulate(truth, examples[3].truth, MOST_ROWS, 300, &s);
    emd_model_free(truth);
    emd_model *model = model_of(&(example){.formula = "m = a*x/(k + x); scale = 0.0001"});
    const emd_table data = XY_TABLE(MOST_ROWS, s.x, s.y);
    emd_fit fit;
    assert_ok(emd_model_fit(model, &data, &fit, &err));
    for (int grouped = 0; grouped <= 1; grouped++) {
        emd_held_out_report report;
        double held_out[MOST_ROWS];
        assert_ok(emd_model_predict_held_out(model, fit.parameters, &data,
                                             grouped ? s.groups : NULL, held_out, &report, &err));
        cr_assert(report.refits <= 10, "%zu refits", report.refits);
    }
    emd_fit_free(&fit);
    emd_model_free(model);
}

Test(held_out, a_row_at_extreme_leverage_is_still_predicted)
{
    const double x[] = {0, 1, 2, 1e7}, y[] = {1, 3, 2, 0};
    const emd_table data = XY_TABLE(4, x, y);
    emd_model *model = model_of(&(example){.formula = "m = a + b*x"});
    emd_fit fit;
    emd_held_out_report report;
    double held_out[4];
    assert_ok(emd_model_fit(model, &data, &fit, &err));
    assert_ok(
        emd_model_predict_held_out(model, fit.parameters, &data, NULL, held_out, &report, &err));
    assert_near(held_out[3], 1.5 + 0.5 * 1e7, 1e-3);
    emd_fit_free(&fit);
    emd_model_free(model);
}
