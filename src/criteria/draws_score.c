/* From a model's draws to its criteria, and exact LOO from refits. */
#include <emd/draws.h>

#include "core/memory.h"
#include "core/statistics.h"
#include "criteria/chains.h"
#include "criteria/logspace.h"

#include <stdlib.h>

static int score_totals(const emd_draws *draws, size_t count, emd_scores *scores, emd_error *err)
{
    double *totals = allocate(count, sizeof *totals, err);
    if (!totals)
        return -1;
    emd_draws_totals(draws, totals);
    const double mean = mean_of(count, totals), sd = sd_about(count, totals, mean);
    emd_score_deviance(scores, mean, sd * sd, NAN);
    free(totals);
    return 0;
}

int emd_draws_score(const emd_draws *draws, const emd_draws_scoring *scoring, emd_scores *scores,
                    emd_pointwise *points, emd_error *err)
{
    const bool held_out = scoring->needs & EMD_NEEDS_FOLDS;
    emd_log_likelihoods matrix = emd_draws_matrix(draws);
    if (scoring->r_eff > 0)
        matrix.r_eff = scoring->r_eff;
    if (emd_pointwise_compute(&matrix, !held_out && scoring->needs & EMD_NEEDS_LOO, points,
                              scoring->progress, scoring->share, err))
        return -1;
    if (held_out) {
        scores->of[EMD_ELPD_KFOLD] =
            emd_estimate_sum(points->observations, points->values[EMD_POINT_LPPD], NULL);
        return 0;
    }
    emd_score_points(scores, points);
    return scoring->needs & EMD_NEEDS_TOTALS ? score_totals(draws, matrix.draws, scores, err) : 0;
}

/* The draws of a refit have equal weights, so elpd = ln mean exp l, and its Monte Carlo variance is
 * ln(1 + sum (p - 1/S)^2 / r_eff), with p = exp l / sum exp l. Overwrites l. */
static void replace_loo(const emd_log_likelihoods *refits, double *l, double *scratch,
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

int emd_draws_apply_refits(const emd_draws *refits, const emd_labels *labels, emd_scores *scores,
                           emd_pointwise *points, emd_refit_count *count, emd_error *err)
{
    const emd_log_likelihoods matrix = emd_draws_matrix(refits);
    const size_t n = points->observations;
    if (!points->values[EMD_POINT_ELPD_LOO] || refits->transposed)
        return EMD_FAIL(err, EMD_BAD_ARGUMENT, "refits need LOO, and a column per observation");
    /* A refit's output often has a column for every observation, though it left out only one. */
    if (matrix.observations >= n && scores->of[EMD_N_K_HIGH].value < (double)n)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "it has %zu columns for %zu observations, and must have only those that "
                        "were left out",
                        matrix.observations, n);
    double *l = allocate(matrix.draws + efficiency_room(matrix.draws), sizeof *l, err);
    if (!l)
        return -1;
    int status = -1;
    for (size_t c = 0; c < matrix.observations; c++) {
        const size_t i = emd_labels_find(labels, n, refits->labels.names[c]);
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
    emd_score_points(scores, points);
    status = 0;
done:
    free(l);
    return status;
}
