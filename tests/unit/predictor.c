/* Predictors and a law of the caller's own, through the public headers alone. */
#include "check.h"
#include "xy_table.h"

#include <emd/fit.h>
#include <emd/formula.h>
#include <emd/held_out.h>
#include <emd/random.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 600, LEVELS = 200 };

static emd_error err;
static double x[ROWS], y[ROWS];

/* A decay with noise of 5%. */
static void simulate(void)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", 0);
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = gsl_ran_flat(rng, 0, 10);
        y[i] = 7 * exp(-0.3 * x[i]) * (1 + gsl_ran_gaussian(rng, 0.05));
    }
}

TestSuite(predictor, .init = simulate);

/* A model of "observed" from "x", whose last parameter has that role. */
static emd_model *model_of(const emd_predictor *predictor, size_t parameters, emd_role last)
{
    emd_model *model = emd_model_new("own", predictor, NULL, (emd_loss){EMD_GAUSSIAN, 0}, &err);
    cr_assert(model, "%s", err.message);
    assert_ok(emd_model_add_input(model, "x", &err));
    assert_ok(emd_model_add_output(model, "observed", &err));
    for (size_t j = 0; j < parameters; j++) {
        char name[32];
        snprintf(name, sizeof name, "p%zu", j);
        const emd_role role = j + 1 < parameters ? EMD_NONLINEAR : last;
        cr_assert(emd_model_add_parameter(model, name, role, &err));
    }
    return model;
}

static emd_law_rows predict_line(void *workspace, const emd_block *block)
{
    (void)workspace;
    const double *at = block->inputs[0] + block->first, *p = block->parameters;
    for (size_t i = 0; i < block->count; i++)
        block->room[i] = p[0] + p[1] * at[i];
    return (emd_law_rows){.predicted = block->room, .scale = p[2]};
}

static const emd_predictor line = {.predict = predict_line};

Test(predictor, without_a_jacobian_a_line_matches_gsl)
{
    emd_model *model = model_of(&line, 3, EMD_SCALE);
    emd_fit fit;
    assert_ok(emd_model_fit(model, &XY_TABLE(ROWS, x, y), &fit, &err));
    double a, b, aa, ab, bb, squares;
    gsl_fit_linear(x, 1, y, 1, ROWS, &a, &b, &aa, &ab, &bb, &squares);
    assert_near(fit.parameters[0], a, 1e-8);
    assert_near(fit.parameters[1], b, 1e-8);
    assert_near(fit.parameters[2], sqrt(squares / ROWS), 1e-8);
    assert_near(fit.errors[0], sqrt(aa), 1e-8);
    assert_near(fit.errors[1], sqrt(bb), 1e-8);
    emd_fit_free(&fit);

    const double same[] = {3, 3, 3, 3, 3};
    assert_fails(emd_model_fit(model, &XY_TABLE(5, same, y), &fit, &err), "do not determine");
    emd_fit_free(&fit);
    emd_model_free(model);
}

Test(predictor, the_likelihood_is_zero_beyond_a_bound)
{
    emd_model *model = model_of(&line, 3, EMD_SCALE);
    model->parameters[1].high = 0;
    const emd_table data = XY_TABLE(ROWS, x, y);
    emd_likelihood *likelihood = emd_likelihood_new(model, &data, 1, &err);
    cr_assert(isfinite(emd_likelihood_total(likelihood, 0, (double[]){1, 0, 1})));
    cr_assert(emd_likelihood_total(likelihood, 0, (double[]){1, 1e-9, 1}) == -INFINITY);
    emd_likelihood_free(likelihood);
    emd_model_free(model);
}

static emd_law_rows predict_decay(void *workspace, const emd_block *block)
{
    (void)workspace;
    const double *at = block->inputs[0] + block->first, *p = block->parameters;
    double *values = block->room, *scales = block->room + EMD_BLOCK_ROWS;
    for (size_t i = 0; i < block->count; i++) {
        values[i] = p[0] * exp(-p[1] * at[i]);
        scales[i] = p[2] * values[i];
    }
    return (emd_law_rows){.predicted = values, .scales = scales};
}

