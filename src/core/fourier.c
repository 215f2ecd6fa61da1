#include "core/fourier.h"

fourier_plans fourier_plan(size_t n, double *signal, fftw_complex *spectrum, unsigned flags)
{
    const fftw_iodim64 length = {.n = (ptrdiff_t)n, .is = 1, .os = 1};
    fourier_plans plans;
    /* Measured plans would change the last bits from run to run. */
    flags |= FFTW_ESTIMATE;
#pragma omp critical(fftw_planner)
    {
        plans.forward = fftw_plan_guru64_dft_r2c(1, &length, 0, NULL, signal, spectrum, flags);
        plans.backward = fftw_plan_guru64_dft_c2r(1, &length, 0, NULL, spectrum, signal, flags);
    }
    return plans;
}

void fourier_free(fourier_plans plans)
{
#pragma omp critical(fftw_planner)
    {
        fftw_destroy_plan(plans.forward);
        fftw_destroy_plan(plans.backward);
    }
}
