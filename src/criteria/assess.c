#include <emd/assess.h>

#include "core/context.h"
#include "core/memory.h"
#include "criteria/gather.h"
#include "criteria/model_problem.h"
#include "criteria/reweigh.h"

#include <emd/random.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* How the time is shared out, for the display of progress. */
#define SAMPLING_SHARE 0.7
#define POINTS_SHARE 0.15

/* Enough rows to pay for what each draw computes once. */
enum { BATCH_ROWS = 128 };

typedef struct {
    const emd_model *model;
    const emd_table *data, *test;
    unsigned needs;
    const emd_assess_settings *settings;
    emd_assessment *result;
    emd_context *context;
    double share_left; /* of the progress */
    emd_likelihood *likelihood;
    emd_posterior posterior;
    size_t *draws; /* indices into it */
} assessing;

const emd_parameter *emd_missing_prior(const emd_model *model)
{
    for (size_t j = 0; j < model->parameter_count; j++)
        if (!model->parameters[j].has_prior)
            return &model->parameters[j];
    return NULL;
}

static emd_context next_step(assessing *job, double share)
{
    job->share_left -= share;
    return emd_context_step(job->context, share);
}

static int sample(assessing *job, emd_error *err)
{
    const emd_assess_settings *set = job->settings;
    emd_assessment *result = job->result;
    job->likelihood = emd_likelihood_new(job->model, job->data, (size_t)omp_get_max_threads(), err);
    model_problem problem;
    if (!job->likelihood ||
        model_problem_open(&problem, job->model, job->data, job->likelihood, &result->fit, err))
        return -1;
    for (size_t j = 0; j < job->model->parameter_count; j++)
        result->parameters[j].prior = problem.priors[j];
    const bool by_mean = set->by_prior_mean && job->needs & EMD_NEEDS_EVIDENCE;
    const bool sampled = !by_mean || job->needs & EMD_NEEDS_POSTERIOR;
    const double share = by_mean && sampled ? SAMPLING_SHARE / 2 : SAMPLING_SHARE;
    result->has |= EMD_NEEDS_EVIDENCE;
    if (by_mean) {
        emd_context step = next_step(job, share);
        if (emd_prior_mean_sample(&problem.inference, set->doublings, &result->prior_mean, &step,
                                  err))
            return -1;
        result->log_evidence =
            (emd_estimate){true, result->prior_mean.log_mean, result->prior_mean.error};
    }
    if (!sampled)
        return 0;
    emd_context step = next_step(job, share);
    const size_t draws = job->needs & EMD_NEEDS_POSTERIOR ? set->draws : 0;
    if (emd_evidence_sample(&problem.inference, set->live_points, set->dlogz, draws,
                            &job->posterior, &step, err))
        return -1;
    if (atomic_load(&problem.lacked_memory))
        return EMD_FAIL(err, EMD_NO_MEMORY, "out of memory");
    if (!by_mean)
        result->log_evidence =
            (emd_estimate){true, job->posterior.log_evidence, job->posterior.error};
    return 0;
}

static const double *best_draw(const emd_posterior *posterior)
{
    return posterior->parameters +
           gsl_stats_max_index(posterior->log_likelihoods, 1, posterior->count) *
               posterior->dimensions;
}

/* The sampler may have found a higher peak than the fit's, or a twin inside the prior. `status` and
 * `err` are those of that fit, and become those of the better one. */
static int fit_from_best_draw(assessing *job, int status, emd_error *err)
{
    emd_fit *best = &job->result->fit, other;
    emd_error failure;
    const int other_status =
        emd_model_fit_from(job->model, job->data, best_draw(&job->posterior), &other, &failure);
    /* A fit that converged is preferred to one that did not, unless it is clearly lower. */
    const double margin = other_status ? 1e-3 : status ? -1e-3 : -1e-6;
    const bool is_fatal = other_status && failure.cause != EMD_BAD_DATA;
    if (!is_fatal && !(other.log_likelihood > best->log_likelihood + margin)) {
        emd_fit_free(&other);
        return status;
    }
    emd_fit_free(best);
    *best = other;
    if (other_status)
        *err = failure;
    return other_status;
}

