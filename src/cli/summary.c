#include "cli/summary.h"

#include "core/memory.h"
#include "core/statistics.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

static const char *const outcome_names[] = {"kept", "undecided", "rejected"};

static int write_header(emd_writer *writer, const emd_candidates *candidates, emd_error *err)
{
    static const char *const columns[] = {"c",    "model", "risk",  "se",      "R_mean",
                                          "R_sd", "R_q05", "R_q95", "verdict", "by"};
    emd_writer_columns(writer, COUNT_OF(columns), columns);
    for (size_t i = 0; i < candidates->count; i++) {
        char *name;
        if (asprintf(&name, "vs_%s", candidates->items[i].name) < 0)
            return EMD_FAIL_ERRNO(err, "naming the columns");
        emd_writer_column(writer, name);
        free(name);
    }
    return 0;
}

static void write_row(emd_writer *writer, const emd_candidates *candidates, double c,
                      const emd_comparison *comparison, size_t model, emd_verdict verdict)
{
    const emd_ppf *observed = &candidates->items[model].observed;
    const size_t paths = comparison->paths;
    const double *risks = comparison->risks + model * paths, mean = mean_of(paths, risks);
    emd_writer_number(writer, c);
    emd_writer_text(writer, candidates->items[model].name);
    emd_writer_number(writer, observed->mean);
    emd_writer_number(writer, emd_ppf_error(observed));
    emd_writer_number(writer, mean);
    emd_writer_number(writer, sd_about(paths, risks, mean));
    emd_writer_number(writer, gsl_stats_quantile_from_sorted_data(risks, 1, paths, 0.05));
    emd_writer_number(writer, gsl_stats_quantile_from_sorted_data(risks, 1, paths, 0.95));
    emd_writer_text(writer, outcome_names[verdict.outcome]);
    emd_writer_text(writer, verdict.outcome == EMD_KEPT ? "" : candidates->items[verdict.by].name);
    for (size_t rival = 0; rival < comparison->count; rival++)
        emd_writer_number(writer, comparison->contests[model * comparison->count + rival].b);
}

/* Say why a model is undecided, and where its verdict changes. */
static void explain_verdicts(emd_writer *writer, const emd_candidates *candidates, size_t model,
                             const cli_numbers *c, const emd_comparison *comparisons,
                             double threshold)
{
    const char *name = candidates->items[model].name;
    emd_outcome before = EMD_KEPT;
    for (size_t k = 0; k < c->count; k++) {
        const emd_verdict now =
            emd_verdict_on(&comparisons[k], candidates->items, model, threshold);
        if (k > 0 && now.outcome != before)
            emd_writer_note(writer, "Model %s changes from %s at c = %g to %s at c = %g.", name,
                            outcome_names[before], c->values[k - 1], outcome_names[now.outcome],
                            c->values[k]);
        if (now.outcome == EMD_UNDECIDED && before != EMD_UNDECIDED)
            emd_writer_note(writer,
                            "Model %s is undecided at c = %g: %s beats it with B >= %g, but "
                            "without a mean loss that is lower by two standard errors.",
                            name, c->values[k], candidates->items[now.by].name, threshold);
        before = now.outcome;
    }
}

int summary_write(emd_writer *writer, const emd_candidates *candidates, const cli_numbers *c,
                  const emd_comparison *comparisons, double threshold, emd_error *err)
{
    if (write_header(writer, candidates, err))
        return -1;
    double worst_error = 1 / (double)comparisons->paths; /* what so many paths can resolve */
    for (size_t k = 0; k < c->count; k++) {
        for (size_t model = 0; model < candidates->count; model++)
            write_row(writer, candidates, c->values[k], &comparisons[k], model,
                      emd_verdict_on(&comparisons[k], candidates->items, model, threshold));
        for (size_t i = 0; i < candidates->count * candidates->count; i++)
            worst_error = fmax(worst_error, comparisons[k].contests[i].se);
    }
    emd_writer_note(
        writer,
        "risk: the mean of %zu losses, with its standard error. R: its distribution under EMD.",
        candidates->items[0].observed.count);
    emd_writer_note(
        writer,
        "vs_X: B, the chance of a lower risk than X's (error up to %.1g). B >= %g rejects X.",
        worst_error, threshold);
    for (size_t model = 0; model < candidates->count; model++)
        explain_verdicts(writer, candidates, model, c, comparisons, threshold);
    return 0;
}
