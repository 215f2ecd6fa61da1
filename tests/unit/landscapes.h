/* Likelihoods on the unit cube whose evidence is known in closed form, and which are hard in
 * different ways. The unit tests and the benchmark share them. */
#ifndef TESTS_LANDSCAPES_H
#define TESTS_LANDSCAPES_H

#include <emd/evidence.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    size_t dimensions;
    double (*at)(size_t d, const double *x);
    double evidence;
} landscape;

static double log_normal(double x, double sd)
{
    return -x * x / (2 * sd * sd) - log(sd * sqrt(2 * M_PI));
}

static double round_peak(size_t d, const double *x, double centre, double sd)
{
    double sum = 0;
    for (size_t j = 0; j < d; j++)
        sum += (x[j] - centre) * (x[j] - centre);
    return log_normal(sqrt(sum), sd) + (double)(d - 1) * log_normal(0, sd);
}

/* A random walk, whose steps differ in size. */
static double correlated(size_t d, const double *x)
{
    double sum = 0;
    for (size_t j = 0; j < d; j++)
        sum += log_normal(x[j] - (j ? x[j - 1] : 0.5), j % 2 ? 0.002 : 0.03);
    return sum;
}

static double two_modes(size_t d, const double *x)
{
    return fmax(round_peak(d, x, 0.25, 0.02) + log(0.3), round_peak(d, x, 0.7, 0.03) + log(0.7));
}

static double curved_ridge(size_t d, const double *x)
{
    double sum = 0;
    for (size_t j = 0; j < d; j += 2)
        sum += log_normal(x[j] - 0.5, 0.08) +
               log_normal(x[j + 1] - 0.1 - 6 * (x[j] - 0.5) * (x[j] - 0.5), 0.001);
    return sum;
}

static double thin_ring(size_t d, const double *x)
{
    (void)d;
    return log_normal(hypot(x[0] - 0.5, x[1] - 0.5) - 0.3, 1e-5) - log(2 * M_PI * 0.3);
}

/* The first coordinate sets the width of the others, as a noise scale does. */
static double funnel(size_t d, const double *x)
{
    return log_normal(x[0] - 0.3, 0.03) + round_peak(d - 1, x + 1, 0.5, exp(12 * x[0] - 9));
}

static double corner(size_t d, const double *x)
{
    return round_peak(d, x, 0, 0.02) + (double)d * M_LN2;
}

static double plateaus(size_t d, const double *x)
{
    (void)d;
    return x[0] < 0.1 ? M_LN10 : 0;
}

static double mostly_zero(size_t d, const double *x)
{
    return fabs(x[0] - 0.5) > 0.05   ? -INFINITY
           : fabs(x[1] - 0.5) > 0.05 ? NAN
                                     : round_peak(d, x, 0.5, 0.01);
}

static const landscape landscapes[] = {{"a peak in 2 dimensions", 2, correlated, 1},
                                       {"a peak in 10 dimensions", 10, correlated, 1},
                                       {"two modes in 2 dimensions", 2, two_modes, 1},
                                       {"two modes in 10 dimensions", 10, two_modes, 1},
                                       {"a curved ridge in 2 dimensions", 2, curved_ridge, 1},
                                       {"curved ridges in 6 dimensions", 6, curved_ridge, 1},
                                       {"a thin ring", 2, thin_ring, 1},
                                       {"a funnel in 10 dimensions", 10, funnel, 1},
                                       {"a corner in 10 dimensions", 10, corner, 1},
                                       {"two plateaus", 2, plateaus, 1.9},
                                       {"no likelihood on 99% of the prior", 2, mostly_zero, 1}};

static double landscape_at(const void *context, size_t thread, const double *x)
{
    (void)thread;
    const landscape *land = context;
    return land->at(land->dimensions, x);
}

/* A compass search, in place of a model's fit. It gives no covariance, and reaches the top of round
 * peaks only. */
static bool climb_landscape(const void *context, double *x, double *root)
{
    const landscape *land = context;
    const size_t d = land->dimensions;
    memset(root, 0, d * d * sizeof *root);
    double height = land->at(d, x), step = 0.1;
    for (int sweep = 0; sweep < 60 && step > 1e-4; sweep++) {
        const double before = height;
        for (size_t move = 0; move < 2 * d; move++) {
            const double old = x[move / 2];
            x[move / 2] = fmin(fmax(old + (move % 2 ? step : -step), 0), 1);
            const double there = land->at(d, x);
            if (there > height)
                height = there;
            else
                x[move / 2] = old;
        }
        step /= height > before ? 1 : 2;
    }
    return land->at == two_modes || land->at == corner;
}

static emd_inference inference_on(const landscape *land)
{
    return (emd_inference){land->name,   land->dimensions, NULL,
                           landscape_at, .data = land,     .climb = climb_landscape};
}

#endif
