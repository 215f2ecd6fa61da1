/* The evidence in three steps: nested sampling explores, climbs find the peaks, and importance
 * sampling from a mixture that covers both measures. Points are in the priors' coordinates until
 * the end. */
#include "core/context.h"
#include "core/memory.h"
#include "criteria/importance.h"
#include "criteria/logspace.h"
#include "criteria/nested.h"
#include "criteria/peaks.h"

#include <emd/random.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

/* A proposal is refitted unless its draws are worth this share of their number. */
#define GOOD_EFFICIENCY 0.2
/* Below this share it has gaps, which the scatter of its weights does not show. */
#define LEAST_EFFICIENCY 0.002
/* The share of the posterior, at the lowest likelihoods, for which nested sampling's draws stand.
 */
#define FAR_TAIL 1e-5
#define EXPLORING_SHARE 0.7 /* of the progress */

enum {
    SIZE_PER_LIVE_POINT = 2,     /* the effective draws that are sought for the evidence */
    TRIES_PER_LIVE_POINT = 2048, /* the most that are made for them */
    MOST_TRIES = 1 << 22,
    LEAST_SIZE = 100, /* fewer effective draws give no sound error */
    MOST_REFITS = 4,
    MOST_NEW_POINTS = 4096, /* that a round adds to those that the proposal is fitted to */
    REPEATS = 4             /* of nested sampling, where it has to stand alone */
};

typedef struct {
    prior_space space;
    size_t live_points;
    double dlogz;
    emd_context *context;
    emd_posterior explored;
    peak_list peaks;
    emd_posterior typical; /* unweighted points from the posterior */
    mixture proposal;
    importance_sample sample;
} estimation;

/* Resample, and take each point once. That caps the weights, so that even draws whose weight lies
 * on a few add many points. */
static int add_typical_points(estimation *e, const emd_posterior *from, emd_error *err)
{
    if (from->count == 0)
        return 0;
    const size_t size = (size_t)ceil(emd_posterior_size(from));
    const size_t count = smaller(larger(size, from->count / 16), MOST_NEW_POINTS);
    if (posterior_resize(&e->typical, e->typical.count + count, err))
        return -1;
    size_t indices[MOST_NEW_POINTS];
    emd_stream stream;
    emd_posterior_resample(from,
                           emd_stream_start(&stream, context_seed(e->context), "typical points",
                                            e->space.problem->name, e->typical.count),
                           count, indices);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || indices[i] != indices[i - 1])
            posterior_append(&e->typical, from, indices[i], 1);
    return 0;
}

/* The peaks divide their share mostly by their evidence, and a fifth of it equally. */
static int fit_proposal(estimation *e, const emd_posterior *from, double share_of_peaks,
                        emd_error *err)
{
    const peak_list *peaks = &e->peaks;
    const double total = log_sum_exp(peaks->count, peaks->log_masses);
    for (size_t k = 0; k < peaks->count; k++)
        e->proposal.parts[k].log_share =
            log(share_of_peaks *
                (0.8 * exp(peaks->log_masses[k] - total) + 0.2 / (double)peaks->count));
    e->proposal.count = peaks->count;
    if (add_typical_points(e, from, err) ||
        mixture_add_clusters(&e->proposal, e->typical.count, e->typical.parameters,
                             1 - share_of_peaks, err))
        return -1;
    mixture_normalise(&e->proposal);
    return 0;
}

/* Clusters along a curved ridge miss its ends. So where there are several, they are fitted again,
 * with the share u of the posterior that lies below each likelihood raised to sqrt(u). */
static int fit_first_proposal(estimation *e, emd_error *err)
{
    if (fit_proposal(e, &e->explored, 0.5, err))
        return -1;
    if (e->proposal.count <= e->peaks.count + 1)
        return 0;
    e->typical.count = 0;
    emd_posterior widened = e->explored;
    if (!(widened.weights = allocate(widened.count, sizeof(double), err)))
        return -1;
    double below = 0;
    for (size_t i = 0; i < widened.count; i++) {
        widened.weights[i] = sqrt(below + e->explored.weights[i]) - sqrt(below);
        below += e->explored.weights[i];
    }
    const int status = fit_proposal(e, &widened, 0.5, err);
    free(widened.weights);
    return status;
}

