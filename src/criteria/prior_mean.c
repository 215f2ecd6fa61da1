#include "criteria/propose.h"

#include "core/context.h"
#include "core/memory.h"

#include <emd/random.h>
#include <math.h>

enum { FIRST_DRAWS = 1024, GROUP_DRAWS = 64, MOST_GROUPS = 256 };

/* The likelihoods' mean and sum of squared deviations, in units of exp(log_unit). */
typedef struct {
    double count, log_unit, mean, squares;
} tally;

static tally merge(tally a, tally b)
{
    const double log_unit = fmax(a.log_unit, b.log_unit), count = a.count + b.count;
    if (log_unit == -INFINITY)
        return (tally){count, log_unit, 0, 0};
    const double to_a = exp(a.log_unit - log_unit), to_b = exp(b.log_unit - log_unit);
    const double gap = b.mean * to_b - a.mean * to_a;
    return (tally){count, log_unit, a.mean * to_a + gap * b.count / count,
                   a.squares * to_a * to_a + b.squares * to_b * to_b +
                       gap * gap * a.count * b.count / count};
}

static tally draw_group(const prior_space *space, uint64_t seed, size_t group)
{
    emd_stream stream;
    proposer p = {emd_stream_start(&stream, seed, "prior mean", space->problem->name, group), 0};
    tally sum = {.log_unit = -INFINITY};
    for (size_t i = 0; i < GROUP_DRAWS; i++) {
        double point[EMD_MAX_DIMENSIONS];
        for (size_t j = 0; j < space->dimensions; j++)
            point[j] = gsl_rng_uniform_pos(p.rng);
        sum = merge(sum, (tally){1, log_likelihood_at(space, &p, point), 1, 0});
    }
    return sum;
}

int emd_prior_mean_sample(const emd_inference *problem, size_t doublings, emd_prior_mean *result,
                          emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    if (problem->dimensions > EMD_MAX_DIMENSIONS || doublings > EMD_MAX_DOUBLINGS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the limits are %d parameters and %d doublings",
                        EMD_MAX_DIMENSIONS, EMD_MAX_DOUBLINGS);
    prior_space space;
    if (prior_space_open(&space, problem, err))
        return -1;
    const size_t most = (size_t)FIRST_DRAWS << doublings;
    tally sum = {.log_unit = -INFINITY};
    *result = (emd_prior_mean){0};
    for (size_t goal = FIRST_DRAWS; goal <= most && !result->converged; goal *= 2) {
        while (result->draws < goal) {
            tally groups[MOST_GROUPS];
            const size_t count = smaller((goal - result->draws) / GROUP_DRAWS, MOST_GROUPS);
#pragma omp parallel for schedule(dynamic) if (result->draws > 0)
            for (size_t g = 0; g < count; g++)
                groups[g] =
                    draw_group(&space, context_seed(context), result->draws / GROUP_DRAWS + g);
            for (size_t g = 0; g < count; g++)
                sum = merge(sum, groups[g]);
            result->draws += count * GROUP_DRAWS;
            if (emd_context_advance(context, (double)(count * GROUP_DRAWS) / (double)most, err))
                return -1;
        }
        result->log_mean = sum.log_unit + log(sum.mean);
        result->error = sqrt(sum.squares) / sum.count / sum.mean;
        result->converged = result->error < EMD_PRIOR_MEAN_TOLERANCE;
    }
    if (!isfinite(result->log_mean))
        return EMD_FAIL(err, EMD_BAD_DATA, "the likelihood is %s over %zu draws from the prior",
                        sum.log_unit > 0 ? "infinite" : "0", result->draws);
    return emd_context_advance(context, (double)(most - result->draws) / (double)most, err);
}
