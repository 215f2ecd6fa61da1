#include <emd/bursts.h>

#include "core/memory.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

const char *const emd_pattern_names[] = {"silent", "tonic", "bursting", "transient", NULL};

/* Intervals are binned by their logarithm, from 1 ms to beyond the longest simulation. */
enum { BINS_PER_OCTAVE = 8, BINS = 30 * BINS_PER_OCTAVE };

typedef struct {
    double count, sum, roots, longest; /* roots: the sum of the square roots */
} interval_bin;

typedef struct {
    /* From the survey. */
    interval_bin bins[BINS];
    size_t spikes;
    double first, last, shortest, longest;

    /* Intervals above `limit` are pauses. With none at all it is 0, and each spike is a burst. */
    double limit;

    /* The burst in progress, whose start is NaN if it was not seen. */
    size_t measured;
    double start, previous, burst_spikes;

    /* Over whole cycles. */
    interval_bin periods[BINS];
    double cycles, period, period_squares, total_spikes, total_duration;
    double start_in_cycle; /* the first since the reference's cycle began, or NaN */
    double cosines, sines;
} cell_record;

struct emd_burst_meter {
    emd_burst_settings settings;
    cell_record cells[];
};

emd_burst_meter *emd_burst_meter_open(const emd_burst_settings *settings, emd_error *err)
{
    emd_burst_meter *meter =
        allocate(1, sizeof *meter + settings->cell_count * sizeof *meter->cells, err);
    if (!meter)
        return NULL;
    meter->settings = *settings;
    for (cell_record *own = meter->cells; own < meter->cells + settings->cell_count; own++) {
        own->shortest = INFINITY;
        own->start = own->start_in_cycle = NAN;
    }
    return meter;
}

void emd_burst_meter_close(emd_burst_meter *meter)
{
    free(meter);
}

static void add_interval(interval_bin *bins, double interval)
{
    interval_bin *bin = &bins[(int)fmin(BINS_PER_OCTAVE * log2(fmax(interval, 1)), BINS - 1)];
    bin->count++;
    bin->sum += interval;
    bin->roots += sqrt(interval);
    bin->longest = fmax(bin->longest, interval);
}

void emd_burst_meter_survey(emd_burst_meter *meter, size_t cell, double time)
{
    cell_record *own = &meter->cells[cell];
    if (own->spikes++ == 0) {
        own->first = own->last = time;
        return;
    }
    const double interval = time - own->last;
    add_interval(own->bins, interval);
    own->shortest = fmin(own->shortest, interval);
    own->longest = fmax(own->longest, interval);
    own->last = time;
}

/* The longest interval of the lower class, or 0 if there is only one class. */
static double find_limit(const interval_bin *bins)
{
    interval_bin all = {0}, lower = {0};
    for (int i = 0; i < BINS; i++) {
        all.count += bins[i].count;
        all.roots += bins[i].roots;
    }
    double best = 0, limit = 0;
    for (int i = 0; i < BINS && lower.count + bins[i].count < all.count; i++) {
        if (bins[i].count == 0)
            continue;
        lower.count += bins[i].count;
        lower.roots += bins[i].roots;
        const double low = lower.roots / lower.count;
        const double high = (all.roots - lower.roots) / (all.count - lower.count);
        const double between = lower.count * (all.count - lower.count) * pow(high - low, 2);
        if (between > best) {
            best = between;
            limit = high * high >= 3 * low * low ? bins[i].longest : 0;
        }
    }
    return limit;
}

static double choose_limit(const cell_record *own, double pause)
{
    if (pause == 0)
        return find_limit(own->bins);
    return own->shortest < pause && pause <= own->longest ? nextafter(pause, 0) : 0;
}

/* The reference cell's cycle has ended: add the phase of each burst that started in it. */
static void add_phases(emd_burst_meter *meter, double begin, double end)
{
    for (cell_record *own = meter->cells; own < meter->cells + meter->settings.cell_count; own++) {
        const double angle = 2 * M_PI * (own->start_in_cycle - begin) / (end - begin);
        if (!isnan(angle)) {
            own->cosines += cos(angle);
            own->sines += sin(angle);
        }
        own->start_in_cycle = NAN;
    }
}

