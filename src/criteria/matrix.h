/* Filling the matrix of an emd_draws, and cutting it into chains. */
#ifndef CRITERIA_MATRIX_H
#define CRITERIA_MATRIX_H

#include <emd/draws.h>

/* Make ready for a table whose observations have these names. Those of a later table must be the
 * first's. Sets order[c] to the place among them of the matrix's column c. */
int matrix_admit(emd_draws *draws, const emd_reader *reader, const emd_labels *labels,
                 size_t *order, emd_error *err) EMD_MUST_USE;

/* Add `count` rows, which are `stride` apart. Column c comes from place order[c] in each. */
int matrix_append(emd_draws *draws, size_t count, const double *cells, size_t stride,
                  const size_t *order, emd_error *err) EMD_MUST_USE;

static inline double *matrix_row(const emd_draws *draws, size_t row)
{
    return draws->values + row * draws->width;
}

/* Each draw's log-likelihood of all the observations. */
void matrix_totals(const emd_draws *draws, double *totals);

int matrix_add_chain(emd_draws *draws, size_t length, emd_error *err) EMD_MUST_USE;

typedef struct {
    double chain, number; /* its chain's label, and its place in that chain */
    size_t row;           /* for matrix_group_chains() to use */
} draw_tag;

/* Sort the last `count` rows by their tags, and add a chain for each label. If numbers repeat
 * within a chain, the rows of each chain stay in their order. */
int matrix_group_chains(emd_draws *draws, size_t count, draw_tag *tags, emd_error *err)
    EMD_MUST_USE;

#endif
