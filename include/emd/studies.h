/* The calibration experiments of René and Longtin (2025). Each draws its conditions, and takes
 * either candidate as the truth with probability 1/2. Both candidates assume Gaussian noise. */
#ifndef EMD_STUDIES_H
#define EMD_STUDIES_H

#include <emd/calibrate.h>
#include <emd/curve.h>
#include <emd/distribution.h>
#include <emd/figure.h>
#include <emd/noise.h>

EMD_BEGIN_DECLS

#define EMD_MAX_STUDY_LENGTH 1000000

typedef struct {
    const char *cells[2]; /* published LP cells */
    size_t length, test_length;
    emd_distribution input_sd, input_tau; /* mV/ms, ms */
    emd_noise_kind noise;
    emd_distribution width; /* mV */
} emd_pyloric_conditions;

/* On success `design` needs emd_design_free(). */
int emd_design_pyloric(emd_design *design, const emd_pyloric_conditions *conditions, emd_error *err)
    EMD_MUST_USE;

/* Planck's law against Rayleigh and Jeans'. emd/blackbody.h gives the units. */
typedef struct {
    size_t fit_length, length, test_length;
    emd_distribution scale, bias, temperature, shortest, span;
    bool temperature_is_known; /* so that only the noise is fitted */
} emd_blackbody_conditions;

int emd_design_blackbody(emd_design *design, const emd_blackbody_conditions *conditions,
                         emd_error *err) EMD_MUST_USE;

/* The paper's figure of some assessed panels, laid out for a type of output. */
int emd_calibration_figure(emd_figure *figure, size_t count, const emd_panel *panels,
                           emd_figure_type type, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
