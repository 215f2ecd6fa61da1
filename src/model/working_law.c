#include "model/working_law.h"

#include "model/dot.h"

/* The residual of a prediction on the edge of its domain, as a x^b is at x = 0 whatever a and b. */
#define EDGE_RESIDUAL 30

/* The residuals in the logarithm or the logit, and the slope of that by the prediction. */
VECTORISED static void find_link_residuals(const emd_law_rows *rows, bool is_logit,
                                           double *residuals, double *slopes)
{
    const double *targets = rows->observed, *predictions = rows->predicted;
    const double logit = is_logit ? 1 : 0;
#pragma omp simd
    for (size_t i = 0; i < rows->count; i++) {
        const double p = predictions[i], q = 1 - logit * p;
        const double residual = log(targets[i] * q / (p * (1 - logit * targets[i])));
        residuals[i] = p * q == 0 ? EDGE_RESIDUAL : residual;
        slopes[i] = p * q == 0 ? 0 : 1 / (p * q);
    }
}

static bool is_logit(const emd_law *law)
{
    return law->type->predictions == EMD_PROBABILITIES;
}

static double total_loss(const emd_law *law, const emd_law_rows *rows)
{
    double residuals[BLOCK_ROWS], slopes[BLOCK_ROWS];
    find_link_residuals(rows, is_logit(law), residuals, slopes);
    return dot_product(rows->count, residuals, residuals) / 2;
}

static void score(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                  double *for_scale)
{
    find_link_residuals(rows, is_logit(law), for_prediction, for_scale);
    for (size_t i = 0; i < rows->count; i++) {
        for_prediction[i] *= for_scale[i];
        for_scale[i] = 0;
    }
}

static void root_curvature(const emd_law *law, const emd_law_rows *rows, double *for_prediction,
                           double *for_scale)
{
    find_link_residuals(rows, is_logit(law), for_scale, for_prediction);
    for (size_t i = 0; i < rows->count; i++)
        for_scale[i] = 0;
}

static const emd_law_type log_law = {.predictions = EMD_NON_NEGATIVE,
                                     .total_loss = total_loss,
                                     .score = score,
                                     .root_curvature = root_curvature};
static const emd_law_type logit_law = {.predictions = EMD_PROBABILITIES,
                                       .total_loss = total_loss,
                                       .score = score,
                                       .root_curvature = root_curvature};

/* Additive noise can give observations below 0, and those take the least value above it. */
static void make_positive(size_t n, double *targets)
{
    double least = INFINITY;
    for (size_t i = 0; i < n; i++)
        if (targets[i] > 0)
            least = fmin(least, targets[i]);
    for (size_t i = 0; i < n; i++)
        targets[i] = fmax(targets[i], least);
}

void use_working_law(objective *f, const double *parameters, double *targets)
{
    const emd_block run = likelihood_begin(f->likelihood, 0, parameters, false, 0, f->rows);
    for (size_t first = 0; first < f->rows; first += BLOCK_ROWS)
        for (size_t output = 0; output < f->model->output_count; output++) {
            const emd_law_rows rows = likelihood_predict(f->likelihood, &run, output, first);
            emd_law_guess_predictions(&f->law, &rows, targets + output * f->rows + first);
        }
    make_positive(f->observations, targets);
    f->likelihood->observed = targets;
    f->law = (emd_law){.type = is_logit(&f->law) ? &logit_law : &log_law};
}
