#include "core/statistics.h"

#include "core/vector.h"

#include <float.h>

VECTORISED static double sum_of_deviations(size_t n, const double *x, double centre)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += x[i] - centre;
    return sum;
}

VECTORISED static double sum_of_squares(size_t n, const double *x, double centre, double factor)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++) {
        const double deviation = (x[i] - centre) * factor;
        sum += deviation * deviation;
    }
    return sum;
}

VECTORISED static double maximum_of_deviations(size_t n, const double *x, double centre)
{
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < n; i++) {
        const double deviation = fabs(x[i] - centre);
        largest = deviation > largest ? deviation : largest;
    }
    return largest;
}

double largest_deviation(size_t n, const double *x, double centre)
{
    return maximum_of_deviations(n, x, centre);
}

double mean_of(size_t n, const double *x)
{
    const double centre = x[n / 2];
    return centre + sum_of_deviations(n, x, centre) / (double)n;
}

/* Deviations are squared in units of the largest, so that they neither overflow nor vanish. */
double sd_about(size_t n, const double *x, double mean)
{
    const double unit = largest_deviation(n, x, mean);
    if (n < 2 || unit < DBL_MIN)
        return 0;
    return unit * sqrt(sum_of_squares(n, x, mean, 1 / unit) / (double)(n - 1));
}
