/* How well the data determine the parameters, at the end of a fit. */
#include "model/fitting.h"

#include "core/statistics.h"
#include "core/text.h"
#include "model/dot.h"
#include "model/triangle.h"

#include <emd/censoring.h>
#include <gsl/gsl_cblas.h>
#include <string.h>

/* A column of the Jacobian this close to the span of the others determines nothing. Finite
 * differences have fewer good digits. */
#define LEAST_INDEPENDENCE 1e-13
#define LEAST_INDEPENDENCE_OF_DIFFERENCES 1e-8

enum { MOST_NAMES = 12 }; /* in a message */

size_t next_undetermined(const objective *f, size_t from)
{
    const size_t k = f->free_count;
    const double least =
        f->model->predictor->jacobian ? LEAST_INDEPENDENCE : LEAST_INDEPENDENCE_OF_DIFFERENCES;
    size_t j = from;
    while (j < k &&
           !(fabs(f->triangle[j * (k + 2)]) <= least * triangle_column_norm(k, f->triangle, j)))
        j++;
    return j;
}

/* Free the parameters with those roles that are not on a bound. A scale of 0 is on its own. */
static void vary_inner(objective *f, const fit_point *point, unsigned roles)
{
    objective_vary(f, roles);
    for (size_t j = 0; j < f->model->parameter_count; j++)
        if (emd_parameter_on_bound(&f->model->parameters[j], point->parameters[j]) ||
            (j == f->sigma && point->parameters[j] == 0))
            objective_hold(f, j);
}

static bool has_certain_rows(const objective *f, const fit_point *point)
{
    const emd_block run = likelihood_begin(f->likelihood, 0, point->parameters, false, 0, f->rows);
    for (size_t first = 0; first < f->rows; first += BLOCK_ROWS)
        for (size_t output = 0; output < f->model->output_count; output++) {
            const emd_law_rows rows = likelihood_predict(f->likelihood, &run, output, first);
            double losses[BLOCK_ROWS];
            emd_censored_losses(&f->law, &rows, losses);
            for (size_t i = 0; i < rows.count; i++)
                if (is_certain(&f->law, &rows, i, losses[i]))
                    return true;
        }
    return false;
}

static const char *cause_of_certainty(const objective *f)
{
    if (f->law.type->has_trials)
        return "perfect separation: the model can predict some rows, all successes or all "
               "failures, with certainty";
    if (f->model->censored)
        return "the rows in question are all censored";
    return "the counts in question are all 0";
}

int check_separation(objective *f, const fit_point *best, emd_error *err)
{
    if ((!emd_law_is_discrete(&f->law) && !f->model->censored) || !has_certain_rows(f, best))
        return 0;
    f->profiles_scale = false;
    vary_inner(f, best, PREDICTION_ROLES);
    f->ignores_certain = true;
    objective_linearise(f, best, false);
    f->ignores_certain = false;
    char names[400] = "";
    size_t count = 0;
    for (size_t j = next_undetermined(f, 0); j < f->free_count; j = next_undetermined(f, j + 1))
        if (++count <= MOST_NAMES)
            append_text(names, sizeof names, "%s\"%s\"", count > 1 ? ", " : "",
                        f->model->parameters[f->free[j]].name);
    if (count == 0)
        return 0;
    return EMD_FAIL(err, EMD_BAD_DATA, "%s%s %s off to a limit, with no best value: %s", names,
                    count > MOST_NAMES ? " and others" : "", count > 1 ? "run" : "runs",
                    cause_of_certainty(f));
}

/* If an input lies far from 0 for its spread, its powers are all but proportional. */
static void advise_centring(const objective *f, char *text, size_t size)
{
    for (size_t c = 0; c < f->model->input_count; c++) {
        const double *x = f->likelihood->inputs[c], mean = mean_of(f->rows, x);
        const double spread = largest_deviation(f->rows, x, mean);
        if (spread > 0 && fabs(mean) > 20 * spread) {
            append_text(text, size,
                        "; unless one is redundant, centre the column \"%.60s\": subtract %.10g "
                        "from it in the formula",
                        f->model->inputs[c], x[f->rows / 2]);
            return;
        }
    }
}

