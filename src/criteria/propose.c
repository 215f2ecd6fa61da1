#include "criteria/propose.h"

#include <math.h>
#include <string.h>

enum { MOST_WIDENINGS = 16, MOST_SHRINKS = 100 };

double log_likelihood_at(const prior_space *space, proposer *p, const double *shares)
{
    double point[EMD_MAX_DIMENSIONS];
    for (size_t j = 0; j < space->dimensions; j++)
        point[j] = coordinate_at_share(&space->axes[j], shares[j]);
    p->calls++;
    return log_likelihood_in(space, point);
}

level propose_from_bound(const live_set *live, proposer *p, double *point)
{
    if (!bound_draw(&live->bound, p->rng, point))
        return (level){-INFINITY, -1};
    const double log_likelihood = log_likelihood_at(live->space, p, point);
    return (level){log_likelihood, gsl_rng_uniform(p->rng)};
}

/* The line between two live points has the region's own shape and size (Buchner, 2022). Two from
 * one ellipsoid follow a ridge; two from anywhere also lead from mode to mode. An axis suits a
 * region that is cut off by the prior. The choice must not depend on where the walk is. */
static void choose_direction(const live_set *live, const gsl_rng *rng, double *direction)
{
    const bound *b = &live->bound;
    const size_t d = b->dimensions, kind = gsl_rng_get(rng) % 4;
    const size_t place = gsl_rng_uniform_int(rng, live->count);
    size_t first = 0, count = live->count;
    for (size_t i = 0; kind >= 2 && i < b->count; i++)
        if (place - b->parts[i].first < b->parts[i].count) {
            first = b->parts[i].first;
            count = b->parts[i].count;
        }
    const size_t other = first + (place - first + 1 + gsl_rng_uniform_int(rng, count - 1)) % count;
    const double *from = live->points + b->order[place] * d;
    const double *to = live->points + b->order[other] * d;
    const size_t axis = kind == 0 ? gsl_rng_uniform_int(rng, d) : d;
    for (size_t j = 0; j < d; j++)
        direction[j] = axis == d || axis == j ? 2 * (to[j] - from[j]) : 0;
}

typedef struct {
    const live_set *live;
    proposer *proposer;
    const double *point;
    double direction[EMD_MAX_DIMENSIONS], trial[EMD_MAX_DIMENSIONS];
    level reached; /* at the trial point, under the walk's own label */
} line;

static bool is_in_slice(line *along, double t)
{
    const prior_space *space = along->live->space;
    for (size_t j = 0; j < space->dimensions; j++)
        along->trial[j] = along->point[j] + t * along->direction[j];
    if (!is_inside_cube(space->dimensions, along->trial))
        return false;
    along->reached.log_likelihood = log_likelihood_at(space, along->proposer, along->trial);
    return is_above(along->reached, along->live->floor);
}

/* Step out and shrink (Neal, 2003). Returns whether the trial point is a new one. */
static bool slice(line *along)
{
    const gsl_rng *rng = along->proposer->rng;
    double low = -gsl_rng_uniform(rng), high = low + 1;
    size_t left = gsl_rng_uniform_int(rng, MOST_WIDENINGS), right = MOST_WIDENINGS - 1 - left;
    for (; left > 0 && is_in_slice(along, low); left--)
        low--;
    for (; right > 0 && is_in_slice(along, high); right--)
        high++;
    for (int i = 0; i < MOST_SHRINKS; i++) {
        const double t = low + (high - low) * gsl_rng_uniform(rng);
        if (is_in_slice(along, t))
            return true;
        *(t < 0 ? &low : &high) = t;
    }
    return false;
}

level propose_by_slices(const live_set *live, proposer *p, size_t start, double *point)
{
    const size_t d = live->space->dimensions;
    level current = live->levels[start];
    memcpy(point, live->points + start * d, d * sizeof *point);
    if (!is_above(current, live->floor))
        return current;
    line along = {.live = live, .proposer = p, .point = point};
    for (size_t step = 0; step < live->slice_steps; step++) {
        choose_direction(live, p->rng, along.direction);
        along.reached.label = current.label;
        if (slice(&along)) {
            memcpy(point, along.trial, d * sizeof *point);
            current = along.reached;
        }
        const double least =
            current.log_likelihood == live->floor.log_likelihood ? live->floor.label : 0;
        current.label = least + (1 - least) * gsl_rng_uniform_pos(p->rng);
    }
    return current;
}
