/* With X = a mean / (1 + a mean), Fisher's series for the information about the size 1 / a is the
 * sum over j >= 2 of B(j, 1 / a) X^j / j. Writing the beta function as an integral sums it:
 *
 *     factor = integral over v > 0 of exp(-v) (s / a) log_remainder(-X s),   s = 1 - exp(-a v).
 *
 * That is smooth in ln v, and in z = ln(1 + a mean). */
#include "law/negbin_information.h"

#include "law/discrete.h"

enum { MOST_NODES = 192, MOST_KNOTS = 128 };

/* The trapezoidal rule in ln v. */
typedef struct {
    size_t count;
    double s[MOST_NODES], rest[MOST_NODES], weights[MOST_NODES]; /* rest = 1 - s */
} quadrature;

VECTORISED static void place_nodes(quadrature *rule, double a, double step)
{
    const double highest = 3, lowest = -5 / sqrt(step) - log1p(a);
    const int count = 8 * (int)fmin(ceil((highest - lowest) / step / 8), MOST_NODES / 8.0);
    rule->count = (size_t)count;
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const double v = exp(highest - k * step);
        rule->s[k] = -expm1(-a * v);
        rule->rest[k] = exp(-(a * v < 700 ? a * v : 700));
        rule->weights[k] = step * v * exp(-v) * rule->s[k] / a;
    }
}

VECTORISED static double information_factor(const quadrature *rule, double z)
{
    const double one_less_x = exp(-z);
    const size_t count = rule->count;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < count; k++)
        sum += rule->weights[k] * log_remainder((one_less_x - 1) * rule->s[k],
                                                rule->rest[k] + one_less_x * rule->s[k]);
    return sum;
}

/* Each mean's z, in steps. Returns the largest. */
VECTORISED static double place_means(size_t n, const double *means, double a, double step,
                                     double *places)
{
    const double inverse = 1 / step;
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < n; i++) {
        places[i] = log(means[i] > 0 ? 1 + a * means[i] : 1) * inverse;
        largest = places[i] > largest ? places[i] : largest;
    }
    return largest;
}

/* Replace each place by the cubic through the four nearest knots. Knot k lies at place k - 1. */
VECTORISED static void interpolate_factors(size_t n, const double *restrict knots,
                                           double *restrict places)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const int k = (int)places[i];
        const double t = places[i] - k;
        const double outer = knots[k + 3] * (t + 1) - knots[k] * (t - 2);
        const double inner = knots[k + 1] * (t - 1) - knots[k + 2] * t;
        places[i] = t * (t - 1) * outer * (1.0 / 6) + (t + 1) * (t - 2) * inner * 0.5;
    }
}

void negbin_information_factors(size_t n, const double *means, double a, double step,
                                double *factors)
{
    quadrature rule;
    place_nodes(&rule, a, step);
    const double needed = floor(place_means(n, means, a, step, factors)) + 4;
    if (!(needed <= MOST_KNOTS && needed < (double)n)) {
        for (size_t i = 0; i < n; i++)
            factors[i] = information_factor(&rule, factors[i] * step);
        return;
    }
    double knots[MOST_KNOTS];
    for (int k = 0; k < (int)needed; k++)
        knots[k] = information_factor(&rule, (k - 1) * step);
    interpolate_factors(n, knots, factors);
}
