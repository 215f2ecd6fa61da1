/* The negative binomial law, whose variance is mean + a mean^2. The dispersion a is the square of
 * the scale, and 1 / a is R's size. The loss is
 *
 *     ln y! - y ln mean + (y + 1/a) ln(1 + a mean) - (sum over j < y of ln(1 + a j)),
 *
 * which every function here keeps accurate down to a = 0, where it is Poisson's. */
#include "core/memory.h"
#include "core/statistics.h"
#include "law/discrete.h"
#include "law/negbin_information.h"
#include "law/rows.h"
#include "law/scale_search.h"
#include "law/symmetric.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_roots.h>

/* Stands for 0, so that 1 / a is finite. */
#define LEAST_DISPERSION 1e-100

INLINE double dispersion_of(double scale)
{
    return at_least(LEAST_DISPERSION, scale * scale);
}

VECTORISED static void find_dispersions(const emd_law_rows *rows, double *a)
{
    const size_t n = rows->count;
    const double *scales = rows->scales, common = dispersion_of(rows->scale);
    if (scales) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            a[i] = dispersion_of(scales[i]);
    } else {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            a[i] = common;
    }
}

/* The loss at a mean of y. The first m terms of the sum are taken as they are, and the rest from
 * Stirling's series. */
VECTORISED static void negbin_peaks(size_t n, const double *y, const double *a, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double m = y[i] < STIRLING_FROM ? y[i] : STIRLING_FROM, size = 1 / a[i];
        double product = 1;
#pragma GCC unroll 16
        for (int j = 1; j < STIRLING_FROM; j++)
            product *= j < m ? 1 + a[i] * j : 1;
        const double series = stirling_series(1 / (size + m)) - stirling_series(1 / (size + y[i]));
        out[i] = log(sqrt(1 + a[i] * y[i]) / product) + (size + m - 0.5) * log1p(a[i] * m) - m +
                 (y[i] > m ? series : 0);
    }
    add_poisson_peaks(n, y, 1, out);
}

/* Euler and Maclaurin's difference between the sum of j / (1 + a j) up to x and its integral. */
INLINE double sum_less_integral(double x, double a)
{
    const double v = 1 / (1 + a * x), s = a * v * a * v;
    const double series = 1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s / 132)));
    return v * (v * series - x / 2);
}

/* Minus the derivative of those peaks by a. */
VECTORISED static void negbin_peak_scores(size_t n, const double *y, const double *a, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double m = y[i] < STIRLING_FROM ? y[i] : STIRLING_FROM;
        double sum = 0;
#pragma GCC unroll 16
        for (int j = 1; j < STIRLING_FROM; j++)
            sum += (j < m ? j : 0.0) / (1 + a[i] * j);
        const double rest = sum_less_integral(y[i], a[i]) - sum_less_integral(m, a[i]);
        out[i] = sum - m * m * log_remainder(a[i] * m, 1 + a[i] * m) + (y[i] > m ? rest : 0);
    }
}

VECTORISED static size_t count_outside(size_t n, const double *y, double limit)
{
    size_t outside = 0;
#pragma omp simd reduction(+ : outside)
    for (size_t i = 0; i < n; i++)
        outside += !(y[i] >= 0 && y[i] < limit);
    return outside;
}

typedef void count_function(size_t n, const double *y, const double *a, double *out);

/* f for up to COUNT_BLOCK rows. Small counts at one scale are looked up in a table. */
static void apply_to_counts(count_function *f, const emd_law_rows *rows, const double *a,
                            double *out)
{
    const size_t n = rows->count;
    const double *y = rows->observed;
    for (size_t size = 16; !rows->scales && size <= n / 2; size *= 2) {
        if (count_outside(n, y, (double)size) > 0)
            continue;
        double counts[COUNT_BLOCK / 2], table[COUNT_BLOCK / 2];
        for (int j = 0; j < (int)size; j++)
            counts[j] = j;
        f(size, counts, a, table);
        for (size_t i = 0; i < n; i++)
            out[i] = table[(int)y[i]];
        return;
    }
    f(n, y, a, out);
}

