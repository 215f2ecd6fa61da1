/* New series of noise like a model's residuals.
 *
 * A series is made of scores: standard normal values with the residuals' dependence. A table then
 * turns each score into a quantile residual of the same rank by size. */
#ifndef STUDY_SURROGATE_H
#define STUDY_SURROGATE_H

#include "core/fourier.h"

#include <emd/prediction_table.h>

/* A table has a value at each of so many evenly spaced scores, from -LARGEST_SCORE to its opposite.
 */
enum { SCORE_KNOTS = 2049, LARGEST_SCORE = 5 };

static inline double value_at_score(const double *table, double score)
{
    const double place = (score + LARGEST_SCORE) * ((SCORE_KNOTS - 1) / (2.0 * LARGEST_SCORE));
    const double above = place > 0 ? place : 0;
    const double within = above < SCORE_KNOTS - 1.5 ? above : SCORE_KNOTS - 1.5;
    const int knot = (int)within;
    return table[knot] + (within - knot) * (table[knot + 1] - table[knot]);
}

/* Start from all zeros, and release with surrogate_free(), also after a failure. */
typedef struct {
    size_t rows, outputs;
    double *residuals; /* [SCORE_KNOTS] for each output: the tables */
    double *scores;    /* [rows] for each output: those of the real residuals */

    /* With groups: */
    size_t *by_group;                 /* [rows], the rows with each group's together */
    size_t *group_start, *group_size; /* [rows], the group of each place in by_group */

    /* Without: */
    size_t length;      /* of the transforms */
    double *amplitudes; /* [length / 2 + 1] for each output */
    double *mixing;     /* outputs x outputs, the Cholesky factor of the outputs' correlations */
    fourier_plans plans;
} surrogate;

/* Learn the residuals of a prediction in the table. The seed randomises those of counts and of
 * censored rows. */
int surrogate_learn(surrogate *noise, const emd_prediction_table *table,
                    const emd_prediction *prediction, bool independent, uint64_t seed,
                    emd_error *err) EMD_MUST_USE;

/* Draw `rows` scores for each output. Threads may share a surrogate. */
int surrogate_draw(const surrogate *noise, const gsl_rng *rng, double *scores, emd_error *err)
    EMD_MUST_USE;

void surrogate_free(surrogate *noise);

#endif
