/* Black-body radiation, and noisy measurements of it.
 *
 * Wavelengths are in um, temperatures in K, and spectral radiance in kW m^-2 sr^-1 nm^-1:
 *     Planck          C1 / (lambda^5 expm1(C2 / (lambda T)))
 *     Rayleigh-Jeans  C3 T / lambda^4 */
#ifndef EMD_BLACKBODY_H
#define EMD_BLACKBODY_H

#include <emd/context.h>
#include <emd/writer.h>
#include <gsl/gsl_rng.h>
#include <stddef.h>

EMD_BEGIN_DECLS

/* 2 h c^2, h c / k and 2 c k in those units, from the exact SI values h = 6.62607015e-34,
 * c = 299792458 and k = 1.380649e-23. They are bare numbers so that formulas can quote them. */
#define EMD_PLANCK_C1 119.10429723971883
#define EMD_PLANCK_C2 14387.768775039336
#define EMD_RAYLEIGH_JEANS_C3 0.00827816314690484

typedef enum { EMD_PLANCK, EMD_RAYLEIGH_JEANS } emd_radiation_law;

/* The laws' names in order, then NULL. */
extern const char *const emd_radiation_law_names[];

/* A source and an instrument, which reads Poisson(scale B) / scale + bias for a radiance B. */
typedef struct {
    emd_radiation_law law;
    double temperature;
    double shortest, longest; /* the window of wavelengths */
    double scale;             /* s, in counts per unit of radiance: the variance is B / s */
    double bias;              /* B0 */
} emd_blackbody;

/* The radiance at each of n wavelengths. */
void emd_blackbody_radiance(emd_radiation_law law, double temperature, size_t n,
                            const double *wavelengths, double *radiance);

/* Fill in n >= 2 evenly spaced wavelengths, both ends included, and a reading at each. A NULL
 * `rng` gives the mean readings. Fails for settings that are out of range. */
int emd_blackbody_observe(const emd_blackbody *body, size_t n, const gsl_rng *rng,
                          double *wavelengths, double *readings, emd_error *err) EMD_MUST_USE;

/* The same as the columns lambda_um and radiance of a table that has no header yet. */
int emd_blackbody_write(const emd_blackbody *body, size_t n, bool noisy, emd_writer *writer,
                        emd_context *context, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
