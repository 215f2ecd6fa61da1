/* The records by which tables of losses and of quantiles carry what their rows do not.
 * emd-ppf(1) describes them. */
#ifndef EMD_FACTS_TABLE_H
#define EMD_FACTS_TABLE_H

#include <emd/loss_table.h>

/* A model's `facts` record; none if nothing is known. */
void facts_write(const char *name, const emd_loss_facts *facts, emd_writer *writer);

/* Give a table's models the facts among the records in hand. */
int facts_read(emd_loss_table *table, const emd_reader *reader, emd_error *err) EMD_MUST_USE;

/* The candidates' `facts`, `scatter`, and `deviations` or `distances` records. */
int scatter_write(const emd_candidates *candidates, emd_writer *writer, emd_error *err)
    EMD_MUST_USE;

/* Give the candidates from `first` on those among the records in hand. */
int scatter_read(emd_candidates *candidates, size_t first, const emd_reader *reader, emd_error *err)
    EMD_MUST_USE;

#endif
