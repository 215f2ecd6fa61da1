/* The rhythm of a circuit, from its spike times, in memory that does not grow with their number.
 *
 * Give a meter every spike in order of time, once to survey and once more to measure.
 *
 * A pause is an interval between spikes that separates two bursts. Unless the caller says how long
 * pauses are, the survey splits each cell's intervals into the two classes whose square roots vary
 * least within them (Otsu, 1979), and takes the upper class if its typical interval is at least
 * three times the lower one's. */
#ifndef EMD_BURSTS_H
#define EMD_BURSTS_H

#include <emd/error.h>
#include <stddef.h>

EMD_BEGIN_DECLS

typedef enum {
    EMD_SILENT,
    EMD_TONIC,    /* spikes throughout, with no pauses or with nothing else */
    EMD_BURSTING, /* at least one whole cycle was seen */
    EMD_TRANSIENT /* neither of those: a few spikes, or firing that starts or stops */
} emd_pattern;

/* The patterns' names in order, then NULL. */
extern const char *const emd_pattern_names[];

/* How near the cells AB, LP and PY come to the lobster's rhythm (Prinz, Bucher and Marder, 2004).
 * From EMD_TRIPHASIC on, each class is part of the one before. emd-sim(1) gives the criteria. */
typedef enum {
    EMD_UNCLASSIFIED, /* there are no such three cells */
    EMD_NOT_TRIPHASIC,
    EMD_TRIPHASIC,
    EMD_PYLORIC_LIKE,
    EMD_PYLORIC_RHYTHM
} emd_rhythm_class;

/* The classes' names in order, then NULL. */
extern const char *const emd_rhythm_class_names[];

/* A cycle runs from the first spike of a burst to that of the next. A tonic cell has bursts of one
 * spike. */
typedef struct {
    double start, period;
    double duration; /* from the burst's first spike to its last */
    double spikes;
    double longest_interval; /* between the spikes of the burst; 0 if it has one */
} emd_cycle;

/* Means over the usual cycles: the whole ones, less those of a bursting cell that are about 1.5
 * medians long or more. What does not apply is NaN. */
typedef struct {
    emd_pattern pattern;
    double period;
    double period_sd; /* of all whole cycles */
    double spikes_per_burst;
    double duration;   /* from a burst's first spike to its last */
    double duty_cycle; /* duration / period */

    /* Where bursts start in the reference cell's cycle, in [0, 1): a circular mean. If either
     * cell is tonic, their periods must agree within 10%. */
    double phase;
    double rate; /* spikes per 1000 ms, over the whole span */
    size_t cycles, spikes;
    double power; /* the cell's mean, in nW/cm^2, which only a run can tell */
    emd_rhythm_class circuit_class;
} emd_rhythm;

typedef struct {
    size_t cell_count, reference;
    double from, to; /* the span of time that the spikes come from */
    double pause;    /* the shortest pause, or 0 to find it for each cell */

    /* The cells' names, or NULL. The first that start with AB or PD, with LP and with PY are
     * classified. Three cells with other names are taken in that order. */
    const char *const *names;

    /* Told of each whole cycle while it is measured; or NULL. */
    void (*on_cycle)(void *data, size_t cell, const emd_cycle *cycle);
    void *data;
} emd_burst_settings;

typedef struct emd_burst_meter emd_burst_meter;

/* Returns a meter for emd_burst_meter_close(), or NULL. */
emd_burst_meter *emd_burst_meter_open(const emd_burst_settings *settings, emd_error *err)
    EMD_MUST_USE;
void emd_burst_meter_close(emd_burst_meter *meter);

void emd_burst_meter_survey(emd_burst_meter *meter, size_t cell, double time);
void emd_burst_meter_measure(emd_burst_meter *meter, size_t cell, double time);

emd_rhythm emd_burst_meter_rhythm(const emd_burst_meter *meter, size_t cell);

EMD_END_DECLS

#endif
