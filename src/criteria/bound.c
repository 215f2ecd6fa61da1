#include "criteria/bound.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "criteria/logspace.h"
#include "model/dot.h"

#include <emd/evidence.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_gamma.h>
#include <stdlib.h>
#include <string.h>

/* Each axis is enlarged, so that the tip of a funnel is not cut off; and the volume by a further
 * 1 + FEW_POINTS / points. */
#define ENLARGEMENT 1.12
#define FEW_POINTS 50.0
/* One that is within this factor of its region's volume, before enlargement, is not split. */
#define SNUG 2.5
/* A split is kept if it leaves this share of the volume, and is pursued up to that multiple. */
#define WORTHWHILE 0.7
#define PROMISING 2.5

enum { CLUSTERING_PASSES = 8 };

int bound_open(bound *b, size_t dimensions, size_t points, emd_error *err)
{
    *b = (bound){.dimensions = dimensions, .points = points};
    const size_t size = dimensions * (dimensions + 1);
    const size_t trials = COUNT_OF(b->halves) * COUNT_OF(b->halves[0]);
    if (!(b->room = allocate(MOST_ELLIPSOIDS + trials, size * sizeof(double), err)) ||
        !(b->order = allocate(points, sizeof *b->order, err)) ||
        !(b->coordinates = allocate(2 * dimensions + 2, points * sizeof(double), err)))
        return -1;
    b->whitened = b->coordinates + dimensions * points;
    b->distances = b->whitened + dimensions * points;
    b->sides = b->distances + points;
    for (size_t i = 0; i < MOST_ELLIPSOIDS + trials; i++) {
        const size_t trial = i - MOST_ELLIPSOIDS;
        ellipsoid *e = i < MOST_ELLIPSOIDS ? &b->parts[i] : &b->halves[trial / 2][trial % 2];
        e->centre = b->room + i * size;
        e->axes = e->centre + dimensions;
    }
    return 0;
}

void bound_close(bound *b)
{
    free(b->room);
    free(b->order);
    free(b->coordinates);
}

INLINE void add_multiple(size_t n, double factor, const double *x, double *y)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        y[i] += factor * x[i];
}

/* Gram-Schmidt on the coordinates of the ellipsoid's points: it gives their centre, the Cholesky
 * factor of their covariance and their whitened coordinates. Returns the largest squared distance
 * among those, or infinity if the points lie in a plane. */
VECTORISED static double whiten(bound *b, ellipsoid *e)
{
    const size_t d = b->dimensions, n = e->count;
    double *distances = b->distances + e->first;
    memset(distances, 0, n * sizeof *distances);
    for (size_t j = 0; j < d; j++) {
        const double *x = b->coordinates + j * b->points + e->first;
        double *z = b->whitened + j * b->points + e->first, *row = e->axes + j * d;
        const double centre = e->centre[j] = mean_of(n, x);
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            z[i] = x[i] - centre;
        for (size_t k = 0; k < j; k++) {
            const double *earlier = b->whitened + k * b->points + e->first;
            row[k] = dot_product(n, z, earlier) / (double)n;
            add_multiple(n, -row[k], earlier, z);
        }
        row[j] = sqrt(dot_product(n, z, z) / (double)n);
        if (!(row[j] > 1e-150))
            return INFINITY;
        const double inverse = 1 / row[j];
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            z[i] *= inverse;
            distances[i] += z[i] * z[i];
        }
    }
    return largest_of(n, distances);
}

static double expected_log_volume(const bound *b, const ellipsoid *e, double log_volume)
{
    return log_volume + log((double)e->count / (double)b->points);
}

