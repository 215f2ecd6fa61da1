#include "study/blend.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "core/vector.h"

#include <float.h>
#include <gsl/gsl_cdf.h>

enum { BLOCK = 256 };

/* Counts with a larger mean than this have their quantiles from a formula. */
static const double few_counts = 30;

static double scale_at(const emd_prediction *prediction, size_t row)
{
    return prediction->scales ? prediction->scales[row] : prediction->scale;
}

static double mean_scale(const emd_prediction *prediction)
{
    return prediction->scales ? mean_of(prediction->count, prediction->scales) : prediction->scale;
}

/* The law's quantile at each residual up to `largest`, per unit of scale. For the gamma law alone
 * that depends a little on the scale, and it is taken at the mean one. */
static void find_shape(const emd_prediction *prediction, const double *residuals, double largest,
                       double *shape)
{
    const emd_law law = emd_loss_law(&prediction->loss);
    const double one = 1, scale = mean_scale(prediction);
    for (size_t k = 0; k < SCORE_KNOTS; k++) {
        const double z = residuals[k], tail = gsl_cdf_ugaussian_Q(fmin(fabs(z), largest));
        if (law.type->is_additive) {
            law.type->quantile(&law, &(emd_law_rows){1, .scale = 1}, &tail, &shape[k]);
            shape[k] = copysign(shape[k], z);
        } else {
            const double p = z < 0 ? tail : 1 - fmax(tail, DBL_EPSILON);
            law.type->quantile(&law, &(emd_law_rows){1, .predicted = &one, .scale = scale}, &p,
                               &shape[k]);
            shape[k] = log(fmax(shape[k], 1e-100)) / scale;
        }
    }
}

void blend_prepare(blend *truth, const emd_prediction pair[2], bool scales_are_fitted,
                   const double *observed, const double *residuals)
{
    const emd_law laws[] = {emd_loss_law(&pair[0].loss), emd_loss_law(&pair[1].loss)};
    const bool same_law = laws[0].type == laws[1].type && laws[0].df == laws[1].df;
    truth->residuals = residuals;
    truth->shares_scale = same_law && scales_are_fitted;
    truth->least = -INFINITY;
    if (emd_law_is_discrete(&laws[0]))
        return;

    /* An outlier under a's law could be beyond all reason under a law with heavier tails. */
    const double expected_largest = gsl_cdf_ugaussian_Qinv(0.25 / (double)pair->count);
    for (size_t m = 0; m < 2; m++) {
        find_shape(&pair[m], residuals, m == 0 || same_law ? 37 : expected_largest,
                   truth->shapes[m]);
        truth->in_logs[m] = !laws[m].type->is_additive;
    }
    if (truth->shares_scale) {
        const double ratio = mean_scale(&pair[0]) / mean_scale(&pair[1]);
        for (size_t k = 0; k < SCORE_KNOTS; k++)
            truth->shapes[1][k] = ratio * truth->shapes[0][k];
    }
    if (truth->in_logs[0] || truth->in_logs[1]) {
        truth->least = INFINITY;
        for (size_t i = 0; i < pair->count; i++)
            truth->least = fmin(truth->least, observed[i] / 2);
    }
}

/* One model's quantiles at the scores of n rows from `first` on. */
VECTORISED static void quantiles_at_scores(const emd_prediction *prediction, const double *shape,
                                           bool in_logs, double level, size_t first, size_t n,
                                           const double *scores, double *restrict values)
{
    const double *predicted = prediction->values + first;
    const double factor = prediction->scales ? level : level * prediction->scale;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        values[i] = factor * value_at_score(shape, scores[i]);
    for (size_t i = 0; prediction->scales && i < n; i++)
        values[i] *= prediction->scales[first + i];
    if (in_logs) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            values[i] = predicted[i] * exp(values[i]);
    } else {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            values[i] += predicted[i];
    }
}

