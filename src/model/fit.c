/* The course of a fit: from which points to descend, and what to make of where they end. */
#include <emd/fit.h>

#include "core/memory.h"
#include "model/fitting.h"
#include "model/minimax.h"
#include "model/search.h"
#include "model/triangle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A start that is this much worse than the best, on the sample, is not followed up. */
#define HOPELESS_LOSS 8

/* Another maximum is a rival if it is no lower than this, and so many standard errors away. */
#define RIVAL_LOSS 2
#define RIVAL_ERRORS 3

/* A scale that may be 0 is left to the law's own search within so many standard errors of that. */
#define CLEAR_OF_ZERO 4

enum { MOST_STEPS = 2000, JOINT_STEPS = 100, SMOOTHING_STAGES = 9, JUMP_ROUNDS = 8 };

/* A refit starts near its minimum and needs fewer digits, so it skips the first stages. */
enum { REFIT_STAGE = 3 };
#define REFIT_PRECISION 1e-3

/* A large table is first fitted on one row in 16, as far as is worth while. */
enum { SAMPLE_SPACING = 16, SAMPLE_STEPS = 30 };
#define SAMPLE_PRECISION 0.5

struct fitting {
    objective f;
    objective sample; /* has no rows unless the table is large */
    size_t *sample_rows;
    fit_point *best; /* the first of an array that also holds the points below */
    fit_point *base, *current, *approach, *starts;
    bool converged;
    bool keeps_ties;   /* the best point came from the given starts */
    fit_point *optima; /* those reached so far, best first */
    size_t optimum_count;
    emd_error failure; /* set if memory ran out in placing a jump */
};

/* Hold parameters j and c, settle the others, and return whether freeing them again gains nothing.
 */
static bool settles_holding(objective *f, fit_point *point, unsigned moving, size_t j, size_t c)
{
    objective_hold(f, j);
    objective_hold(f, c);
    const bool settled = descend(f, point, MOST_STEPS);
    const double loss = point->loss;
    objective_vary(f, moving);
    return descend(f, point, MOST_STEPS) || (settled && point->loss > loss - 1e-6);
}

static bool is_position(const objective *f, const fit_point *point, size_t j)
{
    const emd_effect effect = hint_at(f, point->parameters, j, 0).effect;
    return effect == EMD_POSITION || effect == EMD_JUMP;
}

/* At a kink the gradient need not vanish. There, hold one parameter, or two positions, and settle
 * the others. */
static bool descend_to_kink(objective *f, fit_point *point, unsigned moving)
{
    objective_vary(f, moving);
    if (descend(f, point, MOST_STEPS))
        return true;
    if (!f->model->has_kinks || !isfinite(point->loss))
        return false;
    const size_t p = f->model->parameter_count;
    for (size_t j = 0; j < p; j++)
        if (has_role(f->model, j, moving & ~ROLE(EMD_LINEAR)) &&
            settles_holding(f, point, moving, j, j))
            return true;
    for (size_t j = 0; j < p; j++)
        for (size_t c = 0; c < j && is_position(f, point, j); c++)
            if (is_position(f, point, c) && settles_holding(f, point, moving, j, c))
                return true;
    return false;
}

/* A loss with a corner is the limit of smooth ones, each of whose minima is a start for the next.
 */
static bool minimise(objective *f, fit_point *point, unsigned moving)
{
    if (f->law.type->has_edges) {
        objective_vary(f, moving);
        return descend_minimax(f, point);
    }
    if (!f->law.type->has_corner)
        return descend_to_kink(f, point, moving);
    const bool profiles_scale = f->profiles_scale;
    f->profiles_scale = true;
    objective_evaluate(f, point);
    f->profiles_scale = profiles_scale;
    bool converged = false;
    const int first = f->is_refit ? REFIT_STAGE : 0;
    f->law.smoothing = point->scale * pow(10, -first);
    for (int stage = first; stage < SMOOTHING_STAGES && isfinite(point->loss); stage++) {
        converged |= descend_to_kink(f, point, moving) && stage > 0;
        f->law.smoothing = fmin(f->law.smoothing, point->scale) / 10;
    }
    f->law.smoothing = 0;
    objective_evaluate(f, point);
    return converged;
}

