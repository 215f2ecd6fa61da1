/* How far each observation is from its prediction, in a measure that suits the law. */
#include <emd/prediction.h>

#include "core/autocorrelation.h"
#include "core/memory.h"
#include "law/positive.h"
#include "law/rows.h"
#include "law/symmetric.h"

#include <emd/censoring.h>
#include <float.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

/* Pearson's residuals, with Poisson's variance until the scale is known. Those of successes leave
 * out p (1 - p), by which one confident mistake would outweigh all the other rows. */
static void count_residuals(const emd_law *law, const emd_law_rows *rows, double *residuals)
{
    const bool is_scaled = emd_law_has_scale(law) && (rows->scales || rows->scale > 0);
    for (size_t i = 0; i < rows->count; i++) {
        const double trials = trials_of_row(rows, i), mean = trials * rows->predicted[i];
        const double excess = is_scaled ? scale_of_row(rows, i) * mean : 0;
        const double variance = law->type->has_trials ? trials : mean + excess * excess;
        residuals[i] = variance > 0 ? (rows->observed[i] - mean) / sqrt(variance) : 0;
    }
}

static void find_residuals(const emd_law *law, emd_law_rows rows, double *residuals)
{
    if (emd_law_is_discrete(law)) {
        count_residuals(law, &rows, residuals);
        return;
    }
    rows.scale = 1;
    if (law->type->is_additive)
        standardise(&rows, 1, residuals);
    else
        standardise_logs(&rows, residuals);
}

/* A censored row's residual follows its censoring time, which may drift, as when patients enrol
 * late. Its score has a mean of 0 at any such time. Returns false where there are no scores. */
static bool find_standardised_scores(const emd_law *law, emd_law_rows rows, double *scores)
{
    enum { BATCH = 256 };
    emd_error ignored; /* the losses need the same scale, and will report it */
    const bool lacks_scale = emd_law_has_scale(law) && !rows.scales && isnan(rows.scale);
    if (law->type->has_edges)
        return false;
    if (lacks_scale && emd_censored_fit_scale(law, &rows, &rows.scale, &ignored))
        return false;
    for (size_t first = 0; first < rows.count; first += BATCH) {
        const emd_law_rows part =
            emd_law_rows_part(&rows, first, smaller(BATCH, rows.count - first));
        double spreads[BATCH], unused[BATCH];
        emd_censored_score(law, &part, scores + first, unused);
        law->type->root_information(law, &part, spreads, unused);
        for (size_t i = 0; i < part.count; i++) {
            const double score = scores[first + i] / spreads[i];
            scores[first + i] = isfinite(score) ? score : 0;
        }
    }
    return true;
}

/* Runs of large residuals are dependence too, unless the model's own scale foretells them. */
static double time_of_sizes(const emd_law *law, const emd_law_rows *rows, double *room)
{
    find_residuals(law, *rows, room);
    for (size_t i = 0; i < rows->count; i++)
        room[i] = fabs(room[i]);
    return autocorrelation_time(rows->count, room, NULL);
}

emd_loss_facts emd_prediction_facts(const emd_prediction *prediction, const double *observed,
                                    double *residuals)
{
    const emd_law law = emd_loss_law(&prediction->loss);
    const emd_law_rows rows = emd_prediction_rows(prediction, observed);
    const bool uses_sizes = law.type->is_additive && rows.scales && !rows.censored;
    const double size_time = uses_sizes ? time_of_sizes(&law, &rows, residuals) : 1;
    if (!rows.censored || !find_standardised_scores(&law, rows, residuals))
        find_residuals(&law, rows, residuals);
    emd_loss_facts facts = emd_loss_facts_of(rows.count, observed, rows.predicted, residuals,
                                             emd_loss_is_nats(&prediction->loss));
    facts.residual_time = fmax(facts.residual_time, size_time);
    facts.losses_follow_prediction = !law.type->is_additive || rows.scales || rows.censored;
    return facts;
}

/* Dunn and Smyth (1996). An observation stands for a range of probabilities: from P(Y < y) to
 * P(Y <= y), or to 1 if it is censored. A point of that range is drawn, in its smaller tail. */
void emd_prediction_quantile_residuals(const emd_prediction *prediction, const double *observed,
                                       const gsl_rng *rng, double *residuals)
{
    const emd_law law = emd_loss_law(&prediction->loss);
    const emd_law_rows rows = emd_prediction_rows(prediction, observed);
    const bool is_discrete = emd_law_is_discrete(&law);
    for (size_t i = 0; i < rows.count; i++) {
        emd_law_rows row = emd_law_rows_part(&rows, i, 1);
        const bool is_censored = row.censored && row.censored[0] != 0;
        double below = 1, above = 0;
        if (!is_censored)
            law.type->distribution(&law, &row, &below, &above);
        if (is_discrete || is_censored) {
            const double before = is_discrete ? observed[i] - 1 : observed[i];
            const double share = gsl_rng_uniform_pos(rng);
            double less, at_least;
            row.observed = &before;
            law.type->distribution(&law, &row, &less, &at_least);
            below += share * (less - below);
            above += share * (at_least - above);
        }
        residuals[i] = below < above ? gsl_cdf_ugaussian_Pinv(fmax(below, DBL_MIN))
                                     : gsl_cdf_ugaussian_Qinv(fmax(above, DBL_MIN));
    }
}
