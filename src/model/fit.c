/* The course of a fit: from which points to descend, and what to make of where they end. */
#include <emd/fit.h>

#include "core/memory.h"
#include "core/text.h"
#include "model/objective.h"
#include "model/triangle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A column of the Jacobian this close to the span of the others determines nothing. Finite
 * differences have fewer good digits. */
#define LEAST_INDEPENDENCE 1e-13
#define LEAST_INDEPENDENCE_OF_DIFFERENCES 1e-8
/* Log-likelihoods that differ by less are the same maximum. */
#define SAME_LOSS 1e-3
/* A start that is this much worse than the best, on the sample, is not followed up. */
#define HOPELESS_LOSS 8

enum { MOST_STEPS = 2000, SMOOTHING_STAGES = 9 };

typedef struct {
    objective f;
    bool scale_is_profiled; /* it is one parameter, whose best value the law can find */
    size_t sigma;           /* that parameter */
    fit_point *best;        /* the first of an array that also holds the points below */
    fit_point *base, *current, *starts;
    bool converged;
} fitting;

/* At a kink the gradient need not vanish. There, hold one parameter and settle the others. */
static bool descend_to_kink(objective *f, fit_point *point, unsigned moving)
{
    objective_vary(f, moving);
    if (descend(f, point, MOST_STEPS))
        return true;
    if (!f->model->has_kinks || !isfinite(point->loss))
        return false;
    for (size_t j = 0; j < f->model->parameter_count; j++) {
        if (!has_role(f->model, j, moving & ~ROLE(EMD_LINEAR)))
            continue;
        objective_hold(f, j);
        const bool settled = descend(f, point, MOST_STEPS);
        const double loss = point->loss;
        objective_vary(f, moving);
        if (descend(f, point, MOST_STEPS) || (settled && point->loss > loss - 1e-6))
            return true;
    }
    return false;
}

/* A loss with a corner is the limit of smooth ones, each of whose minima is a start for the next.
 */
static bool minimise(objective *f, fit_point *point, unsigned moving)
{
    if (!f->law.type->has_corner)
        return descend_to_kink(f, point, moving);
    const bool profiles_scale = f->profiles_scale;
    f->profiles_scale = true;
    objective_evaluate(f, point);
    f->profiles_scale = profiles_scale;
    bool converged = false;
    f->law.smoothing = point->scale;
    for (int stage = 0; stage < SMOOTHING_STAGES && isfinite(point->loss); stage++) {
        converged |= descend_to_kink(f, point, moving) && stage > 0;
        f->law.smoothing = fmin(f->law.smoothing, point->scale) / 10;
    }
    f->law.smoothing = 0;
    objective_evaluate(f, point);
    return converged;
}

/* A point that is no maximum is kept if it is clearly higher: the fit has then failed. */
static void keep(fitting *job, const fit_point *point, bool converged)
{
    const double margin = converged == job->converged ? 0 : converged ? SAME_LOSS : -SAME_LOSS;
    if (point->loss < job->best->loss + margin) {
        point_copy(job->f.model, job->best, point);
        job->converged = converged;
    }
}

/* Where the best scale takes a serial search at every step, with many rows it is
 * quicker to move it with the other parameters, and leave only the last digits to that search. */
static void approach_with_free_scale(fitting *job, fit_point *point)
{
    objective *f = &job->f;
    f->profiles_scale = true;
    objective_evaluate(f, point);
    point->parameters[job->sigma] = point->scale;
    f->profiles_scale = false;
    objective_vary(f, ALL_ROLES);
    descend(f, point, MOST_STEPS / 20);
}

static void finish_from(fitting *job, const fit_point *start)
{
    objective *f = &job->f;
    fit_point *point = job->current;
    point_copy(f->model, point, start);
    if (job->scale_is_profiled && f->law.type->scale_is_slow && f->rows >= THREADED_ROWS)
        approach_with_free_scale(job, point);
    f->profiles_scale = job->scale_is_profiled;
    const bool converged = minimise(f, point, f->profiles_scale ? PREDICTION_ROLES : ALL_ROLES);
    keep(job, point, converged);
}

static size_t count_unknown(const emd_model *model, unsigned roles)
{
    size_t count = 0;
    for (size_t j = 0; j < model->parameter_count; j++)
        count += has_role(model, j, roles) && isnan(model->parameters[j].start);
    return count;
}

