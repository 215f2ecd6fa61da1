/* Which columns of a table of draws are observations, and what they are called. */
#ifndef CRITERIA_LABELS_H
#define CRITERIA_LABELS_H

#include <emd/draws.h>

/* Select the observations and then, if there is one, the column that numbers the chains. Sets
 * the width, labels and columns_skipped of `table`, which starts as all zeros. */
int select_observations(emd_reader *reader, const emd_draws_options *options, emd_draws *table,
                        emd_error *err) EMD_MUST_USE;

#endif
