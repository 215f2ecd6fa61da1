#include "criteria/peaks.h"

#include "core/memory.h"
#include "criteria/logspace.h"
#include "model/dot.h"

#include <emd/random.h>
#include <gsl/gsl_linalg.h>
#include <stdlib.h>
#include <string.h>

/* A peak is left out if its evidence is this many nats below what is known already. */
#define NEGLIGIBLE 9.0

enum { BATCH = 32, MOST_BATCHES = 32 };

typedef struct {
    component shape; /* its centre is the start until the climb */
    double *root;
    double log_likelihood, log_mass;
    bool converged;
} candidate;

typedef struct {
    const prior_space *space;
    const emd_posterior *explored;
    peak_list *peaks;
    mixture *shapes;
    candidate batch[BATCH];
} peak_search;

/* How far along one axis the log-likelihood stays within 1 of the top, on the gentler side. */
static double width_along(const prior_space *space, candidate *c, size_t j)
{
    double *point = c->shape.centre, step = 1;
    const double centre = point[j];
    for (int halvings = 0; halvings < 50; halvings++) {
        point[j] = centre + step;
        const double above = log_likelihood_in(space, point);
        point[j] = centre - step;
        if (fmax(above, log_likelihood_in(space, point)) > c->log_likelihood - 1)
            break;
        step /= 2;
    }
    point[j] = centre;
    return step;
}

/* The likelihood's covariance, in the axes' place. Where the climb gave none, as on a bound, the
 * width along the axis stands in. */
static void find_covariance(const prior_space *space, candidate *c)
{
    const size_t d = space->dimensions;
    for (size_t j = 0; j < d; j++) {
        const prior_axis *axis = &space->axes[j];
        const double slope =
            axis->unit * (axis->is_logarithmic ? parameter_of(axis, c->shape.centre[j]) : 1);
        double *row = c->root + j * d;
        for (size_t k = 0; k < d; k++)
            row[k] /= slope;
        const bool is_known = c->converged && isnormal(dot_product(d, row, row));
        if (!is_known)
            memset(row, 0, d * sizeof *row);
        for (size_t k = 0; k <= j; k++)
            c->shape.axes[j * d + k] = dot_product(d, row, c->root + k * d);
        if (!is_known)
            c->shape.axes[j * d + j] = pow(width_along(space, c, j), 2);
    }
}

static bool invert(gsl_matrix *matrix)
{
    return gsl_linalg_cholesky_decomp1(matrix) == 0 && gsl_linalg_cholesky_invert(matrix) == 0;
}

/* Turn the likelihood's covariance into the posterior's, and move the centre as far as normal
 * priors pull it. A uniform prior has the variance 1/12. */
static bool add_prior(const prior_space *space, candidate *c)
{
    const size_t d = space->dimensions;
    double *covariance = c->shape.axes, *centre = c->shape.centre;
    gsl_matrix_view view = gsl_matrix_view_array(covariance, d, d);
    if (!invert(&view.matrix))
        return false;
    double pull[EMD_MAX_DIMENSIONS], moved[EMD_MAX_DIMENSIONS];
    for (size_t j = 0; j < d; j++) {
        covariance[j * d + j] += space->axes[j].is_normal ? 1 : 12;
        pull[j] = space->axes[j].is_normal ? -centre[j] : 0;
    }
    if (!invert(&view.matrix))
        return false;
    for (size_t j = 0; j < d; j++)
        moved[j] = centre[j] + dot_product(d, covariance + j * d, pull);
    const double there = log_likelihood_in(space, moved);
    if (there + log_prior_in(space, moved) > c->log_likelihood + log_prior_in(space, centre)) {
        memcpy(centre, moved, d * sizeof *centre);
        c->log_likelihood = there;
    }
    return gsl_linalg_cholesky_decomp1(&view.matrix) == 0;
}

static double clamped_coordinate(const prior_axis *axis, double parameter)
{
    return fmin(fmax(coordinate_of(axis, parameter), axis->low), axis->high);
}

static void climb(const prior_space *space, candidate *c)
{
    const emd_inference *problem = space->problem;
    const size_t d = space->dimensions;
    double *centre = c->shape.centre;
    for (size_t j = 0; j < d; j++)
        centre[j] = parameter_of(&space->axes[j], centre[j]);
    c->converged = problem->climb && problem->climb(problem->data, centre, c->root);
    for (size_t j = 0; j < d; j++)
        centre[j] = clamped_coordinate(&space->axes[j], centre[j]);
    c->log_mass = -INFINITY;
    c->log_likelihood = log_likelihood_in(space, centre);
    if (!isfinite(c->log_likelihood))
        return;
    find_covariance(space, c);
    if (!add_prior(space, c)) {
        c->converged = false;
        find_covariance(space, c);
        if (!add_prior(space, c))
            return;
    }
    component_measure(&c->shape, d);
    c->log_mass = c->log_likelihood + log_prior_in(space, centre) + c->shape.log_determinant +
                  (double)d / 2 * log(2 * M_PI);
}

