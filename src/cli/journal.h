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
    FILE *file; /* locked; NULL if the output is a stream */
    off_t kept_bytes;
    bool is_new;      /* we made the file, and remove it if nothing is written */
    bool is_outdated; /* its rows are of a method that is no longer used */
    bool growing;
    char *first_model; /* of the table's first row, once there is one */
    emd_method method; /* likewise */
    double synced_at;
} journal;

/* Lock the -o file and look at what it holds, without changing it. Refuses to resume a run with
 * other settings, and to overwrite any unfinished one. Needs the first five fields. */
int journal_open(journal *j, bool resume) EMD_MUST_USE;

/* Write an experiment's rows, and hand them to the system. */
int journal_add(journal *j, const emd_experiment *experiment, emd_error *err) EMD_MUST_USE;

/* Make sure that there is a table for cli_finish() to end. */
int journal_finish(journal *j) EMD_MUST_USE;

/* Release the journal, also after a failure. If the table was begun, cli_finish() closes it. */
void journal_close(journal *j);

#endif
