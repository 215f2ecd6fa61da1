/* Running experiments into a calibration table, which grows by whole experiments so that a broken
 * run can go on. emd-calibrate(1) gives its columns. */
#ifndef EMD_CALIBRATION_RUN_H
#define EMD_CALIBRATION_RUN_H

#include <emd/calibrate.h>

EMD_BEGIN_DECLS

#define EMD_LABEL_SIZE 512

typedef struct {
    emd_calibration calibration; /* its `report` and `data` are not used */
    size_t experiments;          /* per panel, numbered from 1 */
    size_t shard, shards;        /* run numbers shard, shard + shards, ...; both 0 for all */

    /* The file is locked, and left as it is until there is an experiment to write. An unfinished
     * run in it is never overwritten. Given a stream, `path` only labels messages. */
    const char *path;
    FILE *stream; /* or NULL */
    bool resume;  /* keep the file's whole experiments, if its records are this run's */

    /* Write those records, which must give all that affects the results, such as the seed. */
    int (*describe)(void *data, emd_writer *writer, emd_error *err);
    void (*remark)(void *data, const char *text); /* for the user; may be NULL */
    void *data;
} emd_calibration_run;

/* Make the design of one panel, which the run frees, and name it in label[EMD_LABEL_SIZE]. */
typedef int emd_panel_maker(void *data, size_t panel, emd_design *design, char *label,
                            emd_error *err);

/* Run `count` >= 1 panels, one after another, and end the table. `make` is given run->data. */
int emd_run_panels(const emd_calibration_run *run, size_t count, emd_panel_maker *make,
                   emd_context *context, emd_error *err) EMD_MUST_USE;

/* The same for the experiments that emd_calibrate_table() reads: the first run->experiments, or all
 * if that is 0. `input` is the reader's stream, which the table may not overwrite; or NULL. */
int emd_run_table(const emd_calibration_run *run, emd_reader *reader, FILE *input,
                  const char *label, emd_context *context, emd_error *err) EMD_MUST_USE;

/* Fail if the file holds a run that is unfinished or under way. */
int emd_check_no_run(const char *path, emd_error *err) EMD_MUST_USE;

/* Write a simulated experiment's conditions as a record, and then its table of losses. */
void emd_experiment_write(const emd_experiment *experiment, const emd_design *design,
                          emd_writer *writer);

EMD_END_DECLS

#endif
