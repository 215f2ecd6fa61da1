#include "criteria/draws_score.h"

#include "core/memory.h"
#include "core/statistics.h"
#include "criteria/chains.h"
#include "criteria/labels.h"
#include "criteria/logspace.h"
#include "criteria/matrix.h"

#include <emd/criteria.h>
#include <stdlib.h>

int assess_draws(const emd_draws *draws, unsigned needs, double r_eff, emd_assessment *result,
                 emd_context *context, emd_error *err)
{
    emd_draw_matrix matrix = emd_draws_matrix(draws);
    if (r_eff > 0)
        matrix.r_eff = r_eff;
    const unsigned has = needs & EMD_NEEDS_FOLDS
                             ? EMD_NEEDS_FOLDS
                             : EMD_NEEDS_POINTS | (needs & (EMD_NEEDS_LOO | EMD_NEEDS_TOTALS));
    *result = (emd_assessment){.observations = matrix.observations, .has = has};
    if (emd_pointwise_compute(&matrix, has & EMD_NEEDS_LOO, &result->points, context, err))
        return -1;
    if (!(has & EMD_NEEDS_TOTALS))
        return 0;
    double *totals = allocate(matrix.draws, sizeof *totals, err);
    if (!totals)
        return -1;
    matrix_totals(draws, totals);
    const double mean = mean_of(matrix.draws, totals), sd = sd_about(matrix.draws, totals, mean);
    result->log_likelihood = (emd_moments){mean, sd * sd};
    free(totals);
    return 0;
}

/* The draws of a refit have equal weights, so elpd = ln mean exp l, and its Monte Carlo variance is
 * ln(1 + sum (p - 1/S)^2 / r_eff), with p = exp l / sum exp l. Overwrites l. */
static void replace_loo(const emd_draw_matrix *refits, double *l, double *scratch,
                        double *const *values, size_t i)
{
    const double draws = (double)refits->draws;
    const double r_eff =
        refits->r_eff > 0 ? refits->r_eff
                          : relative_efficiency(refits->chains, refits->chain_lengths, l, scratch);
    const double elpd = exp_normalise(refits->draws, l) - log(draws);
    const double sd = sd_about(refits->draws, l, 1 / draws);
    values[EMD_POINT_ELPD_LOO][i] = elpd;
    values[EMD_POINT_P_LOO][i] = values[EMD_POINT_LPPD][i] - elpd;
    values[EMD_POINT_PARETO_K][i] = 0;
    values[EMD_POINT_ESS][i] = r_eff * draws;
    values[EMD_POINT_MCSE][i] = sqrt(log1p(sd * sd * (draws - 1) / r_eff));
    values[EMD_POINT_R_EFF][i] = r_eff;
}

int apply_refits(const emd_draws *refits, const emd_labels *labels, emd_assessment *model,
                 refit_count *count, emd_error *err)
{
    const emd_pointwise *points = &model->points;
    const emd_draw_matrix matrix = emd_draws_matrix(refits);
    const size_t n = points->observations;
    if (!points->values[EMD_POINT_ELPD_LOO] || refits->transposed)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "refits need LOO, and a column per observation");
    /* A refit's output often has a column for every observation, though it left out only one. */
    if (matrix.observations >= n &&
        emd_criterion_of(emd_criterion_named("n_k_high"), model).value < (double)n)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "it has %zu columns for %zu observations, and must have only those that "
                        "were left out",
                        matrix.observations, n);
    double *l = allocate(matrix.draws + efficiency_room(matrix.draws), sizeof *l, err);
    if (!l)
        return -1;
    int status = -1;
    for (size_t c = 0; c < matrix.observations; c++) {
        const size_t i = labels_find(labels, n, refits->labels.names[c]);
        if (i == n) {
            emd_error_set(err, EMD_BAD_DATA,
                          "column \"%.100s\" is neither the name nor the number of an observation",
                          refits->labels.names[c]);
            goto done;
        }
        count->replaced++;
        if (points->values[EMD_POINT_PARETO_K][i] <= emd_pareto_k_threshold(points->draws))
            count->reliable++;
        matrix.fill(&matrix, 0, c, 1, l);
        replace_loo(&matrix, l, l + matrix.draws, points->values, i);
    }
    status = 0;
done:
    free(l);
    return status;
}