static void observe_densities(const blend *truth, const emd_prediction pair[2],
                              const double *conditions, double *values)
{
    const double w = conditions[WEIGHT], gain = conditions[GAIN], offset = conditions[OFFSET];
    const double least = truth->least;
    for (size_t first = 0; first < pair->count; first += BLOCK) {
        const size_t n = smaller(BLOCK, pair->count - first);
        double quantiles[2][BLOCK];
        for (size_t m = 0; m < 2; m++)
            quantiles_at_scores(&pair[m], truth->shapes[m], truth->in_logs[m], conditions[LEVEL],
                                first, n, values + first, quantiles[m]);
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            const double y = gain * ((1 - w) * quantiles[0][i] + w * quantiles[1][i]) + offset;
            values[first + i] = y > least ? y : least;
        }
    }
}

/* The three laws of counts are one family, with variance mean (1 + excess mean): the excess is 0
 * for Poisson's, the squared scale for the negative binomial, and -1 / trials for the binomial.
 * Within it P(y + 1) / P(y) = mean (1 + excess y) / ((1 + excess mean) (y + 1)). */
static double count_at(double mean, double excess, double z)
{
    const double dispersion = 1 + excess * mean, sd = sqrt(mean * dispersion);
    if (mean > few_counts) {
        /* Wilson and Hilferty's quantile of a gamma law with the same three moments. */
        const double sixth = (2 * dispersion - 1) / sd / 6, shifted = z - sixth;
        const double standard = shifted * (1 + sixth * shifted * (1 + sixth * shifted / 3));
        return fmax(round(mean + sd * standard), 0);
    }
    const double odds = mean / dispersion;
    double mass =
        excess == -1 ? 1 - mean : exp(excess == 0 ? -mean : -log1p(excess * mean) / excess);
    double left = fmin(erfc(-z / M_SQRT2) / 2, 1 - 1e-12) - mass, y = 0;
    while (left > 0 && mass > 0) {
        mass *= odds * (1 + excess * y) / (y + 1);
        left -= mass;
        y++;
    }
    return y;
}

static double trials_at(const emd_prediction *prediction, size_t row)
{
    if (prediction->loss.kind != EMD_BINOMIAL)
        return INFINITY;
    return prediction->trials ? prediction->trials[row] : 1;
}

/* Blended quantiles would not be whole numbers, so counts have a blended mean and excess. Beyond
 * the models, a mean stops well short of 0 and of the number of trials. */
static double observe_count(const blend *truth, const emd_prediction pair[2], size_t row,
                            const double *conditions, double score)
{
    double means[2], excesses[2], trials = INFINITY;
    for (size_t m = 0; m < 2; m++) {
        const double own_trials = trials_at(&pair[m], row);
        const double scale = pair[m].loss.kind == EMD_NEGBIN ? scale_at(&pair[m], row) : 0;
        means[m] = pair[m].values[row] * (isinf(own_trials) ? 1 : own_trials);
        excesses[m] = scale * scale;
        trials = own_trials < trials ? own_trials : trials;
    }
    const double w = conditions[WEIGHT];
    const double z = conditions[LEVEL] * value_at_score(truth->residuals, score);
    const double low = fmin(means[0], means[1]), high = fmin(fmax(means[0], means[1]), trials);
    double mean = conditions[GAIN] * ((1 - w) * means[0] + w * means[1]) + conditions[OFFSET];
    mean = fmax(mean, low / 8);
    if (isinf(trials)) {
        const double excess = (1 - w) * excesses[0] + w * excesses[1];
        return count_at(mean, truth->shares_scale ? excesses[0] : fmax(excess, 0), z);
    }
    if (trials == 0)
        return 0;
    mean = fmin(mean, trials - (trials - high) / 8);
    if (mean > trials / 2)
        return fmax(trials - count_at(trials - mean, -1 / trials, -z), 0);
    return fmin(count_at(mean, -1 / trials, z), trials);
}

void blend_observe(const blend *truth, const emd_prediction pair[2],
                   const double conditions[BLEND_CONDITIONS], double *values)
{
    const emd_law law = emd_loss_law(&pair->loss);
    if (!emd_law_is_discrete(&law)) {
        observe_densities(truth, pair, conditions, values);
        return;
    }
    for (size_t i = 0; i < pair->count; i++)
        values[i] = observe_count(truth, pair, i, conditions, values[i]);
}
