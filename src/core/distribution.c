#include <emd/distribution.h>

#include <gsl/gsl_cdf.h>
#include <math.h>

double emd_distribution_quantile(const emd_distribution *distribution, double p)
{
    const double a = distribution->a, b = distribution->b;
    switch (distribution->family) {
    case EMD_UNIFORM:
        return a + p * (b - a);
    case EMD_LOGUNIFORM:
        return exp(log(a) + p * (log(b) - log(a)));
    case EMD_NORMAL:
        return a + b * gsl_cdf_ugaussian_Pinv(p);
    case EMD_LOGNORMAL:
        return exp(a + b * gsl_cdf_ugaussian_Pinv(p));
    case EMD_FIXED:
        break;
    }
    return a;
}

double emd_distribution_draw(const emd_distribution *distribution, const gsl_rng *rng)
{
    return emd_distribution_quantile(distribution, gsl_rng_uniform_pos(rng));
}
