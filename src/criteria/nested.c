/* Nested sampling in rounds. The threads propose points above the floor as it stood when the
 * round began. Each in turn then replaces the lowest live point if it is above that one too, which
 * is the same as having drawn it then. Rounds and their random streams do not depend on threads. */
#include "criteria/nested.h"

#include "core/context.h"
#include "core/memory.h"
#include "criteria/logspace.h"
#include "criteria/propose.h"

#include <emd/random.h>
#include <stdlib.h>
#include <string.h>

/* Give up at these prior volumes: with no likelihood found at all, and in any case. */
#define EMPTY_LOG_VOLUME (-6.5)
#define LEAST_LOG_VOLUME (-5000.0)
/* Walks should go this share of the way between two unrelated points, on every axis. */
#define SHORT_REACH 0.55
#define AMPLE_REACH 0.7
#define POOR_REACH 0.35
enum {
    ROUNDS_PER_TURNOVER = 8, /* a round aims to replace this part of the live points */
    ROUNDS_PER_BOUND = 2,
    MOST_PROPOSALS = 16384, /* in a round */
    CALLS_PER_STEP = 5,     /* of a walk, roughly */
    MOST_LENGTHENING = 8,   /* of walks that do not get far enough */
    LEAST_PRICE = 12,       /* in steps, of a walk: short ones lose more than they save */
    GROUPS = 32             /* into which a round's proposals are cut, each with its own stream */
};

typedef struct {
    live_set live;
    emd_context *context;
    bool short_walks;
    size_t *heap; /* the live points' indices, the lowest on top */
    double best, first_floor;
    double log_volume, log_evidence;
    double *proposals;
    level *proposed;
    size_t walks;             /* how many have been made: they start from each live point in turn */
    size_t walks_owed;        /* rounds of them, before the bound gets another try */
    size_t poor_rounds;       /* in which even the longest walks stayed near their starts */
    size_t streams;           /* how many have been used */
    emd_posterior *posterior; /* its weights are logarithms until the end */
    size_t capacities[3];
} sampler;

static void sink(sampler *s, size_t place, size_t count)
{
    const level *levels = s->live.levels;
    const size_t index = s->heap[place];
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && is_above(levels[s->heap[child]], levels[s->heap[child + 1]]);
        if (!is_above(levels[index], levels[s->heap[child]]))
            break;
        s->heap[place] = s->heap[child];
    }
    s->heap[place] = index;
}

/* A run takes some 20 calls for each live point and dimension, and a call costs as much as its
 * observations and 100 more. Threads repay their start after two million of those. */
static bool is_worth_threads(const live_set *live)
{
    const emd_inference *problem = live->space->problem;
    return live->space->is_slow ||
           20 * live->count * problem->dimensions * (problem->observations + 100) > 2000000;
}

static void propose(sampler *s, size_t count, bool slices, double *points, level *levels)
{
    const emd_inference *problem = s->live.space->problem;
    size_t calls = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : calls) if (is_worth_threads(&s->live))
    for (size_t group = 0; group < GROUPS; group++) {
        emd_stream stream;
        proposer p = {emd_stream_start(&stream, context_seed(s->context), "nested sampling",
                                       problem->name, s->streams + group),
                      0};
        for (size_t i = group * count / GROUPS; i < (group + 1) * count / GROUPS; i++) {
            double *point = points + i * problem->dimensions;
            levels[i] = slices
                            ? propose_by_slices(&s->live, &p, (s->walks + i) % s->live.count, point)
                            : propose_from_bound(&s->live, &p, point);
        }
        calls += p.calls;
    }
    s->streams += GROUPS;
    s->posterior->calls += calls;
}

static int make_room(sampler *s, size_t more, emd_error *err)
{
    emd_posterior *p = s->posterior;
    const size_t count = p->count + more;
    if (reserve(&p->parameters, &s->capacities[0], count * p->dimensions, sizeof(double), err) ||
        reserve(&p->log_likelihoods, &s->capacities[1], count, sizeof(double), err))
        return -1;
    return reserve(&p->weights, &s->capacities[2], count, sizeof(double), err);
}

/* Record the lowest live point, with the prior volume that it stands for. Points of no
 * likelihood are left out. */
static void retire(sampler *s, double log_width)
{
    emd_posterior *p = s->posterior;
    const double log_likelihood = s->live.levels[s->heap[0]].log_likelihood;
    if (log_likelihood == -INFINITY)
        return;
    memcpy(p->parameters + p->count * p->dimensions, s->live.points + s->heap[0] * p->dimensions,
           p->dimensions * sizeof(double));
    p->log_likelihoods[p->count] = log_likelihood;
    p->weights[p->count++] = log_likelihood + log_width;
}

