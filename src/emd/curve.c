#include <emd/curve.h>

#include "core/memory.h"
#include "emd/advice.h"

#include <emd/compare.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_EXPERIMENTS = 64 };

/* The chance that each test wrongly finds a fault. */
static const double level = 0.01;

/* "Almost all" experiments is all but this share. */
static const double few = 0.1;

/* A B beyond the threshold of rejection is taken to claim no more than that threshold. */
static const double most_confidence = EMD_DEFAULT_THRESHOLD;

static const double two_sided_z = 1.959963984540054; /* 95% */

#define BIT(fault) (1U << (fault))

static int order(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_identity(const void *first, const void *second)
{
    const emd_trial *a = first, *b = second;
    return a->experiment != b->experiment ? order(a->experiment, b->experiment)
           : a->seed != b->seed           ? order(a->seed, b->seed)
                                          : order((double)a->line, (double)b->line);
}

/* Experiments may be numbered by their truth, in runs or in turn. Ties in B are broken by
 * multiples of the golden section, which spread either pattern evenly. */
static double scrambled(const emd_trial *trial)
{
    return fmod((trial->experiment + trial->seed) * 0.3819660112501051, 1);
}

static int by_bemd(const void *first, const void *second)
{
    const emd_trial *a = first, *b = second;
    return a->bemd != b->bemd ? order(a->bemd, b->bemd) : order(scrambled(a), scrambled(b));
}

static int refuse_duplicates(emd_curve *curve, emd_error *err)
{
    qsort(curve->trials, curve->count, sizeof *curve->trials, by_identity);
    for (const emd_trial *t = curve->trials + 1; t < curve->trials + curve->count; t++) {
        if (t->experiment != t[-1].experiment || t->seed != t[-1].seed)
            continue;
        if (!t->file || !t[-1].file)
            return EMD_FAIL(err, EMD_BAD_DATA, "experiment %.0f at c = %g was added twice",
                            t->experiment, curve->c);
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s:%zu: experiment %.0f at c = %g is a duplicate of %s:%zu: do the "
                        "shards overlap?",
                        t->file, t->line, t->experiment, curve->c, t[-1].file, t[-1].line);
    }
    return 0;
}

static emd_bin bin_of(const emd_curve *curve, size_t first, size_t stop)
{
    emd_bin bin = {.first = first, .count = stop - first};
    for (size_t i = first; i < stop; i++) {
        bin.bemd += curve->trials[i].bemd;
        bin.bconf += curve->trials[i].bconf;
    }
    bin.bemd /= (double)bin.count;
    bin.bconf /= (double)bin.count;
    const share_bounds bounds = wilson_bounds(bin.bconf, bin.count, two_sided_z);
    bin.low = bounds.low;
    bin.high = bounds.high;
    return bin;
}

static int cut_into_bins(emd_curve *curve, size_t size, emd_error *err)
{
    const size_t n = curve->count;
    curve->bin_count = larger(size ? n / size : n >= 1024 ? (n + 63) / 64 : smaller(n / 16, 16), 1);
    free(curve->bins);
    if (!(curve->bins = allocate(curve->bin_count, sizeof *curve->bins, err)))
        return -1;
    for (size_t i = 0; i < curve->bin_count; i++)
        curve->bins[i] = bin_of(curve, i * n / curve->bin_count, (i + 1) * n / curve->bin_count);
    return 0;
}

/* A bin claims that B points the right way in a share max(B, 1 - B) of its experiments. Test each
 * claim by the binomial law, sharing the level among the bins, and then all of them together.
 * A miss counts only as far as the overconfident region reaches, which near B = 1/2 is not far. */
static bool is_overconfident(emd_curve *curve)
{
    double missed = 0, variance = 0, least_chance = 1;
    for (const emd_bin *bin = curve->bins; bin < curve->bins + curve->bin_count; bin++) {
        if (bin->bemd == 0.5)
            continue;
        const double n = (double)bin->count,
                     claim = fmin(fmax(bin->bemd, 1 - bin->bemd), most_confidence);
        const double share = bin->bemd > 0.5 ? bin->bconf : 1 - bin->bconf;
        const double right = rint(n * fmax(share, 1 - claim));
        least_chance = fmin(least_chance, gsl_cdf_binomial_P((unsigned)right, claim, (unsigned)n));
        missed += n * claim - right;
        variance += n * claim * (1 - claim);
    }
    curve->shortfall = missed / (double)curve->count;
    return least_chance < level / (double)curve->bin_count ||
           missed - 0.5 > gsl_cdf_ugaussian_Qinv(level) * sqrt(variance);
}

