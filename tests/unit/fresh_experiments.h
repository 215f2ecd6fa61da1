/* How often a calibrated c calls the wrong model, in experiments that owe nothing to the
 * calibration's design: the noise is the true one, and the true risks come from formulas.
 *
 * The models are level - wave and level + wave. The truth is level + t wave, with t = -1 for the
 * data that are calibrated on, and within four standard errors of 0 in the fresh experiments. */
#ifndef TESTS_FRESH_EXPERIMENTS_H
#define TESTS_FRESH_EXPERIMENTS_H

#include <emd/compare.h>
#include <emd/random.h>
#include <emd/self_calibration.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

typedef enum { WHITE, CORRELATED, HEAVY_TAILED, COUNTS, ZERO_OR_ONE, NOISE_KINDS } noise_kind;

static const struct {
    emd_loss_kind loss;
    double level, sd;
} noises[NOISE_KINDS] = {{EMD_GAUSSIAN, 0, 1},
                         {EMD_GAUSSIAN, 0, 1},
                         {EMD_GAUSSIAN, 0, 1},
                         {EMD_POISSON, 4, 2},
                         {EMD_BINOMIAL, 0.4, 0.49}};

static const double wave_size = 0.3; /* its root mean square, in standard deviations of the noise */
static const double lag_correlation = 0.7;

enum { WAVE_CYCLES = 2, FRESH_SYNTHETIC = 4096 };

static double true_mean(noise_kind kind, size_t n, size_t i, double t)
{
    const double wave = M_SQRT2 * sin(2 * M_PI * WAVE_CYCLES * ((double)i + 0.5) / (double)n);
    const double mean = noises[kind].level + t * wave_size * noises[kind].sd * wave;
    return kind < COUNTS ? mean : fmin(fmax(mean, 0.02), kind == COUNTS ? INFINITY : 0.98);
}

static void draw_data(noise_kind kind, size_t n, double t, const gsl_rng *rng, double *y)
{
    const double r = kind == CORRELATED ? lag_correlation : 0;
    double noise = gsl_ran_ugaussian(rng);
    for (size_t i = 0; i < n; i++) {
        const double mean = true_mean(kind, n, i, t);
        if (kind == COUNTS) {
            y[i] = gsl_ran_poisson(rng, mean);
        } else if (kind == ZERO_OR_ONE) {
            y[i] = gsl_ran_bernoulli(rng, mean);
        } else if (kind == HEAVY_TAILED) {
            y[i] = mean + gsl_ran_tdist(rng, 3) / sqrt(3);
        } else {
            noise = r * noise + gsl_ran_gaussian_ziggurat(rng, sqrt(1 - r * r));
            y[i] = mean + noise;
        }
    }
}

/* But for a term that both models have. */
static double true_risk(noise_kind kind, const emd_prediction *model, double t)
{
    double sum = 0;
    for (size_t i = 0; i < model->count; i++) {
        const double mean = true_mean(kind, model->count, i, t), p = model->values[i];
        if (kind == COUNTS)
            sum += p - mean * log(p);
        else if (kind == ZERO_OR_ONE)
            sum -= mean * log(p) + (1 - mean) * log(1 - p);
        else
            sum += log(model->scale) + (1 + (mean - p) * (mean - p)) / 2 / pow(model->scale, 2);
    }
    return sum;
}

static double standard_error_of_t(noise_kind kind, size_t n)
{
    const double r = kind == CORRELATED ? lag_correlation : 0;
    const double power =
        (1 - r * r) / (1 - 2 * r * cos(2 * M_PI * WAVE_CYCLES / (double)n) + r * r);
    return sqrt(power / (double)n) / wave_size;
}

typedef struct {
    double c; /* the recommended one, or NaN */
    size_t experiments, calls, wrong;
} fresh_result;