static int replace_lowest(sampler *s, size_t count, emd_error *err)
{
    live_set *live = &s->live;
    if (make_room(s, count, err))
        return -1;
    const size_t d = live->space->dimensions, before = s->posterior->count;
    const double shrink = 1 / (double)live->count, log_share = log(-expm1(-shrink));
    for (size_t i = 0; i < count; i++) {
        const size_t lowest = s->heap[0];
        if (!is_above(s->proposed[i], live->levels[lowest]))
            continue;
        retire(s, s->log_volume + log_share);
        s->log_volume -= shrink;
        memcpy(live->points + lowest * d, s->proposals + i * d, d * sizeof(double));
        live->levels[lowest] = s->proposed[i];
        s->best = fmax(s->best, s->proposed[i].log_likelihood);
        sink(s, 0, live->count);
    }
    live->floor = live->levels[s->heap[0]];
    const double gain = log_sum_exp(s->posterior->count - before, s->posterior->weights + before);
    s->log_evidence = log_sum_exp(2, (double[]){s->log_evidence, gain});
    return 0;
}

static size_t fewest_steps(size_t dimensions)
{
    return 4 * dimensions + 8;
}

/* Walks that end near their starts would make the live points cluster by descent. */
static void adapt_walks(sampler *s, size_t count)
{
    live_set *live = &s->live;
    const size_t d = live->space->dimensions;
    double reach = INFINITY;
    for (size_t j = 0; j < d; j++) {
        double walked = 0, apart = 0;
        for (size_t i = 0; i < count; i++) {
            const double end = s->proposals[i * d + j];
            walked += fabs(end - live->points[(s->walks + i) % live->count * d + j]);
            apart += fabs(end - live->points[(s->walks + i + 1) % live->count * d + j]);
        }
        reach = fmin(reach, walked / apart);
    }
    const size_t steps = live->slice_steps, most = MOST_LENGTHENING * fewest_steps(d);
    s->poor_rounds += steps == most && reach < POOR_REACH;
    if (reach < SHORT_REACH)
        live->slice_steps = smaller(steps + steps / 3, most);
    else if (reach > AMPLE_REACH)
        live->slice_steps = larger(steps - steps / 6, fewest_steps(d));
}

/* Walks start from live points, so they could not find a region that has none yet. They wait
 * until the lowest plateau, which may be one of no likelihood, is used up. Short walks overstate
 * the volume, and so the bound's yield: a bound that proves dearer than walks is set aside. */
static int run_round(sampler *s, emd_error *err)
{
    const live_set *live = &s->live;
    const double yield = exp(fmin(s->log_volume - live->bound.log_volume, 0));
    const size_t price = CALLS_PER_STEP * larger(live->slice_steps, LEAST_PRICE);
    const size_t calls_before = s->posterior->calls, count_before = s->posterior->count;
    const bool slices = (yield * (double)price < 1 || s->walks_owed > 0) &&
                        live->floor.log_likelihood > s->first_floor;
    const double wanted = (double)live->count / ROUNDS_PER_TURNOVER / (slices ? 1 : yield);
    const size_t count = (size_t)fmin(wanted, MOST_PROPOSALS);
    propose(s, count, slices, s->proposals, s->proposed);
    if (slices && !s->short_walks)
        adapt_walks(s, count);
    s->walks += slices ? count : 0;
    if (replace_lowest(s, count, err))
        return -1;
    const size_t calls = s->posterior->calls - calls_before;
    const size_t replaced = s->posterior->count - count_before;
    if (s->walks_owed > 0)
        s->walks_owed--;
    else if (!slices && s->walks > 0 && calls > price * (replaced + 1))
        s->walks_owed = ROUNDS_PER_TURNOVER;
    return 0;
}

/* How much further the volume has to shrink, in e-folds; 0 or less when the run is over. The
 * second figure is a guess from a Gaussian peak, for use while the evidence is still far off. */
static double remaining(const sampler *s, double dlogz)
{
    const double spread = s->best - s->live.floor.log_likelihood, tolerance = log(expm1(dlogz));
    if (spread == 0)
        return 0;
    if (!isfinite(spread))
        return -LEAST_LOG_VOLUME;
    return fmin(s->best + s->log_volume - s->log_evidence - tolerance,
                fmax(-tolerance, 1) + (double)s->live.space->dimensions / 2 * log1p(spread));
}