/* `status` and `err` are those of the first fit. */
static int settle_fit(assessing *job, int status, emd_error *err)
{
    const emd_fit *best = &job->result->fit;
    if (job->posterior.count > 0 && (status == 0 || err->cause == EMD_BAD_DATA))
        status = fit_from_best_draw(job, status, err);
    if (status == 0 && best->exact)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "model \"%.100s\" fits exactly, so its likelihood has no maximum",
                        job->model->name);
    if (status == 0)
        job->result->has |= EMD_NEEDS_FIT;
    return status;
}

/* `sd` is the width of the peak at x. A log-uniform prior measures nearness by ratios. */
static emd_prior_place place_in(const emd_distribution *prior, double x, double sd)
{
    const double low = emd_distribution_quantile(prior, 0);
    const double high = emd_distribution_quantile(prior, 1);
    if (x < low || x > high)
        return EMD_OUTSIDE_PRIOR;
    if (prior->family == EMD_LOGUNIFORM)
        return fmin(log(x / low), log(high / x)) < 2 * sd / x ? EMD_AGAINST_EDGE : EMD_WITHIN_PRIOR;
    if (isfinite(high))
        return x - low < 2 * sd || high - x < 2 * sd ? EMD_AGAINST_EDGE : EMD_WITHIN_PRIOR;
    return x < emd_distribution_quantile(prior, gsl_cdf_ugaussian_P(-4)) ||
                   x > emd_distribution_quantile(prior, gsl_cdf_ugaussian_P(4))
               ? EMD_IN_FAR_TAIL
               : EMD_WITHIN_PRIOR;
}

static void summarise(assessing *job)
{
    emd_assessment *result = job->result;
    const emd_posterior *posterior = &job->posterior;
    const bool fitted = result->has & EMD_NEEDS_FIT, sampled = posterior->count > 0;
    double means[EMD_MAX_DIMENSIONS] = {0};
    for (size_t j = 0; j < job->model->parameter_count; j++) {
        const emd_moments m =
            sampled ? emd_posterior_moments(posterior, j) : (emd_moments){NAN, NAN};
        emd_parameter_summary *summary = &result->parameters[j];
        summary->best = fitted    ? result->fit.parameters[j]
                        : sampled ? best_draw(posterior)[j]
                                  : NAN;
        summary->mean = m.mean;
        if (sampled)
            means[j] = m.mean;
        summary->sd = sqrt(m.variance);
        /* Several modes make the posterior far wider than the peak. */
        const double width = fmin(summary->sd, fitted ? result->fit.errors[j] : NAN);
        if (job->likelihood)
            summary->place = place_in(&summary->prior, summary->best, width);
    }
    if (!sampled)
        return;
    result->has |= EMD_NEEDS_PARAMETERS | EMD_NEEDS_TOTALS;
    result->log_likelihood = emd_posterior_moments(posterior, posterior->dimensions);
    result->log_likelihood_at_mean = emd_likelihood_total(job->likelihood, 0, means);
    result->information = posterior->information;
    result->undefined_share = posterior->undefined_share;
    result->mixed_poorly = posterior->mixed_poorly;
}

typedef struct {
    const assessing *job;
    const emd_likelihood *likelihood;
} matrix_source;

static void fill_from_model(const emd_draw_matrix *matrix, size_t thread, size_t first,
                            size_t count, double *values)
{
    enum { ROWS = 8, WIDTH = 256 };
    const matrix_source *source = matrix->data;
    const emd_posterior *posterior = &source->job->posterior;
    double cells[ROWS][WIDTH];
    for (size_t done = 0; done < count; done += WIDTH)
        for (size_t draw = 0; draw < matrix->draws; draw += ROWS) {
            const size_t rows = smaller(ROWS, matrix->draws - draw);
            const size_t width = smaller(WIDTH, count - done);
            for (size_t r = 0; r < rows; r++)
                emd_likelihood_rows(source->likelihood, thread,
                                    posterior->parameters +
                                        source->job->draws[draw + r] * posterior->dimensions,
                                    first + done, width, cells[r]);
            gather_columns(rows, width, cells[0], WIDTH, values + done * matrix->draws + draw,
                           matrix->draws);
        }
}