/* The correlation of B with bconf times sqrt(n - 1), which is standard normal for a flat curve. */
static double slope_score(const emd_curve *curve)
{
    const emd_bin all = bin_of(curve, 0, curve->count);
    double products = 0, squares = 0;
    for (const emd_trial *t = curve->trials; t < curve->trials + curve->count; t++) {
        products += (t->bemd - all.bemd) * (t->bconf - all.bconf);
        squares += (t->bemd - all.bemd) * (t->bemd - all.bemd);
    }
    const double variance = squares * all.bconf * (1 - all.bconf);
    return variance > 0 ? products / sqrt(variance) : 0;
}

/* B piled at the ends and often wrong shows a c that is too small, not a lack of ambiguity. */
static unsigned faults_of(const emd_curve *curve)
{
    double ambiguous = 0, decided = 0, above = 0, below = 0, wins = 0;
    for (const emd_trial *t = curve->trials; t < curve->trials + curve->count; t++) {
        ambiguous += t->bemd > 0.05 && t->bemd < 0.95;
        decided += fabs(t->bemd - 0.5) > 0.1;
        above += t->bemd > 0.5;
        below += t->bemd < 0.5;
        wins += t->bconf;
    }
    const double n = (double)curve->count, slope = slope_score(curve),
                 z = gsl_cdf_ugaussian_Qinv(level);
    const bool faults[EMD_FAULTS] = {[EMD_FALLING] = slope < -z,
                                     [EMD_PILED_AT_ENDS] = ambiguous < few * n &&
                                                           curve->standing != EMD_OVERCONFIDENT,
                                     [EMD_PILED_AT_HALF] = decided < few * n,
                                     [EMD_SKEWED] = fmin(above, below) < few * (above + below),
                                     [EMD_ONE_OUTCOME] = fmin(wins, n - wins) < few * n,
                                     [EMD_FLAT] = fabs(slope) <= z,
                                     [EMD_TOO_FEW] = curve->count < FEWEST_EXPERIMENTS};
    unsigned bits = 0;
    for (unsigned fault = 0; fault < EMD_FAULTS; fault++)
        bits |= faults[fault] ? BIT(fault) : 0;
    return bits;
}

static int assess_curve(emd_curve *curve, size_t bin_size, emd_error *err)
{
    if (refuse_duplicates(curve, err))
        return -1;
    qsort(curve->trials, curve->count, sizeof *curve->trials, by_bemd);
    if (cut_into_bins(curve, 0, err))
        return -1;
    judge_calls(curve);
    if (is_overconfident(curve))
        curve->standing = EMD_OVERCONFIDENT;
    return bin_size ? cut_into_bins(curve, bin_size, err) : 0;
}

int emd_panels_assess(emd_panels *panels, size_t bin_size, emd_error *err)
{
    for (size_t p = 0; p < panels->count; p++) {
        emd_panel *panel = &panels->panels[p];
        panel->design_faults = BIT(EMD_FAULTS) - 1;
        for (emd_curve *curve = panel->curves; curve < panel->curves + panel->count; curve++) {
            if (assess_curve(curve, bin_size, err))
                return -1;
            panel->design_faults &= faults_of(curve);
        }
    }
    panels->advice = advice_on(panels);
    for (size_t p = 0; p < panels->count; p++) {
        emd_panel *panel = &panels->panels[p];
        for (emd_curve *curve = panel->curves; curve < panel->curves + panel->count; curve++)
            curve->is_recommended = curve->c == panels->advice.c;
    }
    return 0;
}

void emd_faults_describe(unsigned faults, char *text)
{
    static const char *const words[EMD_FAULTS] = {"falling",
                                                  "B piled at 0 and 1",
                                                  "B piled at 1/2",
                                                  "B skewed to one side",
                                                  "bconf almost always the same",
                                                  "flat",
                                                  "too few experiments"};
    char *end = text;
    *end = 0;
    for (unsigned fault = 0; fault < EMD_FAULTS; fault++)
        if (faults & BIT(fault))
            end = stpcpy(stpcpy(end, end > text ? ", " : ""), words[fault]);
}