static int run(sampler *s, double dlogz, emd_error *err)
{
    double reported = 0, bounded_at = 0;
    for (double left; (left = remaining(s, dlogz)) > 0;) {
        if (s->best == -INFINITY && s->log_volume < EMPTY_LOG_VOLUME)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "the likelihood is 0 at all %zu draws from the prior",
                            s->posterior->calls);
        if (s->best == INFINITY || s->log_volume < LEAST_LOG_VOLUME)
            return EMD_FAIL(err, EMD_BAD_DATA, "the likelihood grows without limit");
        if (bounded_at - s->log_volume > (ROUNDS_PER_BOUND - 0.5) / ROUNDS_PER_TURNOVER) {
            bound_update(&s->live.bound, s->live.points, s->log_volume);
            bounded_at = s->log_volume;
        }
        if (run_round(s, err))
            return -1;
        const double done = fmax(reported, s->log_volume / (s->log_volume - left));
        if (emd_context_advance(s->context, done - reported, err))
            return -1;
        reported = done;
    }
    return emd_context_advance(s->context, 1 - reported, err);
}

static int finish(sampler *s, emd_error *err)
{
    emd_posterior *p = s->posterior;
    const size_t live = s->live.count;
    if (make_room(s, live, err))
        return -1;
    for (size_t left = live; left-- > 0;) {
        retire(s, s->log_volume - log((double)live));
        s->heap[0] = s->heap[left];
        sink(s, 0, left);
    }
    p->log_evidence = exp_normalise(p->count, p->weights);
    for (size_t i = 0; i < p->count * p->dimensions; i++)
        p->parameters[i] =
            coordinate_at_share(&s->live.space->axes[i % p->dimensions], p->parameters[i]);
    p->walked = s->walks > 0;
    p->information = fmax(emd_posterior_moments(p, p->dimensions).mean - p->log_evidence, 0);
    p->mixed_poorly = s->poor_rounds > ROUNDS_PER_TURNOVER;
    p->error = sqrt(p->information / (double)live);
    return 0;
}

static int start(sampler *s, emd_error *err)
{
    live_set *live = &s->live;
    const size_t d = live->space->dimensions, n = live->count;
    if (bound_open(&live->bound, d, n, err) ||
        !(live->points = allocate(n * d, sizeof(double), err)) ||
        !(live->levels = allocate(n, sizeof(level), err)) ||
        !(s->heap = allocate(n, sizeof *s->heap, err)) ||
        !(s->proposals = allocate(MOST_PROPOSALS * d, sizeof(double), err)) ||
        !(s->proposed = allocate(MOST_PROPOSALS, sizeof(level), err)))
        return -1;
    propose(s, n, false, live->points, live->levels);
    for (size_t i = n; i-- > 0;) {
        s->heap[i] = i;
        sink(s, i, n);
        s->best = fmax(s->best, live->levels[i].log_likelihood);
        if (live->levels[i].log_likelihood == -INFINITY)
            s->posterior->undefined_share += 1 / (double)n;
    }
    live->floor = live->levels[s->heap[0]];
    s->first_floor = live->floor.log_likelihood;
    return 0;
}

size_t fewest_live_points(size_t dimensions)
{
    return 4 * dimensions + 16;
}

int nested_run(const prior_space *space, size_t live_points, double dlogz, bool short_walks,
               emd_posterior *posterior, emd_context *context, emd_error *err)
{
    const size_t d = space->dimensions, fewest = fewest_live_points(d);
    *posterior = (emd_posterior){.dimensions = d};
    if (live_points < fewest || live_points > EMD_MAX_LIVE_POINTS || !(dlogz > 0))
        return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                        "nested sampling needs %zu to %d live points, and a dlogz above 0", fewest,
                        EMD_MAX_LIVE_POINTS);
    sampler s = {.live = {.space = space,
                          .count = live_points,
                          .slice_steps = short_walks ? d / 3 + 4 : fewest_steps(d)},
                 .short_walks = short_walks,
                 .context = context,
                 .best = -INFINITY,
                 .log_evidence = -INFINITY,
                 .posterior = posterior};
    int status = -1;
    if (start(&s, err) || run(&s, dlogz, err))
        goto done;
    status = finish(&s, err);
done:
    bound_close(&s.live.bound);
    free(s.live.points);
    free(s.live.levels);
    free(s.heap);
    free(s.proposals);
    free(s.proposed);
    return status;
}

int emd_nested_sample(const emd_inference *problem, size_t live_points, double dlogz,
                      emd_posterior *posterior, emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    *posterior = (emd_posterior){0};
    prior_space space;
    if (prior_space_open(&space, problem, err) ||
        nested_run(&space, live_points, dlogz, false, posterior, context, err))
        return -1;
    leave_space(&space, posterior);
    return 0;
}
