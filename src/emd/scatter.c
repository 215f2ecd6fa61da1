#include "emd/scatter.h"

#include "core/autocorrelation.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/statistics.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>

/* Beyond these, sums of squared deviations would vanish or overflow. */
static const double least_deviation = 1e-140, most_deviation = 1e140;

static bool is_sorted(size_t n, const double *x)
{
    bool rises = false, falls = false;
    for (size_t i = 1; i < n && !(rises && falls); i++) {
        rises |= x[i] > x[i - 1];
        falls |= x[i] < x[i - 1];
    }
    return !(rises && falls);
}

static int deviate_by_row(emd_scatter *scatter, size_t n, const double *losses, double mean,
                          emd_error *err)
{
    double *deviations = scatter->deviations = allocate(n, sizeof *deviations, err);
    if (!deviations)
        return -1;
#pragma omp parallel for simd if (parallel : n >= THREADED_ITEMS)
    for (size_t i = 0; i < n; i++)
        deviations[i] = losses[i] - mean;
    return 0;
}

/* For each row, find the first row of its group. */
static int find_first_rows(size_t n, const double *groups, size_t *first_rows, emd_error *err)
{
    size_t *by_group = allocate(n, sizeof *by_group, err);
    if (!by_group)
        return -1;
    gsl_sort_index(by_group, groups, 1, n);
    for (size_t start = 0, stop; start < n; start = stop) {
        size_t first = by_group[start];
        for (stop = start + 1; stop < n && groups[by_group[stop]] == groups[first]; stop++)
            first = smaller(first, by_group[stop]);
        for (size_t i = start; i < stop; i++)
            first_rows[by_group[i]] = first;
    }
    free(by_group);
    return 0;
}

/* Groups are numbered as they first appear, so that their labels do not matter. */
static int deviate_by_group(emd_scatter *scatter, size_t n, const double *losses, double mean,
                            const double *groups, emd_error *err)
{
    int status = -1;
    size_t *numbers = allocate(n, sizeof *numbers, err);
    if (!numbers || find_first_rows(n, groups, numbers, err))
        goto done;
    for (size_t i = 0; i < n; i++)
        numbers[i] = numbers[i] == i ? scatter->groups++ : numbers[numbers[i]];
    const size_t count = scatter->groups;
    if (count < 2) {
        emd_error_set(err, EMD_BAD_DATA, "all rows are in one group, and at least two are needed");
        goto done;
    }
    scatter->deviations = allocate(count, sizeof(double), err);
    if (!scatter->deviations)
        goto done;
    for (size_t i = 0; i < n; i++)
        scatter->deviations[numbers[i]] += losses[i] - mean;
    scatter->group_error =
        sd_about(count, scatter->deviations, 0) * sqrt((double)count) / (double)n;
    status = 0;
done:
    free(numbers);
    return status;
}

int scatter_of_losses(emd_scatter *scatter, size_t n, const double *losses, const double *groups,
                      emd_error *err)
{
    *scatter = (emd_scatter){.sorted = is_sorted(n, losses), .time = 1};
    if (n < 2)
        return 0;
    const double mean = mean_of(n, losses), range = largest_deviation(n, losses, mean);
    if (groups ? deviate_by_group(scatter, n, losses, mean, groups, err)
               : deviate_by_row(scatter, n, losses, mean, err))
        return -1;
    if (!groups)
        scatter->time = autocorrelation_time_about(n, losses, mean, range);
    if (range != 0 && !(range >= least_deviation && range <= most_deviation)) {
        free(scatter->deviations);
        scatter->deviations = NULL;
    }
    return 0;
}

void scatter_free(emd_scatter *scatter)
{
    free(scatter->deviations);
    free(scatter->distances);
    *scatter = (emd_scatter){0};
}
