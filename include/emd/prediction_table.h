/* Observations beside several models' predictions of them, and the losses that follow.
 * emd-loss(1) gives the columns and records. */
#ifndef EMD_PREDICTION_TABLE_H
#define EMD_PREDICTION_TABLE_H

#include <emd/context.h>
#include <emd/findings.h>
#include <emd/loss_table.h>
#include <emd/prediction.h>
#include <emd/table.h>

EMD_BEGIN_DECLS

typedef struct {
    char *name;
    emd_prediction prediction;
    bool held_out;         /* each row was predicted by a fit without it */
    bool scale_was_fitted; /* so it suits the fitted rows, as a fixed scale need not */
    bool refit_scale;      /* fit the scale again, or a common factor of the scales */
    bool was_widened;      /* a uniform law's half-width must grow to cover some row */
    bool is_constant;      /* its fit is known to be, though its held-out predictions vary */
    double risk;           /* the mean observed loss, once emd_prediction_table_losses() has run */

    /* What criteria other than EMD need of a model that was read. */
    const double *fitted;   /* its in-sample predictions, if the request kept them; else NULL */
    bool has_parameters;    /* their number is known: */
    size_t parameter_count; /* all that were fitted, the noise's included */
} emd_predicted_model;

/* Start from all zeros, and release with emd_prediction_table_free(), also after a failure.
 * A caller that fills it in may point it at arrays of its own, which must outlive it. */
typedef struct {
    size_t rows;
    const double *observed; /* [rows] for each output */
    const double *groups;   /* [rows], a number that the rows of a group share; or NULL */

    /* With several outputs, the observations and each array of a prediction hold one output after
     * another, and a row's loss is the sum over them. Otherwise these may be 0 and NULL. */
    size_t output_count;
    char **outputs; /* their names, which the table owns */

    /* A scale that was given for all models, and so holds for a baseline too; or 0 and NULL. */
    double common_scale;
    const double *common_scales; /* [rows] */

    size_t count;
    emd_predicted_model *models; /* [count] */

    /* The rest belongs to the functions below. */
    size_t capacity, array_count, array_capacity;
    double **arrays;
} emd_prediction_table;

/* Add a model, with a Gaussian loss whose scale is to be fitted and no predictions yet. Returns it,
 * valid until the next is added, or NULL, as for a name that is taken. */
emd_predicted_model *emd_prediction_table_add(emd_prediction_table *table, const char *name,
                                              emd_error *err) EMD_MUST_USE;

/* Name the outputs, before any model is added. */
int emd_prediction_table_name_outputs(emd_prediction_table *table, size_t count,
                                      const char *const *names, emd_error *err) EMD_MUST_USE;

/* The number of outputs, which is at least 1. */
size_t emd_prediction_table_outputs(const emd_prediction_table *table);

/* The part of a model's prediction that is for one output. Among several outputs, scales that are
 * all equal become its `scale`, and NaN there has that fitted. */
emd_prediction emd_prediction_table_part(const emd_prediction_table *table,
                                         const emd_prediction *prediction, size_t output);

/* Room for a value per row and output, which the table owns; or NULL. */
double *emd_prediction_table_column(emd_prediction_table *table, emd_error *err) EMD_MUST_USE;

void emd_prediction_table_free(emd_prediction_table *table);

/* Refuse an observation, a prediction, a scale or a mark of censoring that a model's law cannot
 * have. The message gives the line of that row in `source`. */
int emd_prediction_table_check(const emd_prediction_table *table, const emd_predicted_model *model,
                               const emd_table *source, emd_error *err) EMD_MUST_USE;

/* What to read. Whatever is 0 or NULL follows the table's records, or else a default. A list "for
 * the models" has one item for them all, or one each. */
typedef struct {
    const char *observed; /* the column, or several between commas; by default "observed" */
    size_t model_count;
    const char *const *models; /* by default, the columns of numbers right of the observations */
    const char *group;
    bool in_sample;    /* ignore the columns of held-out predictions */
    bool keeps_fitted; /* read the in-sample ones as well */

    size_t loss_count;
    const emd_loss_kind *losses; /* for the models; by default Gaussian */
    double df;                   /* by default EMD_DEFAULT_DF */
    size_t scale_count;
    const double *scales;     /* for the models; by default the columns MODEL.scale, or fitted */
    const char *scale_column; /* in place of those */
    const char *trials;       /* a column or a number; by default the column "trials", or 1 */
    const char *censored;     /* a column that is 1 where the truth is at least the observation */
    double clip; /* keep probabilities and mean counts so far from 0, the former from 1 */
} emd_prediction_request;

/* Fill an empty table from a reader that was just opened, and may be closed afterwards. */
int emd_prediction_table_read(emd_prediction_table *table, emd_reader *reader,
                              const emd_prediction_request *request, emd_error *err) EMD_MUST_USE;

/* Give each model its observed and synthetic losses, with their facts and groups. This fits the
 * scales that are wanted, and sets the risks. `losses` is empty, or else holds the result of an
 * earlier call, and then only the models added since are scored. Fails if the models' losses
 * cannot be compared, as a density cannot with a probability. */
int emd_prediction_table_losses(emd_prediction_table *table, const emd_synthesis *synthesis,
                                emd_loss_table *losses, emd_context *context, emd_error *err)
    EMD_MUST_USE;

/* After that call with a count of 0: take the synthetic losses from observations that the models
 * generated. The reader has a column per model, with one or more whole replicates of the rows. */
int emd_prediction_table_read_synthetic(emd_prediction_table *table, emd_reader *reader,
                                        emd_loss_table *losses, emd_error *err) EMD_MUST_USE;

/* Add test losses, from a table of new rows with the same models in the same order. Constant scales
 * are those of `table`; scales that vary are the new rows' own. */
int emd_prediction_table_test(const emd_prediction_table *table, const emd_prediction_table *test,
                              emd_loss_table *losses, emd_error *err) EMD_MUST_USE;

/* Write a table of those losses: a record of each model's noise, the header and the rows. */
void emd_prediction_table_write_losses(const emd_prediction_table *table,
                                       const emd_loss_table *losses, emd_writer *writer);

/* The calls below need the risks. */

/* The index of the model with the least risk. */
size_t emd_prediction_table_best(const emd_prediction_table *table);

/* Add the model "constant", or "baseline" if that name is taken: one level for all rows, fitted
 * under the best model's loss. Its predictions are held out if any other model's are. */
int emd_prediction_table_add_baseline(emd_prediction_table *table, emd_error *err) EMD_MUST_USE;

/* Tell of each model whose half-width was widened. */
void emd_find_widened(const emd_prediction_table *table, const emd_listener *listener);

/* Tell if no model beats that constant (unless all are constants), if only some are held out, and
 * if the rows are sorted. `has_baseline` says that the constant was added, and is the last model.
 */
int emd_find_in_predictions(const emd_prediction_table *table, const emd_loss_table *losses,
                            bool has_baseline, const emd_listener *listener, emd_error *err)
    EMD_MUST_USE;

EMD_END_DECLS

#endif
