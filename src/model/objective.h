/* What a fit minimises, the sum of the losses, and its local form as a least-squares problem. */
#ifndef MODEL_OBJECTIVE_H
#define MODEL_OBJECTIVE_H

#include "model/likelihood.h"

#include <math.h>

typedef struct {
    double *parameters;
    double scale; /* the best constant one, where the objective profiles it */
    double loss;  /* infinite where the model is undefined */
} fit_point;

/* So many points with room for their parameters, all for one free(); or NULL. */
fit_point *points_new(const emd_model *model, size_t count, emd_error *err) EMD_MUST_USE;
void point_copy(const emd_model *model, fit_point *to, const fit_point *from);

/* Sets of roles, which choose parameters. */
#define ROLE(role) (1U << (role))
#define PREDICTION_ROLES (ROLE(EMD_NONLINEAR) | ROLE(EMD_LINEAR))
#define ALL_ROLES (~0U)

static inline bool has_role(const emd_model *model, size_t parameter, unsigned roles)
{
    return (ROLE(model->parameters[parameter].role) & roles) != 0;
}

size_t count_roles(const emd_model *model, unsigned roles);

bool scale_follows_prediction(const emd_model *model);

static inline double nearest_in_bounds(const emd_parameter *parameter, double value)
{
    return value < parameter->low    ? parameter->low
           : value > parameter->high ? parameter->high
                                     : value;
}

typedef struct {
    const emd_model *model;
    emd_likelihood *likelihood;
    size_t rows, observations; /* the second counts every output */
    double least_scale;        /* what the observations' rounding errors amount to */

    /* The caller may change these. A profile puts the best constant in place of the model's scale,
     * and needs a law that has one. */
    emd_law law;
    bool profiles_scale;
    size_t held;          /* a parameter that objective_vary() never frees, or SIZE_MAX */
    bool ignores_certain; /* objective_linearise() leaves out the rows that is_certain() */
    double precision;     /* descend() may stop so many standard errors from the minimum */
    bool starts_near;     /* and may begin with a full step */
    bool is_refit;        /* the start is the minimum for nearly the same rows */

    size_t sigma;            /* the parameter that is every row's scale, or SIZE_MAX */
    bool is_ill_conditioned; /* the normal equations have failed for these free parameters */

    size_t free_count, *free; /* the parameters that may move */
    size_t *places;           /* each parameter's place in that list, or SIZE_MAX */
    bool moves_scale;         /* the scale depends on one of them */

    double *triangle;     /* the result of objective_linearise() */
    double *scratch;      /* room for two more triangles */
    double *predictions;  /* for each observation, while the scale is profiled */
    double *chunks;       /* a number for each chunk of rows */
    double *squares;      /* a triangle for each thread */
    double *observing;    /* under censoring, room for objective_observe() */
    double *blocks;       /* a block of equations for each thread */
    double *step, *units; /* for descend(): a value for each free parameter */
    fit_point *trial;     /* likewise */
} objective;

/* `f` needs objective_close() even on failure. */
int objective_open(objective *f, const emd_model *model, selection part, emd_error *err)
    EMD_MUST_USE;
void objective_close(objective *f);

/* Let the parameters with these roles move, and no others. The place of a jump never does. */
void objective_vary(objective *f, unsigned roles);

/* Then keep one of them where it is. */
void objective_hold(objective *f, size_t parameter);

/* Set the point's loss and scale from its parameters. */
void objective_evaluate(objective *f, fit_point *point);

/* Fill f->triangle with A and b such that a step x in the free parameters changes the loss by
 * about (|A x - b|^2 - |b|^2) / 2. The gradient is exact. With `expected`, A'A is the Fisher
 * information; otherwise it is the curvature that makes the best steps. */
void objective_linearise(objective *f, const fit_point *point, bool expected);

/* After that, under censoring and with no profile, make A'A the observed information: the second
 * derivatives of the loss. Returns false, changing nothing, unless it is positive definite. */
bool objective_observe(objective *f, const fit_point *point);

static inline bool is_smooth(const emd_law *law)
{
    return !law->type->has_corner && !law->type->has_edges;
}

/* Has row i, which has this loss, a probability as good as 1? */
static inline bool is_certain(const emd_law *law, const emd_law_rows *rows, size_t i, double loss)
{
    return fabs(loss) < 1e-6 &&
           (emd_law_is_discrete(law) || (rows->censored && rows->censored[i] != 0));
}

/* Each row gives two equations for the changes in its prediction and its scale, whose squares add
 * up to its curvature: weight * prediction + cross * scale = target, and weight * scale = target.
 */
typedef struct {
    double weight[BLOCK_ROWS], cross[BLOCK_ROWS], target[BLOCK_ROWS];
    bool has_cross;
} equation_terms;

/* Those of a block. The second is only complete `with_scale`. A censored row has no expected
 * information. */
void objective_terms(const objective *f, const emd_law_rows *rows, bool expected, bool with_scale,
                     equation_terms *first, equation_terms *second);

/* Move `parameters`, which were fitted to more rows, to the nearest maximum for these rows. If
 * there is none, search, and take the best point seen. They stay as they are unless these rows
 * determine all those of the prediction. */
int refit(const emd_model *model, selection part, double *parameters, bool *determined,
          emd_error *err) EMD_MUST_USE;

/* Lower the loss by moving the free parameters. Returns whether that ended at a minimum. */
bool descend(objective *f, fit_point *point, int most_steps);

#endif
