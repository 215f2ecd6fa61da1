/* Draws in long form, with a row for each draw of each observation, as xarray, tidybayes, ggmcmc
 * and reshape2 write them. */
#ifndef CRITERIA_LONG_FORM_H
#define CRITERIA_LONG_FORM_H

#include <emd/draws.h>

/* Going by the header: a few columns, one of which numbers the draws. */
bool may_be_long_form(const emd_reader *reader);

/* Select every column of such a table, and take all its rows. Returns 1 after adding its draws if
 * they are in long form; 0 if it has a row per draw after all, leaving the rows in hand; or -1. */
int read_long_form(emd_draws *draws, emd_reader *reader, const emd_draws_options *options,
                   emd_error *err) EMD_MUST_USE;

#endif
