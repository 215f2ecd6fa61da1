/* emd-bemd's summary: what the comparisons at each c say of each model. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "cli/options.h"

#include <emd/compare.h>
#include <emd/loss_table.h>

/* `comparisons` has one for each c, and c rises. */
int summary_write(emd_writer *writer, const emd_candidates *candidates, const cli_numbers *c,
                  const emd_comparison *comparisons, double threshold, emd_error *err) EMD_MUST_USE;

#endif