static bool is_same_optimum(const objective *f, const fit_point *a, const fit_point *b)
{
    return fabs(a->loss - b->loss) < SAME_LOSS && is_image(f, a->parameters, b->parameters);
}

static void list_optimum(fitting *job, const fit_point *point)
{
    const emd_model *model = job->f.model;
    size_t place = 0;
    for (size_t i = 0; i < job->optimum_count; i++) {
        if (is_same_optimum(&job->f, &job->optima[i], point))
            return;
        place += job->optima[i].loss <= point->loss;
    }
    if (place == EMD_MOST_OPTIMA)
        return;
    job->optimum_count += job->optimum_count < EMD_MOST_OPTIMA;
    for (size_t i = job->optimum_count - 1; i > place; i--)
        point_copy(model, &job->optima[i], &job->optima[i - 1]);
    point_copy(model, &job->optima[place], point);
}

/* A point that is no maximum is kept if it is clearly higher: the fit has then failed. Of equal
 * maxima, that from the given starts is kept, or else the one with fewer negative values. */
static void keep(fitting *job, const fit_point *point, bool converged)
{
    double margin = converged == job->converged ? 0 : converged ? SAME_LOSS : -SAME_LOSS;
    if (converged)
        list_optimum(job, point);
    if (converged && job->converged) {
        const size_t negatives = count_negative(&job->f, point);
        const size_t before = count_negative(&job->f, job->best);
        margin = job->keeps_ties || negatives > before ? -SAME_LOSS
                 : negatives < before                  ? SAME_LOSS
                                                       : -1e-7;
    }
    if (point->loss < job->best->loss + margin) {
        point_copy(job->f.model, job->best, point);
        job->converged = converged;
        job->keeps_ties = false;
    }
}

/* Is the scale one free parameter, whose best value the law can find? */
static bool can_profile(const objective *f)
{
    return f->sigma != SIZE_MAX && f->sigma != f->held;
}

/* It is quicker to move that with the other parameters, where the law needs a long search for it.
 */
static bool moves_scale_jointly(const objective *f)
{
    const emd_law_type *type = f->law.type;
    return can_profile(f) && is_smooth(&f->law) &&
           (!type->is_additive || f->model->censored ||
            (type->scale_is_slow && f->rows >= THREADED_ROWS));
}

static bool descend_jointly(objective *f, fit_point *point, int most_steps)
{
    f->profiles_scale = false;
    objective_vary(f, ALL_ROLES);
    const bool converged = descend(f, point, most_steps);
    if (!can_profile(f))
        return converged;
    point->scale = point->parameters[f->sigma] = fabs(point->parameters[f->sigma]);
    if (!converged || !f->law.type->allows_zero_scale)
        return converged;
    const double weight = triangle_column_norm(f->free_count, f->triangle, f->places[f->sigma]);
    return point->scale * weight > CLEAR_OF_ZERO;
}

static bool settle(objective *f, fit_point *point)
{
    if (moves_scale_jointly(f) && descend_jointly(f, point, JOINT_STEPS))
        return true;
    f->profiles_scale = can_profile(f);
    const bool converged = minimise(f, point, f->profiles_scale ? PREDICTION_ROLES : ALL_ROLES);
    if (f->profiles_scale && isfinite(point->loss))
        point->parameters[f->sigma] = point->scale;
    return converged;
}

/* Returns whether a jump has found a better place, with all else held. */
static bool move_jumps(fitting *job, fit_point *point)
{
    objective *f = &job->f;
    bool has_moved = false;
    for (size_t j = 0; f->model->has_kinks && j < f->model->parameter_count; j++)
        if (j != f->held && f->model->parameters[j].only_jumps &&
            hint_at(f, point->parameters, j, 0).effect == EMD_JUMP)
            has_moved |= place_jump(f, j, false, false, point, &job->failure) > 0;
    return has_moved;
}

