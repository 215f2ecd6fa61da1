/* Models written as formulas. emd-fit(1) gives the syntax. */
#ifndef EMD_FORMULA_H
#define EMD_FORMULA_H

#include <emd/model.h>

EMD_BEGIN_DECLS

#define EMD_MAX_FORMULA_BYTES 16384
#define EMD_MAX_FORMULA_DEPTH 200
#define EMD_MAX_FORMULA_PARAMETERS 128
#define EMD_MAX_OPERATIONS 16384 /* in a model and its derivatives */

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
    const char *observed; /* the column that is to be predicted; NULL for "observed" */
    bool *constants_used; /* NULL, or a flag for each constant, set if the formula uses it */
} emd_model_setup;

/* Read "NAME = FORMULA" or "NAME = FORMULA; scale = FORMULA". A syntax error marks its place. The
 * parameters are in order of appearance. Returns a model for emd_model_free(), or NULL. */
emd_model *emd_model_parse(const char *text, const emd_model_setup *setup, emd_error *err)
    EMD_MUST_USE;

EMD_END_DECLS

#endif
