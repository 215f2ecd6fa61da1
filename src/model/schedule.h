/* A table's rows in the order in which differential equations meet them. */
#ifndef MODEL_SCHEDULE_H
#define MODEL_SCHEDULE_H

#include "model/equations.h"

/* A row at which a solution stops: one that is to be predicted, or one where an input changes. */
typedef struct {
    size_t group;
    double time;
    size_t row; /* in the table */
} stop;

typedef struct {
    size_t count, group_count;
    stop *stops;          /* by group, and then by time */
    size_t *group_starts; /* [group_count + 1], among the stops */
    size_t *stop_of;      /* for each row of the setup */
} schedule;

/* `drives` has a flag for each input: do the equations read it? Refuses a row before the start, and
 * rows of one group and time that differ in such an input. `made` needs schedule_free() even then.
 */
int schedule_make(const formula *program, const emd_predictor_setup *setup, const bool *drives,
                  schedule *made, emd_error *err) EMD_MUST_USE;
void schedule_free(schedule *plan);

#endif