static int fail_undetermined(const objective *f, size_t place, emd_error *err)
{
    const emd_model *model = f->model;
    const char *name = model->parameters[f->free[place]].name;
    const bool has_effect = triangle_column_norm(f->free_count, f->triangle, place) > 0;
    if (has_effect && strchr(name, '['))
        return EMD_FAIL_FOR("fix", err, EMD_BAD_DATA,
                            "the data do not determine \"%.100s\": other parameters can stand in "
                            "for it; a factor beside a constant or another factor needs one level "
                            "fixed",
                            name);
    char names[400] = "";
    for (size_t j = 0; j < model->parameter_count; j++)
        append_text(names, sizeof names, "%s%s", j ? ", " : "", model->parameters[j].name);
    if (model->input_count == 0)
        append_text(names, sizeof names, ", and it reads no column: is one misspelt?");
    else if (has_effect)
        advise_centring(f, names, sizeof names);
    return EMD_FAIL(
        err, EMD_BAD_DATA, "the data do not determine \"%.100s\": %s; the parameters are %s", name,
        has_effect ? "other parameters can stand in for it" : "near the best fit, it has no effect",
        names);
}

/* The variance of the constant scale of additive noise, of which all rows tell alike. */
static double scale_variance(const objective *f, double scale)
{
    const emd_law_rows one_row = {.count = 1, .scale = scale};
    double for_prediction, for_scale;
    f->law.type->root_information(&f->law, &one_row, &for_prediction, &for_scale);
    return 1 / (for_scale * for_scale * (double)f->observations);
}

/* A scale that is fitted along with p parameters of the prediction comes out too small, in least
 * squares by the factor sqrt((n - p) / n). */
static double widening(const objective *f)
{
    if (!f->law.type->is_additive || !emd_model_fits_scale(f->model) || f->model->censored)
        return 1;
    size_t p = 0;
    for (size_t j = 0; j < f->free_count; j++)
        p += has_role(f->model, f->free[j], PREDICTION_ROLES);
    return sqrt((double)f->observations / (double)(f->observations - p));
}

/* The inverse of A'A has the products of the rows of R^-1. */
static void invert_information(const objective *f, emd_fit *fit)
{
    const size_t k = f->free_count, p = f->model->parameter_count;
    const double wider = widening(f);
    for (size_t j = 0; j < k; j++) {
        double *row = f->scratch + j * k;
        memset(row, 0, k * sizeof *row);
        row[j] = has_role(f->model, f->free[j], PREDICTION_ROLES) ? wider : 1;
        triangle_divide(k, f->triangle, true, row);
        memcpy(fit->covariance_root + f->free[j] * p, row, k * sizeof *row);
        for (size_t c = 0; c <= j; c++)
            fit->covariance[f->free[j] * p + f->free[c]] =
                fit->covariance[f->free[c] * p + f->free[j]] =
                    dot_product(k - j, row + j, f->scratch + c * k + j);
    }
}

/* The variance of a value such as 1e-200 is beyond a double, but its root is not. */
static double standard_error(const emd_fit *fit, size_t p, size_t j)
{
    const double variance = fit->covariance[j * (p + 1)];
    return isnormal(variance) ? sqrt(variance)
                              : cblas_dnrm2((int)p, fit->covariance_root + j * p, 1);
}

int find_covariance(objective *f, const fit_point *best, emd_fit *fit, emd_error *err)
{
    const size_t p = f->model->parameter_count;
    const bool has_errors = !f->law.type->has_edges;
    if (!has_errors) /* least squares still shows what the data determine */
        f->law = (emd_law){.type = &emd_gaussian_law};
    f->profiles_scale = f->sigma != SIZE_MAX && f->law.type->is_additive && !f->model->censored;
    vary_inner(f, best, f->profiles_scale ? PREDICTION_ROLES : ALL_ROLES);
    objective_linearise(f, best, true);
    const size_t undetermined = next_undetermined(f, 0);
    if (undetermined < f->free_count)
        return fail_undetermined(f, undetermined, err);
    if (!has_errors) {
        f->law = f->model->law;
        for (size_t i = 0; i < p * p; i++)
            fit->covariance[i] = fit->covariance_root[i] = fit->errors[i % p] = NAN;
        return 0;
    }
    objective_observe(f, best);
    invert_information(f, fit);
    for (size_t j = 0; j < p; j++)
        fit->errors[j] = f->places[j] == SIZE_MAX ? NAN : standard_error(fit, p, j);
    if (f->profiles_scale &&
        !emd_parameter_on_bound(&f->model->parameters[f->sigma], best->scale)) {
        fit->covariance[f->sigma * (p + 1)] = scale_variance(f, best->scale);
        fit->errors[f->sigma] = sqrt(fit->covariance[f->sigma * (p + 1)]);
        fit->covariance_root[f->sigma * p + p - 1] = fit->errors[f->sigma];
    }
    return 0;
}