Test(predictor, differences_match_the_exact_slopes_of_a_formula)
{
    static const emd_predictor decay = {.predict = predict_decay};
    const emd_model_setup setup = {.column_count = 1, .columns = (const char *[]){"x"}};
    emd_model *models[] = {
        model_of(&decay, 3, EMD_SCALE_FACTOR),
        emd_model_parse("m = a*exp(-k*x); scale = sigma*prediction", &setup, &err)};
    models[0]->scale_varies = true;
    models[0]->parameters[0].also_moves_scale = models[0]->parameters[1].also_moves_scale = true;
    const emd_table data = XY_TABLE(ROWS, x, y);
    emd_fit fits[2];
    double held_out[2][ROWS];
    for (size_t m = 0; m < 2; m++) {
        emd_held_out_report report;
        assert_ok(emd_model_fit(models[m], &data, &fits[m], &err));
        assert_ok(emd_model_predict_held_out(models[m], fits[m].parameters, &data, NULL,
                                             held_out[m], &report, &err));
    }
    for (size_t j = 0; j < 3; j++) {
        assert_near(fits[0].parameters[j], fits[1].parameters[j], 1e-8);
        assert_near(fits[0].errors[j], fits[1].errors[j], 1e-8);
    }
    for (size_t i = 0; i < ROWS; i++)
        assert_near(held_out[0][i], held_out[1][i], 1e-7);
    for (size_t m = 0; m < 2; m++) {
        emd_fit_free(&fits[m]);
        emd_model_free(models[m]);
    }
}

/* A mean for each level of x. */
typedef struct {
    uint32_t levels[EMD_BLOCK_ROWS];
    double ones[EMD_BLOCK_ROWS];
    emd_slopes columns[2];
} factor_space;

static void *open_factor(const void *definition, const emd_predictor_setup *setup, emd_error *e)
{
    (void)definition;
    (void)e;
    return calloc(setup->threads, sizeof(factor_space));
}

static emd_law_rows predict_factor(void *workspace, const emd_block *block)
{
    factor_space *space = (factor_space *)workspace + block->thread;
    for (size_t i = 0; i < block->count; i++) {
        space->levels[i] = (uint32_t)block->inputs[0][block->first + i];
        space->ones[i] = 1;
        block->room[i] = block->parameters[space->levels[i]];
    }
    return (emd_law_rows){.predicted = block->room, .scale = block->parameters[LEVELS]};
}

static size_t factor_slopes(void *workspace, const emd_block *block, const emd_slopes **columns)
{
    factor_space *space = (factor_space *)workspace + block->thread;
    space->columns[0] = (emd_slopes){0, space->levels, .of_prediction = space->ones};
    space->columns[1] = (emd_slopes){LEVELS, .of_scale = space->ones};
    *columns = space->columns;
    return 2;
}

Test(predictor, one_column_of_slopes_serves_two_hundred_levels)
{
    static const emd_predictor factor = {
        .open = open_factor, .close = free, .predict = predict_factor, .jacobian = factor_slopes};
    emd_model *model = model_of(&factor, LEVELS + 1, EMD_SCALE);
    for (size_t i = 0; i < ROWS; i++) {
        x[i] = (double)(i % LEVELS);
        model->parameters[i % LEVELS].role = EMD_LINEAR;
    }
    const emd_table data = XY_TABLE(ROWS, x, y);
    emd_fit fit;
    emd_held_out_report report;
    double held_out[ROWS];
    assert_ok(emd_model_fit(model, &data, &fit, &err));
    assert_ok(
        emd_model_predict_held_out(model, fit.parameters, &data, NULL, held_out, &report, &err));
    for (size_t j = 0; j < LEVELS; j++) {
        assert_near(fit.parameters[j], gsl_stats_mean(y + j, LEVELS, 3), 1e-12);
        assert_near(held_out[j], gsl_stats_mean(y + j + LEVELS, LEVELS, 2), 1e-12);
    }
    emd_fit_free(&fit);
    emd_model_free(model);
}

/* Two outputs, each a rate times the running total of x over all of the table's rows. Like the
 * solution of a differential equation, that is found in one sweep, and does not skip a row that
 * is held out. */
typedef struct {
    const emd_predictor_setup *setup;
    double solutions[][2][ROWS]; /* for each thread */
} sweep_space;

static void *open_sweep(const void *definition, const emd_predictor_setup *setup, emd_error *e)
{
    (void)definition;
    (void)e;
    sweep_space *space = malloc(sizeof *space + setup->threads * sizeof *space->solutions);
    if (space)
        space->setup = setup;
    return space;
}

static void solve(void *workspace, const emd_block *run)
{
    sweep_space *space = workspace;
    const double *steps = emd_table_column(space->setup->table, "x")->values;
    double total = 0;
    for (size_t i = 0; i < space->setup->table->rows; i++) {
        total += steps[i];
        for (size_t output = 0; output < 2; output++)
            space->solutions[run->thread][output][i] = run->parameters[output] * total;
    }
}

