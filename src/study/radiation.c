#include <emd/radiation.h>

#include <emd/fit.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define QUOTED(text) #text
#define DIGITS(constant) QUOTED(constant)

static const char *const formulas[] = {
    [EMD_PLANCK] = "%1$s = " DIGITS(EMD_PLANCK_C1) " / (`%2$s`^5 * expm1(" DIGITS(
        EMD_PLANCK_C2) " / (`%2$s` * T)))",
    [EMD_RAYLEIGH_JEANS] = "%1$s = " DIGITS(EMD_RAYLEIGH_JEANS_C3) " * T / `%2$s`^4"};

static emd_parameter *give_prior(emd_model *model, const char *name, double low, double high)
{
    emd_parameter *parameter = emd_model_parameter(model, name);
    if (parameter) {
        parameter->has_prior = parameter->prior_is_default = true;
        parameter->prior = (emd_distribution){EMD_LOGUNIFORM, low, high};
    }
    return parameter;
}

emd_model *emd_radiation_model(emd_radiation_law law, const char *wavelength,
                               const emd_model_setup *setup, emd_error *err)
{
    char *text;
    if (asprintf(&text, formulas[law], emd_radiation_law_names[law], wavelength) < 0) {
        emd_error_from_errno(err, emd_radiation_law_names[law]);
        return NULL;
    }
    emd_model_setup own = *setup;
    own.reserved = "T";
    emd_model *model = emd_model_parse(text, &own, err);
    free(text);
    if (!model)
        return NULL;
    give_prior(model, "sigma", 1e-7, 0.1);
    emd_parameter *temperature = give_prior(model, "T", 1000, 10000);
    if (temperature) {
        temperature->start = 4000;
        temperature->low = law == EMD_PLANCK ? DBL_MIN : -INFINITY;
    }
    return model;
}

int emd_radiation_fit(emd_radiation_law law, size_t n, const double *wavelengths,
                      const double *readings, double *temperature, double *sigma, emd_error *err)
{
    const char *const column = "lambda";
    emd_model *model = emd_radiation_model(
        law, column, &(emd_model_setup){.column_count = 1, .columns = &column}, err);
    if (!model)
        return -1;
    const emd_column columns[] = {{column, .values = wavelengths},
                                  {"observed", .values = readings}};
    const emd_table data = {.rows = n, .width = 2, .columns = columns};
    emd_fit fit;
    const int status =
        emd_model_fit_from(model, &data, (double[]){model->parameters[0].start, 1}, &fit, err);
    emd_model_free(model);
    if (fit.parameters) {
        *temperature = fit.parameters[0];
        *sigma = fit.parameters[1];
    }
    emd_fit_free(&fit);
    /* On its way to T = 0, Planck's law nears its best fit without reaching a maximum. */
    return status && !(law == EMD_PLANCK && isfinite(fit.log_likelihood)) ? -1 : 0;
}
