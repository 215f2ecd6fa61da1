/* emd-calibrate's output, which grows by whole experiments so that a broken run can go on. */
#ifndef CLI_JOURNAL_H
#define CLI_JOURNAL_H

#include "cli/cli.h"

#include <emd/calibrate.h>

typedef struct {
    cli *app;
    const cli_numbers *c;
    const char *label;            /* of the panel being run */
    const emd_design *design;     /* its conditions name the last columns */
    size_t experiments_on_record; /* where a run cannot be extended, its -n; else 0 */

    size_t found;        /* the whole experiments that an earlier run left */
    uint64_t last_found; /* the number of the last of them */

    /* Private. */
    FILE *file;
    off_t kept_bytes;
    bool growing;
} journal;

/* Look at what -o holds, without changing it. Refuses to resume a run with other settings, and
 * to overwrite an unfinished one with the same. Needs the first four fields. */
int journal_open(journal *j, bool resume) EMD_MUST_USE;

/* Write an experiment's rows, and hand them to the system. */
int journal_add(journal *j, const emd_experiment *experiment, emd_error *err) EMD_MUST_USE;

/* Make sure that there is a table for cli_finish() to end. */
int journal_begin(journal *j) EMD_MUST_USE;

/* Close the file, unless the table was begun: cli_finish() then does. */
void journal_close(journal *j);

#endif
