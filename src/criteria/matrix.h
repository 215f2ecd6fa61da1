#ifndef CRITERIA_MATRIX_H
#define CRITERIA_MATRIX_H

#include <emd/draws.h>

/* Add `count` rows, which are `stride` apart. Column c comes from place order[c] in each, or from
 * place c if `order` is NULL. */
int matrix_append(emd_draws *draws, size_t count, const double *cells, size_t stride,
                  const size_t *order, emd_error *err) EMD_MUST_USE;

/* Free the slabs. */
void matrix_free(emd_draws *draws);

#endif
