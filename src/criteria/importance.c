#include "criteria/importance.h"

#include "core/context.h"
#include "core/memory.h"
#include "criteria/logspace.h"

#include <emd/random.h>
#include <stdlib.h>
#include <string.h>

enum { THREADED_WORK = 1 << 20 };

static int resize(double **values, size_t count, emd_error *err)
{
    size_t capacity = 0;
    return reserve(values, &capacity, count, sizeof **values, err);
}

int posterior_resize(emd_posterior *posterior, size_t count, emd_error *err)
{
    if (resize(&posterior->parameters, count * posterior->dimensions, err) ||
        resize(&posterior->log_likelihoods, count, err))
        return -1;
    return resize(&posterior->weights, count, err);
}

void posterior_append(emd_posterior *posterior, const emd_posterior *from, size_t i, double weight)
{
    const size_t d = posterior->dimensions;
    memmove(posterior->parameters + posterior->count * d, from->parameters + i * d,
            d * sizeof(double));
    posterior->log_likelihoods[posterior->count] = from->log_likelihoods[i];
    posterior->weights[posterior->count++] = weight;
}

/* Fill the draws from `first` on, with the logarithms of their weights. Returns the calls made. */
static size_t draw_group(const importance_sample *s, size_t stream_index, size_t first)
{
    const emd_posterior *p = &s->draws;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, context_seed(s->context), "importance sampling",
                                          s->space->problem->name, stream_index);
    size_t calls = 0;
    for (size_t i = first; i < first + GROUP_DRAWS; i++) {
        double *point = p->parameters + i * p->dimensions;
        mixture_draw(s->proposal, rng, point);
        const double log_prior = log_prior_in(s->space, point);
        calls += log_prior > -INFINITY;
        p->log_likelihoods[i] = log_likelihood_in(s->space, point);
        p->weights[i] = p->log_likelihoods[i] + log_prior;
    }
    double log_densities[GROUP_DRAWS];
    mixture_log_densities(s->proposal, p->parameters + first * p->dimensions, log_densities);
    for (size_t i = 0; i < GROUP_DRAWS; i++)
        p->weights[first + i] -= log_densities[i];
    return calls;
}

int importance_draw(importance_sample *sample, size_t count, emd_error *err)
{
    emd_posterior *p = &sample->draws;
    const size_t groups = (count + GROUP_DRAWS - 1) / GROUP_DRAWS;
    const size_t total = p->count + groups * GROUP_DRAWS;
    p->dimensions = sample->space->dimensions;
    if (posterior_resize(p, total, err))
        return -1;
    for (size_t i = 0; i < p->count; i++)
        p->weights[i] = log(p->weights[i] * (double)sample->tries) + p->log_evidence;
    const size_t work = count * (sample->space->problem->observations + 100 * p->dimensions);
    const bool threaded = sample->space->is_slow || work > THREADED_WORK;
    size_t calls = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : calls) if (threaded)
    for (size_t g = 0; g < groups; g++)
        calls += draw_group(sample, sample->streams + g, p->count + g * GROUP_DRAWS);
    p->calls += calls;
    sample->streams += groups;
    sample->tries += groups * GROUP_DRAWS;

    p->log_evidence = exp_normalise(total, p->weights) - log((double)sample->tries);
    p->count = 0;
    for (size_t i = 0; isfinite(p->log_evidence) && i < total; i++)
        if (p->weights[i] > 0)
            posterior_append(p, p, i, p->weights[i]);
    sample->size = p->count > 0 ? emd_posterior_size(p) : 0;
    p->error = sqrt(1 / sample->size - 1 / (double)sample->tries);
    return emd_context_advance(sample->context, 0, err);
}

void importance_restart(importance_sample *sample)
{
    sample->draws.count = sample->tries = 0;
    sample->size = 0;
}
