/* Which columns of a table are the observations, the predictions and what goes with them. */
#ifndef EMD_PREDICTION_COLUMNS_H
#define EMD_PREDICTION_COLUMNS_H

#include <emd/prediction_table.h>
#include <stdint.h>

#define NO_SLOT SIZE_MAX

/* Where a value for each row comes from: a place among the selected columns, or else a constant.
 * With NO_SLOT and NaN there is no such value. */
typedef struct {
    size_t slot;
    double constant;
} row_source;

/* What a model has for each output. */
enum { PREDICTED, FITTED, SCALES, TRIALS, MODEL_SOURCES };

/* Start from all zeros but the first three, and release with column_plan_free(). */
typedef struct {
    emd_prediction_table *table;
    emd_reader *reader;
    const emd_prediction_request *request;

    row_source *observed; /* for each output */
    row_source *models;   /* for each model, kind and output: see model_sources() */
    row_source groups, censored, common_scales, common_trials;

    size_t *slots;  /* per column: its slot plus 1, or 0. Several models may share a column. */
    bool bracketed; /* the predictions are in columns MODEL[OUTPUT] */
} column_plan;

/* Select the columns, and give the table its outputs and its models with their losses. */
int plan_columns(column_plan *plan, emd_error *err) EMD_MUST_USE;

/* A model's sources of one kind, for each output. */
row_source *model_sources(const column_plan *plan, size_t model, int kind);

void column_plan_free(column_plan *plan);

#endif
