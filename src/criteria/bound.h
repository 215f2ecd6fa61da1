/* Ellipsoids that together enclose the region from which some points of the unit cube were
 * uniformly drawn (after Feroz, Hobson and Bridges, 2009). */
#ifndef CRITERIA_BOUND_H
#define CRITERIA_BOUND_H

#include <emd/error.h>
#include <gsl/gsl_rng.h>
#include <stdbool.h>
#include <stddef.h>

enum { MOST_SPLITS = 6, MOST_ELLIPSOIDS = 1 << MOST_SPLITS };

/* The points centre + axes z, for |z| <= 1. */
typedef struct {
    double *centre;
    double *axes; /* a lower triangle, in a square */
    double log_volume;
    double radius;       /* in standard deviations of its points */
    size_t first, count; /* its points, in the bound's order */
} ellipsoid;

typedef struct {
    size_t dimensions, points;
    size_t count;
    ellipsoid parts[MOST_ELLIPSOIDS];
    double shares[MOST_ELLIPSOIDS]; /* of the volume, summed so far */
    double log_volume;              /* 0 means that the cube itself is the better bound */
    size_t *order;                  /* the points' indices, a part after a part */

    ellipsoid halves[MOST_SPLITS + 1][2]; /* those under trial at each depth */
    double *room;                         /* for all the ellipsoids */
    double *coordinates, *whitened;       /* dimensions x points, in that order */
    double *distances, *sides;            /* points */
} bound;

/* Start as the cube. `b` needs bound_close() even on failure. */
int bound_open(bound *b, size_t dimensions, size_t points, emd_error *err) EMD_MUST_USE;
void bound_close(bound *b);

/* Enclose the points (a point after a point), whose region has about that volume, or
 * -infinity if that is unknown. */
void bound_update(bound *b, const double *points, double log_volume);

/* Try for a uniform draw from the part of the bound that lies inside the cube. */
bool bound_draw(const bound *b, const gsl_rng *rng, double *point);

bool is_inside_cube(size_t dimensions, const double *point);

#endif
