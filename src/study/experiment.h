/* What the studies' calibration experiments share. */
#ifndef STUDY_EXPERIMENT_H
#define STUDY_EXPERIMENT_H

#include <emd/calibrate.h>
#include <emd/prediction.h>

typedef struct {
    size_t count;
    const double *observed, *predicted;
} data_set;

/* Refuse a length that is too short to sort or too long to hold. */
int check_study_length(size_t length, emd_error *err) EMD_MUST_USE;

/* The quantiles of Gaussian noise for add_gaussian_model(), for free(); or NULL. */
double *gaussian_noise(size_t count, emd_error *err) EMD_MUST_USE;

/* Add a model's three sets of losses, under Gaussian noise of that scale or, given NaN, of the
 * scale that fits `data`. There are as many synthetic losses as observed ones. */
int add_gaussian_model(emd_experiment *experiment, const char *name, double scale, data_set data,
                       data_set test, const double *noise, emd_error *err) EMD_MUST_USE;

#endif
