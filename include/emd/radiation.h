/* The two black-body laws as models to fit. */
#ifndef EMD_RADIATION_H
#define EMD_RADIATION_H

#include <emd/blackbody.h>
#include <emd/formula.h>

EMD_BEGIN_DECLS

/* A law as a formula in the temperature T and the column `wavelength`. T starts at 4000 K, and is
 * positive for Planck's law. The priors are log-uniform: T on [1000, 10000] and sigma on
 * [1e-7, 0.1], unless emd_assess() has to widen them. Returns a model for emd_model_free(), or
 * NULL. */
emd_model *emd_radiation_model(emd_radiation_law law, const char *wavelength,
                               const emd_model_setup *setup, emd_error *err) EMD_MUST_USE;

/* The T and the constant Gaussian noise of greatest likelihood; emd_blackbody_radiance() then
 * predicts. Readings that are mostly negative are no failure: Rayleigh-Jeans then has a negative
 * T, and Planck a T so low that it predicts next to nothing. Thread-safe. */
int emd_radiation_fit(emd_radiation_law law, size_t n, const double *wavelengths,
                      const double *readings, double *temperature, double *sigma, emd_error *err)
    EMD_MUST_USE;

EMD_END_DECLS

#endif
