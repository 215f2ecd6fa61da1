/* A model joined to some rows of a table. Every call to a predictor goes through here. */
#ifndef MODEL_LIKELIHOOD_H
#define MODEL_LIKELIHOOD_H

#include <emd/model.h>

enum {
    BLOCK_ROWS = EMD_BLOCK_ROWS,
    CHUNK_ROWS = 64 * BLOCK_ROWS, /* what a thread takes at a time */
    THREADED_ROWS = 100000
};

typedef struct {
    const emd_table *table;
    size_t count;
    const size_t *rows; /* NULL for all, in order */
} selection;

static inline selection all_rows(const emd_table *table)
{
    return (selection){table, table->rows, NULL};
}

static inline size_t table_row(const selection *part, size_t i)
{
    return part->rows ? part->rows[i] : i;
}

struct emd_likelihood {
    const emd_model *model;
    selection part;
    size_t threads;
    const double **inputs;  /* the selected rows of each */
    const double *observed; /* likewise, for one output after another */
    const double *censored; /* likewise, or NULL */
    double *copies;         /* of those that the table does not hold in that form */
    emd_predictor_setup setup;
    void *workspace;
    bool is_open;
    bool is_rough; /* set it while guesses are screened; see emd_block */
    double *rooms; /* room_size for each thread */
    size_t room_size;
    emd_slopes *differences; /* for each thread and parameter, if the predictor has no Jacobian */
};

typedef enum {
    FOR_PREDICTIONS,
    FOR_LOSSES,                         /* with the observations */
    FOR_BANDS,                          /* with the Jacobian */
    FOR_SLOPES = FOR_LOSSES | FOR_BANDS /* with both */
} likelihood_use;

/* Returns a likelihood for emd_likelihood_free(), or NULL. */
emd_likelihood *likelihood_open(const emd_model *model, selection part, likelihood_use use,
                                size_t threads, emd_error *err) EMD_MUST_USE;

/* Refuse an observation that the law cannot have, naming its line. */
int likelihood_check(const emd_likelihood *l, emd_error *err) EMD_MUST_USE;

/* The same for a table, with its file, the line and the model at the head of the message. */
int check_support(const emd_model *model, const emd_table *data, emd_error *err) EMD_MUST_USE;

/* How many threads a pass over so many rows should have. */
size_t threads_for_rows(size_t rows);

bool is_within_bounds(const emd_model *model, const double *parameters);

/* Begin a run of rows at these parameters. The result is for the calls below, which take the block
 * of that run that starts at `first`. */
emd_block likelihood_begin(const emd_likelihood *l, size_t thread, const double *parameters,
                           bool jacobian, size_t first, size_t count);

emd_law_rows likelihood_predict(const emd_likelihood *l, const emd_block *run, size_t output,
                                size_t first);

typedef struct {
    emd_law_rows rows;
    size_t column_count;
    const emd_slopes *columns;
} linear_block;

/* The same with the Jacobian. */
linear_block likelihood_linearise(const emd_likelihood *l, const emd_block *run, size_t output,
                                  size_t first);

/* The sum of the losses under that law, over the whole run and all outputs. */
double likelihood_loss(const emd_likelihood *l, const emd_law *law, const emd_block *run);

/* emd_model_predict() of some rows, with the outputs `stride` apart. */
int predict_selection(const emd_model *model, const double *parameters, selection part,
                      double *predictions, double *scales, size_t stride, emd_error *err)
    EMD_MUST_USE;

#endif
