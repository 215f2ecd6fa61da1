/* Intervals for a fitted curve, by the delta method, and for new observations about it. */
#include <emd/intervals.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "model/confidence.h"
#include "model/dot.h"
#include "model/likelihood.h"
#include "model/link.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* The curve's normal error is integrated by the trapezoid rule, from -4 to 4 standard errors. */
enum { NODES = 17, MOST_BISECTIONS = 200 };
#define NODE_SPACING 0.5
#define PROBABILITY_TOLERANCE 1e-8

typedef struct {
    const emd_model *model;
    const emd_fit *fit;
    const emd_table *wanted;
    const emd_bands *bands;
    confidence confidence;
    double tail; /* the probability beyond each limit */
    double nodes[NODES], weights[NODES];
    emd_likelihood *likelihood;
    double *sums; /* for each thread, a value for each parameter */
    emd_context *context;
} banding;

/* The length of the row's slopes times the root of the covariance. */
static double curve_error(const banding *job, const linear_block *block, size_t row, double *sum)
{
    const size_t p = job->model->parameter_count;
    memset(sum, 0, p * sizeof *sum);
    for (const emd_slopes *c = block->columns; c < block->columns + block->column_count; c++) {
        if (!c->of_prediction || !isfinite(c->of_prediction[row])) /* as that of x^b at x = 0 */
            continue;
        const size_t parameter = c->parameter + (c->levels ? c->levels[row] : 0);
        for (size_t j = 0; j < p; j++)
            sum[j] += c->of_prediction[row] * job->fit->covariance_root[parameter * p + j];
    }
    return sqrt(dot_product(p, sum, sum));
}

/* P(Y <= y) for a mixture of the rows, one at each node. */
static double mixture_distribution(const banding *job, emd_law_rows mixture, double y)
{
    double observed[NODES], below[NODES], above[NODES];
    for (size_t i = 0; i < NODES; i++)
        observed[i] = y;
    mixture.observed = observed;
    job->model->law.type->distribution(&job->model->law, &mixture, below, above);
    return dot_product(NODES, job->weights, below);
}

/* The least y at which that reaches `probability`. It lies between the outermost rows' own. */
static double mixture_quantile(const banding *job, const emd_law_rows *mixture, double probability)
{
    const emd_law *law = &job->model->law;
    const emd_law_rows first = emd_law_rows_part(mixture, 0, 1);
    const emd_law_rows last = emd_law_rows_part(mixture, NODES - 1, 1);
    double low, high;
    law->type->quantile(law, &first, &probability, &low);
    law->type->quantile(law, &last, &probability, &high);
    const bool is_discrete = emd_law_is_discrete(law);
    for (int i = 0; i < MOST_BISECTIONS && low < high; i++) {
        const double middle = is_discrete ? floor((low + high) / 2) : (low + high) / 2;
        const double surplus = mixture_distribution(job, *mixture, middle) - probability;
        if (!is_discrete && fabs(surplus) < PROBABILITY_TOLERANCE)
            return middle;
        if (surplus >= 0)
            high = middle;
        else
            low = is_discrete ? middle + 1 : middle;
    }
    return high;
}

/* Fill in place `at` of the bands, from one row and the standard error of its prediction. */
static void band_row(const banding *job, const emd_law_rows *row, double error, size_t at)
{
    const emd_bands *bands = job->bands;
    const emd_domain domain = job->model->law.type->predictions;
    const double curve = row->predicted[0], errors = job->confidence.errors;
    const double scale = (row->scales ? row->scales[0] : row->scale) * job->confidence.noise;
    const double linked_error = error == 0 ? 0 : error / link_slope(domain, curve);
    bands->curve[at] = curve;
    bands->low[at] = link_move(domain, curve, -errors * linked_error);
    bands->high[at] = link_move(domain, curve, errors * linked_error);
    if (job->model->law.type->is_least_squares) {
        bands->new_low[at] = curve - errors * hypot(error, scale);
        bands->new_high[at] = curve + errors * hypot(error, scale);
        return;
    }
    const double spread = isnan(linked_error) ? 0 : linked_error; /* a minimax fit has no errors */
    double curves[NODES], trials[NODES];
    for (size_t i = 0; i < NODES; i++) {
        curves[i] = link_move(domain, curve, job->nodes[i] * spread);
        trials[i] = row->trials ? row->trials[0] : 1;
    }
    const emd_law_rows mixture = {NODES, .predicted = curves, .scale = scale, .trials = trials};
    bands->new_low[at] = mixture_quantile(job, &mixture, job->tail);
    bands->new_high[at] = mixture_quantile(job, &mixture, 1 - job->tail);
}

