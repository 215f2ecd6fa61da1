/* The file of a calibration run: its lock, what an earlier run left in it, and its new rows. */
#ifndef EMD_JOURNAL_H
#define EMD_JOURNAL_H

#include <emd/calibration_run.h>
#include <sys/types.h>

typedef struct {
    const emd_calibration_run *run;
    const emd_design *design;     /* its conditions name the last columns */
    FILE *input;                  /* that must not be overwritten, or NULL */
    size_t experiments_on_record; /* per panel, where a run cannot be extended; else 0 */
    char label[EMD_LABEL_SIZE];   /* of the panel being run */

    size_t found;        /* the whole experiments that an earlier run left */
    uint64_t last_found; /* the number of the last of them */

    /* Private. */
    FILE *file;         /* locked; NULL if the output is a stream */
    emd_writer *writer; /* once the table is begun */
    off_t kept_bytes;
    bool is_new;       /* we made the file, and remove it if nothing is written */
    bool is_outdated;  /* its rows are of a method that is no longer used */
    char *first_model; /* of the table's first row, once there is one */
    emd_method method; /* likewise */
    double synced_at;
} journal;

/* Lock the file and look at what it holds, without changing it. Refuses to resume a run with other
 * settings, and to overwrite any unfinished one. Needs the first four fields. */
int journal_open(journal *j, emd_error *err) EMD_MUST_USE;

/* Write an experiment's rows, and hand them to the system. */
int journal_add(journal *j, const emd_experiment *experiment, emd_error *err) EMD_MUST_USE;

/* Write the end line. */
int journal_finish(journal *j, emd_error *err) EMD_MUST_USE;

/* Release the journal, also after a failure. */
void journal_close(journal *j);

#endif
