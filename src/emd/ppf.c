#include <emd/ppf.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "core/statistics.h"
#include "emd/candidates.h"
#include "emd/scatter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t emd_ppf_top_count(const emd_ppf *ppf)
{
    return smaller(5, ppf->count / 20);
}

/* The summary is of the sorted losses, so that no bit depends on their order. */
int ppf_adopt_knots(emd_ppf *ppf, emd_losses *knots, emd_error *err)
{
    const size_t n = knots->count - 2;
    double *q = knots->values;
    q[0] = q[1] - (q[2] - q[1]);
    q[n + 1] = q[n] + (q[n] - q[n - 1]);
    *ppf = (emd_ppf){.knots = n + 2, .count = n, .mean = mean_of(n, q + 1)};
    ppf->sd = sd_about(n, q + 1, ppf->mean);
    double top = 0;
    for (size_t i = n + 1 - emd_ppf_top_count(ppf); i <= n; i++)
        top += q[i] - q[1];
    ppf->top_share = ppf->mean > q[1] ? top / (double)n / (ppf->mean - q[1]) : 0;
    if (!isfinite(ppf->sd + ppf->top_share))
        return EMD_FAIL(err, EMD_BAD_DATA, "the losses are too large to add up");
    ppf->q = q;
    *knots = (emd_losses){0};
    return 0;
}

static int check_block(void *losses, size_t first, size_t count, emd_error *err)
{
    const double *x = losses;
    for (size_t i = first; i < first + count; i++)
        if (!(fabs(x[i]) <= EMD_MAX_LOSS))
            return EMD_FAIL(err, EMD_BAD_DATA, "loss %zu is %g; the limit is %g either way", i + 1,
                            x[i], EMD_MAX_LOSS);
    return 0;
}

static int ppf_adopt(emd_ppf *ppf, emd_losses *set, emd_error *err)
{
    const size_t n = set->count;
    if (n < 2)
        return EMD_FAIL(err, EMD_BAD_DATA, "at least two losses are needed, not %zu", n);
    if (run_blocks(n, check_block, set->values, err) || !emd_losses_extend(set, 2, err))
        return -1;
    double *scratch = allocate(n, sizeof *scratch, err);
    if (!scratch)
        return -1;
    set->values[n] = set->values[0]; /* to leave room for the first knot */
    sort_values(n, set->values + 1, scratch);
    free(scratch);
    return ppf_adopt_knots(ppf, set, err);
}

static int copy_losses(emd_losses *set, size_t n, const double *losses, emd_error *err)
{
    double *copy = emd_losses_extend(set, n, err);
    if (copy && n > 0)
        memcpy(copy, losses, n * sizeof *losses);
    return copy ? 0 : -1;
}

int emd_ppf_from_losses(emd_ppf *ppf, size_t n, const double *losses, emd_error *err)
{
    *ppf = (emd_ppf){0};
    emd_losses set = {0};
    const int status = copy_losses(&set, n, losses, err) ? -1 : ppf_adopt(ppf, &set, err);
    emd_losses_free(&set);
    return status;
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

int candidate_adopt(emd_candidate *candidate, const char *name, emd_losses sets[2],
                    const emd_loss_facts *facts, const double *groups, emd_error *err)
{
    *candidate = (emd_candidate){.name = copy_text(name, strlen(name), err), .facts = *facts};
    if (!candidate->name)
        return -1;
    emd_source source = EMD_OBSERVED;
    if (scatter_of_losses(&candidate->scatter, sets[source].count, sets[source].values, groups,
                          err))
        goto failed;
    if (ppf_adopt(&candidate->observed, &sets[source], err))
        goto failed;
    source = EMD_SYNTHETIC;
    if (ppf_adopt(&candidate->synthetic, &sets[source], err))
        goto failed;
    return 0;
failed:
    emd_candidate_free(candidate);
    return EMD_FAIL_IN(err, "model \"%.100s\", %s", name, emd_source_names[source]);
}

int emd_candidate_from_facts(emd_candidate *candidate, const char *name, size_t observed_count,
                             const double *observed, size_t synthetic_count,
                             const double *synthetic, const emd_loss_facts *facts,
                             const double *groups, emd_error *err)
{
    *candidate = (emd_candidate){0};
    emd_losses sets[2] = {0};
    int status = copy_losses(&sets[EMD_OBSERVED], observed_count, observed, err);
    if (status == 0)
        status = copy_losses(&sets[EMD_SYNTHETIC], synthetic_count, synthetic, err);
    if (status == 0)
        status = candidate_adopt(candidate, name, sets, facts, groups, err);
    emd_losses_free(&sets[EMD_OBSERVED]);
    emd_losses_free(&sets[EMD_SYNTHETIC]);
    return status;
}

int emd_candidate_from_losses(emd_candidate *candidate, const char *name, size_t observed_count,
                              const double *observed, size_t synthetic_count,
                              const double *synthetic, emd_error *err)
{
    const emd_loss_facts facts = {.order = EMD_ORDER_PRESUMED};
    return emd_candidate_from_facts(candidate, name, observed_count, observed, synthetic_count,
                                    synthetic, &facts, NULL, err);
}

size_t emd_deviation_count(const emd_candidate *candidate)
{
    return candidate->scatter.groups ? candidate->scatter.groups : candidate->observed.count;
}

size_t emd_least_risk(size_t count, const emd_candidate *candidates)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        const double risk = candidates[i].observed.mean, least = candidates[best].observed.mean;
        if (risk < least ||
            (risk == least && strcmp(candidates[i].name, candidates[best].name) < 0))
            best = i;
    }
    return best;
}

void emd_candidate_free(emd_candidate *candidate)
{
    free(candidate->name);
    emd_ppf_free(&candidate->observed);
    emd_ppf_free(&candidate->synthetic);
    scatter_free(&candidate->scatter);
    *candidate = (emd_candidate){0};
}
