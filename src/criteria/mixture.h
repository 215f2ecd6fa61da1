/* A mixture of multivariate Student laws, whose heavy tails keep importance weights bounded. */
#ifndef CRITERIA_MIXTURE_H
#define CRITERIA_MIXTURE_H

#include "criteria/bound.h"

enum { MOST_PEAKS = 128, MOST_COMPONENTS = MOST_PEAKS + MOST_ELLIPSOIDS, GROUP_DRAWS = 32 };

/* The law of centre + axes z, for a standard z. */
typedef struct {
    double *centre;
    double *axes; /* a lower triangle, in a square */
    double log_determinant;
    double log_share;
} component;

typedef struct {
    size_t dimensions, count;
    component parts[MOST_COMPONENTS];
    double *room;
} mixture;

/* Start with no components. `m` needs mixture_close() even on failure. */
int mixture_open(mixture *m, size_t dimensions, emd_error *err) EMD_MUST_USE;
void mixture_close(mixture *m);

/* Set the determinant from the axes. */
void component_measure(component *c, size_t dimensions);

/* |z|^2 at a point. */
double component_distance(const component *c, size_t dimensions, const double *point);

/* Add a component for each cluster of the points, with `share` between them. */
int mixture_add_clusters(mixture *m, size_t count, const double *points, double share,
                         emd_error *err) EMD_MUST_USE;

/* Scale the shares to sum to 1, as the next two calls need. */
void mixture_normalise(mixture *m);
void mixture_draw(const mixture *m, const gsl_rng *rng, double *point);

/* At GROUP_DRAWS points. */
void mixture_log_densities(const mixture *m, const double *points, double *values);

#endif
