/* Differential equations beside their closed forms. Those are formulas, whose values and slopes
 * tests/unit/formula.c checks. */
#include "check.h"

#include "core/text.h"
#include "model/likelihood.h"

#include <emd/formula.h>

enum { ROWS = 12, MOST_PARAMETERS = 8 };
static emd_error err;

/* Two groups, out of order and with a time repeated. u is 2 before t = 1.5, and 0 from then on. */
static const double times[ROWS] = {4, 0.25, 1.5, 0, 9, 1.5, 0.5, 1.5, 3, 20, 0.001, 7};
static const double groups[ROWS] = {0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1};
static const double doses[ROWS] = {3, 3, 3, 3, 3, 3, 5, 5, 5, 5, 5, 5};
static const double inputs[ROWS] = {0, 2, 0, 2, 0, 0, 2, 0, 0, 0, 2, 0};
static const char *const labels[] = {"p", "q"}, *const names[] = {"t", "g", "dose", "u"};
static const emd_column columns[] = {{"t", .values = times},
                                     {"g", groups, 2, labels},
                                     {"dose", .values = doses},
                                     {"u", .values = inputs}};
static const emd_table table = {.rows = ROWS, .width = 4, .columns = columns};

static emd_model *parse(const char *text)
{
    static const emd_constant fixed = {"held[p]", 0.3};
    const emd_model_setup setup = {4, names, 1, &fixed, .group = "g"};
    emd_model *model = emd_model_parse(text, &setup, &err);
    cr_assert(model, "%s", err.message);
    assert_ok(emd_model_find_levels(model, &table, &setup, &err));
    return model;
}

/* A parameter's value follows from its name, so that two models need not list them alike. */
static double value_of(const char *name)
{
    const double level_factor = strstr(name, "[q]") || strstr(name, "[2]") ? 1.5 : 1;
    return level_factor * (name[0] == 'a' ? 1.3 : name[0] == 'b' ? 0.2 : 0.7);
}

typedef struct {
    double predicted[ROWS], scales[ROWS];
    double slopes[MOST_PARAMETERS][2][ROWS]; /* of the prediction, and of the scale */
} linearised;

static linearised linearise(const emd_model *model, selection part)
{
    linearised result = {0};
    double parameters[MOST_PARAMETERS];
    for (size_t j = 0; j < model->parameter_count; j++)
        parameters[j] = value_of(model->parameters[j].name);
    emd_likelihood *l = likelihood_open(model, part, FOR_BANDS, 1, &err);
    cr_assert(l, "%s", err.message);
    const emd_block run = likelihood_begin(l, 0, parameters, true, 0, part.count);
    const linear_block block = likelihood_linearise(l, &run, 0, 0);
    for (const emd_slopes *c = block.columns; c < block.columns + block.column_count; c++)
        for (size_t i = 0; i < part.count; i++) {
            const size_t j = c->parameter + (c->levels ? c->levels[i] : 0);
            result.slopes[j][0][i] += c->of_prediction ? c->of_prediction[i] : 0;
            result.slopes[j][1][i] += c->of_scale ? c->of_scale[i] : 0;
        }
    emd_likelihood_free(l);
    assert_ok(predict_selection(model, parameters, part, result.predicted, result.scales, 0, &err));
    return result;
}

static void assert_close(const double *actual, const double *expected, size_t n, double tolerance)
{
    double largest = 0;
    for (size_t i = 0; i < n; i++)
        largest = fmax(largest, fabs(expected[i]));
    for (size_t i = 0; i < n; i++)
        assert_near(actual[i], expected[i], tolerance * largest);
}

static void assert_solves_in(selection part, const char *equations, const char *closed_form)
{
    emd_model *solved = parse(equations), *exact = parse(closed_form);
    const linearised found = linearise(solved, part), wanted = linearise(exact, part);
    assert_close(found.predicted, wanted.predicted, part.count, 1e-7);
    assert_close(found.scales, wanted.scales, part.count, 1e-7);
    cr_assert_eq(solved->parameter_count, exact->parameter_count);
    for (size_t j = 0; j < solved->parameter_count; j++) {
        const emd_parameter *twin = emd_model_parameter(exact, solved->parameters[j].name);
        cr_assert(twin);
        for (size_t k = 0; k < 2; k++)
            assert_close(found.slopes[j][k], wanted.slopes[twin - exact->parameters][k], part.count,
                         1e-6);
    }
    emd_model_free(solved);
    emd_model_free(exact);
}

static void assert_solves(const char *equations, const char *closed_form)
{
    assert_solves_in(all_rows(&table), equations, closed_form);
}

Test(ode, logistic_growth_with_a_fitted_start_and_a_scale_that_follows_it)
{
    assert_solves("m = c*N; dN/dt = a*N*(1 - N/c); N(0) = b; scale = s*N",
                  "m = c*N; N = c/(1 + (c/b - 1)*exp(-a*t)); scale = s*N");
}

