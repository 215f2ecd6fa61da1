/* The observed information, by central differences of the exact gradient.
 *
 * They are taken in the parameters z = R x, in which the triangle's own curvature is the identity,
 * so that one step suits all and correlated parameters cost no digits. If the second derivatives by
 * z are L L', the triangle becomes L'R, and its last column L^-1 b. */
#include "model/objective.h"

#include "model/triangle.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <string.h>

#define DIFFERENCE_STEP 1e-3 /* in standard errors */

/* Minus the gradient by z, at a step from the point in z[j]. */
static void gradient_beside(objective *f, const fit_point *point, const double *r, size_t j,
                            double step, double *gradient)
{
    const size_t k = f->free_count;
    double *shift = gradient;
    memset(shift, 0, k * sizeof *shift);
    shift[j] = step;
    triangle_divide(k, r, false, shift);
    fit_point beside = {.parameters = f->observing + 2 * (k + 1) * (k + 1)};
    point_copy(f->model, &beside, point);
    for (size_t c = 0; c < k; c++)
        beside.parameters[f->free[c]] += shift[c];
    objective_linearise(f, &beside, false);
    triangle_gradient(k, f->triangle, gradient);
    triangle_divide(k, r, true, gradient);
}

bool objective_observe(objective *f, const fit_point *point)
{
    const size_t k = f->free_count, size = (k + 1) * (k + 1);
    if (!f->likelihood->censored || f->profiles_scale || !is_smooth(&f->law) || k == 0)
        return false;
    double *r = memcpy(f->observing, f->triangle, size * sizeof *r);
    double *second = r + size, *ahead = second + k * k;
    bool is_finite = true;
    for (size_t j = 0; j < k && is_finite; j++) {
        double *row = second + j * k;
        gradient_beside(f, point, r, j, -DIFFERENCE_STEP, row);
        gradient_beside(f, point, r, j, DIFFERENCE_STEP, ahead);
        for (size_t c = 0; c < k; c++) {
            row[c] = (row[c] - ahead[c]) / (2 * DIFFERENCE_STEP);
            is_finite &= isfinite(row[c]) != 0;
        }
    }
    memcpy(f->triangle, r, size * sizeof *r);
    gsl_matrix_view l = gsl_matrix_view_array(second, k, k);
    if (!is_finite || gsl_linalg_cholesky_decomp1(&l.matrix))
        return false;
    gsl_matrix_view a = gsl_matrix_view_array_with_tda(f->triangle, k, k, k + 1);
    gsl_vector_view b = gsl_vector_view_array_with_stride(f->triangle + k, k + 1, k);
    gsl_blas_dtrmm(CblasLeft, CblasLower, CblasTrans, CblasNonUnit, 1, &l.matrix, &a.matrix);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, &l.matrix, &b.vector);
    return true;
}