static void start_burst(cell_record *own, double time)
{
    if (!isnan(own->start)) {
        /* Welford's update. */
        const double period = time - own->start, excess = period - own->period;
        own->period += excess / ++own->cycles;
        own->period_squares += excess * (period - own->period);
        add_interval(own->periods, period);
        own->total_spikes += own->burst_spikes;
        own->total_duration += own->previous - own->start;
    }
    if (isnan(own->start_in_cycle))
        own->start_in_cycle = time;
    own->start = time;
    own->burst_spikes = 0;
}

void emd_burst_meter_measure(emd_burst_meter *meter, size_t cell, double time)
{
    cell_record *own = &meter->cells[cell];
    bool starts = time - own->previous > own->limit;
    if (own->measured++ == 0) {
        own->limit = choose_limit(own, meter->settings.pause);
        /* A burst may have begun before the span did, unless the silence is clearly too long. */
        starts = time - meter->settings.from >= 1.5 * own->limit;
    }
    if (starts && cell == meter->settings.reference)
        add_phases(meter, own->start, time);
    if (starts)
        start_burst(own, time);
    own->burst_spikes++;
    own->previous = time;
}

static emd_pattern pattern_of(const emd_burst_settings *settings, const cell_record *own)
{
    if (own->spikes == 0)
        return EMD_SILENT;
    if (own->limit > 0)
        return own->cycles > 0 ? EMD_BURSTING : EMD_TRANSIENT;
    const double idle = fmax(own->first - settings->from, settings->to - own->last);
    return own->spikes >= 3 && idle <= 2 * own->longest ? EMD_TONIC : EMD_TRANSIENT;
}

/* A cycle over half an octave longer than the median has skipped a burst, and is left out. */
static double usual_period(const cell_record *own)
{
    int median = 0;
    for (double below = own->periods[0].count; 2 * below < own->cycles;)
        below += own->periods[++median].count;
    interval_bin usual = {0};
    for (int i = 0; i < BINS && i <= median + BINS_PER_OCTAVE / 2; i++) {
        usual.count += own->periods[i].count;
        usual.sum += own->periods[i].sum;
    }
    return usual.sum / usual.count;
}

static double phase_of(const emd_burst_meter *meter, const cell_record *own, emd_pattern pattern)
{
    const cell_record *reference = &meter->cells[meter->settings.reference];
    const emd_pattern lead = pattern_of(&meter->settings, reference);
    if ((lead != EMD_TONIC && lead != EMD_BURSTING) || (own->cosines == 0 && own->sines == 0))
        return NAN;
    if ((lead == EMD_TONIC || pattern == EMD_TONIC) &&
        fabs(own->period / reference->period - 1) > 0.1)
        return NAN;
    return fmod(atan2(own->sines, own->cosines) / (2 * M_PI) + 1, 1);
}

emd_rhythm emd_burst_meter_rhythm(const emd_burst_meter *meter, size_t cell)
{
    const cell_record *own = &meter->cells[cell];
    emd_rhythm rhythm = {
        pattern_of(&meter->settings, own), NAN, NAN, NAN, NAN, NAN, NAN, .spikes = own->spikes};
    if (rhythm.pattern == EMD_SILENT || rhythm.pattern == EMD_TRANSIENT) {
        rhythm.rate = 1000 * (double)own->spikes / (meter->settings.to - meter->settings.from);
        return rhythm;
    }
    rhythm.period = rhythm.pattern == EMD_TONIC ? own->period : usual_period(own);
    rhythm.period_sd = own->cycles > 1 ? sqrt(own->period_squares / (own->cycles - 1)) : NAN;
    rhythm.spikes_per_burst = own->total_spikes / own->cycles;
    rhythm.duration = own->total_duration / own->cycles;
    rhythm.duty_cycle = rhythm.duration / rhythm.period;
    rhythm.phase = phase_of(meter, own, rhythm.pattern);
    rhythm.rate = 1000 * rhythm.spikes_per_burst / own->period;
    rhythm.cycles = (size_t)own->cycles;
    return rhythm;
}
