/* A recording of voltages: its spikes and bursts, and circuits' predictions of it.
 * emd-sim(1) gives the rules and the tables. Times are in ms and voltages in mV. */
#ifndef EMD_RECORDING_H
#define EMD_RECORDING_H

#include <emd/run.h>

EMD_BEGIN_DECLS

/* Zeros ask for the defaults. */
typedef struct {
    const char *time; /* the column; by default the one named t or time, or else the first */
    double time_unit; /* in ms; by default the table must state it */

    /* The columns of voltages, with or without their units; by default all. If one cell is asked
     * for and the table has one voltage, its column may have any name. */
    size_t cell_count;
    const char *const *cells;
    const char *reference; /* the cell at phase 0, which is read too; by default the first */

    size_t threshold_count; /* one for all cells, or one each; by default EMD_SPIKE_THRESHOLD */
    const double *thresholds;
    double
        hysteresis; /* the fall below the threshold that ends a spike; by default from the noise */
    double pause;   /* as in emd_burst_settings */

    /* Memory grows with the recording only if one of these is set. */
    bool keeps_cycles;
    bool keeps_trace; /* the first cell's */
} emd_recording_settings;

typedef struct emd_voltage_recording emd_voltage_recording;

/* Read and measure a table that was just opened, and may be closed afterwards. Returns a recording
 * for emd_recording_free(), or NULL. */
emd_voltage_recording *emd_recording_read(emd_reader *reader,
                                          const emd_recording_settings *settings, emd_error *err)
    EMD_MUST_USE;
void emd_recording_free(emd_voltage_recording *recording);

size_t emd_recording_cells(const emd_voltage_recording *recording);
const char *emd_recording_name(const emd_voltage_recording *recording, size_t cell);
emd_rhythm emd_recording_rhythm(const emd_voltage_recording *recording, size_t cell);

/* A line for the user on why spikes may have been missed, or NULL. */
const char *emd_recording_remark(const emd_voltage_recording *recording);

/* Write a row for each cell, or for each of the cycles that were kept, to a table that has no
 * header yet. */
void emd_recording_write_rhythms(const emd_voltage_recording *recording, emd_writer *writer);
void emd_recording_write_cycles(const emd_voltage_recording *recording, emd_writer *writer);

typedef enum {
    EMD_FEATURE_PERIOD,
    EMD_FEATURE_SPIKES,
    EMD_FEATURE_DURATION,
    EMD_FEATURE_DUTY_CYCLE,
    EMD_FEATURE_PHASE,
    EMD_FEATURE_VOLTAGE, /* of each sample, not of each cycle, so it stands alone */
    EMD_FEATURES
} emd_feature;

/* The features' names in order, then NULL. */
extern const char *const emd_feature_names[];

typedef struct {
    size_t count;
    const emd_circuit_file *const *circuits; /* each has the recording's cells, by name */
    const char *const *names;                /* of the models */

    /* By default period, spikes and duty cycle, and phase if another cell is the reference. */
    size_t feature_count;
    const emd_feature *features;

    double burn_in;  /* left out before a circuit's cycles are measured */
    double duration; /* for which they are measured; 0 to suit the recording */
    double step;     /* 0 for EMD_DEFAULT_STEP */
} emd_circuit_models;

/* Simulate the circuits, and write their predictions of the recording's first cell to a table that
 * has no header yet. The recording must have kept its cycles, or for the voltage its trace. */
int emd_recording_write_predictions(const emd_voltage_recording *recording,
                                    const emd_circuit_models *models, emd_writer *writer,
                                    emd_context *context, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
