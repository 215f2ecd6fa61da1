/* How far each observation is from its prediction, in a measure that suits the law. */
#include <emd/prediction.h>

#include "law/positive.h"
#include "law/rows.h"
#include "law/symmetric.h"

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

emd_loss_facts emd_prediction_facts(const emd_prediction *prediction, const double *observed,
                                    double *residuals)
{
    const emd_law law = emd_loss_law(&prediction->loss);
    emd_law_rows rows = emd_prediction_rows(prediction, observed);
    if (emd_law_is_discrete(&law)) {
        count_residuals(&law, &rows, residuals);
    } else {
        rows.scale = 1;
        if (law.type->is_additive)
            standardise(&rows, 1, residuals);
        else
            standardise_logs(&rows, residuals);
    }
    emd_loss_facts facts = emd_loss_facts_of(rows.count, observed, rows.predicted, residuals,
                                             emd_loss_is_nats(&prediction->loss));
    facts.losses_follow_prediction = !law.type->is_additive;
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
