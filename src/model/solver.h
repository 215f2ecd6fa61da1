/* Integration of dy/dt = f(t, y) with its sensitivities, by GSL's steppers.
 *
 * Steps are Prince and Dormand's explicit ones of order 8. While stability, and not accuracy, keeps
 * those short, Bader and Deuflhard's semi-implicit extrapolation takes over. */
#ifndef MODEL_SOLVER_H
#define MODEL_SOLVER_H

#include <emd/formula.h>
#include <gsl/gsl_odeiv2.h>

/* y is `blocks` runs of `states` values: the states, and then their slopes by each parameter. The
 * time that the calls get is counted from where the current advance began. */
typedef struct {
    size_t states, blocks;
    int (*rates)(double elapsed, const double *y, double *rates, void *context);

    /* Store d rate[i] / d y[k] of the states at matrix[i * stride + k], where it is not 0. */
    void (*jacobian)(double elapsed, const double *y, double *matrix, size_t stride, void *context);
    void *context;
    bool has_jumps; /* the rates may jump in the course of an advance */
} ode_problem;

typedef struct {
    ode_problem problem;
    gsl_odeiv2_step *explicit_stepper, *stiff_stepper;
    double *y;
    double *units; /* for each block after the first, the size of its parameter */
    double *trial, *errors, *peaks, *scratch, *matrix;
    double tolerance, step, longest_step;
    size_t steps_left, steps_per_advance, steps_unchecked;
    bool is_stiff;
} solver;

/* `s` needs solver_close() even on failure. */
int solver_open(solver *s, ode_problem problem, emd_error *err) EMD_MUST_USE;
void solver_close(solver *s);

/* Begin a solution at s->y and s->units, which the caller has filled in. A rough one has fewer
 * digits, and is given up sooner. */
void solver_start(solver *s, double longest_step, bool is_rough);

/* Move s->y on by `length` in time. Returns false if it blows up or runs out of steps. */
bool solver_advance(solver *s, double length);

#endif
