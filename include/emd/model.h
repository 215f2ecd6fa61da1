/* A model is a predictor, and a law for the observations about its predictions.
 *
 * <emd/formula.h> makes one from a text, and the calls below from a predictor of your own. It finds
 * its columns by name in any table. It may be used from several threads at once. */
#ifndef EMD_MODEL_H
#define EMD_MODEL_H

#include <emd/distribution.h>
#include <emd/loss.h>
#include <emd/predictor.h>

EMD_BEGIN_DECLS

/* What a parameter does. The search for starts and the fit take short cuts by it. */
typedef enum {
    EMD_NONLINEAR,    /* it may move the predictions, in any way */
    EMD_LINEAR,       /* they are linear in all such parameters together */
    EMD_SCALE_SHAPE,  /* it moves only the scales */
    EMD_SCALE_FACTOR, /* it only multiplies every row's scale alike; a model has at most one */
    EMD_SCALE         /* in place of that: it is the scale of every row */
} emd_role;

typedef struct {
    char *name;
    emd_role role;
    bool also_moves_scale; /* for the first two roles */
    bool only_jumps;       /* it is the place of a jump, and the predictions have no slope by it */
    double start;          /* NaN leaves the fit to find one */
    double low, high;      /* beyond these the likelihood is 0 */
    bool has_prior;
    bool prior_is_default; /* the user did not choose it, so it may be widened */
    emd_distribution prior;
} emd_parameter;

typedef struct {
    char *name;
    const emd_predictor *predictor;
    void *definition; /* the predictor's own */
    emd_law law;
    emd_loss loss; /* what a comparison scores: as a rule, minus that law's log density */

    size_t parameter_count, input_count, output_count;
    emd_parameter *parameters;
    char **inputs, **outputs; /* the columns that it reads, and those that it predicts */
    char *censored; /* NULL, or a column that is 1 where the true value is at least the one given */

    bool scale_varies; /* the predictor gives a scale for each row */
    bool reads_text;   /* an input may be a column of text, whose values number its levels */
    bool has_kinks;    /* its slopes can jump */
} emd_model;

/* A model with the law of that loss, and no parameters or columns yet. Returns it for
 * emd_model_free(), or NULL. Only on success does it take over `definition`. */
emd_model *emd_model_new(const char *name, const emd_predictor *predictor, void *definition,
                         emd_loss loss, emd_error *err) EMD_MUST_USE;
void emd_model_free(emd_model *model);

/* Add one with no start, bounds or prior. Returns it, valid until the next is added, or NULL. */
emd_parameter *emd_model_add_parameter(emd_model *model, const char *name, emd_role role,
                                       emd_error *err) EMD_MUST_USE;
int emd_model_add_input(emd_model *model, const char *column, emd_error *err) EMD_MUST_USE;
int emd_model_add_output(emd_model *model, const char *column, emd_error *err) EMD_MUST_USE;
int emd_model_set_censored(emd_model *model, const char *column, emd_error *err) EMD_MUST_USE;

static inline bool emd_parameter_on_bound(const emd_parameter *parameter, double value)
{
    return value == parameter->low || value == parameter->high;
}

/* The parameter of that name, or NULL. */
emd_parameter *emd_model_parameter(emd_model *model, const char *name);

/* Does a parameter of its own multiply the scale of every row alike? */
bool emd_model_fits_scale(const emd_model *model);

/* The prediction and the scale at each row, for one output after another. They may come out as NaN
 * or infinite. `scales` may be NULL, and the table needs no observations. */
int emd_model_predict(const emd_model *model, const double *parameters, const emd_table *data,
                      double *predictions, double *scales, emd_error *err) EMD_MUST_USE;

/* The likelihood function: a model joined to data, both of which must outlive it. */
typedef struct emd_likelihood emd_likelihood;

/* Make room for calls from threads 0 to `threads` - 1. Returns NULL on failure. */
emd_likelihood *emd_likelihood_new(const emd_model *model, const emd_table *data, size_t threads,
                                   emd_error *err) EMD_MUST_USE;
void emd_likelihood_free(emd_likelihood *likelihood);

/* The log-likelihood of all rows: -infinity where the model is undefined. */
double emd_likelihood_total(const emd_likelihood *likelihood, size_t thread,
                            const double *parameters);

/* That of each of `count` rows from `first` on, summed over the outputs. Where the model is
 * undefined it is not finite. */
void emd_likelihood_rows(const emd_likelihood *likelihood, size_t thread, const double *parameters,
                         size_t first, size_t count, double *values);

EMD_END_DECLS

#endif