/* Settle job->current, and the places of its jumps, by turns. */
static bool settle_with_jumps(fitting *job)
{
    bool converged = settle(&job->f, job->current);
    for (int i = 0;
         i < JUMP_ROUNDS && isfinite(job->current->loss) && move_jumps(job, job->current); i++)
        converged = settle(&job->f, job->current);
    return converged;
}

/* Returns whether the model is defined at the start. */
static bool finish_from(fitting *job, const fit_point *start)
{
    point_copy(job->f.model, job->current, start);
    const bool converged = settle_with_jumps(job);
    keep(job, job->current, converged);
    return isfinite(job->current->loss);
}

/* The same by way of the sample, which saves most of the passes over all the rows. */
static void approach_from(fitting *job, const fit_point *start)
{
    if (job->sample.rows > 0) {
        point_copy(job->f.model, job->approach, start);
        job->f.starts_near = descend_jointly(&job->sample, job->approach, SAMPLE_STEPS);
        const bool is_defined = finish_from(job, job->approach);
        job->f.starts_near = false;
        if (is_defined && job->converged)
            return;
    }
    finish_from(job, start);
}

static size_t count_unknown(const emd_model *model, unsigned roles)
{
    size_t count = 0;
    for (size_t j = 0; j < model->parameter_count; j++)
        count += has_role(model, j, roles) && isnan(model->parameters[j].start);
    return count;
}

/* The best constant scale at the point, or NaN. */
static double guess_scale(objective *f, fit_point *point)
{
    f->profiles_scale = true;
    objective_evaluate(f, point);
    f->profiles_scale = false;
    if (!isfinite(point->loss))
        return NAN;
    return point->scale > 0 ? point->scale : 0.1; /* at 0 it would have no slope */
}

static bool is_named_sigma(const emd_parameter *parameter)
{
    return strcmp(parameter->name, "sigma") == 0 || strncmp(parameter->name, "sigma[", 6) == 0;
}

/* Give those of the scale's own parameters that have no start a value: `scale` for sigma, and
 * `guess` for any other. Returns whether there was another. */
static bool start_scale(const emd_model *model, double scale, double guess, fit_point *point)
{
    bool is_guessed = false;
    for (size_t j = 0; j < model->parameter_count; j++) {
        const emd_parameter *parameter = &model->parameters[j];
        if (has_role(model, j, PREDICTION_ROLES) || !isnan(parameter->start))
            continue;
        const bool is_sigma = parameter->role == EMD_SCALE || is_named_sigma(parameter);
        point->parameters[j] = nearest_in_bounds(parameter, is_sigma ? scale : guess);
        is_guessed |= !is_sigma;
    }
    return is_guessed;
}

/* The parameters that only the scale has may be in its units, or factors, or exponents. */
static void climb_from(fitting *job, fit_point *point)
{
    objective *f = job->sample.rows > 0 ? &job->sample : &job->f;
    const bool is_profiled = can_profile(&job->f) && !moves_scale_jointly(&job->f);
    if (is_profiled || !emd_law_has_scale(&f->law) ||
        count_unknown(f->model, ~PREDICTION_ROLES) == 0) {
        approach_from(job, point);
        return;
    }
    const double scale = guess_scale(f, point), guesses[] = {scale, 1, 0};
    for (size_t g = 0; g < COUNT_OF(guesses) && !isnan(scale); g++) {
        const bool is_guessed = start_scale(f->model, scale, guesses[g], point);
        if (!can_profile(f)) { /* so that a poor scale does not drag the prediction away */
            f->profiles_scale = false;
            objective_vary(f, ~PREDICTION_ROLES);
            descend(f, point, SAMPLE_STEPS);
        }
        approach_from(job, point);
        if (!is_guessed)
            break;
    }
}

/* Start from the given values, and elsewhere from 1 or the nearest bound. */
static void reset_base(fitting *job)
{
    for (size_t j = 0; j < job->f.model->parameter_count; j++) {
        const emd_parameter *parameter = &job->f.model->parameters[j];
        job->base->parameters[j] =
            nearest_in_bounds(parameter, isnan(parameter->start) ? 1 : parameter->start);
    }
}