/* Repeats make resampled draws worth less than their number. Many more than the weighted draws
 * are worth would only fill the tails with ties. */
static int resample(assessing *job, emd_draw_matrix *matrix, emd_error *err)
{
    const size_t count =
        smaller(job->settings->draws, 2 * (size_t)ceil(emd_posterior_size(&job->posterior)));
    if (!(job->draws = allocate(count, sizeof *job->draws, err)))
        return -1;
    emd_stream stream;
    emd_posterior_resample(
        &job->posterior,
        emd_stream_start(&stream, context_seed(job->context), "resampling", job->model->name, 0),
        count, job->draws);
    double squares = 0;
    for (size_t i = 0, run = 0; i < count; i++) {
        run = i > 0 && job->draws[i] == job->draws[i - 1] ? run + 1 : 1;
        squares += (double)(2 * run - 1);
    }
    *matrix = (emd_draw_matrix){count, .fill = fill_from_model, .batch = BATCH_ROWS,
                                .r_eff = (double)count / squares};
    return 0;
}

/* In random order, so that any part of them is a sample too. */
static int keep_draws(assessing *job, size_t count, emd_error *err)
{
    emd_assessment *result = job->result;
    const size_t d = job->posterior.dimensions;
    if (d == 0)
        return 0;
    if (!(result->draws = allocate(count, d * sizeof(double), err)))
        return -1;
    result->draw_count = count;
    for (size_t s = 0; s < count; s++)
        memcpy(result->draws + s * d, job->posterior.parameters + job->draws[s] * d,
               d * sizeof(double));
    emd_stream stream;
    gsl_ran_shuffle(
        emd_stream_start(&stream, context_seed(job->context), "shuffling", job->model->name, 0),
        result->draws, count, d * sizeof(double));
    return 0;
}

static int compute_points(assessing *job, emd_error *err)
{
    emd_assessment *result = job->result;
    emd_draw_matrix matrix;
    if (resample(job, &matrix, err) || keep_draws(job, matrix.draws, err))
        return -1;
    matrix_source source = {job, job->likelihood};
    matrix.data = &source;
    if (job->needs & EMD_NEEDS_POINTS) {
        emd_context step = next_step(job, POINTS_SHARE);
        matrix.observations = job->data->rows;
        if (emd_pointwise_compute(&matrix, job->needs & EMD_NEEDS_LOO, &result->points, &step,
                                  err) ||
            reweigh_influential(job->likelihood, &job->posterior, &result->points,
                                &result->reweighted, err))
            return -1;
        result->has |= job->needs & (EMD_NEEDS_POINTS | EMD_NEEDS_LOO);
    }
    if (!job->test || !(job->needs & EMD_NEEDS_TEST))
        return 0;
    emd_likelihood *held_out =
        emd_likelihood_new(job->model, job->test, (size_t)omp_get_max_threads(), err);
    if (!held_out)
        return -1;
    emd_context step = next_step(job, POINTS_SHARE);
    source.likelihood = held_out;
    matrix.observations = job->test->rows;
    const int status = emd_pointwise_compute(&matrix, false, &result->test_points, &step, err);
    emd_likelihood_free(held_out);
    return status;
}