/* Draw until the sample is worth `size`, or the tries run out. */
static int draw_until(estimation *e, double size, emd_error *err)
{
    importance_sample *s = &e->sample;
    const size_t most = smaller(TRIES_PER_LIVE_POINT * e->live_points, MOST_TRIES);
    while (s->size < size && s->tries < most) {
        const double lacking = (double)s->tries * fmin(1.05 * size / s->size - 1, 3);
        if (importance_draw(s, smaller((size_t)lacking + 1, most - s->tries), err))
            return -1;
    }
    return 0;
}

/* Only draws from the last proposal count, since that one does not depend on them. */
static int sample_by_importance(estimation *e, emd_error *err)
{
    importance_sample *s = &e->sample;
    const size_t size = SIZE_PER_LIVE_POINT * larger(e->live_points, LEAST_SIZE);
    if (fit_first_proposal(e, err))
        return -1;
    if (e->proposal.count == 0)
        return 0;
    size_t tries = 2 * size;
    for (size_t refits = 0;; refits++) {
        if (importance_draw(s, tries, err))
            return -1;
        if (s->size > GOOD_EFFICIENCY * (double)s->tries || refits == MOST_REFITS)
            break;
        if (fit_proposal(e, &s->draws, 0.25, err))
            return -1;
        importance_restart(s);
        tries = smaller(3 * tries, MOST_TRIES);
    }
    return draw_until(e, (double)size, err);
}

/* Nested sampling measures even what it has lost sight of. So if it finds clearly more evidence,
 * the proposal has missed some. Short walks make it uncertain by a part of the information. */
static bool is_sample_sound(const estimation *e)
{
    const emd_posterior *explored = &e->explored;
    const double doubt = 4 * hypot(explored->error, e->sample.draws.error) +
                         (explored->walked ? 0.1 * explored->information : 0);
    return e->sample.size >= fmax(LEAST_SIZE, LEAST_EFFICIENCY * (double)e->sample.tries) &&
           explored->log_evidence - e->sample.draws.log_evidence < doubt;
}

/* Leaving out an influential observation leads to tails that only nested sampling went through. */
static int join_far_tail(const estimation *e, emd_posterior *p, emd_error *err)
{
    const emd_posterior *outer = &e->explored, *inner = &e->sample.draws;
    if (posterior_resize(p, outer->count + inner->count, err))
        return -1;
    const double scale = exp(outer->log_evidence - inner->log_evidence);
    double sum = 0, boundary = -INFINITY;
    for (size_t i = 0; i < outer->count && sum + scale * outer->weights[i] < FAR_TAIL; i++) {
        posterior_append(p, outer, i, scale * outer->weights[i]);
        sum += scale * outer->weights[i];
        boundary = outer->log_likelihoods[i];
    }
    for (size_t i = 0; i < inner->count; i++)
        if (inner->log_likelihoods[i] >= boundary) {
            posterior_append(p, inner, i, inner->weights[i]);
            sum += inner->weights[i];
        }
    for (size_t i = 0; i < p->count; i++)
        p->weights[i] /= sum;
    return 0;
}

static int add_nested_run(estimation *e, size_t index, emd_posterior *p, emd_posterior *run,
                          emd_error *err)
{
    emd_context step = emd_context_step(e->context, 0);
    step.seed = emd_seed_derive(context_seed(e->context), "nested run", "", index);
    if (nested_run(&e->space, e->live_points, e->dlogz, false, run, &step, err) ||
        posterior_resize(p, p->count + run->count, err))
        return -1;
    for (size_t i = 0; i < run->count; i++)
        posterior_append(p, run, i, run->weights[i] / REPEATS);
    p->calls += run->calls;
    p->mixed_poorly |= run->mixed_poorly;
    return 0;
}

