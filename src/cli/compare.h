/* The parts of emd-compare. */
#ifndef CLI_COMPARE_H
#define CLI_COMPARE_H

#include "cli/cli.h"

#include <emd/analysis.h>

/* Print the filters' commands that give the same numbers. */
int compare_write_pipeline(cli *app, const emd_analysis *analysis, FILE *out) EMD_MUST_USE;

#endif
