/* Classifying the rhythm of the cells AB, LP and PY, spike by spike. */
#ifndef SIM_TRIPHASIC_H
#define SIM_TRIPHASIC_H

#include <emd/bursts.h>
#include <stdbool.h>

enum { ROLE_AB, ROLE_LP, ROLE_PY, ROLES };

/* One cycle of AB: how many bursts of each cell started in it, and the times of the last. */
typedef struct {
    double period;
    size_t bursts[ROLES];
    double start[ROLES], end[ROLES];
} trio_cycle;

typedef struct {
    size_t cycles, triphasic, ordered;
    trio_cycle sum; /* over the triphasic cycles, with times from each one's start */
} trio_tally;

typedef struct {
    bool has_cells;
    size_t cells[ROLES];

    /* Cycle n, counted from 1, is in recent[n % 2]. A burst may outlast its cycle, so that is
     * tallied only when the next has ended. */
    trio_cycle recent[2];
    size_t cycle, cycle_of_burst[ROLES];
    trio_tally tally;
} triphasic_meter;

/* Find the three cells as emd_burst_settings describes. `names` may be NULL. */
void triphasic_start(triphasic_meter *meter, size_t count, const char *const *names);

void triphasic_add_spike(triphasic_meter *meter, size_t cell, double time, bool starts_burst);

emd_rhythm_class triphasic_class(const triphasic_meter *meter);

#endif
