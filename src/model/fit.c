/* The course of a fit: from which points to descend, and what to make of where they end. */
#include <emd/fit.h>

#include "core/text.h"
#include "model/objective.h"
#include "model/triangle.h"

#include <math.h>
#include <string.h>

/* A column of the Jacobian this close to the span of the others determines nothing. */
#define LEAST_INDEPENDENCE 1e-13
/* Log-likelihoods that differ by less are the same maximum. */
#define SAME_LOSS 1e-3
/* A start that is this much worse than the best, on the sample, is not followed up. */
#define HOPELESS_LOSS 8

enum { MOST_STEPS = 2000, SMOOTHING_STAGES = 9 };

typedef struct {
    objective f;
    parameter_set of_prediction, of_scale;
    bool scale_is_sigma; /* the scale is a parameter of its own, the last */
    fit_point best;
    bool converged;
} fitting;

/* At a kink the gradient need not vanish. There, hold one parameter and settle the others. */
static bool descend_to_kink(objective *f, fit_point *point, parameter_set moving)
{
    objective_free_parameters(f, moving);
    if (descend(f, point, MOST_STEPS))
        return true;
    if (!f->model->program->has_kinks || !isfinite(point->loss))
        return false;
    for (size_t j = 0; j < f->model->parameter_count; j++) {
        if (!(moving & ~f->model->program->linear & only_parameter(j)))
            continue;
        objective_free_parameters(f, moving & ~only_parameter(j));
        const bool settled = descend(f, point, MOST_STEPS);
        const double loss = point->loss;
        objective_free_parameters(f, moving);
        if (descend(f, point, MOST_STEPS) || (settled && point->loss > loss - 1e-6))
            return true;
    }
    return false;
}

/* Laplace's loss is the limit of smooth ones, each of whose minima is a start for the next. */
static bool minimise(objective *f, fit_point *point, parameter_set moving)
{
    if (f->law.type != &emd_laplace_law)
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
    if (point->loss < job->best.loss + margin) {
        job->best = *point;
        job->converged = converged;
    }
}

/* The best scale of Student's noise takes a serial search at every step. With many rows it is
 * quicker to move it with the other parameters, and leave only the last digits to that search. */
static void approach_with_free_scale(fitting *job, fit_point *point)
{
    objective *f = &job->f;
    f->profiles_scale = true;
    objective_evaluate(f, point);
    point->parameters[f->model->parameter_count - 1] = point->scale;
    f->profiles_scale = false;
    objective_free_parameters(f, job->of_prediction | job->of_scale);
    descend(f, point, MOST_STEPS / 20);
}

static void finish_from(fitting *job, fit_point point)
{
    if (job->scale_is_sigma && job->f.law.type == &emd_student_law &&
        job->f.evaluator->data.count >= THREADED_ROWS)
        approach_with_free_scale(job, &point);
    job->f.profiles_scale = job->scale_is_sigma;
    const bool converged =
        minimise(&job->f, &point, job->of_prediction | (job->scale_is_sigma ? 0 : job->of_scale));
    keep(job, &point, converged);
}

/* The parameters that only the scale has may be in its units, or factors, or exponents. */
static void climb_from(fitting *job, fit_point point)
{
    const emd_model *model = job->f.model;
    parameter_set unknown = 0;
    for (size_t j = 0; j < model->parameter_count; j++)
        if (!(job->of_prediction & only_parameter(j)) && isnan(model->parameters[j].start))
            unknown |= only_parameter(j);
    if (job->scale_is_sigma || !unknown) {
        finish_from(job, point);
        return;
    }
    job->f.profiles_scale = true;
    objective_evaluate(&job->f, &point);
    const double guesses[] = {point.scale, 1, 0};
    for (size_t g = 0; g < 3 && isfinite(point.loss); g++) {
        for (size_t j = 0; j < model->parameter_count; j++)
            if (unknown & only_parameter(j))
                point.parameters[j] =
                    strcmp(model->parameters[j].name, "sigma") == 0 ? point.scale : guesses[g];
        finish_from(job, point);
    }
}

static int search(fitting *job, const fit_point *base, parameter_set unknown, emd_error *err)
{
    fit_point starts[MOST_STARTS];
    const int count = find_starts(&job->f, base, unknown, starts, err);
    for (int i = 0; i < count; i++)
        if (!job->converged || starts[i].loss < starts[0].loss + HOPELESS_LOSS)
            climb_from(job, starts[i]);
    return count < 0 ? -1 : 0;
}

static int explore(fitting *job, emd_error *err)
{
    const emd_model *model = job->f.model;
    fit_point base = {0};
    parameter_set unknown = 0;
    for (size_t j = 0; j < model->parameter_count; j++) {
        const double start = model->parameters[j].start;
        base.parameters[j] = isnan(start) ? 1 : start;
        if (isnan(start))
            unknown |= job->of_prediction & only_parameter(j);
    }
    if (!unknown)
        climb_from(job, base);
    else if (search(job, &base, unknown, err))
        return -1;
    return job->converged || unknown == job->of_prediction
               ? 0
               : search(job, &base, job->of_prediction, err);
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
    size_t j = 0;
    while (j < k && !(fabs(f->triangle[j * (k + 2)]) <=
                      LEAST_INDEPENDENCE * triangle_column_norm(k, f->triangle, j)))
        j++;
    return j;
}

