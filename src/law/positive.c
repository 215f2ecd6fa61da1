#include "law/positive.h"

#include "core/memory.h"
#include "core/vector.h"
#include "law/scale_search.h"
#include "law/symmetric.h"

VECTORISED static void logarithms_of_ratios(size_t n, const double *y, const double *predicted,
                                            double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = log(y[i] / predicted[i]);
}

void log_ratios(const emd_law_rows *rows, double *out)
{
    logarithms_of_ratios(rows->count, rows->observed, rows->predicted, out);
}

void standardise_logs(const emd_law_rows *rows, double *z)
{
    log_ratios(rows, z);
    standardise(&(emd_law_rows){rows->count, z, .scales = rows->scales, .scale = rows->scale}, 1,
                z);
}

VECTORISED static void divide_by_predictions(size_t n, const double *predicted, double *x)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] /= predicted[i];
}

void divide_by_spreads(const emd_law_rows *rows, double factor, double *out)
{
    divide_by_scales(rows, factor, out);
    divide_by_predictions(rows->count, rows->predicted, out);
}

VECTORISED static void multiply_exponentials(size_t n, const double *predicted, double *x)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] = predicted[i] * exp(x[i]);
}

void scale_and_exponentiate(const emd_law_rows *rows, double *z)
{
    shift_and_scale(&(emd_law_rows){rows->count, .scales = rows->scales, .scale = rows->scale}, z);
    multiply_exponentials(rows->count, rows->predicted, z);
}

VECTORISED static void add_log_observations(size_t n, const double *y, const double *x, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = x[i] + log(y[i]);
}

void positive_losses(const emd_law_rows *rows, losses_of_logs *of_logs, double *losses)
{
    double values[SUMMED_ROWS];
    for (size_t first = 0; first < rows->count; first += SUMMED_ROWS) {
        const emd_law_rows part =
            emd_law_rows_part(rows, first, smaller(SUMMED_ROWS, rows->count - first));
        of_logs(&part, values);
        add_log_observations(part.count, part.observed, values, losses + first);
    }
}

VECTORISED static double sum_squared_log_ratios(const emd_law_rows *rows, const void *unused)
{
    (void)unused;
    const double *y = rows->observed, *predicted = rows->predicted;
    const size_t n = rows->count;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++) {
        const double log_ratio = log(y[i] / predicted[i]);
        sum += log_ratio * log_ratio;
    }
    return sum;
}

int measure_log_ratios(const emd_law_rows *rows, double *size, emd_error *err)
{
    *size = sqrt(mean_over_rows(rows, sum_squared_log_ratios, NULL));
    return check_ratio_measure(*size, err);
}

int check_ratio_measure(double measure, emd_error *err)
{
    if (!isfinite(measure))
        return EMD_FAIL(err, EMD_BAD_DATA, "a prediction is not a finite number above 0");
    if (measure <= 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "the prediction is exact, so the noise scale would be 0");
    return 0;
}