/* With k = (1 + a y) / (1 + a mean), half the deviance is the sum of two of Poisson's: of y about
 * k mean, and of 1 / a about k / a. `out` may be y or mean. */
VECTORISED static void add_negbin_deviances(size_t n, const double *y, const double *mean,
                                            const double *a, const double *peaks, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double k = (1 + a[i] * y[i]) / (1 + a[i] * mean[i]);
        out[i] = peaks[i] + half_deviance(y[i], k * mean[i]) + (k - 1 - log(k)) / a[i];
    }
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    (void)law;
    double a[COUNT_BLOCK], peaks[COUNT_BLOCK];
    for (size_t first = 0; first < rows->count; first += COUNT_BLOCK) {
        const size_t n = smaller(COUNT_BLOCK, rows->count - first);
        const emd_law_rows part = emd_law_rows_part(rows, first, n);
        find_dispersions(&part, a);
        apply_to_counts(negbin_peaks, &part, a, peaks);
        add_negbin_deviances(n, part.observed, part.predicted, a, peaks, values + first);
    }
}

/* `for_scale` comes with the peaks' share of the score for a. */
VECTORISED static void negbin_scores(size_t n, const double *y, const double *mean, const double *a,
                                     double *for_prediction, double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double inverse = 1 / (1 + a[i] * mean[i]), w = (y[i] - mean[i]) * inverse;
        const double for_a =
            for_scale[i] + w * w * log_remainder(a[i] * w, (1 + a[i] * y[i]) * inverse);
        for_prediction[i] = w / at_least(LEAST_VARIANCE, mean[i]);
        for_scale[i] = 2 * sqrt(a[i]) * for_a;
    }
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    (void)law;
    double a[COUNT_BLOCK];
    for (size_t first = 0; first < rows->count; first += COUNT_BLOCK) {
        const size_t n = smaller(COUNT_BLOCK, rows->count - first);
        const emd_law_rows part = emd_law_rows_part(rows, first, n);
        find_dispersions(&part, a);
        apply_to_counts(negbin_peak_scores, &part, a, for_scale + first);
        negbin_scores(n, part.observed, part.predicted, a, for_prediction + first,
                      for_scale + first);
    }
}

/* `for_scale` comes with negbin_information_factors(). */
VECTORISED static void negbin_roots(size_t n, const double *mean, double a, double *for_prediction,
                                    double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double positive = at_least(1e-200, mean[i]), inverse = 1 / (1 + a * positive);
        for_prediction[i] = sqrt(inverse / positive);
        for_scale[i] = 2 * sqrt(a * for_scale[i]) * positive * inverse;
    }
}

static void find_roots(const emd_law_rows *rows, double step, double *for_prediction,
                       double *for_scale)
{
    const size_t run = rows->scales ? 1 : rows->count; /* rows that share a scale */
    for (size_t i = 0; i < rows->count; i += run) {
        const double a = dispersion_of(scale_of_row(rows, i));
        negbin_information_factors(run, rows->predicted + i, a, step, for_scale + i);
        negbin_roots(run, rows->predicted + i, a, for_prediction + i, for_scale + i);
    }
}

static void root_information(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    (void)law;
    find_roots(rows, FINE_STEP, for_prediction, for_scale);
}

static void root_curvature(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                           double *for_scale)
{
    (void)law;
    find_roots(rows, ROUGH_STEP, for_prediction, for_scale);
}

/* P(Y > y) is the lower tail of beta(y + 1, 1 / a) at a mean / (1 + a mean). */
static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++) {
        const double y = floor(rows->observed[i]), a = dispersion_of(scale_of_row(rows, i));
        const double odds = a * rows->predicted[i], rest = 1 / (1 + odds);
        const count_tails beta =
            y < 0 ? (count_tails){1, 0} : beta_tails(y + 1, 1 / a, odds * rest, rest);
        below[i] = beta.above;
        above[i] = beta.below;
    }
}

