#include "criteria/prior.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <omp.h>

double coordinate_of(const prior_axis *axis, double parameter)
{
    const double value = axis->is_logarithmic ? log(fmax(parameter, 0)) : parameter;
    return axis->unit > 0 ? (value - axis->origin) / axis->unit : 0.5;
}

double parameter_of(const prior_axis *axis, double coordinate)
{
    const double value = axis->origin + coordinate * axis->unit;
    return axis->is_logarithmic ? exp(value) : value;
}

prior_axis prior_axis_of(const emd_distribution *prior, double low, double high)
{
    const emd_family family = prior->family;
    if (family == EMD_FIXED)
        return (prior_axis){.origin = prior->a, .high = 1, .mass = 1};
    prior_axis axis = {.is_logarithmic = family == EMD_LOGUNIFORM || family == EMD_LOGNORMAL,
                       .is_normal = family == EMD_NORMAL || family == EMD_LOGNORMAL};
    axis.origin = family == EMD_LOGUNIFORM ? log(prior->a) : prior->a;
    axis.unit =
        axis.is_normal ? prior->b : (axis.is_logarithmic ? log(prior->b) : prior->b) - axis.origin;
    axis.low = fmax(coordinate_of(&axis, low), axis.is_normal ? -INFINITY : 0);
    axis.high = fmin(coordinate_of(&axis, high), axis.is_normal ? INFINITY : 1);
    if (!axis.is_normal)
        axis.mass = axis.high - axis.low;
    else if (axis.low > 0) /* the upper tail keeps its digits only when measured from above */
        axis.mass = gsl_cdf_ugaussian_Q(axis.low) - gsl_cdf_ugaussian_Q(axis.high);
    else
        axis.mass = gsl_cdf_ugaussian_P(axis.high) - gsl_cdf_ugaussian_P(axis.low);
    return axis;
}

double coordinate_at_share(const prior_axis *axis, double u)
{
    if (!axis->is_normal)
        return axis->low + u * axis->mass;
    if (axis->low > 0)
        return gsl_cdf_ugaussian_Qinv(gsl_cdf_ugaussian_Q(axis->high) + u * axis->mass);
    return gsl_cdf_ugaussian_Pinv(gsl_cdf_ugaussian_P(axis->low) + u * axis->mass);
}

/* By the clock, since few observations may each need an equation solved. Results never depend on
 * it. */
static bool is_slow(const prior_space *space)
{
    double median[EMD_MAX_DIMENSIONS], quickest = INFINITY;
    for (size_t j = 0; j < space->dimensions; j++)
        median[j] = coordinate_at_share(&space->axes[j], 0.5);
    for (int repeat = 0; repeat < 2; repeat++) {
        const double started = omp_get_wtime();
        log_likelihood_in(space, median);
        quickest = fmin(quickest, omp_get_wtime() - started);
    }
    return quickest > 2e-6;
}

int prior_space_open(prior_space *space, const emd_inference *problem, emd_error *err)
{
    static const emd_distribution unit_interval = {EMD_UNIFORM, 0, 1};
    if (problem->dimensions > EMD_MAX_DIMENSIONS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the limit is %d parameters", EMD_MAX_DIMENSIONS);
    *space = (prior_space){.problem = problem, .dimensions = problem->dimensions};
    for (size_t j = 0; j < problem->dimensions; j++) {
        prior_axis *axis = &space->axes[j];
        *axis = prior_axis_of(problem->priors ? &problem->priors[j] : &unit_interval,
                              problem->lows ? problem->lows[j] : -INFINITY,
                              problem->highs ? problem->highs[j] : INFINITY);
        if (!(axis->mass > 0))
            return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                            "the prior of parameter %zu lies outside its bounds", j + 1);
        space->log_constant -= log(axis->mass * (axis->is_normal ? sqrt(2 * M_PI) : 1));
    }
    space->is_slow = is_slow(space);
    return 0;
}

double log_prior_in(const prior_space *space, const double *point)
{
    double sum = space->log_constant;
    for (size_t j = 0; j < space->dimensions; j++) {
        const prior_axis *axis = &space->axes[j];
        if (!(point[j] >= axis->low && point[j] <= axis->high))
            return -INFINITY;
        if (axis->is_normal)
            sum -= point[j] * point[j] / 2;
    }
    return sum;
}

double log_likelihood_in(const prior_space *space, const double *point)
{
    if (log_prior_in(space, point) == -INFINITY)
        return -INFINITY;
    double parameters[EMD_MAX_DIMENSIONS];
    for (size_t j = 0; j < space->dimensions; j++)
        parameters[j] = parameter_of(&space->axes[j], point[j]);
    const emd_inference *problem = space->problem;
    const double value =
        problem->log_likelihood(problem->data, (size_t)omp_get_thread_num(), parameters);
    return isnan(value) ? -INFINITY : value;
}

void leave_space(const prior_space *space, emd_posterior *posterior)
{
    double *values = posterior->parameters;
    for (size_t i = 0; i < posterior->count * space->dimensions; i++)
        values[i] = parameter_of(&space->axes[i % space->dimensions], values[i]);
}
