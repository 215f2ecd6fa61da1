/* Regression models written as formulas: observation = prediction + scale * noise.
 * emd-fit(1) gives the syntax. A model may be used from several threads at once. */
#ifndef EMD_MODEL_H
#define EMD_MODEL_H

#include <emd/distribution.h>
#include <emd/error.h>
#include <emd/loss.h>
#include <stdbool.h>
#include <stddef.h>

#define EMD_MAX_FORMULA_BYTES 16384
#define EMD_MAX_FORMULA_DEPTH 200
#define EMD_MAX_OPERATIONS 16384 /* in a model and its derivatives */
#define EMD_MAX_PARAMETERS 128

typedef struct {
    const char *name;
    double value;
} emd_constant;

/* What the names in a formula mean. Those not listed here are parameters. */
typedef struct {
    size_t column_count;
    const char *const *columns;
    size_t constant_count;
    const emd_constant *constants;
    const char *reserved; /* a name that is not data even if a column has it, or NULL */
    const char *scale;    /* the noise scale, unless the model gives one; NULL for "sigma" */
    emd_loss loss;
    const char *observed; /* the name of the column that is to be predicted, or NULL */
} emd_model_setup;

typedef struct {
    char *name;
    double start; /* NaN leaves the fit to find one */
    bool positive;
    bool has_prior;
    emd_distribution prior;
} emd_parameter;

/* The caller may change what the parameters say, but for their names. */
typedef struct {
    char *name;
    emd_loss loss;
    size_t parameter_count; /* in order of appearance; the scale's come last */
    emd_parameter parameters[EMD_MAX_PARAMETERS];
    size_t input_count;
    size_t *inputs;       /* the columns that it reads, in order of appearance */
    bool *constants_used; /* one for each of the setup's */
    bool scale_varies;    /* from row to row */
    bool scale_is_fitted; /* a parameter of its own multiplies the scale of every row alike */
    struct emd_program *program;
} emd_model;

typedef struct {
    size_t count;
    const double *observed;       /* count */
    const double *const *columns; /* as in the setup, count values each; NULL where unused */
} emd_data;

/* Read "NAME = FORMULA" or "NAME = FORMULA; scale = FORMULA". A syntax error marks its place.
 * Returns a model for emd_model_free(), or NULL. */
emd_model *emd_model_parse(const char *text, const emd_model_setup *setup, emd_error *err)
    EMD_MUST_USE;
void emd_model_free(emd_model *model);

/* The parameter of that name, or NULL. */
emd_parameter *emd_model_parameter(emd_model *model, const char *name);

/* The prediction and the noise scale at each row. They may come out as NaN or infinite.
 * `scales` and data->observed may be NULL. */
int emd_model_predict(const emd_model *model, const double *parameters, const emd_data *data,
                      double *predictions, double *scales, emd_error *err) EMD_MUST_USE;

/* A model joined to data, both of which must outlive it. What depends on the data alone is
 * computed once. The squared and absolute losses stand for Gaussian and Laplace noise here. */
typedef struct emd_likelihood emd_likelihood;

/* Make room for calls from threads 0 to `threads` - 1. Returns NULL on failure. */
emd_likelihood *emd_likelihood_new(const emd_model *model, const emd_data *data, size_t threads,
                                   emd_error *err) EMD_MUST_USE;
void emd_likelihood_free(emd_likelihood *likelihood);

/* The log-likelihood of all rows: -infinity where the model is undefined. */
double emd_likelihood_total(const emd_likelihood *likelihood, size_t thread,
                            const double *parameters);

/* That of each of `count` rows from `first` on. Where the model is undefined it is not finite. */
void emd_likelihood_rows(const emd_likelihood *likelihood, size_t thread, const double *parameters,
                         size_t first, size_t count, double *values);

#endif
