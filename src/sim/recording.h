/* What is kept of a recording. */
#ifndef SIM_RECORDING_H
#define SIM_RECORDING_H

#include "sim/detector.h"

#include <emd/recording.h>

typedef struct {
    emd_cycle cycle;
    double phase; /* of its start, in the reference's cycle; NaN outside the whole ones */
} recorded_cycle;

typedef struct {
    char *name;
    double unit;            /* of its column, in mV */
    double lowest, highest; /* of its voltages */
    spike_detector detector;
    emd_rhythm rhythm;
    size_t cycle_count, cycle_capacity;
    recorded_cycle *cycles;
} recorded_cell;

struct emd_voltage_recording {
    char *file;
    size_t cell_count, reference;
    size_t shown_count; /* a reference that was not asked for comes after these cells */
    recorded_cell *cells;
    double time_unit;             /* of its column, in ms */
    double first, last;           /* the times of the samples */
    double interval, longest_gap; /* between them: the usual one, and the longest */
    double pause;
    size_t samples, trace_capacity;
    double *trace; /* samples x 2, the time and the first cell's voltage; or NULL */
    char remark[512];
};

/* Find the time and the cells with their units, and select their columns in that order. */
int select_recorded_columns(emd_voltage_recording *recording, emd_reader *reader,
                            const emd_recording_settings *settings, emd_error *err) EMD_MUST_USE;

/* A feature of a cycle, which the voltage is not. */
double feature_of(const recorded_cycle *own, emd_feature feature);

/* "" if it has none. */
const char *feature_unit(emd_feature feature);

#endif