/* The parameters that only the scale has may be in its units, or factors, or exponents. */
static void climb_from(fitting *job, fit_point *point)
{
    const emd_model *model = job->f.model;
    if (job->scale_is_profiled || !model->law.type->fit_scale ||
        count_unknown(model, ~PREDICTION_ROLES) == 0) {
        finish_from(job, point);
        return;
    }
    job->f.profiles_scale = true;
    objective_evaluate(&job->f, point);
    const double guesses[] = {point->scale, 1, 0};
    for (size_t g = 0; g < COUNT_OF(guesses) && isfinite(point->loss); g++) {
        for (size_t j = 0; j < model->parameter_count; j++) {
            const emd_parameter *parameter = &model->parameters[j];
            if (!has_role(model, j, PREDICTION_ROLES) && isnan(parameter->start))
                point->parameters[j] =
                    strcmp(parameter->name, "sigma") == 0 ? point->scale : guesses[g];
        }
        finish_from(job, point);
    }
}

/* Start from the given values, and elsewhere from 1 or the nearest bound. */
static void reset_base(fitting *job)
{
    for (size_t j = 0; j < job->f.model->parameter_count; j++) {
        const emd_parameter *parameter = &job->f.model->parameters[j];
        const double usual = fmin(fmax(1, parameter->low), parameter->high);
        job->base->parameters[j] = isnan(parameter->start) ? usual : parameter->start;
    }
}

static int search(fitting *job, bool all, emd_error *err)
{
    reset_base(job);
    const int count = find_starts(&job->f, job->base, all, job->starts, err);
    const double hopeless = job->starts[0].loss + HOPELESS_LOSS;
    for (int i = 0; i < count; i++)
        if (!job->converged || job->starts[i].loss < hopeless)
            climb_from(job, &job->starts[i]);
    return count < 0 ? -1 : 0;
}

static int explore(fitting *job, emd_error *err)
{
    const size_t unknown = count_unknown(job->f.model, PREDICTION_ROLES);
    if (unknown == 0) {
        reset_base(job);
        climb_from(job, job->base);
    } else if (search(job, false, err)) {
        return -1;
    }
    if (job->converged || unknown == count_roles(job->f.model, PREDICTION_ROLES))
        return 0;
    return search(job, true, err);
}

static int fail_undetermined(const emd_model *model, size_t parameter, bool has_effect,
                             emd_error *err)
{
    char names[400] = "";
    for (size_t j = 0; j < model->parameter_count; j++)
        append_text(names, sizeof names, "%s%s", j ? ", " : "", model->parameters[j].name);
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "the data do not determine \"%.100s\": %s; the parameters are %s: is one a "
                    "misspelt column?",
                    model->parameters[parameter].name,
                    has_effect ? "other parameters can stand in for it"
                               : "near the best fit, it has no effect",
                    names);
}

/* The first free parameter whose column of f->triangle adds nothing, or else f->free_count. */
static size_t first_undetermined(const objective *f)
{
    const size_t k = f->free_count;
    const double least =
        f->model->predictor->jacobian ? LEAST_INDEPENDENCE : LEAST_INDEPENDENCE_OF_DIFFERENCES;
    size_t j = 0;
    while (j < k &&
           !(fabs(f->triangle[j * (k + 2)]) <= least * triangle_column_norm(k, f->triangle, j)))
        j++;
    return j;
}

/* The standard error of the constant scale of additive noise, of which all rows tell alike. */
static double scale_error(const objective *f, double scale)
{
    const emd_law_rows one_row = {.count = 1, .scale = scale};
    double for_prediction, for_scale;
    f->law.type->root_information(&f->law, &one_row, &for_prediction, &for_scale);
    return 1 / (for_scale * sqrt((double)f->observations));
}

/* A scale that is fitted along with p parameters of the prediction comes out too small, in least
 * squares by the factor sqrt((n - p) / n). */
static double widening(const objective *f)
{
    if (!f->law.type->is_additive || !emd_model_fits_scale(f->model))
        return 1;
    const double n = (double)f->observations;
    return sqrt(n / (n - (double)count_roles(f->model, PREDICTION_ROLES)));
}