/* It reaches as far as the farthest point would be had that been left out of the fit. */
static void enclose(bound *b, ellipsoid *e, size_t first, size_t count, double log_volume)
{
    e->first = first;
    e->count = count;
    const double farthest = whiten(b, e), n = (double)count, d = (double)b->dimensions;
    e->log_volume = INFINITY;
    if (!isfinite(farthest))
        return;
    double log_unit = d / 2 * log(M_PI) - gsl_sf_lngamma(d / 2 + 1);
    for (size_t j = 0; j < b->dimensions; j++)
        log_unit += log(e->axes[j * (b->dimensions + 1)]);
    const double left_out = farthest * n / fmax(n - 1 - farthest, n / 4);
    e->log_volume = fmax(log_unit + d / 2 * log(left_out), expected_log_volume(b, e, log_volume)) +
                    d * log(ENLARGEMENT) + log1p(FEW_POINTS / n);
    e->radius = exp((e->log_volume - log_unit) / d);
    for (size_t j = 0; j < b->dimensions; j++)
        for (size_t k = 0; k <= j; k++)
            e->axes[j * b->dimensions + k] *= e->radius;
}

/* Two-means on the coordinates x, from a cut across the one that is most split in two. Leaves
 * 1 or 0 for each point in `sides`, and returns how many have 1. */
VECTORISED static size_t cluster(const bound *b, size_t n, const double *x, double *sides,
                                 double *scores)
{
    double means[EMD_MAX_DIMENSIONS], widest = -1;
    for (size_t j = 0; j < b->dimensions; j++) {
        const double *column = x + j * b->points, mean = means[j] = mean_of(n, column);
        double spread = 0;
#pragma omp simd reduction(+ : spread)
        for (size_t i = 0; i < n; i++)
            spread += fabs(column[i] - mean);
        if (spread > widest) {
            widest = spread;
            for (size_t i = 0; i < n; i++)
                sides[i] = column[i] > mean ? 1 : 0;
        }
    }
    double ones = dot_product(n, sides, sides), before = -1;
    for (int pass = 0; pass < CLUSTERING_PASSES && ones != before && ones > 0 && ones < (double)n;
         pass++) {
        memset(scores, 0, n * sizeof *scores);
        double middle = 0;
        for (size_t j = 0; j < b->dimensions; j++) {
            const double *column = x + j * b->points, sum = dot_product(n, sides, column);
            const double one = sum / ones, zero = (means[j] * (double)n - sum) / ((double)n - ones);
            add_multiple(n, one - zero, column, scores);
            middle += (one - zero) * (one + zero) / 2;
        }
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            sides[i] = scores[i] > middle ? 1 : 0;
        before = ones;
        ones = dot_product(n, sides, sides);
    }
    return (size_t)ones;
}

/* Bring the points on side 1 to the front. */
static void partition(bound *b, size_t first, size_t count)
{
    for (size_t low = first, high = first + count - 1;; low++, high--) {
        while (low < high && b->sides[low] == 1)
            low++;
        while (low < high && b->sides[high] == 0)
            high--;
        if (low >= high)
            return;
        const size_t index = b->order[low];
        b->order[low] = b->order[high];
        b->order[high] = index;
        for (double *x = b->coordinates; x < b->whitened; x += b->points) {
            const double value = x[low];
            x[low] = x[high];
            x[high] = value;
        }
    }
}

static double log_add(double a, double b)
{
    return log_sum_exp(2, (double[]){a, b});
}

/* Cut in two, by distance in the cube or in the ellipsoid's own axes. Returns the halves' volume.
 */
static double halve(bound *b, const ellipsoid *whole, bool whitened, ellipsoid *halves,
                    double log_volume)
{
    const size_t first = whole->first, n = whole->count, fewest = 2 * b->dimensions + 12;
    ellipsoid *scratch = &halves[0];
    scratch->first = first;
    scratch->count = n;
    if (n < 2 * fewest || (whitened && !isfinite(whiten(b, scratch))))
        return INFINITY;
    const size_t ones = cluster(b, n, (whitened ? b->whitened : b->coordinates) + first,
                                b->sides + first, b->distances + first);
    if (ones < fewest || n - ones < fewest)
        return INFINITY;
    partition(b, first, n);
    enclose(b, &halves[0], first, ones, log_volume);
    enclose(b, &halves[1], first + ones, n - ones, log_volume);
    return log_add(halves[0].log_volume, halves[1].log_volume);
}

