/* The input that emd-ppf and emd-bemd share. */
#ifndef CLI_CANDIDATES_H
#define CLI_CANDIDATES_H

#include "cli/cli.h"

#include <emd/loss_table.h>

/* Read the operands: tables of losses or of quantile functions, or else two tables with a column
 * per model. Keeps the models named, in that order, or all if there are no names. */
int cli_read_candidates(cli *app, const cli_words *names, emd_candidates *candidates) EMD_MUST_USE;

#endif
