#include "criteria/model_problem.h"

#include "criteria/prior.h"

#include <math.h>
#include <string.h>

static double total_log_likelihood(const void *data, size_t thread, const double *parameters)
{
    const model_problem *problem = data;
    return emd_likelihood_total(problem->likelihood, thread, parameters);
}

static bool climb_by_fitting(const void *data, double *parameters, double *root)
{
    const model_problem *problem = data;
    const size_t d = problem->inference.dimensions;
    for (size_t j = 0; j < d; j++) /* rounding may have crossed a bound */
        parameters[j] =
            fmin(fmax(parameters[j], problem->parameters[j].low), problem->parameters[j].high);
    emd_fit fit;
    emd_error failure;
    const bool converged =
        emd_model_fit_from(&problem->confined, problem->data, parameters, &fit, &failure) == 0;
    if (!converged && failure.cause == EMD_NO_MEMORY)
        atomic_store(&((model_problem *)data)->lacked_memory, true);
    if (fit.parameters && isfinite(fit.log_likelihood))
        memcpy(parameters, fit.parameters, d * sizeof *parameters);
    if (converged)
        memcpy(root, fit.covariance_root, d * d * sizeof *root);
    emd_fit_free(&fit);
    return converged;
}

/* Move an end that excludes the best value to the power of 10 that is 3 to 30 times beyond it. */
static void widen(emd_distribution *prior, double best)
{
    if (prior->family != EMD_LOGUNIFORM || !isnormal(best) || best < 0)
        return;
    if (best < prior->a)
        prior->a = pow(10, floor(log10(best / 3)));
    if (best > prior->b)
        prior->b = pow(10, ceil(log10(best * 3)));
}

int model_problem_open(model_problem *problem, const emd_model *model, const emd_table *data,
                       const emd_likelihood *likelihood, const emd_fit *fit, emd_error *err)
{
    if (model->parameter_count > EMD_MAX_DIMENSIONS)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "the limit is %d parameters", EMD_MAX_DIMENSIONS);
    const bool has_best = fit->parameters && isfinite(fit->log_likelihood);
    atomic_init(&problem->lacked_memory, false);
    problem->data = data;
    problem->likelihood = likelihood;
    problem->confined = *model;
    problem->confined.parameters = problem->parameters;
    for (size_t j = 0; j < model->parameter_count; j++) {
        emd_parameter *p = &problem->parameters[j];
        *p = model->parameters[j];
        if (p->prior_is_default && has_best && !fit->exact)
            widen(&p->prior, fit->parameters[j]);
        if (!(prior_axis_of(&p->prior, p->low, p->high).mass > 0))
            return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                            "the prior of %.100s lies outside its bounds, %g to %g", p->name,
                            p->low, p->high);
        problem->priors[j] = p->prior;
        problem->lows[j] = p->low;
        problem->highs[j] = p->high;
        p->low = fmax(p->low, emd_distribution_quantile(&p->prior, 0));
        p->high = fmin(p->high, emd_distribution_quantile(&p->prior, 1));
    }
    problem->inference = (emd_inference){.name = model->name,
                                         .dimensions = model->parameter_count,
                                         .priors = problem->priors,
                                         .log_likelihood = total_log_likelihood,
                                         .data = problem,
                                         .observations = data->rows,
                                         .lows = problem->lows,
                                         .highs = problem->highs,
                                         .optimum_count = fit->optimum_count,
                                         .optima = fit->optima,
                                         .climb = climb_by_fitting};
    if (has_best && fit->optimum_count == 0) {
        problem->inference.optimum_count = 1;
        problem->inference.optima = fit->parameters;
    }
    return 0;
}
