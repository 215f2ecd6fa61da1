/* The lognormal law. The prediction is the median, and the scale the standard deviation of ln y:
 * rho(z) = ln sqrt(2 pi) + z^2 / 2. */
#include "core/vector.h"
#include "law/positive.h"
#include "law/symmetric.h"

static const emd_law gaussian = {.type = &emd_gaussian_law};

static void losses_of_logarithms(const emd_law_rows *rows, double *values)
{
    const emd_law_rows logs = {rows->count, values, .scales = rows->scales, .scale = rows->scale};
    log_ratios(rows, values);
    gaussian.type->losses(&gaussian, &logs, values);
}

static void losses(const emd_law *law, const emd_law_rows *rows, double *values)
{
    (void)law;
    positive_losses(rows, losses_of_logarithms, values);
}

/* From z and 1 / s to z / (s prediction) and (z^2 - 1) / s. */
VECTORISED static void lognormal_score(size_t n, const double *predicted, double *for_prediction,
                                       double *for_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = for_prediction[i], inverse = for_scale[i];
        for_prediction[i] = z * inverse / predicted[i];
        for_scale[i] = (z * z - 1) * inverse;
    }
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    (void)law;
    standardise_logs(rows, for_prediction);
    divide_by_scales(rows, 1, for_scale);
    lognormal_score(rows->count, rows->predicted, for_prediction, for_scale);
}

static void root_information(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                             double *for_scale)
{
    (void)law;
    divide_by_spreads(rows, 1, for_prediction);
    divide_by_scales(rows, M_SQRT2, for_scale);
}

static void distribution(const emd_law *law, const emd_law_rows *rows, double *below, double *above)
{
    (void)law;
    standardise_logs(rows, below);
    gaussian.type->distribution(&gaussian, &(emd_law_rows){rows->count, below, .scale = 1}, below,
                                above);
}

static void quantile(const emd_law *law, const emd_law_rows *rows, const double *probabilities,
                     double *values)
{
    (void)law;
    gaussian.type->quantile(&gaussian, &(emd_law_rows){rows->count, .scale = 1}, probabilities,
                            values);
    scale_and_exponentiate(rows, values);
}

static void draw(const emd_law *law, const emd_law_rows *rows, const gsl_rng *rng, double *values)
{
    (void)law;
    gaussian.type->draw(&gaussian, &(emd_law_rows){rows->count, .scale = 1}, rng, values);
    scale_and_exponentiate(rows, values);
}

static int fit_scale(const emd_law *law, const emd_law_rows *rows, double *scale, emd_error *err)
{
    (void)law;
    return measure_log_ratios(rows, scale, err);
}

const emd_law_type emd_lognormal_law = {.name = "lognormal",
                                        .observations = EMD_POSITIVE,
                                        .predictions = EMD_POSITIVE,
                                        .losses = losses,
                                        .total_loss = sum_of_losses,
                                        .score = score,
                                        .root_information = root_information,
                                        .root_curvature = root_information,
                                        .distribution = distribution,
                                        .quantile = quantile,
                                        .draw = draw,
                                        .fit_scale = fit_scale};