static int search_as(fitting *job, bool all, search_aim aim, emd_error *err)
{
    reset_base(job);
    const search_request request = {aim, all, job->base, job->keeps_ties ? job->best : NULL};
    double least = 0;
    const int count = find_starts(&job->f, &request, job->starts, &least, err);
    for (int i = 0; i < count; i++)
        if (!job->converged || job->starts[i].loss < least + HOPELESS_LOSS)
            climb_from(job, &job->starts[i]);
    return count < 0 ? -1 : 0;
}

/* A scale in proportion to the prediction needs that above 0, which least squares may not give. */
static int search(fitting *job, bool all, emd_error *err)
{
    const bool is_additive = job->f.law.type->is_additive;
    const bool needs_positive = is_additive && scale_follows_prediction(job->f.model);
    if (search_as(job, all, AIM_BY_LAW, err))
        return -1;
    if (needs_positive && search_as(job, all, AIM_POSITIVE, err))
        return -1;
    if (!isfinite(job->best->loss) && (needs_positive || !is_additive))
        return search_as(job, all, AIM_LEVEL, err);
    return 0;
}

/* So it is for a linear formula, unless the law has heavy tails. */
static bool has_one_maximum(const objective *f)
{
    return count_roles(f->model, ROLE(EMD_NONLINEAR)) == 0 && f->law.type != &emd_student_law;
}

/* First from the starts that were given, and then without them. */
static int explore(fitting *job, emd_error *err)
{
    const size_t unknown = count_unknown(job->f.model, PREDICTION_ROLES);
    if (unknown == 0) {
        reset_base(job);
        climb_from(job, job->base);
    } else if (search(job, false, err)) {
        return -1;
    }
    if (unknown == count_roles(job->f.model, PREDICTION_ROLES) ||
        (job->converged && has_one_maximum(&job->f)))
        return 0;
    job->keeps_ties = job->converged;
    return search(job, true, err);
}

static void report_optima(const fitting *job, emd_fit *fit)
{
    const emd_model *model = job->f.model;
    const size_t p = model->parameter_count;
    for (size_t i = 0; i <= job->optimum_count && fit->optimum_count < EMD_MOST_OPTIMA; i++) {
        const fit_point *point = i == 0 ? job->best : &job->optima[i - 1];
        if (i > 0 && is_same_optimum(&job->f, point, job->best))
            continue;
        memcpy(fit->optima + fit->optimum_count * p, point->parameters, p * sizeof(double));
        fit->optimum_log_likelihoods[fit->optimum_count++] = -point->loss;
    }
}

static int conclude(fitting *job, emd_fit *fit, emd_error *err)
{
    objective *f = &job->f;
    if (job->failure.cause) {
        *err = job->failure;
        return -1;
    }
    if (!isfinite(job->best->loss))
        return fail_undefined(f, job->current, err);
    fit->exact = can_profile(f) && !f->law.type->allows_zero_scale &&
                 job->best->scale <= 16 * f->least_scale;
    memcpy(fit->parameters, job->best->parameters, f->model->parameter_count * sizeof(double));
    fit->log_likelihood = -job->best->loss;
    report_optima(job, fit);
    if (check_separation(f, job->best, err) || find_covariance(f, job->best, fit, err))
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
    *job = (fitting){.best = points_new(model, 4 + MOST_STARTS + EMD_MOST_OPTIMA, err)};
    if (!job->best)
        return -1;
    job->best->loss = INFINITY;
    job->base = job->best + 1;
    job->current = job->best + 2;
    job->approach = job->best + 3;
    job->starts = job->best + 4;
    job->optima = job->starts + MOST_STARTS;
    if (start)
        memcpy(job->base->parameters, start, model->parameter_count * sizeof *start);
    return objective_open(&job->f, model, part, err);
}