/* Add the ellipsoid, or smaller ones for the same points. Returns their volume. */
static double cover(bound *b, const ellipsoid *whole, size_t depth, double log_volume)
{
    const size_t before = b->count;
    if (depth < MOST_SPLITS && whole->log_volume > expected_log_volume(b, whole, log_volume) +
                                                       log(SNUG) +
                                                       (double)b->dimensions * log(ENLARGEMENT)) {
        ellipsoid *halves = b->halves[depth + 1];
        const double by_axes = halve(b, whole, true, halves, log_volume);
        double split = halve(b, whole, false, halves, log_volume);
        if (by_axes < split)
            split = halve(b, whole, true, halves, log_volume);
        if (split < whole->log_volume + log(PROMISING)) {
            split = cover(b, &halves[0], depth + 1, log_volume);
            split = log_add(split, cover(b, &halves[1], depth + 1, log_volume));
            if (split < whole->log_volume + log(WORTHWHILE))
                return split;
        }
    }
    b->count = before + 1;
    ellipsoid *part = &b->parts[before];
    memcpy(part->centre, whole->centre, b->dimensions * (b->dimensions + 1) * sizeof(double));
    *part = (ellipsoid){part->centre,  part->axes,   whole->log_volume,
                        whole->radius, whole->first, whole->count};
    return whole->log_volume;
}

void bound_update(bound *b, const double *points, double log_volume)
{
    for (size_t i = 0; i < b->points; i++) {
        b->order[i] = i;
        for (size_t j = 0; j < b->dimensions; j++)
            b->coordinates[j * b->points + i] = points[i * b->dimensions + j];
    }
    b->count = 0;
    enclose(b, b->halves[0], 0, b->points, log_volume);
    b->log_volume = fmin(cover(b, b->halves[0], 0, log_volume), 0);
    double sum = 0;
    for (size_t i = 0; b->log_volume < 0 && i < b->count; i++)
        b->shares[i] = sum += exp(b->parts[i].log_volume - b->log_volume);
}

bool is_inside_cube(size_t dimensions, const double *point)
{
    for (size_t j = 0; j < dimensions; j++)
        if (!(point[j] > 0 && point[j] < 1))
            return false;
    return true;
}

static bool contains(const ellipsoid *e, size_t d, const double *point)
{
    double z[EMD_MAX_DIMENSIONS], squares = 0;
    for (size_t j = 0; j < d && squares <= 1; j++) {
        const double *row = e->axes + j * d;
        z[j] = point[j] - e->centre[j];
        for (size_t k = 0; k < j; k++)
            z[j] -= row[k] * z[k];
        z[j] /= row[j];
        squares += z[j] * z[j];
    }
    return squares <= 1;
}

bool bound_draw(const bound *b, const gsl_rng *rng, double *point)
{
    const size_t d = b->dimensions;
    if (b->log_volume == 0) {
        for (size_t j = 0; j < d; j++)
            point[j] = gsl_rng_uniform_pos(rng);
        return true;
    }
    size_t chosen = 0;
    for (const double u = b->count > 1 ? gsl_rng_uniform(rng) : 0;
         chosen + 1 < b->count && b->shares[chosen] < u;)
        chosen++;
    const ellipsoid *e = &b->parts[chosen];

    /* Of a point on the sphere in d + 2 dimensions, the first d are uniform in the ball. */
    double z[EMD_MAX_DIMENSIONS];
    double squares = -2 * log(gsl_rng_uniform_pos(rng)); /* of the last two */
    for (size_t j = 0; j < d; j++) {
        z[j] = gsl_ran_gaussian_ziggurat(rng, 1);
        squares += z[j] * z[j];
    }
    const double inverse = 1 / sqrt(squares);
    for (size_t j = 0; j < d; j++) {
        double offset = 0;
        for (size_t k = 0; k <= j; k++)
            offset += e->axes[j * d + k] * z[k];
        point[j] = e->centre[j] + offset * inverse;
    }
    /* Where ellipsoids overlap, only the first may give the point. */
    for (size_t i = 0; i < chosen; i++)
        if (contains(&b->parts[i], d, point))
            return false;
    return is_inside_cube(d, point);
}
