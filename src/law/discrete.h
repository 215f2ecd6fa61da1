/* What the laws of counts share.
 *
 * Written with log-factorials, a loss near a mean of 10^9 is a small difference of terms near
 * 10^10. So each is split, after Loader (2000), into a deviance, which is 0 where the count equals
 * its mean, and the loss that is left there. Neither cancels. */
#ifndef LAW_DISCRETE_H
#define LAW_DISCRETE_H

#include "core/vector.h"

#include <emd/law.h>

enum {
    STIRLING_FROM = 12, /* from here on, Stirling's series is good to 3e-15 */
    COUNT_BLOCK = 512   /* rows whose intermediate results are kept on the stack */
};

/* Variances are kept above this, so that a mean of 0 has a finite weight. */
#define LEAST_VARIANCE 1e-300

INLINE double at_least(double least, double x)
{
    return x < least ? least : x;
}

/* ln x! - (x ln x - x) - ln sqrt(2 pi x), from 1 / x. */
INLINE double stirling_series(double inverse)
{
    const double s = inverse * inverse;
    return inverse *
           (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s * (1.0 / 1188)))));
}

/* Half the Poisson deviance, y ln(y / mean) + mean - y. In this form the rounding of the ratio has
 * no effect to first order. It is not finite for a mean that cannot give y. */
INLINE double half_deviance(double y, double mean)
{
    const double ratio = y / mean, positive = y > 0 ? ratio : 1;
    const double value = y * log(positive) - mean * (positive - 1);
    return y > 0 ? value : mean >= 0 ? mean : NAN;
}

/* (t - ln(1 + t)) / t^2, which is 1/2 at 0. The caller gives 1 + t too, to keep its digits. */
INLINE double log_remainder(double t, double one_plus_t)
{
    const double direct = (t - log(one_plus_t)) / (t * t);
    const double high = 1.0 / 6 - t * (1.0 / 7 - t * (1.0 / 8 - t * (1.0 / 9)));
    const double series = 0.5 - t * (1.0 / 3 - t * (0.25 - t * (0.2 - t * high)));
    return fabs(t) < 0.01 ? series : direct;
}

/* Add factor (ln y! - (y ln y - y)) to each sum: that is Poisson's loss at a mean of y. */
void add_poisson_peaks(size_t n, const double *y, double factor, double *sums);

/* The lower and the upper tail of a distribution, each accurate where it is small. */
typedef struct {
    double below, above;
} count_tails;

/* The tails of the beta(a, b) distribution at x, whose distance from 1 is `rest`. Unlike GSL's,
 * they hold for any a and b up to 10^100. */
count_tails beta_tails(double a, double b, double x, double rest);

/* A law's quantile function, from its distribution function and its variance, which is
 * mean + (scale mean)^2 or, with trials, the binomial one. */
void count_quantile(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                    double *values);

/* One draw, for any mean. */
double draw_poisson(const gsl_rng *rng, double mean);

#endif
