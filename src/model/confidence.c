#include "model/confidence.h"

#include "model/objective.h"

#include <emd/intervals.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

/* In least squares the limit is where the sum of squares has grown by the factor 1 + t^2 / (n - p),
 * and the deviance is n times the logarithm of that sum (Bates and Watts, 1988). */
confidence confidence_of(const emd_model *model, size_t rows, double level)
{
    const double tail = (1 - level) / 2, z = gsl_cdf_ugaussian_Qinv(tail);
    confidence result = {.errors = z, .deviance = z * z, .noise = 1};
    const double n = (double)(rows * model->output_count);
    const double df = n - (double)count_roles(model, PREDICTION_ROLES);
    if (!model->law.type->is_additive || !emd_model_fits_scale(model) || model->censored || df <= 0)
        return result;
    result.noise = sqrt(n / df);
    result.is_student = model->law.type->is_least_squares;
    if (result.is_student) {
        result.errors = gsl_cdf_tdist_Qinv(tail, df);
        result.deviance = n * log1p(result.errors * result.errors / df);
    }
    return result;
}

void emd_wald_intervals(const emd_model *model, const emd_fit *fit, size_t rows, double level,
                        emd_interval *intervals)
{
    const double errors = confidence_of(model, rows, level).errors;
    for (size_t j = 0; j < model->parameter_count; j++) {
        const emd_parameter *parameter = &model->parameters[j];
        const double value = fit->parameters[j], reach = errors * fit->errors[j];
        emd_interval interval = {{.value = value - reach}, {.value = value + reach}};
        if (parameter->role == EMD_SCALE && value > 0) {
            interval.low.value = value * exp(-reach / value);
            interval.high.value = value * exp(reach / value);
        }
        if (value == parameter->low || interval.low.value < parameter->low)
            interval.low = (emd_limit){parameter->low, EMD_LIMIT_OF_MODEL};
        if (value == parameter->high || interval.high.value > parameter->high)
            interval.high = (emd_limit){parameter->high, EMD_LIMIT_OF_MODEL};
        intervals[j] = interval;
    }
}
