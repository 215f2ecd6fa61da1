#include "law/scale_search.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "law/symmetric.h"

#include <math.h>

/* The search ends at a slope this small, or else at a bracket this narrow. */
#define LEAST_SLOPE 1e-10
#define LEAST_WIDTH 1e-13
/* How far from its start it looks, in ln s. */
#define WIDEST_STEP 16

enum { MOST_SHARES = 64, MOST_STEPS = 200 };

static double sum_share(const emd_law_rows *rows, size_t first, size_t stop, rows_sum *sum,
                        const void *context)
{
    double total = 0;
    for (; first < stop; first += SUMMED_ROWS) {
        const emd_law_rows part =
            emd_law_rows_part(rows, first, smaller(SUMMED_ROWS, stop - first));
        total += sum(&part, context);
    }
    return total;
}

double mean_over_rows(const emd_law_rows *rows, rows_sum *sum, const void *context)
{
    const size_t n = rows->count, count = smaller(n / THREADED_ITEMS, MOST_SHARES);
    if (count < 2)
        return sum_share(rows, 0, n, sum, context) / (double)n;
    double shares[MOST_SHARES], total = 0;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++)
        shares[i] = sum_share(rows, n * i / count, n * (i + 1) / count, sum, context);
    for (size_t i = 0; i < count; i++)
        total += shares[i];
    return total / (double)n;
}

typedef struct {
    const emd_law *law;
    emd_law_derivatives *score;
    emd_law_rows rows; /* if they have scales, `scale` is a factor of them all */
} search;

static double sum_scale_scores(const emd_law_rows *rows, const void *context)
{
    const search *job = context;
    double scales[SUMMED_ROWS], for_prediction[SUMMED_ROWS], for_scale[SUMMED_ROWS];
    emd_law_rows scaled = *rows;
    for (size_t i = 0; rows->scales && i < rows->count; i++)
        scales[i] = rows->scale * rows->scales[i];
    scaled.scales = rows->scales ? scales : NULL;
    job->score(job->law, &scaled, for_prediction, for_scale);
    for (size_t i = 0; rows->scales && i < rows->count; i++)
        for_scale[i] *= rows->scales[i];
    return (double)rows->count * mean_of(rows->count, for_scale);
}

typedef struct {
    double log_scale, slope;
} probe;

/* The slope of the mean log-likelihood by ln s. It may grow exponentially as s shrinks, which asinh
 * straightens. Where it is undefined, s is too small for some row. */
static probe probe_at(search *job, double log_scale)
{
    job->rows.scale = exp(log_scale);
    const double slope = job->rows.scale * mean_over_rows(&job->rows, sum_scale_scores, job);
    return (probe){log_scale, isnan(slope) ? INFINITY : asinh(slope)};
}

/* False position as amended by Anderson and Bjorck (1973), between two probes whose slopes differ
 * in sign. If the slope jumps across 0, the result is on the side of the larger scales. */
static double find_root(search *job, probe older, probe newer)
{
    for (int i = 0; i < MOST_STEPS; i++) {
        const double width = older.log_scale - newer.log_scale;
        if (fabs(newer.slope) <= LEAST_SLOPE)
            return newer.log_scale;
        if (fabs(width) <= LEAST_WIDTH)
            break;
        const double share = newer.slope / (newer.slope - older.slope);
        const bool bisects = !(share > 0 && share < 1) || (i > 8 && i % 2);
        const probe next = probe_at(job, newer.log_scale + (bisects ? 0.5 : share) * width);
        if ((next.slope > 0) != (newer.slope > 0)) {
            older = newer;
        } else {
            const double fall = 1 - next.slope / newer.slope;
            older.slope *= fall > 0 ? fall : 0.5;
        }
        newer = next;
    }
    return fmax(older.log_scale, newer.log_scale);
}

int search_scale_factor(const emd_law *law, const emd_law_rows *rows, emd_law_derivatives *score,
                        double start, double *scale, emd_error *err)
{
    search job = {law, score, *rows};
    probe older = probe_at(&job, log(start));
    const bool grows = older.slope > 0;
    double step = fmin(fmax(fabs(older.slope), 1e-6), 1);
    while (step <= WIDEST_STEP) {
        const probe newer = probe_at(&job, older.log_scale + (grows ? step : -step));
        if (grows ? newer.slope < 0 : newer.slope > 0) {
            *scale = exp(find_root(&job, older, newer));
            return 0;
        }
        older = newer;
        step *= 2;
    }
    if (grows)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "the likelihood rises without end as the noise scale grows");
    *scale = 0;
    return law->type->allows_zero_scale ? 0 : check_fitted_scale(*scale, err);
}

int search_scale(const emd_law *law, const emd_law_rows *rows, emd_law_derivatives *score,
                 double start, double *scale, emd_error *err)
{
    emd_law_rows unscaled = *rows;
    unscaled.scales = NULL;
    return search_scale_factor(law, &unscaled, score, start, scale, err);
}
