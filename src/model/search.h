/* The search for points from which a fit descends, and its parts. */
#ifndef MODEL_SEARCH_H
#define MODEL_SEARCH_H

#include "model/objective.h"
#include "model/periodogram.h"

enum { MOST_STARTS = 12 };

/* Log-likelihoods that differ by less are equally good. */
#define SAME_LOSS 1e-3

/* So many of the rows, spread evenly and always the same. */
void sample_rows(const selection *all, size_t count, size_t *rows);

/* What a search aims its predictions at. */
typedef enum {
    AIM_BY_LAW,
    AIM_POSITIVE, /* under additive noise too, they must be above 0 */
    AIM_LEVEL     /* and all alike, so that they stay so in the rows that were not sampled */
} search_aim;

typedef struct {
    search_aim aim;
    bool all;               /* vary even the parameters that have a start */
    const fit_point *base;  /* the values of those that are not varied */
    const fit_point *known; /* NULL, or a maximum that need not be found again */
} search_request;

/* Search for points from which to descend, best first. `starts` has room for MOST_STARTS. Returns
 * how many there are, or -1. Their losses are those of a sample of the rows, and *least is the
 * lowest of them, that of the known maximum included. */
int find_starts(const objective *f, const search_request *request, fit_point *starts, double *least,
                emd_error *err) EMD_MUST_USE;

/* Is parameter j one of the prediction's that a search varies? */
static inline bool is_unknown(const emd_model *model, size_t j, bool all)
{
    return has_role(model, j, PREDICTION_ROLES) && (all || isnan(model->parameters[j].start));
}

/* Let those with these roles move, and no others. */
void vary_unknown(objective *f, unsigned roles, bool all);

/* draw.c: values at which a parameter matters. */

/* The predictor's hint for a nonlinear parameter at one of the rows, if it has any. */
emd_hint hint_at(const objective *f, const double *parameters, size_t j, size_t row);

/* The value at which the hint's expression is 0. */
double hint_root(emd_hint hint);

/* Are both levels of one factor, as a[x] and a[y] are? */
bool share_factor(const emd_parameter *a, const emd_parameter *b);

typedef struct {
    objective *f;
    const gsl_rng *rng;
    emd_hint *hints;   /* for each parameter, at the first row */
    spectrum *spectra; /* for each that is a frequency */
    bool *chosen;      /* for each, whether it is to be drawn */
    size_t *anchors;   /* for each, the row about which it is being drawn */
    double *residuals; /* for each observation; and then room for a value per row */
} drawing;

/* `d` needs drawing_close() even on failure. */
int drawing_open(drawing *d, objective *f, const gsl_rng *rng, const fit_point *base,
                 emd_error *err) EMD_MUST_USE;
void drawing_close(drawing *d);

/* Aim the chosen parameters' draws at what the point leaves unexplained, or unless it `is_fitted`
 * at the observations themselves. */
int drawing_aim(drawing *d, const fit_point *point, bool is_fitted, emd_error *err) EMD_MUST_USE;

/* Draw the chosen parameters: by their hints if `guided`, and otherwise by the sizes of the
 * columns. The chosen levels of a factor get one value. */
void draw_point(const drawing *d, bool guided, fit_point *point);

/* Is a frequency that has been scanned higher than the rows resolve? */
bool has_alias(const drawing *d, const fit_point *point);

/* separable.c: linear parameters are solved for. */

/* Take a full Gauss-Newton step in the free parameters. This does not evaluate the point. */
void take_full_step(objective *f, fit_point *point);

/* Give the unknown linear parameters about their best values, and evaluate the point. */
void solve_linear(objective *f, bool all, fit_point *point);

/* Descend in the other unknowns, solving for the linear ones at every step. `room` is for a
 * triangle and two values for each parameter. */
void descend_separably(objective *f, bool all, fit_point *point, int most_steps, double *room);

/* jump.c */

/* Move parameter j, the place of a jump, to the best gap between the rows. With `solves`, the
 * unknown linear parameters are solved for at each. Returns whether that lowered the loss, or -1.
 */
int place_jump(objective *f, size_t j, bool solves, bool all, fit_point *point, emd_error *err)
    EMD_MUST_USE;

/* symmetry.c: points that give the same curve. */

/* Of the point's images under changes of sign and shifts of phase in the unknowns, take the one
 * with the fewest negative values, and with each phase between -pi and pi. */
void simplify_point(objective *f, bool all, fit_point *point);

/* How many of the parameters are negative, other than phases. */
size_t count_negative(const objective *f, const fit_point *point);

/* Have both about the same values but for their signs and order, as when two peaks change names? */
bool is_relabelling(const emd_model *model, const double *a, const double *b);

/* The same, whatever their phases. */
bool is_image(const objective *f, const double *a, const double *b);

#endif
