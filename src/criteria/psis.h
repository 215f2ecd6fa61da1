/* Leave-one-out for one observation, by Pareto-smoothed importance sampling
 * (Vehtari, Simpson, Gelman, Yao and Gabry, 2024). */
#ifndef CRITERIA_PSIS_H
#define CRITERIA_PSIS_H

#include <stddef.h>

typedef struct {
    double elpd, pareto_k, ess, mcse;
} psis_result;

/* From n >= 2 finite log-likelihoods. `scratch` has room for 2 n values. */
psis_result psis_leave_out(size_t n, const double *l, double r_eff, double *scratch);

#endif
