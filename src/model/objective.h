/* What a fit minimises, the sum of the losses, and its local form as a least-squares problem. */
#ifndef MODEL_OBJECTIVE_H
#define MODEL_OBJECTIVE_H

#include "model/evaluate.h"

typedef struct {
    double parameters[EMD_MAX_PARAMETERS];
    double scale; /* the best constant one, where the objective profiles it */
    double loss;  /* infinite where the model is undefined */
} fit_point;

typedef struct {
    const emd_model *model;
    emd_likelihood *evaluator;
    emd_law law;        /* the caller may change it */
    double least_scale; /* the rounding error of the observations */

    bool
        profiles_scale; /* set by the caller: put the best constant in place of the model's scale */

    size_t free_count, free[EMD_MAX_PARAMETERS]; /* the parameters that may move */
    bool moves_scale;                            /* the scale depends on one of them */
    double *triangle;                            /* the result of objective_linearise() */
    double *scratch;                             /* room for two more triangles */
    double *predictions, *scales;                /* a value for each row */
    double *chunks;                              /* a triangle for each chunk of rows */
    double *blocks;                              /* a block of rows for each thread */
} objective;

/* `f` needs objective_close() even on failure. */
int objective_open(objective *f, const emd_model *model, const emd_data *data, emd_error *err)
    EMD_MUST_USE;
void objective_close(objective *f);

void objective_free_parameters(objective *f, parameter_set parameters);

/* Set the point's loss and scale from its parameters. */
void objective_evaluate(objective *f, fit_point *point);

/* Fill f->triangle with A and b such that a step x in the free parameters changes the loss by
 * about (|A x - b|^2 - |b|^2) / 2. The gradient is exact. With `expected`, A'A is the Fisher
 * information; otherwise it is the curvature that makes the best steps. */
void objective_linearise(objective *f, const fit_point *point, bool expected);

/* What a block of rows adds to A and b, with the expected information. */
typedef struct {
    /* The caller gives these room for free_count + 1 columns of BLOCK_ROWS: those of A, then b.
     * The second may be NULL. */
    double *of_prediction, *of_scale;
    const double *predictions;  /* valid until the thread evaluates again */
    double weights[BLOCK_ROWS]; /* what the predictions' slopes were multiplied by */
} row_equations;

void objective_equations(const objective *f, const fit_point *point, size_t thread, size_t first,
                         size_t count, row_equations *rows);

/* The prediction's parameters, and also the scale's if the two have any in common. Otherwise the
 * information has no term that joins them. */
parameter_set parameters_that_move_predictions(const emd_model *model);

/* Is the prediction linear in its parameters, under Gaussian noise of known relative size? */
bool is_linear_least_squares(const emd_model *model);

/* Move `parameters`, which were fitted to more rows, to the nearest maximum for these rows. If
 * there is none, search, and take the best point seen. They stay as they are unless these rows
 * determine all those of the prediction. */
int refit(const emd_model *model, const emd_data *data, double *parameters, bool *determined,
          emd_error *err) EMD_MUST_USE;

/* Lower the loss by moving the free parameters. Returns whether that ended at a minimum. */
bool descend(objective *f, fit_point *point, int most_steps);

enum { MOST_STARTS = 12 };

/* Search for points from which to descend, best first. Parameters in `unknown` are varied, and
 * the rest keep their values in `base`. Returns how many there are, or -1. */
int find_starts(const objective *f, const fit_point *base, parameter_set unknown,
                fit_point starts[MOST_STARTS], emd_error *err) EMD_MUST_USE;

#endif
