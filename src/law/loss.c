#include <emd/loss.h>

#include "core/memory.h"
#include "core/vector.h"
#include "law/symmetric.h"

#include <emd/censoring.h>

const char *const emd_loss_names[] = {"gaussian", "cauchy",  "laplace",   "student", "squared",
                                      "absolute", "uniform", "lognormal", "gamma",   "weibull",
                                      "poisson",  "negbin",  "binomial",  NULL};

VECTORISED static void square_errors(size_t n, double *e)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        e[i] *= e[i];
}

VECTORISED static void absolute_errors(size_t n, double *e)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        e[i] = fabs(e[i]);
}

static const struct {
    const emd_law_type *law;
    double df;                                 /* if the loss fixes it */
    void (*of_residuals)(size_t n, double *e); /* for a loss that is not the law's own */
} kinds[] = {
    [EMD_GAUSSIAN] = {.law = &emd_gaussian_law},
    [EMD_CAUCHY] = {.law = &emd_student_law, .df = 1},
    [EMD_LAPLACE] = {.law = &emd_laplace_law},
    [EMD_STUDENT] = {.law = &emd_student_law},
    [EMD_SQUARED] = {.law = &emd_gaussian_law, .of_residuals = square_errors},
    [EMD_ABSOLUTE] = {.law = &emd_laplace_law, .of_residuals = absolute_errors},
    [EMD_UNIFORM_LOSS] = {.law = &emd_uniform_law},
    [EMD_LOGNORMAL_LOSS] = {.law = &emd_lognormal_law},
    [EMD_GAMMA] = {.law = &emd_gamma_law},
    [EMD_WEIBULL] = {.law = &emd_weibull_law},
    [EMD_POISSON] = {.law = &emd_poisson_law},
    [EMD_NEGBIN] = {.law = &emd_negbin_law},
    [EMD_BINOMIAL] = {.law = &emd_binomial_law},
};
_Static_assert(COUNT_OF(kinds) + 1 == COUNT_OF(emd_loss_names), "each loss has a name");

emd_law emd_loss_law(const emd_loss *loss)
{
    const double fixed_df = kinds[loss->kind].df;
    return (emd_law){.type = kinds[loss->kind].law, .df = fixed_df > 0 ? fixed_df : loss->df};
}

bool emd_loss_is_nats(const emd_loss *loss)
{
    return !kinds[loss->kind].of_residuals;
}

void emd_loss_of_rows(const emd_loss *loss, const emd_law_rows *rows, double *losses)
{
    if (emd_loss_is_nats(loss)) {
        const emd_law law = emd_loss_law(loss);
        emd_censored_losses(&law, rows, losses);
        return;
    }
    const emd_law_rows unscaled = {rows->count, rows->observed, rows->predicted, .scale = 1};
    standardise(&unscaled, 1, losses);
    for (size_t i = 0; rows->censored && i < rows->count; i++)
        if (rows->censored[i] != 0 && losses[i] < 0)
            losses[i] = 0;
    kinds[loss->kind].of_residuals(rows->count, losses);
}

int emd_loss_fit_scale(const emd_loss *loss, size_t n, const double *residuals, double *scale,
                       emd_error *err)
{
    const emd_law law = emd_loss_law(loss);
    return law.type->fit_scale(&law, &(emd_law_rows){.count = n, .observed = residuals}, scale,
                               err);
}

void emd_loss_noise_quantiles(const emd_loss *loss, size_t n, double *residuals)
{
    const emd_law law = emd_loss_law(loss);
#pragma omp parallel for schedule(dynamic) if (n > THREADED_ITEMS)
    for (size_t first = 0; first < n; first += THREADED_ITEMS)
        law.type->size_quantiles(&law, n, first, smaller(THREADED_ITEMS, n - first),
                                 residuals + first);
}

void emd_loss_noise_draws(const emd_loss *loss, const gsl_rng *rng, size_t n, double *residuals)
{
    const emd_law law = emd_loss_law(loss);
    law.type->draw(&law, &(emd_law_rows){.count = n, .scale = 1}, rng, residuals);
}