/* `y` has room for the observations, and then for a model's synthetic losses. */
static int try_once(noise_kind kind, const emd_prediction_table *table, const double *synthetic,
                    uint64_t number, double *y, fresh_result *result, emd_error *err)
{
    const size_t n = table->rows;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, number, "fresh", "", kind);
    const double t = gsl_ran_flat(rng, -4, 4) * standard_error_of_t(kind, n);
    draw_data(kind, n, t, rng, y);
    emd_candidate pair[2] = {0};
    double risks[2], *losses = y + n, *expected = losses + n;
    int status = 0;
    for (size_t m = 0; status == 0 && m < 2; m++) {
        emd_prediction model = table->models[m].prediction;
        model.scale = NAN;
        status = emd_prediction_losses(&model, y, losses, err);
        risks[m] = true_risk(kind, &model, t);
        const double shift =
            kind < COUNTS ? log(model.scale / table->models[m].prediction.scale) : 0;
        for (size_t i = 0; i < FRESH_SYNTHETIC; i++)
            expected[i] = synthetic[m * FRESH_SYNTHETIC + i] + shift;
        if (status == 0)
            status = emd_candidate_from_facts(&pair[m], table->models[m].name, n, losses,
                                              FRESH_SYNTHETIC, expected,
                                              &(emd_loss_facts){.unit = 1}, NULL, err);
    }
    emd_comparison comparison = {0};
    if (status == 0)
        status = emd_compare(2, pair, &(emd_sampling){result->c, EMD_PATH_BLOCK, 0}, &comparison,
                             &(emd_context){.seed = number}, err);
    if (status == 0 && fabs(comparison.contests[1].b - 0.5) >= 0.45) {
        result->calls++;
        result->wrong += (comparison.contests[1].b > 0.5) != (risks[0] < risks[1]);
    }
    emd_comparison_free(&comparison);
    emd_candidate_free(&pair[0]);
    emd_candidate_free(&pair[1]);
    return status;
}

/* Calibrate on one set of n rows, and try the recommended c in `count` fresh experiments. */
static int try_calibration(noise_kind kind, size_t n, uint64_t seed,
                           const emd_self_calibration *settings, size_t count, fresh_result *result,
                           emd_error *err)
{
    double *room = calloc(4 * n + (size_t)3 * FRESH_SYNTHETIC, sizeof *room);
    double *synthetic = room + 2 * n, *y = synthetic + (size_t)2 * FRESH_SYNTHETIC;
    emd_prediction_table table = {.rows = n, .observed = y};
    emd_loss_table losses = {0};
    emd_panels panels = {0};
    emd_stream stream;
    int status = -1;
    if (!room)
        goto done;
    draw_data(kind, n, -1, emd_stream_start(&stream, seed, "data", "", kind), y);
    for (size_t m = 0; m < 2; m++) {
        emd_predicted_model *model = emd_prediction_table_add(&table, m ? "b" : "a", err);
        if (!model)
            goto done;
        for (size_t i = 0; i < n; i++)
            room[m * n + i] = true_mean(kind, n, i, m ? 1 : -1);
        model->prediction.values = room + m * n;
        model->prediction.loss.kind = noises[kind].loss;
    }
    if (emd_prediction_table_losses(&table, &(emd_synthesis){FRESH_SYNTHETIC, false}, &losses, NULL,
                                    err) ||
        emd_calibrate_predictions(&panels, &table, settings, &(emd_context){.seed = seed}, err))
        goto done;
    for (size_t i = 0; i < (size_t)2 * FRESH_SYNTHETIC; i++)
        synthetic[i] =
            losses.models[i / FRESH_SYNTHETIC].sets[EMD_SYNTHETIC].values[i % FRESH_SYNTHETIC];
    *result = (fresh_result){panels.advice.c, panels.panels->curves->count, 0, 0};
    status = 0;
    for (size_t i = 0; status == 0 && !isnan(result->c) && i < count; i++)
        status = try_once(kind, &table, synthetic, seed * count + i, y, result, err);
done:
    emd_panels_free(&panels);
    emd_loss_table_free(&losses);
    emd_prediction_table_free(&table);
    free(room);
    return status;
}

#endif