/* The standard error of a constant scale. */
static double scale_error(const objective *f, double scale)
{
    const emd_law_rows one_row = {.count = 1, .predicted = f->predictions, .scale = scale};
    double for_prediction, for_scale;
    f->law.type->root_information(&f->law, &one_row, &for_prediction, &for_scale);
    return 1 / (for_scale * sqrt((double)f->evaluator->data.count));
}

/* A scale that is fitted along with p parameters of the prediction comes out too small, in least
 * squares by the factor sqrt((n - p) / n). */
static double widening(const fitting *job)
{
    const emd_model *model = job->f.model;
    const double n = (double)job->f.evaluator->data.count;
    double p = 0;
    for (size_t j = 0; j < model->parameter_count; j++)
        p += (job->of_prediction & only_parameter(j)) != 0;
    return model->program->scale_factor ? sqrt(n / (n - p)) : 1;
}

static int find_errors(fitting *job, emd_fit *fit, emd_error *err)
{
    objective *f = &job->f;
    f->profiles_scale = job->scale_is_sigma;
    objective_free_parameters(f, ~(job->scale_is_sigma ? job->of_scale : 0));
    objective_linearise(f, &job->best, true);
    const size_t k = f->free_count, undetermined = first_undetermined(f);
    if (undetermined < k)
        return fail_undetermined(f->model, f->free[undetermined],
                                 triangle_column_norm(k, f->triangle, undetermined) > 0, err);
    for (size_t j = 0; j < k; j++) {
        fit->errors[f->free[j]] = triangle_error(k, f->triangle, j, f->scratch);
        if (job->of_prediction & only_parameter(f->free[j]))
            fit->errors[f->free[j]] *= widening(job);
    }
    if (job->scale_is_sigma)
        fit->errors[k] = scale_error(f, job->best.scale);
    return 0;
}

static int conclude(fitting *job, emd_fit *fit, emd_error *err)
{
    if (!isfinite(job->best.loss))
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "at every starting point tried, some row has no finite prediction or no "
                        "positive noise scale");
    memcpy(fit->parameters, job->best.parameters, sizeof fit->parameters);
    fit->log_likelihood = -job->best.loss;
    if (job->scale_is_sigma) {
        fit->parameters[job->f.model->parameter_count - 1] = job->best.scale;
        fit->exact = job->best.scale <= 16 * job->f.least_scale;
    }
    if (find_errors(job, fit, err))
        return -1;
    return job->converged ? 0
                          : EMD_FAIL(err, EMD_BAD_DATA,
                                     "the fit did not converge: a parameter may be running off to "
                                     "a limit, or need a better starting value");
}

static int open_fitting(fitting *job, const emd_model *model, const emd_data *data, emd_error *err)
{
    const node *scale = &model->program->graph.nodes[model->program->scale];
    job->of_prediction = prediction_parameters(model->program);
    job->of_scale = scale_parameters(model->program);
    job->scale_is_sigma = scale->op == OP_PARAMETER && scale->a == model->parameter_count - 1 &&
                          !(job->of_prediction & job->of_scale);
    return objective_open(&job->f, model, data, err);
}

int refit(const emd_model *model, const emd_data *data, double *parameters, bool *determined,
          emd_error *err)
{
    *determined = false;
    if (data->count == 0)
        return 0;
    fitting job = {.best.loss = INFINITY};
    fit_point start = {0};
    memcpy(start.parameters, parameters, model->parameter_count * sizeof *parameters);
    int status = open_fitting(&job, model, data, err);
    if (status == 0) {
        objective_free_parameters(&job.f, job.of_prediction);
        objective_linearise(&job.f, &start, true);
        *determined =
            data->count >= job.f.free_count && first_undetermined(&job.f) == job.f.free_count;
    }
    if (*determined)
        finish_from(&job, start);
    if (*determined && !job.converged)
        status = explore(&job, err);
    if (isfinite(job.best.loss))
        memcpy(parameters, job.best.parameters, model->parameter_count * sizeof *parameters);
    objective_close(&job.f);
    return status;
}

int emd_model_fit_from(const emd_model *model, const emd_data *data, const double *start,
                       emd_fit *fit, emd_error *err)
{
    *fit = (emd_fit){.log_likelihood = -INFINITY};
    if (data->count == 0 || data->count < model->parameter_count)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "model \"%.100s\": %zu rows are too few for %zu parameters", model->name,
                        data->count, model->parameter_count);
    fitting job = {.best.loss = INFINITY};
    int status = open_fitting(&job, model, data, err);
    if (status == 0 && start) {
        fit_point point = {0};
        memcpy(point.parameters, start, model->parameter_count * sizeof *start);
        finish_from(&job, point);
    } else if (status == 0) {
        status = explore(&job, err);
    }
    if (status == 0)
        status = conclude(&job, fit, err);
    objective_close(&job.f);
    return status ? EMD_FAIL_IN(err, "model \"%.100s\"", model->name) : 0;
}

int emd_model_fit(const emd_model *model, const emd_data *data, emd_fit *fit, emd_error *err)
{
    return emd_model_fit_from(model, data, NULL, fit, err);
}
