/* Running a model's program over blocks of rows that stay in the first-level cache. */
#ifndef MODEL_EVALUATE_H
#define MODEL_EVALUATE_H

#include "model/graph.h"

enum {
    BLOCK_ROWS = 256,
    CHUNK_ROWS = 64 * BLOCK_ROWS, /* what a thread takes at a time */
    THREADED_ROWS = 100000
};

/* One thread's room. */
typedef struct {
    double *registers;     /* BLOCK_ROWS for each node */
    const double **values; /* where each node's values for the current block are */
    size_t node_count;     /* how many nodes are being evaluated */
} workspace;

struct emd_likelihood {
    const emd_model *model;
    emd_data data;
    emd_loss noise;
    size_t node_count;
    bool *shared;    /* per node: is it a result, or an operand of one that varies in both ways? */
    double **stored; /* per node: all its values, if it is shared and reads data alone */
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

#endif