static int find_errors(fitting *job, emd_fit *fit, emd_error *err)
{
    objective *f = &job->f;
    f->profiles_scale = job->scale_is_profiled && f->law.type->is_additive;
    objective_vary(f, f->profiles_scale ? PREDICTION_ROLES : ALL_ROLES);
    objective_linearise(f, job->best, true);
    const size_t k = f->free_count, undetermined = first_undetermined(f);
    if (undetermined < k)
        return fail_undetermined(f->model, f->free[undetermined],
                                 triangle_column_norm(k, f->triangle, undetermined) > 0, err);
    for (size_t j = 0; j < k; j++) {
        fit->errors[f->free[j]] = triangle_error(k, f->triangle, j, f->scratch);
        if (has_role(f->model, f->free[j], PREDICTION_ROLES))
            fit->errors[f->free[j]] *= widening(f);
    }
    if (f->profiles_scale)
        fit->errors[job->sigma] = scale_error(f, job->best->scale);
    return 0;
}

static int conclude(fitting *job, emd_fit *fit, emd_error *err)
{
    if (!isfinite(job->best->loss))
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "at every starting point tried, some row has no finite prediction or no "
                        "positive noise scale");
    if (job->scale_is_profiled) {
        job->best->parameters[job->sigma] = job->best->scale;
        fit->exact = job->f.law.type->is_additive && job->best->scale <= 16 * job->f.least_scale;
    }
    memcpy(fit->parameters, job->best->parameters, job->f.model->parameter_count * sizeof(double));
    fit->log_likelihood = -job->best->loss;
    if (find_errors(job, fit, err))
        return -1;
    return job->converged ? 0
                          : EMD_FAIL(err, EMD_BAD_DATA,
                                     "the fit did not converge: a parameter may be running off to "
                                     "a limit, or need a better starting value");
}

/* `job` needs close_fitting() even on failure. Its base is `start`, unless that is NULL. */
static int open_fitting(fitting *job, const emd_model *model, selection part, const double *start,
                        emd_error *err)
{
    *job = (fitting){.best = points_new(model, 3 + MOST_STARTS, err)};
    if (!job->best)
        return -1;
    job->best->loss = INFINITY;
    job->base = job->best + 1;
    job->current = job->best + 2;
    job->starts = job->best + 3;
    if (start)
        memcpy(job->base->parameters, start, model->parameter_count * sizeof *start);
    for (size_t j = 0; j < model->parameter_count; j++)
        if (model->parameters[j].role == EMD_SCALE && model->law.type->fit_scale) {
            job->scale_is_profiled = true;
            job->sigma = j;
        }
    return objective_open(&job->f, model, part, err);
}

static void close_fitting(fitting *job)
{
    objective_close(&job->f);
    free(job->best);
}

int refit(const emd_model *model, selection part, double *parameters, bool *determined,
          emd_error *err)
{
    *determined = false;
    if (part.count == 0)
        return 0;
    fitting job;
    int status = open_fitting(&job, model, part, parameters, err);
    if (status)
        goto done;
    objective_vary(&job.f, PREDICTION_ROLES);
    objective_linearise(&job.f, job.base, true);
    const size_t k = job.f.free_count;
    *determined = job.f.observations >= k && first_undetermined(&job.f) == k;
    if (!*determined)
        goto done;
    finish_from(&job, job.base);
    if (!job.converged)
        status = explore(&job, err);
    if (isfinite(job.best->loss))
        memcpy(parameters, job.best->parameters, model->parameter_count * sizeof *parameters);
done:
    close_fitting(&job);
    return status;
}

int emd_model_fit_from(const emd_model *model, const emd_table *data, const double *start,
                       emd_fit *fit, emd_error *err)
{
    const size_t p = model->parameter_count;
    *fit = (emd_fit){allocate(2 * p, sizeof(double), err), .log_likelihood = -INFINITY};
    if (!fit->parameters)
        return -1;
    fit->errors = fit->parameters + p;
    fitting job = {0};
    int status = 0;
    if (data->rows == 0 || data->rows * larger(model->output_count, 1) < p)
        status =
            EMD_FAIL(err, EMD_BAD_DATA, "%zu rows are too few for %zu parameters", data->rows, p);
    if (status == 0)
        status = open_fitting(&job, model, all_rows(data), start, err);
    if (status == 0 && start)
        finish_from(&job, job.base);
    else if (status == 0)
        status = explore(&job, err);
    if (status == 0)
        status = conclude(&job, fit, err);
    close_fitting(&job);
    return status ? EMD_FAIL_IN(err, "model \"%.100s\"", model->name) : 0;
}

int emd_model_fit(const emd_model *model, const emd_table *data, emd_fit *fit, emd_error *err)
{
    return emd_model_fit_from(model, data, NULL, fit, err);
}

void emd_fit_free(emd_fit *fit)
{
    free(fit->parameters);
    fit->parameters = fit->errors = NULL;
}
