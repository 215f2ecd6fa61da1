/* Using the weighted draws from a posterior. */
#include <emd/evidence.h>

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

/* In two passes, and about the heaviest draw: a log-likelihood can be 10^4 times its own spread. */
emd_moments emd_posterior_moments(const emd_posterior *posterior, size_t index)
{
    const bool of_parameter = index < posterior->dimensions;
    const double *x = of_parameter ? posterior->parameters + index : posterior->log_likelihoods;
    const size_t stride = of_parameter ? posterior->dimensions : 1;
    const double *weights = posterior->weights;
    const double centre = x[gsl_stats_max_index(weights, 1, posterior->count) * stride];
    double shift = 0, variance = 0;
    for (size_t i = 0; i < posterior->count; i++)
        if (weights[i] > 0)
            shift += weights[i] * (x[i * stride] - centre);
    for (size_t i = 0; i < posterior->count; i++) {
        const double deviation = x[i * stride] - centre - shift;
        if (weights[i] > 0)
            variance += weights[i] * deviation * deviation;
    }
    return (emd_moments){centre + shift, variance};
}

double emd_posterior_size(const emd_posterior *posterior)
{
    double squares = 0;
    for (size_t i = 0; i < posterior->count; i++)
        squares += posterior->weights[i] * posterior->weights[i];
    return 1 / squares;
}

void emd_posterior_resample(const emd_posterior *posterior, const gsl_rng *rng, size_t count,
                            size_t *indices)
{
    const double offset = gsl_rng_uniform_pos(rng);
    double reached = posterior->weights[0];
    for (size_t i = 0, index = 0; i < count; i++) {
        while (reached < ((double)i + offset) / (double)count && index + 1 < posterior->count)
            reached += posterior->weights[++index];
        indices[i] = index;
    }
}

void emd_posterior_free(emd_posterior *posterior)
{
    free(posterior->parameters);
    free(posterior->log_likelihoods);
    free(posterior->weights);
    *posterior = (emd_posterior){0};
}