Test(ode, an_oscillator_from_an_earlier_start)
{
    assert_solves("m = x; dx/dt = v; dv/dt = -a^2*x; x(-2) = b; v(-2) = 0", "m = b*cos(a*(t + 2))");
}

Test(ode, accuracy_does_not_depend_on_the_units)
{
    assert_solves("m = C; dC/dt = -a*C; dN/dt = 0; C(0) = 1e-9*b; N(0) = 1e6",
                  "m = 1e-9*b*exp(-a*t)");
}

Test(ode, each_group_has_its_own_dose_and_levels)
{
    assert_solves("m = C; dA/dt = -a[g]*A; dC/dt = a[g]*A - held[g]*C; A(0) = dose; C(0) = 0",
                  "m = dose*a[g]/(a[g] - held[g])*(exp(-held[g]*t) - exp(-a[g]*t))");
    assert_solves("m = y; dy/dt = -a*(g == \"q\")*y; y(0) = b[g]",
                  "m = b[g]*exp(-a*(g == \"q\")*t)");
}

static const char *const infusion = "m = a*2/b*(1 - exp(-b*min(t, 1.5)))*exp(-b*max(t - 1.5, 0))";

Test(ode, an_input_holds_until_the_next_row_even_if_that_is_left_out)
{
    const char *equations = "m = y; dy/dt = a*u - b*y; y(0) = 0";
    assert_solves(equations, infusion);
    assert_solves_in((selection){&table, 4, (size_t[]){9, 0, 4, 0}}, equations, infusion);
}

Test(ode, a_factor_may_change_level_on_the_way)
{
    emd_model *model = parse("m = y; dy/dt = a[u]; y(0) = 0");
    const linearised found = linearise(model, all_rows(&table));
    for (size_t i = 0; i < ROWS; i++) {
        assert_near(found.slopes[0][0][i], fmax(times[i] - 1.5, 0), 1e-12);
        assert_near(found.slopes[1][0][i], fmin(times[i], 1.5), 1e-12);
    }
    emd_model_free(model);
}

Test(ode, short_pulses_between_rows_are_not_missed)
{
    assert_solves("m = y; dy/dt = a*(t > 5)*(t <= 5.001); y(0) = 0", "m = a*0.001*(t > 5)");
    assert_solves("m = y; dy/dt = a*(mod(t, 5) > 4.9); y(0) = 0", "m = a*0.1*floor(t/5)");
}

/* The last state begins as t^19, and so does all that b moves. */
Test(ode, a_long_chain_of_compartments)
{
    char text[1024] = "m = x20; dx1/dt = -a*x1; x1(0) = 1; dx20/dt = b*x19 - a*x20; x20(0) = 0";
    for (int i = 2; i < 20; i++)
        append_text(text, sizeof text, "; dx%d/dt = a*(x%d - x%d); x%d(0) = 0", i, i - 1, i, i);
    assert_solves(text, "m = b*t*(a*t)^18*exp(-a*t - lgamma(20))");
}

/* An explicit method would need 10^8 steps. */
Test(ode, stiff_systems_need_no_declaration)
{
    assert_solves("m = C; k = 3e7; dA/dt = -k*A; dC/dt = k*A - b*C*c; A(0) = a; C(0) = 0",
                  "m = a*k/(k - b*c)*(exp(-b*c*t) - exp(-k*t)); k = 3e7");
}

/* Prothero and Robinson's kind: the solution is pulled hard to a curve, here by a cubic too. */
Test(ode, a_stiff_system_that_is_nonlinear_and_forced)
{
    assert_solves("m = y; e = y - f; f = b*cos(a*t) + c; dy/dt = -1e6*(e + e^3) - a*b*sin(a*t);"
                  "y(0) = b + c",
                  "m = b*cos(a*t) + c");
}

static void assert_given_up(const char *text, double last_defined)
{
    emd_model *model = parse(text);
    double predicted[ROWS];
    assert_ok(emd_model_predict(model, (double[]){1}, &table, predicted, NULL, &err));
    for (size_t i = 0; i < ROWS; i++)
        cr_assert_eq(isfinite(predicted[i]) != 0, times[i] <= last_defined, "%s at %g", text,
                     times[i]);
    cr_assert_eq(emd_model_failed_solutions(model), 2);
    emd_model_free(model);
}

Test(ode, a_solution_that_fails_is_undefined_from_there_and_is_counted)
{
    assert_given_up("m = y; dy/dt = y^2; y(0) = 0.5", 1.5);
    assert_given_up("m = y; dy/dt = sqrt(1 - t); y(0) = 0", 0.5);
    assert_given_up("m = x; dx/dt = v; dv/dt = -1e18*x; x(0) = 1; v(0) = 0", 0);
}
