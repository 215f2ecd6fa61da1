/* The incomplete beta function, which gives the tails of all three laws of counts.
 * Below, gap = a (1 - x) - b x, which is (a + b) times the distance of x below the mean. */
#include "law/discrete.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_gamma.h>

/* Where a and b are both above this, the saddlepoint approximation is good to about 7 digits. */
#define SADDLEPOINT_FROM 3000.0

/* ln x! - (x ln x - x) - ln sqrt(2 pi x), for any x above 0. */
static double stirling_error(double x)
{
    if (x >= STIRLING_FROM)
        return stirling_series(1 / x);
    return gsl_sf_lngamma(x + 1) - (x + 0.5) * log(x) + x - log(2 * M_PI) / 2;
}

/* The continued fraction of DiDonato and Morris (1992), by Lentz's method. The lower tail is
 * x^a (1 - x)^b / B(a, b) divided by it. It is quick up to a little above the mean. */
static double beta_fraction(double a, double b, double x, double gap)
{
    double value = a * (gap + 1) / (a + 1), c = value, d = 0;
    for (int term = 1; term < 2000; term++) {
        const double m = term, inverse = 1 / (a + (2 * m - 1)), share = m * (b - m) * x * inverse;
        const double numerator = (a + (m - 1)) * inverse * (a + b + (m - 1)) * x * share;
        const double denominator = m + share + (a + m) / (a + 2 * m + 1) * (gap + 1 + m * (2 - x));
        d = 1 / (denominator + numerator * d);
        c = denominator + numerator / c;
        value *= c * d;
        if (!(fabs(c * d - 1) > 1e-15))
            break;
    }
    return value;
}

/* Lugannani and Rice (1980). Near the mean, 1 / w - 1 / u cancels, and its limit serves. */
static count_tails saddlepoint_tails(double a, double b, double gap, double deviance)
{
    const double root = sqrt(1 / a + 1 / b);
    const double u = -gap * root, w = copysign(sqrt(2 * deviance), u);
    const double skew = fabs(u) < 1e-5 ? (1 / a - 1 / b) / (3 * root) : 1 / w - 1 / u;
    const double correction = gsl_ran_ugaussian_pdf(w) * skew;
    return (count_tails){fmax(gsl_cdf_ugaussian_P(w) + correction, 0),
                         fmax(gsl_cdf_ugaussian_Q(w) - correction, 0)};
}

count_tails beta_tails(double a, double b, double x, double rest)
{
    if (x == 0 || b == 0)
        return (count_tails){0, 1};
    if (rest == 0)
        return (count_tails){1, 0};
    const double n = a + b, gap = a * rest - b * x;
    const double deviance = gap / a * gap * log_remainder(-gap / a, n * x / a) +
                            gap / b * gap * log_remainder(gap / b, n * rest / b);
    if (fmin(a, b) > SADDLEPOINT_FROM)
        return saddlepoint_tails(a, b, gap, deviance);
    const double stirling = stirling_error(n) - stirling_error(a) - stirling_error(b);
    const double factor = exp(stirling - deviance) * sqrt(a / n * b / (2 * M_PI));
    if (gap > x - 0.5) {
        const double below = factor / beta_fraction(a, b, x, gap);
        return (count_tails){below, 1 - below};
    }
    const double above = factor / beta_fraction(b, a, rest, -gap);
    return (count_tails){1 - above, above};
}
