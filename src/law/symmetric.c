#include "law/symmetric.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "core/vector.h"
#include "law/rows.h"

#include <float.h>

/* So many rows stay in the first cache between two passes. */
enum { CACHED_ROWS = 1024 };

VECTORISED static void scaled_differences(size_t n, const double *y, const double *predicted,
                                          double factor, double *out)
{
    if (predicted) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            out[i] = (y[i] - predicted[i]) * factor;
    } else {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            out[i] = y[i] * factor;
    }
}

VECTORISED static void divide_in_place(size_t n, const double *divisors, double *x)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] /= divisors[i];
}

void standardise(const emd_law_rows *rows, double stretch, double *out)
{
    const double factor = 1 / (rows->scales ? stretch : rows->scale * stretch);
    scaled_differences(rows->count, rows->observed, rows->predicted, factor, out);
    if (rows->scales)
        divide_in_place(rows->count, rows->scales, out);
}

VECTORISED static void fill_with(size_t n, double value, double *x)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] = value;
}

void divide_by_scales(const emd_law_rows *rows, double factor, double *out)
{
    fill_with(rows->count, rows->scales ? factor : factor / rows->scale, out);
    if (rows->scales)
        divide_in_place(rows->count, rows->scales, out);
}

double constant_log_scale(const emd_law_rows *rows)
{
    return rows->scales ? 0 : log(rows->scale);
}

VECTORISED static void add_logarithms(size_t n, const double *scales, double *q)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        q[i] += log(scales[i]);
}

void add_varying_log_scales(const emd_law_rows *rows, double *losses)
{
    if (rows->scales)
        add_logarithms(rows->count, rows->scales, losses);
}

void shift_and_scale(const emd_law_rows *rows, double *z)
{
    for (size_t i = 0; i < rows->count; i++) {
        z[i] *= scale_of_row(rows, i);
        if (rows->predicted)
            z[i] += rows->predicted[i];
    }
}

double sum_of_losses(const emd_law *law, const emd_law_rows *rows)
{
    double sum = 0, losses[CACHED_ROWS];
    for (size_t first = 0; first < rows->count; first += CACHED_ROWS) {
        const size_t count = smaller(CACHED_ROWS, rows->count - first);
        const emd_law_rows part = emd_law_rows_part(rows, first, count);
        law->type->losses(law, &part, losses);
        sum += (double)count * mean_of(count, losses);
    }
    return sum;
}

static totals combine(combination how, totals x, totals y)
{
    if (how == SUMS)
        return (totals){x.first + y.first, x.second + y.second};
    return (totals){fmax(x.first, y.first), fmax(x.second, y.second)};
}

static totals reduce_part(combination how, slice_function *slice, const emd_law_rows *rows,
                          size_t first, size_t stop, double a, double b)
{
    totals all = {0, 0};
    double e[CACHED_ROWS];
    for (; first < stop; first += CACHED_ROWS) {
        const size_t count = smaller(CACHED_ROWS, stop - first);
        scaled_differences(count, rows->observed + first, rows->predicted + first, 1, e);
        all = combine(how, all, slice(count, e, a, b));
    }
    return all;
}

totals reduce_residuals(combination how, slice_function *slice, const emd_law_rows *rows, double a,
                        double b)
{
    enum { MOST_PARTS = 64 };
    const size_t n = rows->count, count = smaller(n / THREADED_ITEMS, MOST_PARTS);
    if (!rows->predicted)
        return run_slices(how, slice, n, rows->observed, a, b);
    if (count < 2)
        return reduce_part(how, slice, rows, 0, n, a, b);
    totals parts[MOST_PARTS], all = {0, 0};
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++)
        parts[i] = reduce_part(how, slice, rows, n * i / count, n * (i + 1) / count, a, b);
    for (size_t i = 0; i < count; i++)
        all = combine(how, all, parts[i]);
    return all;
}

static totals largest_size(size_t n, const double *e, double centre, double unused)
{
    (void)unused;
    return (totals){.first = largest_deviation(n, e, centre)};
}

/* The sums of |z| and z^2, at z = (e - centre) / unit. */
VECTORISED static totals sum_moments(size_t n, const double *e, double centre, double unit)
{
    const double inverse = 1 / unit;
    double absolute = 0, squared = 0;
#pragma omp simd reduction(+ : absolute, squared)
    for (size_t i = 0; i < n; i++) {
        const double z = (e[i] - centre) * inverse;
        absolute += fabs(z);
        squared += z * z;
    }
    return (totals){absolute, squared};
}

/* Residuals whose squares might overflow or vanish are measured again, in units of the largest. */
int measure_residuals(const emd_law_rows *rows, residual_sizes *sizes, emd_error *err)
{
    double unit = 1;
    totals moments = reduce_residuals(SUMS, sum_moments, rows, 0, unit);
    if (!(moments.second > 1e-200 && moments.second < 1e200)) {
        unit = reduce_residuals(MAXIMA, largest_size, rows, 0, 0).first;
        if (unit < DBL_MIN)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "the prediction is exact, so the noise scale would be 0");
        moments = reduce_residuals(SUMS, sum_moments, rows, 0, unit);
    }
    if (!isfinite(moments.second))
        return EMD_FAIL(err, EMD_BAD_DATA, "a residual is not finite");
    const double n = (double)rows->count;
    *sizes = (residual_sizes){unit * (moments.first / n), unit * sqrt(moments.second / n)};
    return 0;
}

int check_fitted_scale(double scale, emd_error *err)
{
    if (scale < DBL_MIN)
        return EMD_FAIL(
            err, EMD_BAD_DATA,
            "the prediction is exact at so many points that the noise scale would be 0");
    return 0;
}
