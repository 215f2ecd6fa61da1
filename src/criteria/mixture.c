#include "criteria/mixture.h"

#include "core/memory.h"
#include "criteria/gather.h"
#include "criteria/logspace.h"
#include "model/dot.h"

#include <emd/evidence.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_gamma.h>
#include <stdlib.h>
#include <string.h>

/* With so many degrees of freedom, two thirds of the draws from a Gaussian peak still count. */
static double freedom(const mixture *m)
{
    return 4 + (double)m->dimensions / 4;
}

int mixture_open(mixture *m, size_t dimensions, emd_error *err)
{
    const size_t size = dimensions * (dimensions + 1);
    *m = (mixture){dimensions, .room = allocate(MOST_COMPONENTS, size * sizeof(double), err)};
    if (!m->room)
        return -1;
    for (size_t k = 0; k < MOST_COMPONENTS; k++) {
        m->parts[k].centre = m->room + k * size;
        m->parts[k].axes = m->parts[k].centre + dimensions;
    }
    return 0;
}

void mixture_close(mixture *m)
{
    free(m->room);
}

void component_measure(component *c, size_t dimensions)
{
    c->log_determinant = 0;
    for (size_t j = 0; j < dimensions; j++)
        c->log_determinant += log(c->axes[j * (dimensions + 1)]);
}

double component_distance(const component *c, size_t dimensions, const double *point)
{
    double z[EMD_MAX_DIMENSIONS], squares = 0;
    for (size_t j = 0; j < dimensions; j++) {
        const double *row = c->axes + j * dimensions;
        double offset = point[j] - c->centre[j];
        for (size_t k = 0; k < j; k++)
            offset -= row[k] * z[k];
        z[j] = offset / row[j];
        squares += z[j] * z[j];
    }
    return squares;
}

int mixture_add_clusters(mixture *m, size_t count, const double *points, double share,
                         emd_error *err)
{
    const size_t d = m->dimensions;
    if (count < 2 * d + 2)
        return 0;
    bound clusters;
    const int status = bound_open(&clusters, d, count, err);
    if (status == 0)
        bound_update(&clusters, points, -INFINITY);
    for (const ellipsoid *e = clusters.parts; e < clusters.parts + clusters.count; e++) {
        if (!isfinite(e->log_volume))
            continue;
        component *c = &m->parts[m->count++];
        memcpy(c->centre, e->centre, d * sizeof(double));
        for (size_t i = 0; i < d * d; i++)
            c->axes[i] = e->axes[i] / e->radius;
        component_measure(c, d);
        c->log_share = log(share * (double)e->count / (double)count);
    }
    bound_close(&clusters);
    return status;
}

void mixture_normalise(mixture *m)
{
    double shares[MOST_COMPONENTS];
    for (size_t k = 0; k < m->count; k++)
        shares[k] = m->parts[k].log_share;
    const double total = log_sum_exp(m->count, shares);
    for (size_t k = 0; k < m->count; k++)
        m->parts[k].log_share -= total;
}

void mixture_draw(const mixture *m, const gsl_rng *rng, double *point)
{
    const size_t d = m->dimensions;
    const component *c = m->parts;
    for (double u = gsl_rng_uniform(rng); c + 1 < m->parts + m->count; c++) {
        u -= exp(c->log_share);
        if (u < 0)
            break;
    }
    const double stretch = sqrt(freedom(m) / gsl_ran_chisq(rng, freedom(m)));
    double z[EMD_MAX_DIMENSIONS];
    for (size_t j = 0; j < d; j++) {
        z[j] = gsl_ran_gaussian_ziggurat(rng, stretch);
        point[j] = c->centre[j] + dot_product(j + 1, c->axes + j * d, z);
    }
}

/* The logarithm of a component's term, less a constant, at a group of points. `x` has a row for
 * each dimension. */
VECTORISED static void find_student_terms(const component *c, size_t d, double nu, const double *x,
                                          double *terms)
{
    double z[EMD_MAX_DIMENSIONS][GROUP_DRAWS], squares[GROUP_DRAWS] = {0};
    for (size_t j = 0; j < d; j++) {
        const double *row = c->axes + j * d, inverse = 1 / row[j];
#pragma omp simd
        for (size_t i = 0; i < GROUP_DRAWS; i++)
            z[j][i] = x[j * GROUP_DRAWS + i] - c->centre[j];
        for (size_t k = 0; k < j; k++) {
#pragma omp simd
            for (size_t i = 0; i < GROUP_DRAWS; i++)
                z[j][i] -= row[k] * z[k][i];
        }
#pragma omp simd
        for (size_t i = 0; i < GROUP_DRAWS; i++) {
            z[j][i] *= inverse;
            squares[i] += z[j][i] * z[j][i];
        }
    }
    const double height = c->log_share - c->log_determinant;
#pragma omp simd
    for (size_t i = 0; i < GROUP_DRAWS; i++)
        terms[i] = height - (nu + (double)d) / 2 * log(1 + squares[i] / nu);
}

void mixture_log_densities(const mixture *m, const double *points, double *values)
{
    const size_t d = m->dimensions;
    const double nu = freedom(m), half = (double)d / 2;
    const double constant =
        gsl_sf_lngamma(nu / 2 + half) - gsl_sf_lngamma(nu / 2) - half * log(nu * M_PI);
    double x[EMD_MAX_DIMENSIONS * GROUP_DRAWS], terms[MOST_COMPONENTS][GROUP_DRAWS];
    gather_columns(GROUP_DRAWS, d, points, d, x, GROUP_DRAWS);
    for (size_t k = 0; k < m->count; k++)
        find_student_terms(&m->parts[k], d, nu, x, terms[k]);
    for (size_t i = 0; i < GROUP_DRAWS; i++) {
        double own[MOST_COMPONENTS];
        for (size_t k = 0; k < m->count; k++)
            own[k] = terms[k][i];
        values[i] = log_sum_exp(m->count, own) + constant;
    }
}
