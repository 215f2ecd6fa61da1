/* Models written as formulas or differential equations. emd-model(5) gives the syntax. */
#ifndef EMD_FORMULA_H
#define EMD_FORMULA_H

#include <emd/model.h>

EMD_BEGIN_DECLS

#define EMD_MAX_FORMULA_BYTES 16384
#define EMD_MAX_FORMULA_DEPTH 200
#define EMD_MAX_FORMULA_PARAMETERS 128 /* a factor counts as one */
#define EMD_MAX_LEVELS 4096            /* of a factor */
#define EMD_MAX_OPERATIONS 16384       /* in a model and its derivatives */

/* Differential equations. */
#define EMD_MAX_STATES 64          /* each also counts as a parameter above */
#define EMD_MAX_SENSITIVITIES 4096 /* states times (1 + the parameters that move one group) */
#define EMD_MAX_STEPS 20000        /* in a solution; a stiff step counts as 20 */
#define EMD_STEPS_PER_ROW 200      /* which each row adds to those */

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

    size_t output_count; /* unless 0, these columns are predicted in place of `observed` */
    const char *const *outputs;
    const char *trials;  /* for the binomial law, unless the model gives them; NULL for "1" */
    const char *clauses; /* NULL, or more of them, each after a semicolon */
    const char *file;    /* NULL, or where the text comes from, for messages */
    size_t line;         /* where it starts in that file */
    const char *group;   /* NULL, or a column: differential equations are solved for each level */
} emd_model_setup;

/* Read "NAME = FORMULA" and any clauses after it. A syntax error marks its place. The
 * parameters are in order of appearance. Returns a model for emd_model_free(), or NULL. */
emd_model *emd_model_parse(const char *text, const emd_model_setup *setup, emd_error *err)
    EMD_MUST_USE;

/* Is this input read only for its levels, so that it may be a column of text? */
bool emd_model_input_is_label(const emd_model *model, size_t input);

/* Show a model the data that it will be fitted to: once, and before any use if it has factors.
 * The parameter `a` of each factor a[COLUMN] gives way to a copy named a[LEVEL] for each level, but
 * for those that the constants of `setup` hold; `setup` may be NULL. A text that a formula looks
 * for must occur. After a failure the model can only be freed. */
int emd_model_find_levels(emd_model *model, const emd_table *data, const emd_model_setup *setup,
                          emd_error *err) EMD_MUST_USE;

/* Refuse the first row of other data whose level is missing, or was not among those. */
int emd_model_check_levels(const emd_model *model, const emd_table *data, emd_error *err)
    EMD_MUST_USE;

/* How many solutions of its differential equations have blown up or run out of steps so far. */
size_t emd_model_failed_solutions(const emd_model *model);

/* Does a setting for `name` apply to this parameter? One for `a` applies to `a` and to a[LEVEL]. */
bool emd_name_covers(const char *name, const char *parameter);

EMD_END_DECLS

#endif
