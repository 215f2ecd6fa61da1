/* The parts of emd-criteria. */
#ifndef CLI_CRITERIA_H
#define CLI_CRITERIA_H

#include "cli/fit-models.h"

#include <emd/report.h>

enum { PRINT_SUMMARY, PRINT_VALUES, PRINT_RATIOS, PRINT_POINTWISE, PRINT_POSTERIOR, PRINT_DRAWS };

/* Add the models that the operands name, with the refits in `exact`. `opened` is a reader of the
 * only operand, if that has been opened already, or else NULL. */
int add_files_of_draws(cli *app, emd_reader *opened, const emd_draws_options *options,
                       const cli_words *exact, emd_report *report) EMD_MUST_USE;

/* Write the table that `print` chooses, and the remarks. */
int write_report(cli *app, const cli_choice *print, const emd_report *report) EMD_MUST_USE;

#endif
