#ifndef EMD_SHAPES_H
#define EMD_SHAPES_H

typedef struct {
    double alpha, beta;
} beta_shapes;

/* The beta law whose log-odds have mean ln r and variance v, for r > 0 and v >= 1e-8:
 *
 *     digamma(alpha) - digamma(beta) = ln r        trigamma(alpha) + trigamma(beta) = v
 *
 * r is held within 1e-100 and 1e100, and v below 1e30, where a draw is 0 or 1 anyway. */
beta_shapes solve_shapes(double r, double v);

#endif
