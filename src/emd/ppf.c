#include <emd/ppf.h>

#include "core/memory.h"
#include "core/sort.h"
#include "core/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t emd_ppf_top_count(const emd_ppf *ppf)
{
    return smaller(5, ppf->count / 20);
}

/* From the sorted losses, so that no bit depends on their order. */
static void summarise(emd_ppf *ppf, const double *sorted)
{
    const size_t n = ppf->count;
    ppf->mean = mean_of(n, sorted);
    ppf->sd = sd_about(n, sorted, ppf->mean);
    double top = 0;
    for (size_t i = n - emd_ppf_top_count(ppf); i < n; i++)
        top += sorted[i] - sorted[0];
    ppf->top_share = ppf->mean > sorted[0] ? top / (double)n / (ppf->mean - sorted[0]) : 0;
}

int emd_ppf_from_losses(emd_ppf *ppf, size_t n, const double *losses, emd_error *err)
{
    *ppf = (emd_ppf){.knots = n + 2, .count = n};
    if (n < 2)
        return EMD_FAIL(err, EMD_BAD_DATA, "at least two losses are needed, not %zu", n);
    for (size_t i = 0; i < n; i++)
        if (!(fabs(losses[i]) <= EMD_MAX_LOSS))
            return EMD_FAIL(err, EMD_BAD_DATA, "loss %zu is %g; the limit is %g either way", i + 1,
                            losses[i], EMD_MAX_LOSS);

    double *q = allocate(n + 2, sizeof *q, err), *scratch = allocate(n, sizeof *scratch, err);
    if (q && scratch) {
        sort_values(n, memcpy(q + 1, losses, n * sizeof *q), scratch);
        q[0] = q[1] - (q[2] - q[1]);
        q[n + 1] = q[n] + (q[n] - q[n - 1]);
        summarise(ppf, q + 1);
        ppf->q = q;
    } else {
        free(q);
    }
    free(scratch);
    if (ppf->q && !isfinite(ppf->sd + ppf->top_share)) {
        emd_ppf_free(ppf);
        return EMD_FAIL(err, EMD_BAD_DATA, "the losses are too large to add up");
    }
    return ppf->q ? 0 : -1;
}

int emd_check_resolution(size_t resolution, emd_error *err)
{
    if (resolution > EMD_MAX_RESOLUTION)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "a resolution of %zu is too fine: the limit is %d",
                        resolution, EMD_MAX_RESOLUTION);
    return 0;
}

int emd_ppf_resample(emd_ppf *ppf, size_t resolution, emd_error *err)
{
    if (emd_check_resolution(resolution, err))
        return -1;
    const size_t cells = (size_t)1 << resolution;
    double *q = allocate(cells + 1, sizeof *q, err);
    if (!q)
        return -1;
    for (size_t i = 0; i <= cells; i++)
        q[i] = emd_ppf_at(ppf, (double)i / (double)cells);
    free(ppf->q);
    ppf->q = q;
    ppf->knots = cells + 1;
    return 0;
}

double emd_ppf_at(const emd_ppf *ppf, double phi)
{
    const double position = fmax(phi, 0) * (double)(ppf->knots - 1);
    if (position >= (double)(ppf->knots - 1))
        return ppf->q[ppf->knots - 1];
    const double *q = ppf->q + (size_t)position;
    return fmin(q[0] + (position - floor(position)) * (q[1] - q[0]), q[1]);
}

/* Trapezoids, in units of the knots' spacing: to the first knot, between knots, and from the last.
 */
double emd_ppf_mean(const emd_ppf *ppf, double from, double to)
{
    const double cells = (double)(ppf->knots - 1), low = emd_ppf_at(ppf, from);
    const double high = emd_ppf_at(ppf, to), first = ceil(from * cells), last = floor(to * cells);
    if (first > last || from >= to)
        return (low + high) / 2;
    const double *q = ppf->q + (size_t)first;
    const size_t inner = (size_t)(last - first);
    double area = (first - from * cells) * (q[0] - low) / 2 +
                  (to * cells - last) * (q[inner] - low + high - low) / 2;
    if (inner > 0)
        area += (double)inner * (mean_of(inner, q) - low) + (q[inner] - q[0]) / 2;
    return low + area / ((to - from) * cells);
}

double emd_ppf_error(const emd_ppf *ppf)
{
    return ppf->sd / sqrt((double)ppf->count);
}

void emd_ppf_free(emd_ppf *ppf)
{
    free(ppf->q);
    ppf->q = NULL;
}

int emd_candidate_from_losses(emd_candidate *candidate, const char *name, size_t observed_count,
                              const double *observed, size_t synthetic_count,
                              const double *synthetic, emd_error *err)
{
    *candidate = (emd_candidate){.name = copy_text(name, strlen(name), err)};
    if (!candidate->name)
        return -1;
    const char *failed =
        emd_ppf_from_losses(&candidate->observed, observed_count, observed, err)      ? "observed"
        : emd_ppf_from_losses(&candidate->synthetic, synthetic_count, synthetic, err) ? "synthetic"
                                                                                      : NULL;
    if (!failed)
        return 0;
    emd_candidate_free(candidate);
    return EMD_FAIL_IN(err, "model \"%.100s\", %s", name, failed);
}

void emd_candidate_free(emd_candidate *candidate)
{
    free(candidate->name);
    emd_ppf_free(&candidate->observed);
    emd_ppf_free(&candidate->synthetic);
    *candidate = (emd_candidate){0};
}
