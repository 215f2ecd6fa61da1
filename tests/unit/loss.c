#include "check.h"
#include "core/memory.h"

#include <emd/loss.h>
#include <emd/random.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

static const emd_loss densities[] = {{EMD_GAUSSIAN, 0}, {EMD_CAUCHY, 0},    {EMD_LAPLACE, 0},
                                     {EMD_STUDENT, 4},  {EMD_STUDENT, 0.5}, {EMD_STUDENT, 200}};

static double gsl_loss(const emd_loss *loss, double scale, double e)
{
    return -log(loss->kind == EMD_GAUSSIAN  ? gsl_ran_gaussian_pdf(e, scale)
                : loss->kind == EMD_CAUCHY  ? gsl_ran_cauchy_pdf(e, scale)
                : loss->kind == EMD_LAPLACE ? gsl_ran_laplace_pdf(e, scale)
                                            : gsl_ran_tdist_pdf(e / scale, loss->df) / scale);
}

Test(loss, is_minus_the_log_of_gsls_density)
{
    const double e[] = {-3, 0, 0.1, 7}, scales[] = {1, 2, 0.5, 4};
    const emd_law_rows at_two = {4, e, .scale = 2}, at_scales = {4, e, .scales = scales};
    double q[4], scaled[4];
    for (const emd_loss *loss = densities; loss < densities + COUNT_OF(densities); loss++) {
        emd_loss_of_rows(loss, &at_two, q);
        emd_loss_of_rows(loss, &at_scales, scaled);
        for (size_t i = 0; i < 4; i++) {
            assert_near(q[i], gsl_loss(loss, 2, e[i]), 1e-12);
            assert_near(scaled[i], gsl_loss(loss, scales[i], e[i]), 1e-12);
        }
    }
    emd_loss_of_rows(&(emd_loss){EMD_SQUARED, 0}, &at_two, q);
    assert_near(q[0], 9, 0);
    emd_loss_of_rows(&(emd_loss){EMD_ABSOLUTE, 0}, &at_scales, q);
    assert_near(q[3], 7, 0);
}

Test(loss, the_fitted_scale_has_the_least_loss)
{
    enum { N = 2000 };
    emd_error err;
    emd_stream stream;
    double e[N], scale;
    for (const emd_loss *loss = densities; loss < densities + COUNT_OF(densities); loss++) {
        emd_loss_noise_draws(loss, emd_stream_start(&stream, 1, "test", "", 0), N, e);
        assert_ok(emd_loss_fit_scale(loss, N, e, &scale, &err));
        assert_near(scale, 1, 0.15);
        double totals[3] = {0};
        for (int side = 0; side < 3; side++)
            for (size_t i = 0; i < N; i++)
                totals[side] += gsl_loss(loss, scale * (1 + 1e-5 * (side - 1)), e[i]);
        cr_assert(totals[1] < totals[0] && totals[1] < totals[2]);
    }
}

Test(loss, an_exact_prediction_has_no_scale)
{
    emd_error err;
    double scale;
    const double e[] = {0, 0, 0, 1};
    assert_fails(emd_loss_fit_scale(&densities[0], 3, e, &scale, &err), "is exact");
    assert_fails(emd_loss_fit_scale(&densities[1], 4, e, &scale, &err), "so many points");
}

Test(loss, noise_quantiles_invert_gsls_distribution_functions)
{
    enum { N = 70000 };
    static double e[N];
    for (const emd_loss *loss = densities; loss < densities + COUNT_OF(densities); loss++) {
        emd_loss_noise_quantiles(loss, N, e);
        for (size_t i = 0; i < N; i++) {
            const double tail = loss->kind == EMD_GAUSSIAN  ? gsl_cdf_ugaussian_Q(e[i])
                                : loss->kind == EMD_CAUCHY  ? gsl_cdf_cauchy_Q(e[i], 1)
                                : loss->kind == EMD_LAPLACE ? gsl_cdf_laplace_Q(e[i], 1)
                                                            : gsl_cdf_tdist_Q(e[i], loss->df);
            assert_near(2 * tail * (N + 1) / (double)(N - i), 1, 1e-9);
        }
    }
}

Test(loss, a_scale_is_fitted_in_any_unit)
{
    emd_error err;
    const double units[] = {1e-250, 1e-120, 1, 1e120, 1e250};
    for (const double *unit = units; unit < units + COUNT_OF(units); unit++) {
        const double e[] = {*unit, -7 * *unit};
        double scale;
        assert_ok(emd_loss_fit_scale(&densities[0], 2, e, &scale, &err));
        assert_near(scale / *unit, 5, 1e-14);
        assert_ok(
            emd_loss_fit_scale(&densities[1], 3, (double[]){e[0], -e[0], e[0]}, &scale, &err));
        assert_near(scale / *unit, 1, 1e-10);
    }
}