static emd_law_rows look_up(void *workspace, const emd_block *block)
{
    const sweep_space *space = workspace;
    const size_t *rows = space->setup->rows;
    for (size_t i = 0, at = block->first; i < block->count; i++, at++)
        block->room[i] = space->solutions[block->thread][block->output][rows ? rows[at] : at];
    return (emd_law_rows){.predicted = block->room, .scale = block->parameters[2 + block->output]};
}

/* The least-squares slope through the origin, from the rows that are not in that group. */
static double slope_without(size_t n, const double *u, const double *v, const double *groups,
                            double group)
{
    double uv = 0, uu = 0;
    for (size_t i = 0; i < n; i++)
        if (groups[i] != group) {
            uv += u[i] * v[i];
            uu += u[i] * u[i];
        }
    return uv / uu;
}

Test(predictor, two_outputs_are_solved_for_all_rows_at_once)
{
    enum { N = 300 };
    static const emd_predictor sweep = {
        .open = open_sweep, .close = free, .begin = solve, .predict = look_up};
    emd_model *model = model_of(&sweep, 4, EMD_SCALE_SHAPE);
    model->parameters[2].role = EMD_SCALE_SHAPE;
    assert_ok(emd_model_add_output(model, "second", &err));
    double totals[N], outputs[2][N], labels[2][N], held_out[2 * N];
    for (size_t i = 0; i < N; i++) {
        totals[i] = x[i] + (i > 0 ? totals[i - 1] : 0);
        outputs[0][i] = 2 * totals[i] + y[i];
        outputs[1][i] = -totals[i] + 10 * y[N + i];
        labels[0][i] = (double)i;
        labels[1][i] = (double)(i % 3);
    }
    const emd_column columns[] = {
        {"second", .values = outputs[1]}, {"x", .values = x}, {"observed", .values = outputs[0]}};
    const emd_table data = {.rows = N, .width = 3, .columns = columns};
    emd_fit fit;
    assert_ok(emd_model_fit(model, &data, &fit, &err));
    for (size_t k = 0; k < 2; k++) {
        double slope, variance, squares;
        gsl_fit_mul(totals, 1, outputs[k], 1, N, &slope, &variance, &squares);
        assert_near(fit.parameters[k], slope, 1e-9);
        assert_near(fit.parameters[2 + k], sqrt(squares / N), 1e-6);
    }
    for (size_t grouped = 0; grouped < 2; grouped++) {
        const double *groups = labels[grouped];
        emd_held_out_report report;
        assert_ok(emd_model_predict_held_out(model, fit.parameters, &data, grouped ? groups : NULL,
                                             held_out, &report, &err));
        for (size_t k = 0; k < 2; k++)
            for (size_t i = 0; i < N; i++)
                assert_near(held_out[k * N + i],
                            totals[i] * slope_without(N, totals, outputs[k], groups, groups[i]),
                            1e-6);
    }
    emd_fit_free(&fit);
    emd_model_free(model);
}

/* As much of Poisson's law as a fit needs. It has no scale. */
static double poisson_loss(const emd_law *law, const emd_law_rows *rows)
{
    (void)law;
    double loss = 0;
    for (size_t i = 0; i < rows->count; i++)
        loss += rows->predicted[i] - rows->observed[i] * log(rows->predicted[i]) +
                lgamma(rows->observed[i] + 1);
    return loss;
}

static void poisson_score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                          double *for_scale)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++) {
        for_prediction[i] = rows->observed[i] / rows->predicted[i] - 1;
        for_scale[i] = 0;
    }
}

static void poisson_weights(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                            double *for_scale)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++) {
        for_prediction[i] = 1 / sqrt(rows->predicted[i]);
        for_scale[i] = 0;
    }
}

Test(predictor, a_law_needs_no_scale)
{
    static const emd_law_type poisson = {.name = "poisson",
                                         .total_loss = poisson_loss,
                                         .score = poisson_score,
                                         .root_information = poisson_weights,
                                         .root_curvature = poisson_weights};
    const emd_model_setup setup = {
        .column_count = 1, .columns = (const char *[]){"x"}, .scale = "1"};
    emd_model *model = emd_model_parse("m = rate*x", &setup, &err);
    model->law = (emd_law){.type = &poisson};
    const double exposures[] = {1, 2, 3, 4}, counts[] = {0, 9, 5, 11};
    emd_fit fit;
    assert_ok(emd_model_fit(model, &XY_TABLE(4, exposures, counts), &fit, &err));
    assert_near(fit.parameters[0], 25.0 / 10, 1e-9);
    assert_near(fit.errors[0], sqrt(25.0) / 10, 1e-9);
    emd_fit_free(&fit);
    emd_model_free(model);
}
