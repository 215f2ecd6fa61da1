#include "emd/shapes.h"

#include <gsl/gsl_math.h>
#include <math.h>

enum { MOST_STEPS = 60 };

/* Digamma and its first two derivatives at x. */
typedef struct {
    double x, psi, psi1, psi2;
} polygamma;

/* The recurrence up to 10 and then the asymptotic series (Abramowitz and Stegun, 6.3.18, 6.4.12
 * and 6.4.13). One pass gives all three, which GSL computes apart and much more slowly. */
static polygamma polygamma_at(double x)
{
    polygamma p = {.x = x};
    while (x < 10) {
        const double y = 1 / x;
        p.psi -= y;
        p.psi1 += y * y;
        p.psi2 -= 2 * y * y * y;
        x += 1;
    }
    const double y = 1 / x, z = y * y;
    p.psi +=
        log(x) - y / 2 - z * (1. / 12 - z * (1. / 120 - z * (1. / 252 - z * (1. / 240 - z / 132))));
    p.psi1 +=
        y + z / 2 + y * z * (1. / 6 - z * (1. / 30 - z * (1. / 42 - z * (1. / 30 - z * 5 / 66))));
    p.psi2 -= z * (1 + y + z * (1. / 2 - z * (1. / 6 - z / 6)));
    return p;
}

/* Newton's method, from the start that Minka (2000) gives. */
static polygamma invert_digamma(double psi)
{
    polygamma p = polygamma_at(psi >= -2.22 ? exp(psi) + 0.5 : -1 / (psi + M_EULER));
    for (int i = 0; i < MOST_STEPS; i++) {
        const double step = (psi - p.psi) / p.psi1;
        if (fabs(step) <= 1e-12 * p.x)
            break;
        p = polygamma_at(p.x + step);
    }
    return p;
}

/* With w the digamma of the smaller shape, the first equation gives the larger. The logarithm of
 * the variance then falls smoothly in w, and Newton's method starts where it is below ln v. */
beta_shapes solve_shapes(double r, double v)
{
    const double gap = fmin(fabs(log(r)), log(1e100));
    v = fmin(v, 1e30);
    double w = polygamma_at((1 + sqrt(1 + 2 * v)) / v).psi;
    polygamma small, large;
    for (int i = 0; i < MOST_STEPS; i++) {
        small = invert_digamma(w);
        large = invert_digamma(w + gap);
        const double variance = small.psi1 + large.psi1, excess = log(variance / v);
        if (fabs(excess) <= 1e-11)
            break;
        w -= excess * variance / (small.psi2 / small.psi1 + large.psi2 / large.psi1);
    }
    return r < 1 ? (beta_shapes){small.x, large.x} : (beta_shapes){large.x, small.x};
}
