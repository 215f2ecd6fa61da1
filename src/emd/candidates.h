/* What tables of losses and of quantiles share on their way to becoming candidates. */
#ifndef EMD_CANDIDATES_H
#define EMD_CANDIDATES_H

#include <emd/loss_table.h>

/* Refuse to add a model after `count` others, if that is too many or its name is unfit. */
int check_new_model(size_t count, const char *name, emd_error *err) EMD_MUST_USE;

/* The source that a cell of the column `source` names. The paper calls observed losses "mixed". */
int parse_source(const char *word, emd_source *source, emd_error *err) EMD_MUST_USE;

/* Add column `slot` of rows [first, stop). */
int append_cells(emd_losses *losses, const emd_rows *rows, size_t first, size_t stop, size_t slot,
                 emd_error *err) EMD_MUST_USE;

/* Add rows [first, stop) of those in hand, whose first columns are model, source and loss. */
int loss_table_add_rows(emd_loss_table *table, const emd_reader *reader, size_t first, size_t stop,
                        emd_error *err) EMD_MUST_USE;

/* Refuse a name that is in the list already. */
int check_new_candidate(const emd_candidates *candidates, const char *name, emd_error *err)
    EMD_MUST_USE;

/* Add zeroed candidates. Returns the first, or NULL. */
emd_candidate *candidates_extend(emd_candidates *candidates, size_t count, emd_error *err)
    EMD_MUST_USE;

/* Threads take a model each, unless the sets are too small to repay them, or so large that each
 * is sorted by all. */
bool has_thread_per_model(size_t losses, size_t largest_set);

#endif
