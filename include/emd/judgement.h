/* From candidates, or straight from predictions, to the verdicts at one or several values of c.
 *
 *     emd_judgement judgement;
 *     if (emd_judge_predictions(&judgement, &table, NULL, NULL, &err) == 0)
 *         puts(emd_outcome_names[judgement.verdicts[0].outcome]);
 *     emd_judgement_free(&judgement);
 */
#ifndef EMD_JUDGEMENT_H
#define EMD_JUDGEMENT_H

#include <emd/findings.h>
#include <emd/prediction_table.h>

EMD_BEGIN_DECLS

/* Whatever is 0 takes its default, and a NULL pointer to these settings takes them all. */
typedef struct {
    size_t c_count;
    const double *c;          /* [c_count], rising */
    size_t paths, resolution; /* as in emd_sampling */
    double threshold;         /* the B that rejects a model */
} emd_judging;

/* Release it with emd_judgement_free(), also after a failure. */
typedef struct {
    emd_candidates candidates;
    double threshold;
    size_t c_count;
    emd_comparison *comparisons; /* [c_count] */
    emd_verdict *verdicts;       /* c_count x candidates.count */
} emd_judgement;

/* The judgement takes over the candidates, and leaves `candidates` empty. */
int emd_judge(emd_judgement *judgement, emd_candidates *candidates, const emd_judging *settings,
              emd_context *context, emd_error *err) EMD_MUST_USE;

/* The same from the losses of emd_prediction_table_losses(), at EMD_DEFAULT_SYNTHETIC_COUNT exact
 * quantiles. It gives the numbers of `emd-loss | emd-bemd`. */
int emd_judge_predictions(emd_judgement *judgement, emd_prediction_table *table,
                          const emd_judging *settings, emd_context *context, emd_error *err)
    EMD_MUST_USE;

void emd_judgement_free(emd_judgement *judgement);

/* The calls below write the tables of emd-bemd(1), from the header on. The findings that belong
 * under a table go to `listener` or, if that is NULL, into the table as notes. */

/* Each model's risk and verdict, and its B against every other. */
int emd_judgement_write(const emd_judgement *judgement, emd_writer *writer,
                        const emd_listener *listener, emd_error *err) EMD_MUST_USE;

/* B for every ordered pair. */
void emd_judgement_write_pairs(const emd_judgement *judgement, emd_writer *writer,
                               const emd_listener *listener);

/* The gap in mean loss for every ordered pair. `distances` is from emd_distances(). */
void emd_gaps_write(const emd_candidates *candidates, const double *distances, emd_writer *writer,
                    const emd_listener *listener);

EMD_END_DECLS

#endif
