/* How far leaving rows out would move their own predictions, by one step of Fisher's scoring.
 *
 * The fit's information is I = R'R. Rows with the equations A x = b have the information A'A and
 * the score A'b, so without them the parameters move by -(I - A'A)^-1 A'b. With U = A R^-1 that is
 * -R^-1 (1 - U'U)^-1 U'b, and the squared length of a row of U is its leverage. */
#ifndef MODEL_INFLUENCE_H
#define MODEL_INFLUENCE_H

#include "model/objective.h"

typedef struct {
    objective f;
    const double *parameters;
    bool is_exact;    /* linear least squares, for which only rounding can spoil a step */
    double tolerance; /* otherwise, the largest move that is trusted, in units of the noise */
    double noise;     /* its size, where that of the model's own scale is 1 */
    double *inverse;  /* each column of R^-1, with a value for every parameter, free or not */
    double *room;     /* for each thread */
    size_t *pivots;   /* likewise */
} influence;

typedef enum {
    STEP_TRUSTED,
    STEP_DOUBTFUL,  /* it needs a refit */
    STEP_IMPOSSIBLE /* the other rows leave a parameter undetermined */
} step_outcome;

/* `in` needs influence_close() even on failure. */
int influence_open(influence *in, const emd_model *model, const double *parameters, selection part,
                   emd_error *err) EMD_MUST_USE;
void influence_close(influence *in);

/* Leave out each of at most BLOCK_ROWS rows of a model with one output. A doubtful prediction is
 * given as NaN. */
void influence_of_rows(const influence *in, size_t thread, size_t first, size_t count,
                       double *predictions);

/* Leave out any number of rows together. The predictions mean nothing unless they are trusted,
 * and those of one output lie f.rows after those of the last. */
step_outcome influence_of_group(const influence *in, size_t thread, size_t first, size_t count,
                                double *predictions);

/* The same on thread 0, however far the step goes, for those predictions that are NaN. */
void influence_fill_group(const influence *in, size_t first, size_t count, double *predictions);

#endif
