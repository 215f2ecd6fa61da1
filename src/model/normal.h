/* Least squares by the normal equations, for large problems that are well conditioned.
 *
 * They cost half of what a triangle's reflections do, and a factor counts as one column whatever
 * its number of levels. For p parameters, the sums are a square of width p + 1. Its last column
 * is A'b, its last row has each column's product with itself, and the product of two columns is in
 * either of its two places. */
#ifndef MODEL_NORMAL_H
#define MODEL_NORMAL_H

#include "model/objective.h"

/* Add a block's rows. `of_scale` is NULL if no free parameter moves the scale. */
void normal_add_rows(const objective *f, const linear_block *block,
                     const equation_terms *of_prediction, const equation_terms *of_scale,
                     double *sums);

/* Fill f->triangle by Cholesky's method. Returns false if some column keeps less than `least_share`
 * of its squared length apart from the columns before it, so that too many digits are lost. */
bool normal_factorise(objective *f, const double *sums, double least_share);

#endif
