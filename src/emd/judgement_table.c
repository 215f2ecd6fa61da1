/* The tables of verdicts, of pairs and of gaps. */
#include <emd/judgement.h>

#include "core/memory.h"
#include "core/statistics.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

static void note_finding(void *writer, const emd_finding *finding)
{
    emd_writer_note(writer, "%s.", finding->text);
}

static emd_listener listener_or_notes(const emd_listener *listener, emd_writer *writer)
{
    return listener ? *listener : (emd_listener){note_finding, writer};
}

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

static void write_row(emd_writer *writer, const emd_candidates *candidates,
                      const emd_comparison *comparison, size_t model, emd_verdict verdict)
{
    const emd_ppf *observed = &candidates->items[model].observed;
    const size_t paths = comparison->paths;
    const double *risks = comparison->risks + model * paths, mean = mean_of(paths, risks);
    emd_writer_number(writer, comparison->c);
    emd_writer_text(writer, candidates->items[model].name);
    emd_writer_number(writer, observed->mean);
    emd_writer_number(writer, emd_risk_error(&candidates->items[model]));
    emd_writer_number(writer, mean);
    emd_writer_number(writer, sd_about(paths, risks, mean));
    emd_writer_number(writer, gsl_stats_quantile_from_sorted_data(risks, 1, paths, 0.05));
    emd_writer_number(writer, gsl_stats_quantile_from_sorted_data(risks, 1, paths, 0.95));
    emd_writer_text(writer, emd_outcome_names[verdict.outcome]);
    emd_writer_text(writer, verdict.outcome == EMD_KEPT ? "" : candidates->items[verdict.by].name);
    for (size_t rival = 0; rival < comparison->count; rival++)
        emd_writer_number(writer, comparison->contests[model * comparison->count + rival].b);
}

int emd_judgement_write(const emd_judgement *judgement, emd_writer *writer,
                        const emd_listener *listener, emd_error *err)
{
    const emd_candidates *candidates = &judgement->candidates;
    const emd_comparison *comparisons = judgement->comparisons;
    const size_t count = judgement->c_count;
    if (write_header(writer, candidates, err))
        return -1;
    double worst_error = 1 / (double)comparisons->paths; /* what so many paths can resolve */
    for (size_t k = 0; k < count; k++) {
        for (size_t model = 0; model < candidates->count; model++)
            write_row(writer, candidates, &comparisons[k], model,
                      judgement->verdicts[k * candidates->count + model]);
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
        worst_error, judgement->threshold);
    const emd_listener notes = listener_or_notes(listener, writer);
    emd_find_in_risks(count, comparisons, candidates->items, &notes);
    emd_find_assumptions(candidates->count, candidates->items, comparisons->distances, &notes);
    emd_find_in_verdicts(count, comparisons, candidates->items, judgement->threshold, &notes);
    return 0;
}

void emd_judgement_write_pairs(const emd_judgement *judgement, emd_writer *writer,
                               const emd_listener *listener)
{
    const emd_candidates *candidates = &judgement->candidates;
    const emd_comparison *comparisons = judgement->comparisons;
    const size_t count = judgement->c_count, models = candidates->count;
    emd_writer_columns(writer, 5, (const char *const[]){"c", "a", "b", "bemd", "se"});
    for (size_t k = 0; k < count; k++)
        for (size_t pair = 0; pair < models * models; pair++) {
            const size_t a = pair / models, b = pair % models;
            const emd_contest *contest = &comparisons[k].contests[pair];
            const emd_series row[] = {{.values = &comparisons[k].c},
                                      {.text = candidates->items[a].name},
                                      {.text = candidates->items[b].name},
                                      {.values = &contest->b},
                                      {.values = &contest->se}};
            if (a != b)
                emd_writer_rows(writer, 1, row);
        }
    const emd_listener notes = listener_or_notes(listener, writer);
    emd_find_in_risks(count, comparisons, candidates->items, &notes);
}

void emd_gaps_write(const emd_candidates *candidates, const double *distances, emd_writer *writer,
                    const emd_listener *listener)
{
    static const char *const columns[] = {"a", "b", "gap", "se", "df", "p", "paired"};
    const size_t models = candidates->count;
    emd_writer_columns(writer, COUNT_OF(columns), columns);
    for (size_t pair = 0; pair < models * models; pair++) {
        const emd_candidate *a = &candidates->items[pair / models];
        const emd_candidate *b = &candidates->items[pair % models];
        if (a == b)
            continue;
        const emd_gap gap = emd_gap_between(a, b, distances[pair]);
        emd_writer_text(writer, a->name);
        emd_writer_text(writer, b->name);
        emd_writer_number(writer, gap.gap);
        emd_writer_number(writer, gap.se);
        emd_writer_number(writer, gap.df);
        emd_writer_number(writer, emd_gap_p_value(&gap));
        emd_writer_text(writer, gap.paired ? "yes" : "no");
    }
    const emd_listener notes = listener_or_notes(listener, writer);
    emd_find_assumptions(models, candidates->items, distances, &notes);
}