/* Poisson's draw at a mean that has a gamma distribution. */
static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++) {
        const double a = dispersion_of(scale_of_row(rows, i));
        values[i] = draw_poisson(rng, rows->predicted[i] * gsl_ran_gamma(rng, 1 / a, a));
    }
}

static double sum_negbin_scores(const emd_law_rows *rows, const void *unused)
{
    (void)unused;
    double for_prediction[SUMMED_ROWS], for_scale[SUMMED_ROWS];
    score(NULL, rows, for_prediction, for_scale);
    return (double)rows->count * mean_of(rows->count, for_scale);
}

/* The rows' mean score for a. Unlike that for the scale, it does not vanish at 0. */
static double mean_score(double a, void *data)
{
    emd_law_rows rows = *(const emd_law_rows *)data;
    rows.scale = sqrt(at_least(LEAST_DISPERSION, a));
    return mean_over_rows(&rows, sum_negbin_scores, NULL) / (2 * rows.scale);
}

static int find_root(emd_law_rows *rows, double low, double high, double *a, emd_error *err)
{
    gsl_function f = {mean_score, rows};
    gsl_root_fsolver *solver = gsl_root_fsolver_alloc(gsl_root_fsolver_brent);
    if (!solver)
        return EMD_FAIL(err, EMD_NO_MEMORY, "out of memory");
    int status = gsl_root_fsolver_set(solver, &f, low, high);
    for (int i = 0; status == 0 && i < 100 && high - low > 1e-9 * high; i++) {
        status = gsl_root_fsolver_iterate(solver);
        low = gsl_root_fsolver_x_lower(solver);
        high = gsl_root_fsolver_x_upper(solver);
    }
    *a = gsl_root_fsolver_root(solver);
    gsl_root_fsolver_free(solver);
    return status == 0 ? 0 : EMD_FAIL(err, EMD_BAD_DATA, "a prediction is not finite");
}

/* The likelihood can have a maximum at 0 and a higher one beyond it, as when one large count is
 * predicted exactly. So the search comes down from above, and its result is compared with 0. */
static int fit_scale(const emd_law *law, const emd_law_rows *given, double *scale, emd_error *err)
{
    emd_law_rows rows = {given->count, given->observed, given->predicted, .scale = 0};
    if (largest_deviation(rows.count, rows.observed, 0) == 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "every count is 0, so the noise scale has no best value");
    double low = 0.25, high = 1;
    while (high < 1e12 && mean_score(high, &rows) > 0) {
        low = high;
        high *= 4;
    }
    const double negligible = 0.01 / (1 + largest_deviation(rows.count, rows.predicted, 0));
    while (low < 1 && !(mean_score(low, &rows) > 0)) {
        if (low == 0) {
            *scale = 0;
            return 0;
        }
        high = low;
        low = low > negligible ? low / 4 : 0;
    }
    double a;
    if (find_root(&rows, low, high, &a, err))
        return -1;
    const double poisson_loss = sum_of_losses(law, &rows);
    rows.scale = sqrt(a);
    *scale = sum_of_losses(law, &rows) < poisson_loss ? rows.scale : 0;
    return 0;
}

const emd_law_type emd_negbin_law = {.name = "negbin",
                                     .observations = EMD_COUNTS,
                                     .predictions = EMD_NON_NEGATIVE,
                                     .allows_zero_scale = true,
                                     .scale_is_slow = true,
                                     .losses = losses,
                                     .total_loss = sum_of_losses,
                                     .score = score,
                                     .root_information = root_information,
                                     .root_curvature = root_curvature,
                                     .distribution = distribution,
                                     .quantile = count_quantile,
                                     .draw = draw,
                                     .fit_scale = fit_scale};