/* Independent runs with full walks. Their scatter shows errors that the formula leaves out. */
static int sample_by_nested_runs(estimation *e, emd_posterior *p, emd_error *err)
{
    double evidences[REPEATS], variance = 0;
    for (size_t r = 0; r < REPEATS; r++) {
        emd_posterior run;
        const int status = add_nested_run(e, r, p, &run, err);
        evidences[r] = run.log_evidence;
        variance += run.error * run.error / REPEATS;
        emd_posterior_free(&run);
        if (status)
            return -1;
    }
    p->log_evidence = log_sum_exp(REPEATS, evidences) - log(REPEATS);
    p->error = sqrt(fmax(variance, gsl_stats_variance(evidences, 1, REPEATS)) / REPEATS);
    return 0;
}

/* Draws from a Gaussian peak lie about half its dimensions below its top. */
static int check_peaks_reached(const estimation *e, const emd_posterior *p, emd_error *err)
{
    const double reached = largest_of(p->count, p->log_likelihoods);
    for (size_t k = 0; k < e->peaks.count; k++)
        if (e->peaks.log_masses[k] > p->log_evidence + log(p->error) &&
            e->peaks.log_likelihoods[k] > reached + (double)p->dimensions + 5)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "the evidence cannot account for an optimum of log-likelihood %.6g, "
                            "since no draw rose above %.6g: narrow the priors around it",
                            e->peaks.log_likelihoods[k], reached);
    return 0;
}

static int estimate(estimation *e, size_t draws, emd_posterior *p, emd_error *err)
{
    emd_context exploring = emd_context_step(e->context, EXPLORING_SHARE);
    if (nested_run(&e->space, e->live_points, e->dlogz, true, &e->explored, &exploring, err))
        return -1;
    if (p->dimensions == 0) {
        *p = e->explored;
        e->explored = (emd_posterior){0};
        return 0;
    }
    if (mixture_open(&e->proposal, p->dimensions, err) ||
        find_peaks(&e->space, &e->explored, context_seed(e->context), &e->peaks, &e->proposal, err))
        return -1;
    /* Walks let a peak die out by chance, and then only climbs find it again. */
    const bool may_have_lost_peaks =
        e->explored.walked && (e->peaks.too_many || !e->space.problem->climb);
    if (!may_have_lost_peaks && sample_by_importance(e, err))
        return -1;
    if (is_sample_sound(e)) {
        /* The evidence is settled first, so that it is the same however many draws are wanted. */
        p->log_evidence = e->sample.draws.log_evidence;
        p->error = e->sample.draws.error;
        if (draw_until(e, (double)draws, err) || join_far_tail(e, p, err))
            return -1;
    } else if (sample_by_nested_runs(e, p, err)) {
        return -1;
    }
    p->calls += e->explored.calls + e->sample.draws.calls;
    p->undefined_share = e->explored.undefined_share;
    p->information = fmax(emd_posterior_moments(p, p->dimensions).mean - p->log_evidence, 0);
    return check_peaks_reached(e, p, err);
}

int emd_evidence_sample(const emd_inference *problem, size_t live_points, double dlogz,
                        size_t draws, emd_posterior *posterior, emd_context *context,
                        emd_error *err)
{
    USE_THREADS_OF(context);
    const size_t d = problem->dimensions;
    *posterior = (emd_posterior){.dimensions = d};
    estimation e = {.live_points = larger(live_points, fewest_live_points(d)),
                    .dlogz = dlogz,
                    .context = context,
                    .typical = {.dimensions = d},
                    .sample = {&e.space, &e.proposal, .context = context}};
    int status = -1;
    if (prior_space_open(&e.space, problem, err) || estimate(&e, draws, posterior, err))
        goto done;
    leave_space(&e.space, posterior);
    status = emd_context_advance(context, 1 - EXPLORING_SHARE, err);
done:
    emd_posterior_free(&e.explored);
    emd_posterior_free(&e.typical);
    emd_posterior_free(&e.sample.draws);
    mixture_close(&e.proposal);
    return status;
}