/* The squared or absolute errors at the fit, summed over the outputs. */
static int find_test_errors(const assessing *job, double *sums, emd_error *err)
{
    const emd_model *model = job->model;
    const emd_table *test = job->test;
    const size_t n = test->rows;
    const emd_column *censored = model->censored ? emd_table_column(test, model->censored) : NULL;
    double *values = allocate(n * model->output_count, sizeof *values, err);
    if (!values)
        return -1;
    const int status =
        emd_model_predict(model, job->result->fit.parameters, test, values, NULL, err);
    for (size_t k = 0; status == 0 && k < model->output_count; k++) {
        double *errors = values + k * n;
        const emd_law_rows rows = {n, emd_table_column(test, model->outputs[k])->values, errors,
                                   .scale = 1, .censored = censored ? censored->values : NULL};
        emd_loss_of_rows(&model->loss, &rows, errors);
        for (size_t i = 0; i < n; i++)
            sums[i] += errors[i];
    }
    free(values);
    return status;
}

/* The risk is of the model's own loss, which need not be a log density. Joining the model to the
 * test rows checks their columns in either case. */
static int compute_test_losses(assessing *job, emd_error *err)
{
    const size_t n = job->test->rows;
    double *losses = job->result->test_losses = allocate(n, sizeof *losses, err);
    emd_likelihood *likelihood = losses ? emd_likelihood_new(job->model, job->test, 1, err) : NULL;
    if (!likelihood)
        return -1;
    int status = 0;
    if (emd_loss_is_nats(&job->model->loss)) {
        emd_likelihood_rows(likelihood, 0, job->result->fit.parameters, 0, n, losses);
        for (size_t i = 0; i < n; i++)
            losses[i] = -losses[i];
    } else {
        status = find_test_errors(job, losses, err);
    }
    emd_likelihood_free(likelihood);
    return status;
}

static int assess(assessing *job, emd_error *err)
{
    const char *name = job->model->name;
    job->result->parameters =
        allocate(job->model->parameter_count, sizeof *job->result->parameters, err);
    if (!job->result->parameters)
        return -1;
    const int fit_status = emd_model_fit(job->model, job->data, &job->result->fit, err);
    if (fit_status && err->cause != EMD_BAD_DATA)
        return -1;
    emd_error failure;
    if (job->needs & EMD_NEEDS_PRIORS && !emd_missing_prior(job->model) && sample(job, &failure)) {
        *err = failure;
        return EMD_FAIL_IN(err, "model \"%.100s\"", name);
    }
    /* Unless it is wanted, the fit only serves to guide the sampler and check the prior. */
    if (settle_fit(job, fit_status, err) &&
        (job->needs & EMD_NEEDS_FIT || err->cause != EMD_BAD_DATA))
        return -1;
    summarise(job);
    if (job->posterior.count > 0 && job->needs & EMD_NEEDS_POSTERIOR && compute_points(job, err))
        return EMD_FAIL_IN(err, "model \"%.100s\"", name);
    if (job->test && job->result->has & EMD_NEEDS_FIT && compute_test_losses(job, err))
        return -1;
    return emd_context_advance(job->context, job->share_left, err);
}

int emd_assess(const emd_model *model, const emd_table *data, const emd_table *test, unsigned needs,
               const emd_assess_settings *settings, emd_assessment *result, emd_context *context,
               emd_error *err)
{
    USE_THREADS_OF(context);
    *result = (emd_assessment){.model = model,
                               .observations = data->rows,
                               .parameter_count = model->parameter_count,
                               .has = EMD_NEEDS_COUNT | (test ? EMD_NEEDS_TEST : 0),
                               .test_count = test ? test->rows : 0};
    assessing job = {model, data, test, needs, settings, result, context, .share_left = 1};
    const int status = assess(&job, err);
    emd_likelihood_free(job.likelihood);
    emd_posterior_free(&job.posterior);
    free(job.draws);
    return status;
}

void emd_assessment_free(emd_assessment *result)
{
    emd_pointwise_free(&result->points);
    emd_pointwise_free(&result->test_points);
    emd_fit_free(&result->fit);
    free(result->parameters);
    free(result->draws);
    free(result->test_losses);
    *result = (emd_assessment){0};
}
