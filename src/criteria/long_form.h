/* Draws in long form, with a row for each draw of each observation, as xarray, tidybayes, ggmcmc
 * and reshape2 write them. */
#ifndef CRITERIA_LONG_FORM_H
#define CRITERIA_LONG_FORM_H

#include <emd/draws.h>
#include <emd/table.h>

/* Going by the header: a few columns, one of which numbers the draws. */
bool may_be_long_form(const emd_reader *reader);

/* Read every column of such a table. Returns it for emd_table_free(), or NULL. */
emd_table *read_every_column(emd_reader *reader, emd_error *err) EMD_MUST_USE;

/* Returns 1 after adding the draws of that table if they are in long form; 0 if it has a row per
 * draw after all; or -1. */
int take_long_form(emd_draws *draws, const emd_reader *reader, const emd_table *table,
                   const emd_draws_options *options, emd_error *err) EMD_MUST_USE;

#endif
