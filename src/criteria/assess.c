#include <emd/assess.h>

#include "core/memory.h"
#include "criteria/gather.h"
#include "criteria/reweigh.h"

#include <emd/random.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

/* How the time is shared out, for the display of progress. */
#define SAMPLING_SHARE 0.7
#define POINTS_SHARE 0.15

/* Enough rows to pay for what each draw computes once. */
enum { BATCH_ROWS = 128 };

typedef struct {
    const emd_model *model;
    const emd_table *data;
    const emd_assess_settings *settings;
    emd_assessment *result;
    emd_progress *progress;
    double share, share_left;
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

static double take_share(assessing *job, double part)
{
    job->share_left -= part * job->share;
    return part * job->share;
}

static double total_log_likelihood(const void *likelihood, size_t thread, const double *parameters)
{
    return emd_likelihood_total(likelihood, thread, parameters);
}

static int sample(assessing *job, emd_error *err)
{
    const emd_model *model = job->model;
    const emd_assess_settings *set = job->settings;
    emd_assessment *result = job->result;
    if (!(job->likelihood =
              emd_likelihood_new(model, job->data, (size_t)omp_get_max_threads(), err)))
        return -1;
    emd_distribution priors[EMD_MAX_DIMENSIONS];
    for (size_t j = 0; j < model->parameter_count; j++)
        priors[j] = model->parameters[j].prior;
    const emd_inference problem = {
        model->name,          set->seed,      model->parameter_count, priors,
        total_log_likelihood, job->likelihood};
    const bool by_mean = set->by_prior_mean && set->needs & EMD_NEEDS_EVIDENCE;
    const bool nested = !by_mean || set->needs & EMD_NEEDS_POSTERIOR;
    const double share = take_share(job, SAMPLING_SHARE) / (by_mean + nested);
    if ((by_mean && emd_prior_mean_sample(&problem, set->doublings, &result->prior_mean,
                                          job->progress, share, err)) ||
        (nested && emd_nested_sample(&problem, set->live_points, set->dlogz, &job->posterior,
                                     job->progress, share, err)))
        return -1;
    result->mixed_poorly = job->posterior.mixed_poorly;
    result->scores.of[EMD_LOG_EVIDENCE] =
        by_mean ? (emd_estimate){true, result->prior_mean.log_mean, result->prior_mean.error}
                : (emd_estimate){true, job->posterior.log_evidence, job->posterior.error};
    return 0;
}

static const double *best_draw(const emd_posterior *posterior)
{
    return posterior->parameters + (posterior->count - 1) * posterior->dimensions;
}

/* The sampler may have found a higher peak than the fit's, or a twin inside the prior. */
static int fit(assessing *job, emd_error *err)
{
    emd_fit *best = &job->result->fit, other;
    int status = emd_model_fit(job->model, job->data, best, err);
    if (job->posterior.count > 0) {
        emd_error failure;
        const int other_status =
            emd_model_fit_from(job->model, job->data, best_draw(&job->posterior), &other, &failure);
        const double margin = other_status ? 1e-3 : status ? -1e-3 : -1e-6;
        if (other.log_likelihood > best->log_likelihood + margin) {
            const emd_fit worse = *best;
            *best = other;
            other = worse;
            status = other_status;
            if (status)
                *err = failure;
        }
        emd_fit_free(&other);
    }
    if (status == 0 && best->exact)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "model \"%.100s\" fits exactly, so its likelihood has no maximum",
                        job->model->name);
    if (status == 0)
        emd_score_fit(&job->result->scores, best->log_likelihood, job->model->parameter_count,
                      job->data->rows);
    return status;
}

static emd_prior_place place_in(const emd_distribution *prior, double x, double sd)
{
    const double low = emd_distribution_quantile(prior, 0);
    const double high = emd_distribution_quantile(prior, 1);
    if (x < low || x > high)
        return EMD_OUTSIDE_PRIOR;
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
    const bool fitted = result->scores.of[EMD_LOGLIK].known, sampled = posterior->count > 0;
    double means[EMD_MAX_DIMENSIONS] = {0};
    for (size_t j = 0; j < job->model->parameter_count; j++) {
        const emd_moments m =
            sampled ? emd_posterior_moments(posterior, j) : (emd_moments){NAN, NAN};
        emd_parameter_summary *summary = &result->parameters[j];
        summary->best = fitted    ? result->fit.parameters[j]
                        : sampled ? best_draw(posterior)[j]
                                  : NAN;
        summary->mean = means[j] = m.mean;
        summary->sd = sqrt(m.variance);
        if (job->likelihood)
            summary->place = place_in(&job->model->parameters[j].prior, summary->best,
                                      sampled ? summary->sd : result->fit.errors[j]);
    }
    if (!sampled)
        return;
    const emd_moments m = emd_posterior_moments(posterior, posterior->dimensions);
    emd_score_deviance(&result->scores, m.mean, m.variance,
                       emd_likelihood_total(job->likelihood, 0, means));
    result->scores.of[EMD_INFORMATION] = (emd_estimate){true, posterior->information, NAN};
}

