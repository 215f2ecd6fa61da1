/* The parts of a fit that others in this folder use. */
#ifndef MODEL_FITTING_H
#define MODEL_FITTING_H

#include "model/objective.h"

#include <emd/fit.h>

/* A model joined to its data, for one thread to fit again and again. */
typedef struct fitting fitting;

/* Returns one for fitting_free(), or NULL. */
fitting *fitting_new(const emd_model *model, const emd_table *data, emd_error *err) EMD_MUST_USE;
void fitting_free(fitting *job);

/* Keep parameters[held], and move the others from where they are to the nearest maximum. Returns
 * the loss there. That is infinite, and nothing moves, if the model is undefined at the start. */
double fit_holding(fitting *job, size_t held, double *parameters, bool *converged);

/* The first free parameter from place `from` on whose column of f->triangle adds nothing to those
 * before it, or else f->free_count. */
size_t next_undetermined(const objective *f, size_t from);

/* Fail if some parameters do nothing but make observations certain, so that they have no end. */
int check_separation(objective *f, const fit_point *best, emd_error *err) EMD_MUST_USE;

/* Fail with the reason why no point was found where the model is defined. `point` is overwritten.
 */
int fail_undefined(const objective *f, fit_point *point, emd_error *err) EMD_MUST_USE;

/* Fill in the fit's errors and covariance. Fails if the data do not determine a parameter. */
int find_covariance(objective *f, const fit_point *best, emd_fit *fit, emd_error *err) EMD_MUST_USE;

#endif
