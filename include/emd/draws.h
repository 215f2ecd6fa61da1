/* One model's pointwise log-likelihoods at posterior draws, from a plain matrix, CmdStan's output,
 * or the data frames of ArviZ and R. emd-criteria(1) describes the files. */
#ifndef EMD_DRAWS_H
#define EMD_DRAWS_H

#include <emd/assess.h>
#include <emd/reader.h>

EMD_BEGIN_DECLS

/* The names of observations. An element of a variable is spelled as in log_lik.2.1. */
typedef struct {
    size_t count, capacity;
    char **names;
} emd_labels;

typedef struct {
    /* The variables whose elements to take. With none: ArviZ's log_likelihood group, or else
     * log_lik, or else every column. */
    size_t variable_count;
    const char *const *variables;
    bool transposed; /* the rows are observations */
    size_t chains;   /* of equal length in each table; 0 to go by the table */
} emd_draws_options;

/* Start from all zeros, and release with emd_draws_free(), also after a failure. */
typedef struct {
    char file[512]; /* the first that was read, for messages */
    size_t rows, width;
    bool transposed;
    emd_labels labels; /* of the columns */
    size_t chains, *chain_lengths;
    bool from_sampler;         /* the rows are known to be in the order of Markov chains */
    bool is_plain;             /* nothing in the table or the options says that it holds draws */
    const char *approximation; /* "variational", "Pathfinder" or "Laplace"; NULL for none */
    size_t rows_dropped;       /* warm-up, or a variational estimate */
    char account[256];         /* which columns were taken as what, unless all were observations */

    size_t chain_capacity, capacity;
    double *values; /* rows x width */
} emd_draws;

/* Add the rest of a table, as more chains if `draws` has some. Its observations must then be the
 * same, in any order. Refuses cells that are not finite, and a Stan file that is not whole. */
int emd_draws_read(emd_draws *draws, emd_reader *reader, const emd_draws_options *options,
                   emd_error *err) EMD_MUST_USE;
void emd_draws_free(emd_draws *draws);

/* Empty it for another model, which saves asking the system for the memory again. */
void emd_draws_clear(emd_draws *draws);

/* A view that lasts as long as `draws`. Its r_eff is to be estimated if they are from a sampler. */
emd_draw_matrix emd_draws_matrix(const emd_draws *draws);

/* Fail if a plain table with a few named columns looks like data or predictions, not like draws. */
int emd_draws_check_plausible(const emd_draws *draws, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
