/* The distribution of censoring times (Kaplan and Meier, 1958), and draws from it. */
#include <emd/censoring.h>

#include "core/memory.h"
#include "core/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* `all` holds the n observations and censoring->times the censored ones, both sorted. Each time
 * takes from what is left the share of the rows that reach it which are censored there. */
static void multiply_hazards(size_t n, const double *all, size_t censored_count,
                             emd_censoring *censoring)
{
    double *times = censoring->times, left = 1;
    size_t earlier = 0;
    for (size_t first = 0, stop = 0; first < censored_count; first = stop) {
        const double time = times[first];
        while (stop < censored_count && times[stop] == time)
            stop++;
        while (all[earlier] < time)
            earlier++;
        const double hazard = (double)(stop - first) / (double)(n - earlier);
        const size_t i = censoring->count++;
        times[i] = time;
        censoring->probabilities[i] = left * hazard;
        left *= 1 - hazard;
        censoring->cumulative[i] = 1 - left;
    }
}

int emd_censoring_estimate(size_t n, const double *observed, const double *censored,
                           emd_censoring *censoring, emd_error *err)
{
    *censoring = (emd_censoring){0};
    size_t count = 0;
    for (size_t i = 0; censored && i < n; i++)
        count += censored[i] != 0;
    if (count == 0)
        return 0;
    censoring->times = allocate(3 * count, sizeof(double), err);
    double *all = censoring->times ? allocate(2 * n, sizeof *all, err) : NULL;
    if (!all)
        return -1;
    censoring->probabilities = censoring->times + count;
    censoring->cumulative = censoring->times + 2 * count;
    for (size_t i = 0, taken = 0; i < n; i++)
        if (censored[i] != 0)
            censoring->times[taken++] = observed[i];
    sort_values(count, censoring->times, all);
    memcpy(all, observed, n * sizeof *all);
    sort_values(n, all, all + n);
    multiply_hazards(n, all, count, censoring);
    free(all);
    return 0;
}

void emd_censoring_free(emd_censoring *censoring)
{
    free(censoring->times);
    *censoring = (emd_censoring){0};
}

double emd_censoring_quantile(const emd_censoring *censoring, double probability)
{
    size_t low = 0, high = censoring->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (censoring->cumulative[middle] > probability)
            high = middle;
        else
            low = middle + 1;
    }
    return low < censoring->count ? censoring->times[low] : INFINITY;
}

void emd_censoring_apply(const emd_censoring *censoring, const gsl_rng *rng, size_t n,
                         double *values, double *censored)
{
    for (size_t i = 0; i < n; i++) {
        const double time = emd_censoring_quantile(censoring, gsl_rng_uniform(rng));
        censored[i] = isfinite(time) && values[i] >= time;
        values[i] = fmin(values[i], time);
    }
}
