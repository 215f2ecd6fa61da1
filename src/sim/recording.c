/* Reading a recording in one pass, and measuring its spikes. */
#include "sim/recording.h"

#include "core/memory.h"
#include "sim/rhythms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So many samples are held back, to tell the interval and the noise. */
enum { OPENING = 8192 };

/* Spikes beyond this many bytes wait in a temporary file. */
enum { HELD_BYTES = 1 << 18 };

typedef struct {
    emd_voltage_recording *recording;
    const emd_recording_settings *settings;
    double *opening; /* OPENING rows, as the reader gives them */
    size_t rows_read;
    double last_time; /* in the table's unit */
    spool spikes;
    emd_error cycle_error; /* its cause stays EMD_OK unless a cycle could not be kept */
} reading;

static int take_sample(reading *job, const double *row, emd_error *err)
{
    emd_voltage_recording *recording = job->recording;
    const double time = row[0] * recording->time_unit;
    if (time - recording->last > recording->longest_gap)
        recording->longest_gap = time - recording->last;
    recording->last = time;
    for (size_t i = 0; i < recording->cell_count; i++) {
        recorded_cell *cell = &recording->cells[i];
        const double voltage = row[1 + i] * cell->unit;
        cell->lowest = voltage < cell->lowest ? voltage : cell->lowest;
        cell->highest = voltage > cell->highest ? voltage : cell->highest;
        if (!detects_spike(&cell->detector, time, voltage))
            continue;
        emd_spike *spike = spool_add(&job->spikes, 0, err);
        if (!spike)
            return -1;
        *spike = (emd_spike){cell->detector.crossing, i};
    }
    const size_t index = recording->samples++;
    if (!job->settings->keeps_trace)
        return 0;
    if (reserve(&recording->trace, &recording->trace_capacity, index + 1, 2 * sizeof time, err))
        return -1;
    recording->trace[2 * index] = time;
    recording->trace[2 * index + 1] = row[1] * recording->cells->unit;
    return 0;
}

/* Set the detectors by the samples that were held back, and then give them those. */
static int take_opening(reading *job, emd_error *err)
{
    emd_voltage_recording *recording = job->recording;
    const emd_recording_settings *set = job->settings;
    const size_t count = job->rows_read, width = 1 + recording->cell_count;
    const double span = (job->last_time - job->opening[0]) * recording->time_unit;
    if (!(span > 0))
        return EMD_FAIL_FOR("time", err, EMD_BAD_DATA, "%s: the time does not advance",
                            recording->file);
    recording->first = recording->last = job->opening[0] * recording->time_unit;
    recording->interval = span / (double)(count - 1);
    double *voltages = allocate(count, sizeof *voltages, err);
    if (!voltages)
        return -1;
    for (size_t i = 0; i < recording->cell_count; i++) {
        recorded_cell *cell = &recording->cells[i];
        for (size_t row = 0; row < count; row++)
            voltages[row] = job->opening[row * width + 1 + i] * cell->unit;
        const double threshold =
            set->threshold_count ? set->thresholds[i % set->threshold_count] : EMD_SPIKE_THRESHOLD;
        cell->detector = detector_for(threshold, set->hysteresis, estimate_noise(count, voltages),
                                      recording->interval);
        cell->lowest = INFINITY;
        cell->highest = -INFINITY;
    }
    free(voltages);
    for (size_t row = 0; row < count; row++)
        if (take_sample(job, job->opening + row * width, err))
            return -1;
    return 0;
}

/* Times may repeat, as they do when they were saved with few digits. */
static int take_batch(void *data, const emd_reader *reader, emd_error *err)
{
    reading *job = data;
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->cells + i * rows->width;
        if (row[0] < job->last_time)
            return EMD_FAIL(err, EMD_BAD_DATA,
                            "%s:%zu: the time falls from %.15g to %.15g: give one continuous "
                            "recording",
                            emd_reader_file(reader), rows->lines[i], job->last_time, row[0]);
        job->last_time = row[0];
        const size_t index = job->rows_read++;
        if (index < OPENING)
            memcpy(job->opening + index * rows->width, row, rows->width * sizeof *row);
        else if (take_sample(job, row, err))
            return -1;
        if (job->rows_read == OPENING && take_opening(job, err))
            return -1;
    }
    return 0;
}

static void keep_cycle(void *data, size_t index, const emd_cycle *cycle)
{
    reading *job = data;
    recorded_cell *cell = &job->recording->cells[index];
    if (reserve(&cell->cycles, &cell->cycle_capacity, cell->cycle_count + 1, sizeof *cell->cycles,
                &job->cycle_error) == 0)
        cell->cycles[cell->cycle_count++] = (recorded_cycle){*cycle, NAN};
}

