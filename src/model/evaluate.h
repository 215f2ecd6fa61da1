/* Running a model's program over blocks of rows that stay in the first-level cache. */
#ifndef MODEL_EVALUATE_H
#define MODEL_EVALUATE_H

#include "model/graph.h"

enum {
    BLOCK_ROWS = 256,
    CHUNK_ROWS = 64 * BLOCK_ROWS, /* what a thread takes at a time */
    THREADED_ROWS = 100000
};

/* What is done for a node in each block: to find its values, or to compute them. A sum with a term
 * scalar * x is one step, which needs no block of copies of the scalar. */
typedef struct {
    size_t node;
    const double *column; /* all its values, if it reads data alone */
    operation op;
    size_t a, b;
    size_t scalar; /* unless NODE_ZERO, the result is scalar * a + b, or b - scalar * a */
} instruction;

/* One thread's room. */
typedef struct {
    double *registers;     /* BLOCK_ROWS for each node */
    const double **values; /* where each node's values for the current block are */
    size_t step_count;     /* how many are being taken */
} workspace;

struct emd_likelihood {
    const emd_model *model;
    emd_data data;
    emd_law law;
    size_t node_count;
    bool *in_blocks; /* per node: is it a result, or an operand of a step? */
    instruction *steps;
    size_t step_count, value_step_count; /* with the derivatives, and without */
    double *stored;                      /* the columns that were computed from the data */
    size_t threads;
    workspace *spaces;
};

/* emd_likelihood_new(), with or without the derivatives. */
emd_likelihood *evaluator_new(const emd_model *model, const emd_data *data, bool slopes,
                              size_t threads, emd_error *err) EMD_MUST_USE;

/* How many threads a pass over so many rows should have. */
size_t threads_for_rows(size_t rows);

/* Compute what depends on the parameters alone, for blocks of up to `rows` rows. */
workspace *evaluate_begin(const emd_likelihood *e, size_t thread, const double *parameters,
                          bool slopes, size_t rows);

/* Then compute the rest for one block, and leave it in space->values. */
void evaluate_block(const emd_likelihood *e, workspace *space, size_t first, size_t count);

/* The same, and give the block as the law takes it. */
emd_law_rows evaluate_rows(const emd_likelihood *e, workspace *space, size_t first, size_t count);

#endif
