/* What the laws of the form y = prediction + s z share, z being noise that is symmetric about 0.
 * Their loss is ln s + rho(z), and e = y - prediction is the residual. */
#ifndef LAW_SYMMETRIC_H
#define LAW_SYMMETRIC_H

#include "core/parallel.h"

#include <emd/law.h>

/* out = e / (s stretch). `out` may be rows->observed or rows->predicted. */
void standardise(const emd_law_rows *rows, double stretch, double *out);

/* out = factor / s. */
void divide_by_scales(const emd_law_rows *rows, double factor, double *out);

/* ln s is added to a loss in two steps: this constant, and then add_varying_log_scales(). */
double constant_log_scale(const emd_law_rows *rows);
void add_varying_log_scales(const emd_law_rows *rows, double *losses);

/* Turn each z into prediction + s z. */
void shift_and_scale(const emd_law_rows *rows, double *z);

/* A law's total_loss, from its losses. */
double sum_of_losses(const emd_law *law, const emd_law_rows *rows);

/* run_slices() over the residuals. */
totals reduce_residuals(combination how, slice_function *slice, const emd_law_rows *rows, double a,
                        double b);

typedef struct {
    double mean, root_mean_square; /* of |e| */
} residual_sizes;

/* Fails if the prediction is exact, or a residual is not finite. */
int measure_residuals(const emd_law_rows *rows, residual_sizes *sizes, emd_error *err) EMD_MUST_USE;

/* Refuse a fitted scale of 0. */
int check_fitted_scale(double scale, emd_error *err) EMD_MUST_USE;

#endif