/* A cell that has no phase as a whole has none in any cycle. */
static void find_phases(recorded_cell *cell, const recorded_cell *reference)
{
    size_t at = 0;
    for (size_t i = 0; !isnan(cell->rhythm.phase) && i < cell->cycle_count; i++) {
        const double start = cell->cycles[i].cycle.start;
        while (at + 1 < reference->cycle_count && reference->cycles[at + 1].cycle.start <= start)
            at++;
        const emd_cycle *around = &reference->cycles[at].cycle;
        const double phase = (start - around->start) / around->period;
        cell->cycles[i].phase = phase >= 0 && phase < 1 ? phase : NAN;
    }
}

static int measure_bursts(reading *job, emd_error *err)
{
    emd_voltage_recording *recording = job->recording;
    const char *names[EMD_MAX_CELLS];
    for (size_t i = 0; i < recording->cell_count; i++)
        names[i] = recording->cells[i].name;
    const emd_burst_settings settings = {.cell_count = recording->cell_count,
                                         .reference = recording->reference,
                                         .from = recording->first,
                                         .to = recording->last + recording->interval,
                                         .pause = recording->pause,
                                         .names = names,
                                         .on_cycle =
                                             job->settings->keeps_cycles ? keep_cycle : NULL,
                                         .data = job};
    emd_burst_meter *meter = emd_burst_meter_open(&settings, err);
    int status = meter ? measure_spooled_spikes(&job->spikes, 0, meter, err) : -1;
    if (job->cycle_error.cause != EMD_OK) {
        *err = job->cycle_error;
        status = -1;
    }
    for (size_t i = 0; status == 0 && i < recording->cell_count; i++) {
        recording->cells[i].rhythm = emd_burst_meter_rhythm(meter, i);
        find_phases(&recording->cells[i], &recording->cells[recording->reference]);
    }
    emd_burst_meter_close(meter);
    return status;
}

static void write_remark(emd_voltage_recording *recording)
{
    char *text = recording->remark;
    const size_t size = sizeof recording->remark;
    const double longest_safe_interval = 1.01; /* ms */
    for (size_t i = 0; i < recording->cell_count; i++) {
        const recorded_cell *cell = &recording->cells[i];
        if (cell->rhythm.spikes == 0) {
            snprintf(text, size,
                     "%.100s has no spike at a threshold of %g mV: it runs from %.3g to %.3g mV",
                     cell->name, cell->detector.threshold, cell->lowest, cell->highest);
            return;
        }
    }
    if (recording->interval > longest_safe_interval)
        snprintf(text, size, "samples are %.3g ms apart, so spikes may have been missed",
                 recording->interval);
    else if (recording->longest_gap > 10 * longest_safe_interval)
        snprintf(text, size, "samples are missing for up to %.4g ms, which counts as silence",
                 recording->longest_gap);
}

emd_voltage_recording *emd_recording_read(emd_reader *reader,
                                          const emd_recording_settings *settings, emd_error *err)
{
    emd_voltage_recording *recording = allocate(1, sizeof *recording, err);
    if (!recording)
        return NULL;
    int status = -1;
    reading job = {.recording = recording, .settings = settings, .last_time = -INFINITY};
    recording->pause = settings->pause;
    recording->file = copy_text(emd_reader_file(reader), strlen(emd_reader_file(reader)), err);
    if (!recording->file || select_recorded_columns(recording, reader, settings, err))
        goto done;
    if (settings->threshold_count > 1 && settings->threshold_count != recording->cell_count) {
        status = EMD_FAIL_FOR("threshold", err, EMD_BAD_ARGUMENT,
                              "there are %zu thresholds, but the number of cells is %zu",
                              settings->threshold_count, recording->cell_count);
        goto done;
    }
    job.opening = allocate(OPENING, (1 + recording->cell_count) * sizeof *job.opening, err);
    if (!job.opening || spool_open(&job.spikes, 1, sizeof(emd_spike), HELD_BYTES, err))
        goto done;
    if (emd_reader_each(reader, take_batch, &job, err))
        goto done;
    if (job.rows_read < OPENING && take_opening(&job, err))
        goto done;
    status = measure_bursts(&job, err);
done:
    free(job.opening);
    spool_close(&job.spikes);
    if (status) {
        emd_recording_free(recording);
        return NULL;
    }
    write_remark(recording);
    return recording;
}

void emd_recording_free(emd_voltage_recording *recording)
{
    if (!recording)
        return;
    for (size_t i = 0; i < recording->cell_count; i++) {
        free(recording->cells[i].name);
        free(recording->cells[i].cycles);
    }
    free(recording->cells);
    free(recording->trace);
    free(recording->file);
    free(recording);
}

size_t emd_recording_cells(const emd_voltage_recording *recording)
{
    return recording->shown_count;
}

const char *emd_recording_name(const emd_voltage_recording *recording, size_t cell)
{
    return recording->cells[cell].name;
}

emd_rhythm emd_recording_rhythm(const emd_voltage_recording *recording, size_t cell)
{
    return recording->cells[cell].rhythm;
}

const char *emd_recording_remark(const emd_voltage_recording *recording)
{
    return *recording->remark ? recording->remark : NULL;
}
