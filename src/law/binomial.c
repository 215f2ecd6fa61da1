/* The binomial law of y successes in n trials, each with the predicted probability p:
 * the loss is -y ln p - (n - y) ln(1 - p) - ln (n choose y). */
#include "core/memory.h"
#include "law/discrete.h"
#include "law/rows.h"
#include "law/symmetric.h"

#include <float.h>
#include <gsl/gsl_randist.h>
#include <limits.h>
#include <string.h>

/* The second term of a failure's loss undoes the rounding of 1 - p. */
VECTORISED static void single_trial_losses(size_t n, const double *y, const double *p, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double rest = 1 - p[i], chance = y[i] > 0 ? p[i] : rest;
        const double loss = (y[i] > 0 ? 0 : (rest - 1) + p[i]) - log(chance);
        out[i] = chance <= 1 && p[i] >= 0 ? loss : NAN;
    }
}

VECTORISED static void binomial_deviances(const emd_law_rows *rows, double *failures, double *out)
{
    const double *y = rows->observed, *p = rows->predicted, *trials = rows->trials;
    const size_t n = rows->count;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        failures[i] = trials[i] - y[i];
        out[i] = half_deviance(y[i], trials[i] * p[i]) +
                 half_deviance(failures[i], trials[i] * (1 - p[i]));
    }
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    (void)law;
    if (!rows->trials) {
        single_trial_losses(rows->count, rows->observed, rows->predicted, values);
        return;
    }
    double block[COUNT_BLOCK], failures[COUNT_BLOCK];
    for (size_t first = 0; first < rows->count; first += COUNT_BLOCK) {
        const size_t n = smaller(COUNT_BLOCK, rows->count - first);
        const emd_law_rows part = emd_law_rows_part(rows, first, n);
        binomial_deviances(&part, failures, block);
        add_poisson_peaks(n, part.observed, 1, block);
        add_poisson_peaks(n, failures, 1, block);
        add_poisson_peaks(n, part.trials, -1, block);
        memcpy(values + first, block, n * sizeof *block);
    }
}

static void copy_trials(const emd_law_rows *rows, double *trials)
{
    for (size_t i = 0; i < rows->count; i++)
        trials[i] = trials_of_row(rows, i);
}

/* 1 - p. A probability that has been rounded to 1 may have been this far from it. */
INLINE double chance_of_failure(double p)
{
    return at_least(DBL_EPSILON / 4, 1 - p);
}

/* From the trials to the score, in place. */
VECTORISED static void binomial_scores(size_t n, const double *y, const double *p, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = y[i] / at_least(LEAST_VARIANCE, p[i]) - (out[i] - y[i]) / chance_of_failure(p[i]);
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    (void)law;
    copy_trials(rows, for_prediction);
    binomial_scores(rows->count, rows->observed, rows->predicted, for_prediction);
    memset(for_scale, 0, rows->count * sizeof *for_scale);
}

/* From the trials to sqrt(n / (p (1 - p))), in place. A row of no trials has next to no weight. */
VECTORISED static void binomial_roots(size_t n, const double *p, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double variance = at_least(LEAST_VARIANCE, p[i] * chance_of_failure(p[i]));
        out[i] = 1 / sqrt(variance / at_least(LEAST_VARIANCE, out[i]));
    }
}

static void root_information(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    (void)law;
    copy_trials(rows, for_prediction);
    binomial_roots(rows->count, rows->predicted, for_prediction);
    memset(for_scale, 0, rows->count * sizeof *for_scale);
}

/* P(Y > y) is the lower tail of beta(y + 1, n - y) at p. */
static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    (void)law;
    for (size_t i = 0; i < rows->count; i++) {
        const double y = floor(rows->observed[i]), p = rows->predicted[i];
        const double failures = fmax(trials_of_row(rows, i) - y, 0);
        const count_tails beta =
            y < 0 ? (count_tails){1, 0} : beta_tails(y + 1, failures, p, 1 - p);
        below[i] = beta.above;
        above[i] = beta.below;
    }
}

static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    for (size_t i = 0; i < rows->count; i++) {
        const double trials = trials_of_row(rows, i);
        if (trials < INT_MAX) { /* GSL's limit */
            values[i] = gsl_ran_binomial(rng, rows->predicted[i], (unsigned)trials);
            continue;
        }
        const emd_law_rows row = emd_law_rows_part(rows, i, 1);
        count_quantile(law, &row, &(double){gsl_rng_uniform_pos(rng)}, values + i);
    }
}

const emd_law_type emd_binomial_law = {.name = "binomial",
                                       .observations = EMD_COUNTS,
                                       .predictions = EMD_PROBABILITIES,
                                       .has_trials = true,
                                       .losses = losses,
                                       .total_loss = sum_of_losses,
                                       .score = score,
                                       .root_information = root_information,
                                       .root_curvature = root_information,
                                       .distribution = distribution,
                                       .quantile = count_quantile,
                                       .draw = draw};