static void keep_if_new(peak_search *s, const candidate *c)
{
    peak_list *peaks = s->peaks;
    const size_t d = s->space->dimensions;
    const double known =
        fmax(s->explored->log_evidence, largest_of(peaks->count, peaks->log_masses));
    if (!(c->log_mass > known - NEGLIGIBLE))
        return;
    for (size_t k = 0; k < peaks->count; k++)
        if (component_distance(&s->shapes->parts[k], d, c->shape.centre) < 1)
            return;
    if (peaks->count == MOST_PEAKS) {
        peaks->too_many = true;
        return;
    }
    component *shape = &s->shapes->parts[s->shapes->count++];
    memcpy(shape->centre, c->shape.centre, d * (d + 1) * sizeof(double));
    shape->log_determinant = c->shape.log_determinant;
    peaks->log_likelihoods[peaks->count] = c->log_likelihood;
    peaks->log_masses[peaks->count++] = c->log_mass;
}

static void climb_batch(peak_search *s, size_t count, bool must_converge)
{
#pragma omp parallel for schedule(dynamic) if (count > 2)
    for (size_t i = 0; i < count; i++)
        climb(s->space, &s->batch[i]);
    for (size_t i = 0; i < count; i++)
        if (s->batch[i].converged || !must_converge)
            keep_if_new(s, &s->batch[i]);
}

/* Move a peak towards where a twin may be: exchange two parameters that have the same prior, or
 * change the sign of one, or draw it afresh, as suits a phase. */
static void move_towards_twin(const prior_space *space, const gsl_rng *rng, double *point)
{
    const size_t d = space->dimensions, j = gsl_rng_uniform_int(rng, d);
    const size_t move = gsl_rng_uniform_int(rng, 3), offset = gsl_rng_uniform_int(rng, d);
    const prior_axis *axis = &space->axes[j];
    for (size_t i = 0; move == 0 && i < d; i++) {
        const size_t k = (offset + i) % d;
        if (k != j && space->axes[k].origin == axis->origin && space->axes[k].unit == axis->unit) {
            const double value = point[j];
            point[j] = point[k];
            point[k] = value;
            return;
        }
    }
    const double opposite = coordinate_of(axis, -parameter_of(axis, point[j]));
    const bool can_negate = opposite > axis->low && opposite < axis->high;
    point[j] =
        move == 1 && can_negate ? opposite : coordinate_at_share(axis, gsl_rng_uniform_pos(rng));
}

/* Symmetries give a peak twins, which a search for the best fit has no need to list, and which
 * walks can lose. Climb from moved peaks, from the prior and from early draws, until nothing new
 * turns up. */
static void find_twins(peak_search *s, uint64_t seed)
{
    const size_t d = s->space->dimensions;
    peak_list *peaks = s->peaks;
    /* In climbs. A narrower peak's share of the starts falls quickly with the dimensions. */
    const size_t patience = smaller(3 * d * d, 320) + 16;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, seed, "twin peaks", s->space->problem->name, 0);
    for (size_t batch = 0, idle = 0; batch < MOST_BATCHES && !peaks->too_many; batch++) {
        const size_t before = peaks->count;
        for (size_t i = 0; i < BATCH; i++) {
            double *start = s->batch[i].shape.centre;
            if (before > 0 && i % 3 == 0) {
                memcpy(start, s->shapes->parts[gsl_rng_uniform_int(rng, before)].centre,
                       d * sizeof *start);
                move_towards_twin(s->space, rng, start);
            } else if (i % 3 == 1) {
                for (size_t j = 0; j < d; j++)
                    start[j] = coordinate_at_share(&s->space->axes[j], gsl_rng_uniform_pos(rng));
            } else {
                const size_t draw = gsl_rng_uniform_int(rng, s->explored->count / 2 + 1);
                memcpy(start, s->explored->parameters + draw * d, d * sizeof *start);
            }
        }
        climb_batch(s, BATCH, true);
        idle = peaks->count > before ? 0 : idle + 1;
        if (idle * BATCH > patience + 4 * peaks->count)
            return;
    }
}

static void climb_from_optima(peak_search *s)
{
    const emd_inference *problem = s->space->problem;
    const size_t d = problem->dimensions;
    for (size_t first = 0; first < problem->optimum_count; first += BATCH) {
        const size_t count = smaller(BATCH, problem->optimum_count - first);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < d; j++)
                s->batch[i].shape.centre[j] =
                    clamped_coordinate(&s->space->axes[j], problem->optima[(first + i) * d + j]);
        climb_batch(s, count, false);
    }
}

int find_peaks(const prior_space *space, const emd_posterior *explored, uint64_t seed,
               peak_list *peaks, mixture *shapes, emd_error *err)
{
    const size_t d = space->dimensions, size = d * (2 * d + 1), best = explored->count - 1;
    *peaks = (peak_list){0};
    double *room = allocate(BATCH, size * sizeof *room, err);
    if (!room)
        return -1;
    peak_search s = {space, explored, peaks, .shapes = shapes};
    for (size_t i = 0; i < BATCH; i++) {
        double *own = room + i * size;
        s.batch[i] = (candidate){{own, .axes = own + d}, .root = own + d * (d + 1)};
    }
    climb_from_optima(&s);
    if (space->problem->climb) {
        const bool missed_one =
            largest_of(peaks->count, peaks->log_likelihoods) > explored->log_likelihoods[best] + 1;
        memcpy(s.batch->shape.centre, explored->parameters + best * d, d * sizeof *room);
        climb_batch(&s, 1, true);
        if (explored->walked || missed_one || peaks->count > 1)
            find_twins(&s, seed);
    }
    free(room);
    return 0;
}
