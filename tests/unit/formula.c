/* Tests, choices and factors in formulas. The functions' values are libm's and GSL's. */
#include "check.h"
#include "core/memory.h"
#include "model/graph.h"
#include "model/likelihood.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_psi.h>

enum { ROWS = 4 };

static const double x[ROWS] = {-1.5, 0, 0.5, 2}, site[ROWS] = {0, 1, 2, 0};
static const emd_column columns[] = {
    {"x", .values = x},
    {"site", .values = site, .level_count = 3, .levels = (const char *const[]){"c", "a", "b"}},
    {"observed", .values = x}};
static const emd_table data = {.rows = ROWS, .width = 3, .columns = columns};
static emd_error err;

/* Compare the predictions, and their slopes by one parameter, with those expected. */
static void assert_rows(const char *text, const double *parameters, size_t parameter,
                        const double *values, const double *slopes)
{
    const emd_model_setup setup = {.column_count = 2,
                                   .columns = (const char *const[]){"x", "site"},
                                   .constant_count = 1,
                                   .constants = &(emd_constant){"held[a]", 7}};
    emd_model *model = emd_model_parse(text, &setup, &err);
    cr_assert(model, "%s", err.message);
    assert_ok(emd_model_find_levels(model, &data, &setup, &err));
    emd_likelihood *l = likelihood_open(model, all_rows(&data), FOR_SLOPES, 1, &err);
    const emd_block run = likelihood_begin(l, 0, parameters, true, 0, ROWS);
    const linear_block block = likelihood_linearise(l, &run, 0, 0);
    for (size_t i = 0; i < ROWS; i++) {
        double slope = 0;
        for (const emd_slopes *c = block.columns; c < block.columns + block.column_count; c++)
            if (c->of_prediction && c->parameter + (c->levels ? c->levels[i] : 0) == parameter)
                slope += c->of_prediction[i];
        assert_near(block.rows.predicted[i], values[i], 1e-13);
        assert_near(slope, slopes[i], 1e-13);
    }
    emd_likelihood_free(l);
    emd_model_free(model);
}

#define LIST(...) ((const double[]){__VA_ARGS__})

Test(formula, a_branch_not_taken_spoils_no_value_or_slope)
{
    const double *a = LIST(2, 1);
    assert_rows("m = if(x > 0, log(a*x), a)", a, 0, LIST(2, 2, 0, log(4)), LIST(1, 1, 0.5, 0.5));
    assert_rows("m = sqrt(if(x > 0, a*x, 0))", a, 0, LIST(0, 0, 1, 2), LIST(0, 0, 0.25, 0.5));
    assert_rows("m = if(x > 1, r, if(x > 0, 3*r, a)); r = sqrt(a*x)", a, 0, LIST(2, 2, 3, 2),
                LIST(1, 1, 0.75, 0.5));
    assert_rows("m = if(x <= 0, 1, if(log(x) > 0, a/x, a))", a, 0, LIST(1, 1, 2, 1),
                LIST(0, 0, 1, 0.5));
}

Test(formula, floor_mod_and_equality)
{
    const double *a = LIST(2, 1);
    assert_rows("m = mod(x, a)", a, 0, LIST(0.5, 0, 0.5, 0), LIST(1, 0, 0, -1));
    assert_rows("m = a*floor(x)", a, 0, LIST(-4, 0, 0, 4), LIST(-2, 0, 0, 2));
    assert_rows("m = a*(x == 0) + (x != 2) + 4*(\"c\" == site)", a, 0, LIST(5, 3, 1, 4),
                LIST(0, 1, 0, 0));
}

Test(formula, links_and_lgamma_have_exact_slopes)
{
    double values[3][ROWS], slopes[3][ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        const double z = 0.25 + x[i];
        values[0][i] = 1 / (1 + exp(-z));
        slopes[0][i] = 1 / (2 + 2 * cosh(z));
        values[1][i] = gsl_cdf_ugaussian_P(z);
        slopes[1][i] = exp(-z * z / 2) / sqrt(2 * M_PI);
        values[2][i] = lgamma(z);
        slopes[2][i] = gsl_sf_psi(z);
    }
    assert_rows("m = logistic(a + x)", LIST(0.25, 1), 0, values[0], slopes[0]);
    assert_rows("m = normcdf(a + x)", LIST(0.25, 1), 0, values[1], slopes[1]);
    assert_rows("m = lgamma(a + x)", LIST(0.25, 1), 0, values[2], slopes[2]);
}

Test(formula, lgamma_holds_at_every_size)
{
    for (int i = -2000; i <= 2000; i++) {
        const double z = pow(1.03, i);
        double value;
        operation_apply(OP_LGAMMA, 1, &z, &z, &value);
        assert_near(value, lgamma(z), 3e-14 * fmax(1, fabs(value)));
        operation_apply(OP_DIGAMMA, 1, &z, &z, &value);
        assert_near(value, gsl_sf_psi(z), 3e-14 * fmax(1, fabs(value)));
    }
}

Test(formula, a_level_has_slopes_in_its_own_rows)
{
    /* The parameters are in the order a, b, c. */
    assert_rows("m = k[site]*x", LIST(1, 2, 3, 1), 2, LIST(-4.5, 0, 1, 6), LIST(-1.5, 0, 0, 2));
    assert_rows("m = held[site]", LIST(2, 3, 1), 0, LIST(3, 7, 2, 3), LIST(0, 0, 1, 0));
}
