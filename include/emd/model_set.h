/* Rival models of one table's observations: from their texts to their held-out predictions.
 *
 *     emd_table *data = emd_model_set_load(&set, &request, "data.csv", &err);
 *     emd_model_set_fit(&set, data, NULL, &err);
 *     emd_model_set_predict(&set, data, EMD_HOLD_OUT, &predictions, &err);
 */
#ifndef EMD_MODEL_SET_H
#define EMD_MODEL_SET_H

#include <emd/context.h>
#include <emd/fit.h>
#include <emd/prediction_table.h>

EMD_BEGIN_DECLS

typedef struct {
    size_t count;
    const char *const *items;
} emd_text_list;

/* Whatever is 0 or NULL has a default. emd-model(5) gives the syntax of the texts. */
typedef struct {
    emd_text_list models;   /* "NAME = FORMULA", "planck", "rayleigh-jeans" or "@FILE" */
    const char *observed;   /* columns between commas; by default "observed", else "radiance" */
    const char *group;      /* a column whose equal cells mark rows that are held out together */
    const char *wavelength; /* the column for the two laws of radiation */
    const char *scale;      /* a formula; by default "sigma" */
    emd_loss loss;
    emd_text_list starts, fixed; /* "NAME=X", or "MODEL:NAME=X" for one model */
    emd_text_list priors;        /* the same, with a distribution for X */
    emd_text_list bounds;        /* the same, with LOW:HIGH for X; either may be left out */
    const char *trials;          /* a formula, for the binomial law; by default "1" */
    const char *censored; /* a column that is 1 where the true value is at least the one given */
    bool no_observations; /* the table need not have them, as the models are only to predict */
} emd_model_request;

/* Start from all zeros, and release with emd_model_set_free(), also after a failure. */
typedef struct {
    size_t count;
    emd_model **models;
    char **texts;         /* [count], each as it was given or as its file has it, on one line */
    emd_fit *fits;        /* [count], once emd_model_set_fit() has run */
    size_t *split_groups; /* [count], as in emd_held_out_report, once rows have been held out */
    size_t output_count;
    char **outputs, *observed;           /* the columns of observations, and the first of them */
    char *group, *censored;              /* columns, or NULL */
    struct emd_assignments *assignments; /* the library's, until the levels are found */
} emd_model_set;

/* Build the models for the columns of a reader that was just opened. */
int emd_model_set_parse(emd_model_set *set, const emd_model_request *request,
                        const emd_reader *reader, emd_error *err) EMD_MUST_USE;
void emd_model_set_free(emd_model_set *set);

/* Free a model and its fit; the later ones move up. */
void emd_model_set_remove(emd_model_set *set, size_t index);

/* Read the columns that the set needs, from that reader or from one of test data. With
 * `all_columns`, the others are kept in their places, as text. Returns a table for
 * emd_table_free(), or NULL. This calls emd_model_set_match_levels(). */
emd_table *emd_model_set_read(emd_model_set *set, emd_reader *reader, bool all_columns,
                              emd_error *err) EMD_MUST_USE;

/* The same, with all columns, for rows that are only to be predicted and need no observations. */
emd_table *emd_model_set_read_inputs(emd_model_set *set, emd_reader *reader, emd_error *err)
    EMD_MUST_USE;

/* The first table gives the factors their levels, and only then are the models' parameters final.
 * In a later table, any other level is an error. */
int emd_model_set_match_levels(emd_model_set *set, const emd_table *data, emd_error *err)
    EMD_MUST_USE;

/* Both steps, for a file that needs no options to be read. */
emd_table *emd_model_set_load(emd_model_set *set, const emd_model_request *request,
                              const char *path, emd_error *err) EMD_MUST_USE;

int emd_model_set_fit(emd_model_set *set, const emd_table *data, emd_context *context,
                      emd_error *err) EMD_MUST_USE;

typedef enum {
    EMD_IN_SAMPLE, /* the rows were fitted, and are predicted by that fit */
    EMD_HOLD_OUT,  /* they were fitted, and each row or group is predicted by a fit without it */
    EMD_NEW_ROWS   /* the fit has not seen them */
} emd_prediction_kind;

/* Add one model's predictions at these parameters to a table that starts as all zeros, and that
 * `data` must outlive. A row with no finite prediction or no positive scale is an error that gives
 * its line. */
int emd_model_set_predict_one(emd_model_set *set, size_t index, const double *parameters,
                              const emd_table *data, emd_prediction_kind kind,
                              emd_prediction_table *predictions, emd_error *err) EMD_MUST_USE;

/* The same for every model, at its fit. */
int emd_model_set_predict(emd_model_set *set, const emd_table *data, emd_prediction_kind kind,
                          emd_prediction_table *predictions, emd_error *err) EMD_MUST_USE;

/* Write the records, header and rows of a table that emd_prediction_table_read() takes: all the
 * columns of `data`, and then the set's in-sample and held-out predictions. `held_out` may be NULL.
 * Fails before it writes if a column's name is taken or unfit. */
int emd_model_set_write(const emd_model_set *set, const emd_table *data,
                        const emd_prediction_table *fitted, const emd_prediction_table *held_out,
                        emd_writer *writer, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
