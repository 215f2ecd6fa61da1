#include "law/discrete.h"

#include "law/rows.h"

#include <gsl/gsl_cdf.h>

/* ln y! - (y ln y - y), to 17 digits. */
static const double first_peaks[STIRLING_FROM] = {0,
                                                  1,
                                                  1.3068528194400546,
                                                  1.4959226032237258,
                                                  1.6328763858683832,
                                                  1.7403021806115442,
                                                  1.828694396641771,
                                                  1.9037903176782212,
                                                  1.9690705693065629,
                                                  2.0268062840554952,
                                                  2.0785616431350586,
                                                  2.1254598450918101};

VECTORISED static void add_peaks_of_counts(size_t n, const double *y, double factor, double *sums)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double large = at_least(STIRLING_FROM, y[i]);
        const double series = log(2 * M_PI * large) / 2 + stirling_series(1 / large);
        const double small = y[i] > 0 && y[i] < STIRLING_FROM ? y[i] : 0;
        const double listed = first_peaks[(int)small];
        sums[i] += factor * (y[i] < STIRLING_FROM ? listed : series);
    }
}

void add_poisson_peaks(size_t n, const double *y, double factor, double *sums)
{
    add_peaks_of_counts(n, y, factor, sums);
}

/* Whether P(Y <= y) >= p, judged in the tail that is smaller. */
static bool reaches(const emd_law *law, emd_law_rows row, double y, double p)
{
    double below, above;
    row.observed = &y;
    law->type->distribution(law, &row, &below, &above);
    const double slack = 1e-13; /* so that P(Y <= y), once rounded, still gives y */
    return p < 0.5 ? below >= p * (1 - slack) : above <= (1 - p) * (1 + slack) + 0x1p-53;
}

/* Wilson and Hilferty's quantile of a gamma distribution with the row's mean and variance. */
static double guess_quantile(const emd_law *law, const emd_law_rows *row, double p)
{
    const double prediction = row->predicted[0], z = gsl_cdf_ugaussian_Pinv(p);
    if (law->type->has_trials) {
        const double mean = trials_of_row(row, 0) * prediction;
        return mean + z * sqrt(mean * (1 - prediction));
    }
    const double scale = emd_law_has_scale(law) ? scale_of_row(row, 0) : 0;
    const double third = sqrt(1 / prediction + scale * scale) / 3, root = 1 + third * (z - third);
    return prediction * root * root * root;
}

/* Steps that double from a guess enclose the quantile, and bisection finds it. */
static double find_quantile(const emd_law *law, const emd_law_rows *row, double p)
{
    const double most = law->type->has_trials ? trials_of_row(row, 0) : INFINITY;
    if (p <= 0 || row->predicted[0] == 0)
        return 0;
    if (p >= 1)
        return most;
    double high = fmin(fmax(round(guess_quantile(law, row, p)), 0), most), low = high - 1;
    double step = ceil(high * 0x1p-50 + 0.5);
    while (high < most && !reaches(law, *row, high, p)) {
        low = high;
        high = fmin(high + step, most);
        step *= 2;
    }
    while (low >= 0 && isfinite(high) && reaches(law, *row, low, p)) {
        high = low;
        low = fmax(low - step, -1);
        step *= 2;
    }
    for (;;) {
        const double middle = floor((low + high) / 2);
        if (!(middle > low && middle < high))
            return high;
        if (reaches(law, *row, middle, p))
            high = middle;
        else
            low = middle;
    }
}

void count_quantile(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                    double *values)
{
    for (size_t i = 0; i < rows->count; i++) {
        const emd_law_rows row = emd_law_rows_part(rows, i, 1);
        values[i] = find_quantile(law, &row, probabilities[i]);
    }
}