/* Least squares needs few passes as it is, and a loss that is not smooth takes another course. */
static int open_sample(fitting *job, emd_error *err)
{
    const objective *f = &job->f;
    if (f->rows < THREADED_ROWS || !is_smooth(&f->law) ||
        (f->law.type->is_additive && can_profile(f) && !moves_scale_jointly(f)))
        return 0;
    const size_t count = f->rows / SAMPLE_SPACING;
    if (!(job->sample_rows = allocate(count, sizeof(size_t), err)))
        return -1;
    sample_rows(&f->likelihood->part, count, job->sample_rows);
    const selection part = {f->likelihood->part.table, count, job->sample_rows};
    if (objective_open(&job->sample, f->model, part, err))
        return -1;
    job->sample.precision = SAMPLE_PRECISION;
    return 0;
}

static void close_fitting(fitting *job)
{
    objective_close(&job->f);
    objective_close(&job->sample);
    free(job->sample_rows);
    free(job->best);
}

fitting *fitting_new(const emd_model *model, const emd_table *data, emd_error *err)
{
    fitting *job = allocate(1, sizeof *job, err);
    if (job && open_fitting(job, model, all_rows(data), NULL, err)) {
        fitting_free(job);
        return NULL;
    }
    return job;
}

void fitting_free(fitting *job)
{
    if (job)
        close_fitting(job);
    free(job);
}

double fit_holding(fitting *job, size_t held, double *parameters, bool *converged)
{
    const size_t size = job->f.model->parameter_count * sizeof *parameters;
    memcpy(job->current->parameters, parameters, size);
    job->f.held = held;
    *converged = settle(&job->f, job->current);
    if (isfinite(job->current->loss))
        memcpy(parameters, job->current->parameters, size);
    return job->current->loss;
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
    *determined = job.f.observations >= k && next_undetermined(&job.f, 0) == k;
    if (!*determined)
        goto done;
    job.f.is_refit = true;
    if (job.f.law.type->has_corner)
        job.f.precision = REFIT_PRECISION;
    finish_from(&job, job.base);
    job.f.is_refit = false;
    if (!job.converged)
        status = explore(&job, err);
    if (job.failure.cause) {
        *err = job.failure;
        status = -1;
    }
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
    *fit = (emd_fit){allocate((2 + 2 * p + EMD_MOST_OPTIMA) * p, sizeof(double), err),
                     .log_likelihood = -INFINITY};
    if (!fit->parameters)
        return -1;
    fit->errors = fit->parameters + p;
    fit->covariance = fit->errors + p;
    fit->covariance_root = fit->covariance + p * p;
    fit->optima = fit->covariance_root + p * p;
    fitting job = {0};
    int status = 0;
    if (data->rows == 0 || data->rows * larger(model->output_count, 1) < p)
        status =
            EMD_FAIL(err, EMD_BAD_DATA, "%zu rows are too few for %zu parameters", data->rows, p);
    if (status == 0)
        status = open_fitting(&job, model, all_rows(data), start, err);
    if (status == 0)
        status = likelihood_check(job.f.likelihood, err);
    if (status == 0 && !start)
        status = open_sample(&job, err);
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

size_t emd_fit_rival(const emd_model *model, const emd_fit *fit, size_t *parameter)
{
    const size_t p = model->parameter_count;
    for (size_t i = 1; i < fit->optimum_count; i++) {
        const double *rival = fit->optima + i * p;
        double farthest = RIVAL_ERRORS;
        for (size_t j = 0; j < p; j++) {
            const double distance = fabs(rival[j] - fit->parameters[j]) / fit->errors[j];
            if (distance > farthest) {
                farthest = distance;
                *parameter = j;
            }
        }
        if (farthest > RIVAL_ERRORS && !fit->exact &&
            !is_relabelling(model, rival, fit->parameters) &&
            fit->optimum_log_likelihoods[i] > fit->log_likelihood - RIVAL_LOSS)
            return i;
    }
    return 0;
}

void emd_fit_free(emd_fit *fit)
{
    free(fit->parameters);
    fit->parameters = fit->errors = fit->covariance = fit->optima = NULL;
    fit->optimum_count = 0;
}
