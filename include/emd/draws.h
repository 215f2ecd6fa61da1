/* Reading one model's pointwise log-likelihoods: plain matrices, and CmdStan's output. */
#ifndef EMD_DRAWS_H
#define EMD_DRAWS_H

#include <emd/pointwise.h>
#include <emd/reader.h>

typedef struct {
    const char *variable; /* whose elements to take; NULL for log_lik, or else every column */
    bool transposed;      /* the rows are observations */
    size_t chains;        /* of equal length in each table; 0 to go by the table */
} emd_draws_options;

/* Start from all zeros, and release with emd_draws_free(), also after a failure. */
typedef struct {
    size_t rows, width;
    bool transposed;
    char **labels; /* width: the columns' names, with Stan's indices as in log_lik.2.1 */
    size_t chains, *chain_lengths;
    bool from_sampler;      /* the rows are known to be in the order of Markov chains */
    size_t rows_dropped;    /* warm-up, or a variational estimate */
    size_t columns_skipped; /* that hold text or number the draws */

    size_t chain_capacity;
    size_t slab_rows, slab_count, slab_capacity;
    double **slabs; /* slab_rows x width each */
} emd_draws;

/* Add the rest of a table, as more chains if `draws` has some. Its columns must then be the same,
 * in any order. Refuses cells that are not finite. */
int emd_draws_read(emd_draws *draws, emd_reader *reader, const emd_draws_options *options,
                   emd_error *err) EMD_MUST_USE;
void emd_draws_free(emd_draws *draws);

/* Empty it for another model, which saves asking the system for the memory again. */
void emd_draws_clear(emd_draws *draws);

/* A view that lasts as long as `draws`. Its r_eff is to be estimated if they are from a sampler. */
emd_log_likelihoods emd_draws_matrix(const emd_draws *draws);

/* Each draw's log-likelihood of all the observations. */
void emd_draws_totals(const emd_draws *draws, double *totals);

/* If the labels `given` are those `wanted` in another order, set order[i] to the place of
 * wanted[i] among them and return 1. Return 0 if they are other labels, or -1. */
int emd_match_labels(size_t count, char *const *wanted, char *const *given, size_t *order,
                     emd_error *err) EMD_MUST_USE;

/* The VALUE of CmdStan's comment "NAME = VALUE" above the header, or "". `value` has room for
 * EMD_SETTING_SIZE bytes, and is returned. */
#define EMD_SETTING_SIZE 256
const char *emd_stan_setting(const emd_reader *reader, const char *name, char *value);

#endif