typedef struct {
    const assessing *job;
    const emd_likelihood *likelihood;
} matrix_source;

static void fill_from_model(const emd_log_likelihoods *matrix, size_t thread, size_t first,
                            size_t count, double *values)
{
    enum { ROWS = 8, WIDTH = 256 };
    const matrix_source *source = matrix->context;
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
static int resample(assessing *job, emd_log_likelihoods *matrix, emd_error *err)
{
    const size_t count =
        smaller(job->settings->draws, 2 * (size_t)ceil(emd_posterior_size(&job->posterior)));
    if (!(job->draws = allocate(count, sizeof *job->draws, err)))
        return -1;
    emd_stream stream;
    emd_posterior_resample(
        &job->posterior,
        emd_stream_start(&stream, job->settings->seed, "resampling", job->model->name, 0), count,
        job->draws);
    double squares = 0;
    for (size_t i = 0, run = 0; i < count; i++) {
        run = i > 0 && job->draws[i] == job->draws[i - 1] ? run + 1 : 1;
        squares += (double)(2 * run - 1);
    }
    *matrix = (emd_log_likelihoods){count, .fill = fill_from_model, .batch = BATCH_ROWS,
                                    .r_eff = (double)count / squares};
    return 0;
}

static int score_points(assessing *job, emd_error *err)
{
    const emd_assess_settings *set = job->settings;
    emd_assessment *result = job->result;
    emd_log_likelihoods matrix;
    if (resample(job, &matrix, err))
        return -1;
    matrix_source source = {job, job->likelihood};
    matrix.context = &source;
    if (set->needs & EMD_NEEDS_POINTS) {
        matrix.observations = job->data->rows;
        if (emd_pointwise_compute(&matrix, set->needs & EMD_NEEDS_LOO, &result->points,
                                  job->progress, take_share(job, POINTS_SHARE), err) ||
            reweigh_influential(job->likelihood, &job->posterior, &result->points, &result->mended,
                                err))
            return -1;
        emd_score_points(&result->scores, &result->points);
    }
    if (!set->test || !(set->needs & EMD_NEEDS_TEST))
        return 0;
    emd_likelihood *held_out =
        emd_likelihood_new(job->model, set->test, (size_t)omp_get_max_threads(), err);
    source.likelihood = held_out;
    matrix.observations = set->test->rows;
    const int status =
        held_out ? emd_pointwise_compute(&matrix, false, &result->test_points, job->progress,
                                         take_share(job, POINTS_SHARE), err)
                 : -1;
    emd_likelihood_free(held_out);
    if (status == 0)
        result->scores.of[EMD_ELPD_TEST] =
            emd_estimate_sum(set->test->rows, result->test_points.values[EMD_POINT_LPPD], NULL);
    return status;
}

/* The risk is of the model's own loss, which need not be a log density. */
static int score_risk(assessing *job, emd_error *err)
{
    const emd_table *test = job->settings->test;
    const size_t n = test->rows;
    double *losses = job->result->test_losses = allocate(2 * n, sizeof *losses, err);
    if (!losses ||
        emd_model_predict(job->model, job->result->fit.parameters, test, losses, losses + n, err))
        return -1;
    const emd_law_rows rows = {n, emd_table_column(test, job->model->outputs[0])->values,
                               .predicted = losses, .scales = losses + n};
    emd_loss_of_rows(&job->model->loss, &rows, losses);
    const emd_estimate sum = emd_estimate_sum(n, losses, NULL);
    job->result->scores.of[EMD_RISK] =
        (emd_estimate){true, sum.value / (double)n, sum.se / (double)n};
    return 0;
}

static int assess(assessing *job, emd_error *err)
{
    const emd_assess_settings *set = job->settings;
    const char *name = job->model->name;
    if (set->needs & (EMD_NEEDS_EVIDENCE | EMD_NEEDS_POSTERIOR) && !emd_missing_prior(job->model) &&
        sample(job, err))
        return EMD_FAIL_IN(err, "model \"%.100s\"", name);
    /* Unless it is wanted, the fit only serves to check the prior. */
    if (fit(job, err) && (set->needs & EMD_NEEDS_FIT || err->cause != EMD_BAD_DATA))
        return -1;
    summarise(job);
    if (job->posterior.count > 0 && set->needs & EMD_NEEDS_POSTERIOR && score_points(job, err))
        return EMD_FAIL_IN(err, "model \"%.100s\"", name);
    return set->test && job->result->scores.of[EMD_LOGLIK].known ? score_risk(job, err) : 0;
}

int emd_assess(const emd_model *model, const emd_table *data, const emd_assess_settings *settings,
               emd_assessment *result, emd_progress *progress, double share, emd_error *err)
{
    *result = (emd_assessment){.test_count = settings->test ? settings->test->rows : 0};
    assessing job = {model, data, settings, result, progress, share, .share_left = share};
    const int status = assess(&job, err);
    emd_progress_add(progress, job.share_left);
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
    free(result->test_losses);
    result->test_losses = NULL;
}
