#include "model/triangle.h"

#include "core/statistics.h"
#include "model/dot.h"

#include <gsl/gsl_blas.h>
#include <string.h>

/* One Householder reflection per column folds it into the diagonal. */
VECTORISED static void reflect(size_t k, double *r, size_t count, double *columns, size_t stride)
{
    for (size_t j = 0; j < k; j++) {
        double *v = columns + j * stride, *row = r + j * (k + 1);
        double squares = dot_product(count, v, v), unit = 1;
        if (squares < 1e-290)
            continue;
        if (squares + row[j] * row[j] >
            1e280) { /* a column's unit does not change the reflection */
            unit = fmax(fabs(row[j]), largest_deviation(count, v, 0));
            row[j] /= unit;
            for (size_t i = 0; i < count; i++)
                v[i] /= unit;
            squares = dot_product(count, v, v);
        }
        const double length = copysign(sqrt(row[j] * row[j] + squares), row[j]);
        const double head = row[j] + length;
        row[j] = -length * unit;
        for (size_t c = j + 1; c <= k; c++) {
            double *column = columns + c * stride;
            const double share = (head * row[c] + dot_product(count, v, column)) / (head * length);
            row[c] -= share * head;
#pragma omp simd
            for (size_t i = 0; i < count; i++)
                column[i] -= share * v[i];
        }
    }
}

void triangle_add_rows(size_t k, double *r, size_t count, double *columns, size_t stride)
{
    reflect(k, r, count, columns, stride);
}

void triangle_merge(size_t k, double *r, const double *other, double *scratch)
{
    for (size_t i = 0; i < k; i++)
        for (size_t c = 0; c <= k; c++)
            scratch[c * k + i] = other[i * (k + 1) + c];
    reflect(k, r, k, scratch, k);
}

double triangle_column_norm(size_t k, const double *r, size_t j)
{
    double sum = 0;
    for (size_t i = 0; i <= j; i++)
        sum += r[i * (k + 1) + j] * r[i * (k + 1) + j];
    return isinf(sum) ? cblas_dnrm2((int)j + 1, r + j, (int)k + 1) : sqrt(sum);
}

void triangle_solve(size_t k, const double *r, double damping, const double *units, double *x,
                    double *scratch)
{
    const size_t width = k + 1;
    if (units) {
        double *rows = scratch + width * width;
        memset(rows, 0, k * width * sizeof *rows);
        for (size_t j = 0; j < k; j++)
            rows[j * k + j] = sqrt(damping) * units[j];
        memcpy(scratch, r, k * width * sizeof *r);
        reflect(k, scratch, k, rows, k);
        r = scratch;
    }
    for (size_t j = k; j-- > 0;) {
        const double *row = r + j * width;
        const double rest = row[k] - dot_product(k - j - 1, row + j + 1, x + j + 1);
        x[j] = row[j] == 0 ? 0 : rest / row[j];
    }
}

double triangle_gain(size_t k, const double *r, const double *x)
{
    double gain = 0;
    for (size_t j = 0; j < k; j++) {
        const double *row = r + j * (k + 1);
        const double fitted = x ? dot_product(k - j, row + j, x + j) : row[k];
        gain += fitted * (2 * row[k] - fitted);
    }
    return gain;
}

void triangle_drop_column(size_t k, double *r, size_t j, double *scratch)
{
    const size_t size = (k + 1) * (k + 1);
    memcpy(scratch, r, size * sizeof *r);
    for (size_t i = 0; i <= j; i++)
        scratch[i * (k + 1) + j] = 0;
    memset(r, 0, size * sizeof *r);
    triangle_merge(k, r, scratch, scratch + size);
}

void triangle_gradient(size_t k, const double *r, double *gradient)
{
    memset(gradient, 0, k * sizeof *gradient);
    for (size_t i = 0; i < k; i++)
        for (size_t j = i; j < k; j++)
            gradient[j] += r[i * (k + 1) + j] * r[i * (k + 1) + k];
}

void triangle_divide(size_t k, const double *r, bool transposed, double *x)
{
    const gsl_matrix_const_view matrix = gsl_matrix_const_view_array_with_tda(r, k, k, k + 1);
    gsl_vector_view vector = gsl_vector_view_array(x, k);
    gsl_blas_dtrsv(CblasUpper, transposed ? CblasTrans : CblasNoTrans, CblasNonUnit, &matrix.matrix,
                   &vector.vector);
}
