/* Linear least squares, a block of rows at a time and without squaring the condition number.
 *
 * A problem in k unknowns is kept as the R of the QR factors of [A b]: an upper triangle in a
 * square of width k + 1, a row after a row. */
#ifndef MODEL_TRIANGLE_H
#define MODEL_TRIANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* Add `count` rows of [A b], whose columns are `stride` apart. They are overwritten. */
void triangle_add_rows(size_t k, double *r, size_t count, double *columns, size_t stride);

/* Add the rows of another triangle. `scratch` has room for one. */
void triangle_merge(size_t k, double *r, const double *other, double *scratch);

/* The length of column j of A. */
double triangle_column_norm(size_t k, const double *r, size_t j);

/* The x that minimises |A x - b|^2 + damping sum (units[j] x[j])^2. An unknown with no effect
 * gets 0. `units` may be NULL for no damping, and `scratch` has room for two triangles. */
void triangle_solve(size_t k, const double *r, double damping, const double *units, double *x,
                    double *scratch);

/* |b|^2 - |A x - b|^2, or for a NULL x its largest value. */
double triangle_gain(size_t k, const double *r, const double *x);

/* Set column j of A to 0, so that unknown j gets 0. `scratch` has room for two triangles. */
void triangle_drop_column(size_t k, double *r, size_t j, double *scratch);

/* A'b, the direction in which |A x - b| falls fastest. */
void triangle_gradient(size_t k, const double *r, double *gradient);

/* Replace x by R^-1 x, or by R'^-1 x. */
void triangle_divide(size_t k, const double *r, bool transposed, double *x);

#endif
