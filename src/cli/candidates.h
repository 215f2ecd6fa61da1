/* The input that emd-ppf and emd-bemd share. */
#ifndef CLI_CANDIDATES_H
#define CLI_CANDIDATES_H

#include "cli/cli.h"

#include <emd/loss_table.h>

/* Their shared options. Start from all zeros. */
typedef struct {
    cli_words models;
    const char *group;
    bool paired, independent;
} candidate_settings;

enum { CANDIDATE_OPTIONS = 5 };

/* Fill in those options, for a command's `more_options`. */
void cli_candidate_options(candidate_settings *set, cli_option options[CANDIDATE_OPTIONS]);

/* Read the operands: tables of losses or of quantile functions, or else two tables with a column
 * per model. Keeps the models named, in that order, or all if there are no names. */
int cli_read_candidates(cli *app, const candidate_settings *set, emd_candidates *candidates)
    EMD_MUST_USE;

#endif
