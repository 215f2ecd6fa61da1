/* Distributions of one variable: priors, and the conditions of calibration experiments.
 * emd/number.h reads and writes them as text. */
#ifndef EMD_DISTRIBUTION_H
#define EMD_DISTRIBUTION_H

#include <emd/macros.h>
#include <gsl/gsl_rng.h>

EMD_BEGIN_DECLS

typedef enum {
    EMD_FIXED,      /* always a */
    EMD_UNIFORM,    /* on [a, b] */
    EMD_LOGUNIFORM, /* on [a, b], with a uniform logarithm */
    EMD_NORMAL,     /* mean a, standard deviation b */
    EMD_LOGNORMAL   /* the natural logarithm has mean a and standard deviation b */
} emd_family;

typedef struct {
    emd_family family;
    double a, b;
} emd_distribution;

/* The value below which a share p of the distribution lies. At p = 0 and 1 it is the end of the
 * support, which may be infinite. */
double emd_distribution_quantile(const emd_distribution *distribution, double p);

/* One value. It takes one uniform draw whatever the family, so later draws stay in place. */
double emd_distribution_draw(const emd_distribution *distribution, const gsl_rng *rng);

EMD_END_DECLS

#endif
