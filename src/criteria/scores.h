/* Computing a criterion for several models at once. */
#ifndef CRITERIA_SCORES_H
#define CRITERIA_SCORES_H

#include <emd/criteria.h>

/* The sum of n terms a[i] - b[i], with its standard error. `b` may be NULL. */
emd_estimate estimate_sum(size_t n, const double *a, const double *b);

/* Its value for each of `count` models on the same observations. */
int score_models(const emd_criterion *criterion, size_t count, const emd_assessment *models,
                 uint64_t seed, emd_estimate *values, emd_error *err) EMD_MUST_USE;

/* The standard error of the difference between two models' values, paired where it has terms. */
double error_of_difference(const emd_criterion *criterion, const emd_assessment *a,
                           const emd_assessment *b);

#endif
