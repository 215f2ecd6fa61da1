/* Predictors: the part of a model that turns parameters into each row's prediction and scale.
 *
 * Fits, held-out predictions and criteria see a model only through this table of functions. A
 * formula is one predictor. The least that another needs is `predict`:
 *
 *     static emd_law_rows predict_line(void *workspace, const emd_block *block)
 *     {
 *         const double *x = block->inputs[0] + block->first, *p = block->parameters;
 *         for (size_t i = 0; i < block->count; i++)
 *             block->room[i] = p[0] + p[1] * x[i];
 *         return (emd_law_rows){.predicted = block->room, .scale = p[2]};
 *     }
 */
#ifndef EMD_PREDICTOR_H
#define EMD_PREDICTOR_H

#include <emd/law.h>
#include <emd/table.h>
#include <stdint.h>

EMD_BEGIN_DECLS

/* So many rows stay in the first-level cache. */
#define EMD_BLOCK_ROWS 256

/* The rows that a workspace is to predict. All this outlives the workspace. */
typedef struct {
    size_t count;
    const double *const *inputs; /* for each of the model's inputs, its values in these rows */

    /* Where they come from. The table's other rows are there to be read, as by differential
     * equations whose inputs go on while an observation is held out. */
    const emd_table *table;
    const size_t *rows; /* [count], in any order; NULL for all of the table's */

    size_t threads; /* calls come from threads 0 to threads - 1, at the same time */
    bool jacobian;  /* will it ever be asked for? */
} emd_predictor_setup;

/* Some consecutive rows of those, at one point in the space of parameters. */
typedef struct {
    size_t thread;
    const double *parameters;
    bool jacobian; /* it will be asked for after each prediction */
    size_t output;
    size_t first, count;
    const double *const *inputs; /* as in the setup, so the block's values start at `first` */
    double *room;                /* the thread's own, for 2 * EMD_BLOCK_ROWS results */
    bool is_rough; /* for `begin`: a few digits will do, and a costly point may be left undefined */
} emd_block;

/* A column of a block's Jacobian. Columns for the same parameter add up. */
typedef struct {
    size_t parameter;

    /* NULL, or for a factor each row's level: row i's slope is by parameter + levels[i]. One column
     * then serves any number of levels. */
    const uint32_t *levels;

    const double *of_prediction, *of_scale; /* [count] each; NULL for zeros */
} emd_slopes;

/* What a parameter p does, through an expression factor p^power + offset within the predictor. */
typedef enum {
    EMD_ANY_EFFECT, /* nothing is known */
    EMD_SIZE,       /* a rate or a width: p matters where factor p^power is about 1 */
    EMD_POSITION,   /* something happens in the rows where the expression is near 0 */
    EMD_JUMP,       /* the prediction jumps where it is 0 */
    EMD_FREQUENCY,  /* it is an angle, whose factor is the row's time */
    EMD_PHASE,      /* it is an angle, whose factor is the same in all rows */
    EMD_DELAY       /* likewise, and p is itself a time */
} emd_effect;

typedef struct {
    emd_effect effect;            /* the same in all rows */
    double factor, power, offset; /* in one row, given the other parameters */
    size_t component;             /* any number that those of one peak, say, have in common */
} emd_hint;

/* All but `predict` may be NULL. What the calls return lasts until the thread's next prediction. */
typedef struct {
    /* Return a workspace for `close`, or NULL. This is the place for what depends on the data
     * alone. Without `open`, the workspace is the model's `definition`. */
    void *(*open)(const void *definition, const emd_predictor_setup *setup, emd_error *err);
    void (*close)(void *workspace);

    /* The parameters have changed, and the thread's next blocks lie within `run`, of any output.
     * This is the place for what depends on the parameters alone. A predictor that solves all the
     * rows of a group at once keeps its solutions from one call of this to the next. */
    void (*begin)(void *workspace, const emd_block *run);

    /* What the law needs of at most EMD_BLOCK_ROWS rows; the caller adds their count and the
     * observations. Where the model is undefined, predict NaN. */
    emd_law_rows (*predict)(void *workspace, const emd_block *block);

    /* The slopes of the block that was just predicted; returns the number of columns. Without it,
     * fits take finite differences. */
    size_t (*jacobian)(void *workspace, const emd_block *block, const emd_slopes **columns);

    void (*free_definition)(void *definition);

    /* These two need no workspace, and `row` has only parameters, inputs and `first`. Hints guide
     * the search for starts, which otherwise draws values by the sizes of the columns. */
    emd_hint (*hint)(const void *definition, const emd_block *row, size_t parameter);

    /* Words to follow "the model", such as "divides by 0"; or NULL. */
    const char *(*why_undefined)(const void *definition, const emd_block *row);
} emd_predictor;

EMD_END_DECLS

#endif