static int check_row(const emd_law *law, const emd_law_rows *row, emd_error *err)
{
    const double scale = row->scales ? row->scales[0] : row->scale;
    const bool is_allowed = scale > 0 || (scale == 0 && law->type->allows_zero_scale);
    if (!isfinite(row->predicted[0]))
        return EMD_FAIL(err, EMD_BAD_DATA, "it has no finite prediction here");
    if (emd_law_has_scale(law) && !(is_allowed && isfinite(scale)))
        return EMD_FAIL(err, EMD_BAD_DATA, "it has no positive noise scale here");
    if (row->trials && !(row->trials[0] >= 0 && row->trials[0] == floor(row->trials[0])))
        return EMD_FAIL(err, EMD_BAD_DATA, "%g is not a number of trials", row->trials[0]);
    size_t index;
    return emd_law_check_predictions(law, row, &index, err);
}

static int band_block(void *context, size_t index, emd_error *err)
{
    const banding *job = context;
    const emd_model *model = job->model;
    const size_t n = job->wanted->rows, first = index * BLOCK_ROWS;
    const size_t count = smaller(BLOCK_ROWS, n - first);
    const size_t thread = job->likelihood->threads > 1 ? (size_t)omp_get_thread_num() : 0;
    double *sum = job->sums + thread * model->parameter_count;
    const emd_block run =
        likelihood_begin(job->likelihood, thread, job->fit->parameters, true, first, count);
    for (size_t output = 0; output < model->output_count; output++) {
        const linear_block block = likelihood_linearise(job->likelihood, &run, output, first);
        for (size_t i = 0; i < count; i++) {
            const emd_law_rows row = emd_law_rows_part(&block.rows, i, 1);
            if (check_row(&model->law, &row, err))
                return EMD_FAIL_IN(err, "%s:%zu: model \"%.100s\"",
                                   job->wanted->file ? job->wanted->file : "data",
                                   emd_table_line(job->wanted, first + i), model->name);
            band_row(job, &row, curve_error(job, &block, i, sum), output * n + first + i);
        }
    }
    return emd_context_advance(job->context, (double)count / (double)n, err);
}

static void place_nodes(banding *job)
{
    double sum = 0;
    for (size_t i = 0; i < NODES; i++) {
        job->nodes[i] = NODE_SPACING * ((double)i - (NODES - 1) / 2.0);
        job->weights[i] = exp(-job->nodes[i] * job->nodes[i] / 2);
        sum += job->weights[i];
    }
    for (size_t i = 0; i < NODES; i++)
        job->weights[i] /= sum;
}

int emd_predict_bands(const emd_model *model, const emd_fit *fit, size_t fitted_rows,
                      const emd_table *wanted, double level, const emd_bands *bands,
                      emd_context *context, emd_error *err)
{
    USE_THREADS_OF(context);
    const size_t blocks = (wanted->rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    const size_t threads = blocks > 1 ? (size_t)omp_get_max_threads() : 1;
    banding job = {.model = model,
                   .fit = fit,
                   .wanted = wanted,
                   .bands = bands,
                   .confidence = confidence_of(model, fitted_rows, level),
                   .tail = (1 - level) / 2,
                   .context = context};
    place_nodes(&job);
    int status = -1;
    job.likelihood = likelihood_open(model, all_rows(wanted), FOR_BANDS, threads, err);
    if (!job.likelihood)
        goto done;
    job.sums = allocate(threads * model->parameter_count, sizeof *job.sums, err);
    if (job.sums)
        status = run_tasks(blocks, threads > 1, band_block, &job, err);
done:
    free(job.sums);
    emd_likelihood_free(job.likelihood);
    return status;
}
