#include "core/statistics.h"

#include "core/parallel.h"
#include "core/vector.h"

#include <float.h>

VECTORISED static totals sum_of_deviations(size_t n, const double *x, double centre, double factor)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += x[i] - centre;
    return (totals){.first = sum * factor};
}

VECTORISED static totals sum_of_squares(size_t n, const double *x, double centre, double factor)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++) {
        const double deviation = (x[i] - centre) * factor;
        sum += deviation * deviation;
    }
    return (totals){.first = sum};
}

VECTORISED static totals maximum_of_deviations(size_t n, const double *x, double centre,
                                               double factor)
{
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < n; i++) {
        const double deviation = fabs(x[i] - centre);
        largest = deviation > largest ? deviation : largest;
    }
    return (totals){.first = largest * factor};
}

double largest_deviation(size_t n, const double *x, double centre)
{
    return run_slices(MAXIMA, maximum_of_deviations, n, x, centre, 1).first;
}

double mean_of(size_t n, const double *x)
{
    const double centre = x[n / 2];
    return centre + run_slices(SUMS, sum_of_deviations, n, x, centre, 1).first / (double)n;
}

/* Deviations are squared in units of the largest, so that they neither overflow nor vanish. */
double sd_about(size_t n, const double *x, double mean)
{
    const double unit = largest_deviation(n, x, mean);
    if (n < 2 || unit < DBL_MIN)
        return 0;
    return unit *
           sqrt(run_slices(SUMS, sum_of_squares, n, x, mean, 1 / unit).first / (double)(n - 1));
}

bool all_equal(size_t n, const double *x)
{
    for (size_t i = 1; i < n; i++)
        if (x[i] != x[0])
            return false;
    return true;
}
