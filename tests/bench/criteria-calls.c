/* criteria-calls: the time of the library's main calls, on one thread. */
#include <emd/fit.h>
#include <emd/pointwise.h>
#include <emd/radiation.h>
#include <emd/random.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>

enum { ROWS = 4096, DRAWS = 4000, COLUMNS = 256, FITS = 200, CALLS = 1000, REPEATS = 10 };

static void show(const char *label, double value, const char *unit)
{
    printf("%-58s %9.3g %s\n", label, value, unit);
}

/* Under calibration's conditions, where the bias can make the readings negative. */
static int time_fits(emd_radiation_law law, const char *label, emd_error *err)
{
    static double x[ROWS], y[ROWS];
    double total = 0, temperature, sigma;
    for (uint64_t i = 0; i < FITS; i++) {
        emd_stream stream;
        const gsl_rng *rng = emd_stream_start(&stream, 1, "bench", "", i);
        const double shortest = 10 * pow(50, gsl_rng_uniform(rng));
        const emd_blackbody body = {i % 2,        3000,   shortest,
                                    2 * shortest, 0x1p16, gsl_ran_gaussian(rng, 1e-4)};
        if (emd_blackbody_observe(&body, ROWS, rng, x, y, err))
            return -1;
        const double started = omp_get_wtime();
        if (emd_radiation_fit(law, ROWS, x, y, &temperature, &sigma, err))
            return -1;
        total += omp_get_wtime() - started;
    }
    show(label, total / FITS * 1e6, "us");
    return 0;
}

static int time_likelihood(emd_error *err)
{
    static double x[ROWS], y[ROWS];
    const emd_blackbody body = {EMD_PLANCK, 4000, 15, 30, 1e5, 0};
    const emd_model_setup setup = {.column_count = 1, .columns = (const char *[]){"x"}};
    const emd_column columns[] = {{"x", .values = x}, {"observed", .values = y}};
    const emd_table data = {.rows = ROWS, .width = 2, .columns = columns};
    if (emd_blackbody_observe(&body, ROWS, NULL, x, y, err))
        return -1;
    emd_model *model = emd_radiation_model(EMD_PLANCK, "x", &setup, err);
    emd_likelihood *likelihood = model ? emd_likelihood_new(model, &data, 1, err) : NULL;
    double best = INFINITY;
    for (int repeat = 0; likelihood && repeat < REPEATS; repeat++) {
        const double started = omp_get_wtime();
        for (int i = 0; i < CALLS; i++)
            emd_likelihood_total(likelihood, 0, (double[]){3000 + i, 1e-4});
        best = fmin(best, omp_get_wtime() - started);
    }
    show("emd_likelihood_total, Planck", best / CALLS / ROWS * 1e9, "ns a row");
    emd_likelihood_free(likelihood);
    emd_model_free(model);
    return isfinite(best) ? 0 : -1;
}

static int time_pointwise(bool loo, const char *label, emd_error *err)
{
    static double values[DRAWS * COLUMNS];
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "bench", "", 0);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        values[i] = -pow(1 + gsl_ran_gaussian_ziggurat(rng, 0.1), 2);
    const emd_draw_matrix matrix = emd_draw_matrix_in(DRAWS, COLUMNS, values);
    double best = INFINITY;
    int status = 0;
    for (int repeat = 0; status == 0 && repeat < REPEATS; repeat++) {
        emd_pointwise points;
        const double started = omp_get_wtime();
        status = emd_pointwise_compute(&matrix, loo, &points, NULL, err);
        best = fmin(best, omp_get_wtime() - started);
        emd_pointwise_free(&points);
    }
    show(label, best / DRAWS / COLUMNS * 1e9, "ns a value");
    return status;
}

int main(void)
{
    emd_error err;
    omp_set_num_threads(1);
    if (time_fits(EMD_PLANCK, "emd_radiation_fit, Planck, 4096 points", &err) ||
        time_fits(EMD_RAYLEIGH_JEANS, "emd_radiation_fit, Rayleigh-Jeans, 4096 points", &err) ||
        time_likelihood(&err) || time_pointwise(false, "emd_pointwise_compute, WAIC", &err) ||
        time_pointwise(true, "emd_pointwise_compute, WAIC and LOO", &err)) {
        fprintf(stderr, "criteria-calls: %s\n", err.message);
        return 1;
    }
    return 0;
}
