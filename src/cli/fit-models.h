/* The models and their data, as emd-fit and emd-criteria take them from the command line. */
#ifndef CLI_FIT_MODELS_H
#define CLI_FIT_MODELS_H

#include "cli/cli.h"
#include "table/whole.h"

#include <emd/model.h>

typedef struct {
    const char *observed, *wavelength, *scale, *group;
    bool in_sample;
    cli_words models, starts, fixed, priors;
    cli_choice loss;
    double df;
} model_settings;

enum { MODEL_OPTION_COUNT = 10 };

/* Set the defaults, and fill in the first MODEL_OPTION_COUNT options. */
void model_options(model_settings *set, cli_option *options);

/* The columns that the models use. */
typedef struct {
    emd_data data;
    char *file;
    whole_table table;
    const double **columns; /* one for each column of the first table */
    const double *groups;   /* a label for each row, or NULL */
} model_rows;

typedef struct {
    size_t count;
    emd_model *models[CLI_MOST_ITEMS];
    size_t column_count, observed;
    bool has_groups;
    size_t group; /* their column */
    char **names; /* of the first table's columns */
    bool *used;   /* as numbers */
} model_set;

/* Build the models for the columns of an open table. */
int models_parse(cli *app, const model_settings *set, const emd_reader *reader, model_set *models)
    EMD_MUST_USE;

/* Take the rows of that table, selecting the unused columns too, in place, if they are to be
 * passed on. */
int models_read(cli *app, const model_set *models, emd_reader *reader, bool pass_on,
                model_rows *rows) EMD_MUST_USE;

/* emd_model_predict(), but refusing a row with no finite prediction or no positive scale. */
int models_predict(cli *app, const emd_model *model, const double *parameters,
                   const model_rows *rows, double *predictions, double *scales) EMD_MUST_USE;

/* emd_model_predict_held_out(), naming the line of a row that cannot be predicted. */
int models_hold_out(cli *app, const emd_model *model, const double *parameters,
                    const model_rows *rows, double *predictions) EMD_MUST_USE;

void model_rows_free(model_rows *rows);
void models_free(model_set *models);

#endif
