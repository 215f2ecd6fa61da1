/* Fourier transforms of real signals, by FFTW. Threads may plan and free at once, unless other code
 * of the program calls FFTW's planner meanwhile. */
#ifndef CORE_FOURIER_H
#define CORE_FOURIER_H

#include <fftw3.h>
#include <stddef.h>

/* For fftw_execute(). Going forward and then backward multiplies the signal by n. */
typedef struct {
    fftw_plan forward, backward;
} fourier_plans;

/* Plan the transforms between n values and their n / 2 + 1 frequencies, which may share their room.
 * The last bits of the results depend on the arrays' alignment: either take the arrays from
 * allocate_aligned() and give 0 as `flags`, or give FFTW_UNALIGNED. */
fourier_plans fourier_plan(size_t n, double *signal, fftw_complex *spectrum, unsigned flags);
void fourier_free(fourier_plans plans);

#endif
