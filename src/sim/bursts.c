#include <emd/bursts.h>

#include "core/memory.h"
#include "sim/triphasic.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

const char *const emd_pattern_names[] = {"silent", "tonic", "bursting", "transient", NULL};

/* Intervals are binned by their logarithm, from 1 ms to beyond the longest simulation. */
enum { BINS_PER_OCTAVE = 8, BINS = 30 * BINS_PER_OCTAVE };

typedef struct {
    double count, roots, longest; /* roots: the sum of the square roots */
} interval_bin;

/* Sums over cycles. */
typedef struct {
    double count, period, duration, spikes;
} cycle_sums;

typedef struct {
    /* From the survey. */
    interval_bin bins[BINS];
    size_t spikes;
    double first, last, shortest, longest;

    /* Intervals above `limit` are pauses. With none at all it is 0, and each spike is a burst. */
    double limit;

    /* The burst in progress, whose start is NaN if it was not seen. */
    size_t measured;
    double start, previous, burst_spikes, burst_longest;

    /* Over whole cycles. */
    cycle_sums by_period[BINS];
    double cycles, period, period_squares;
    double start_in_cycle; /* the first since the reference's cycle began, or NaN */
    double cosines, sines;
} cell_record;

struct emd_burst_meter {
    emd_burst_settings settings;
    triphasic_meter trio;
    cell_record cells[];
};

emd_burst_meter *emd_burst_meter_open(const emd_burst_settings *settings, emd_error *err)
{
    emd_burst_meter *meter =
        allocate(1, sizeof *meter + settings->cell_count * sizeof *meter->cells, err);
    if (!meter)
        return NULL;
    meter->settings = *settings;
    triphasic_start(&meter->trio, settings->cell_count, settings->names);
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

static int bin_of(double interval)
{
    return (int)fmin(BINS_PER_OCTAVE * log2(fmax(interval, 1)), BINS - 1);
}

static void add_interval(interval_bin *bins, double interval)
{
    interval_bin *bin = &bins[bin_of(interval)];
    bin->count++;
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

static void add_sums(cycle_sums *sums, cycle_sums more)
{
    sums->count += more.count;
    sums->period += more.period;
    sums->duration += more.duration;
    sums->spikes += more.spikes;
}

static void add_cycle(cell_record *own, const emd_cycle *cycle)
{
    /* Welford's update. */
    const double excess = cycle->period - own->period;
    own->period += excess / ++own->cycles;
    own->period_squares += excess * (cycle->period - own->period);
    add_sums(&own->by_period[bin_of(cycle->period)],
             (cycle_sums){1, cycle->period, cycle->duration, cycle->spikes});
}

static void start_burst(emd_burst_meter *meter, size_t cell, double time)
{
    cell_record *own = &meter->cells[cell];
    if (!isnan(own->start)) {
        const emd_cycle cycle = {own->start, time - own->start, own->previous - own->start,
                                 own->burst_spikes, own->burst_longest};
        add_cycle(own, &cycle);
        if (meter->settings.on_cycle)
            meter->settings.on_cycle(meter->settings.data, cell, &cycle);
    }
    if (isnan(own->start_in_cycle))
        own->start_in_cycle = time;
    own->start = time;
    own->burst_spikes = own->burst_longest = 0;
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
        start_burst(meter, cell, time);
    else
        own->burst_longest = fmax(own->burst_longest, time - own->previous);
    triphasic_add_spike(&meter->trio, cell, time, starts);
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

/* A cycle over half an octave longer than the median has skipped a burst or merged two, and is
 * left out. A tonic cell's intervals all count. */
static cycle_sums usual_cycles(const cell_record *own, emd_pattern pattern)
{
    int median = 0;
    for (double below = own->by_period[0].count; 2 * below < own->cycles;)
        below += own->by_period[++median].count;
    const int last = pattern == EMD_TONIC ? BINS : median + BINS_PER_OCTAVE / 2;
    cycle_sums usual = {0};
    for (int i = 0; i < BINS && i <= last; i++)
        add_sums(&usual, own->by_period[i]);
    return usual;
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
    const double span = meter->settings.to - meter->settings.from;
    emd_rhythm rhythm = {pattern_of(&meter->settings, own),
                         NAN,
                         NAN,
                         NAN,
                         NAN,
                         NAN,
                         NAN,
                         .rate = 1000 * (double)own->spikes / span,
                         .spikes = own->spikes,
                         .power = NAN,
                         .circuit_class = triphasic_class(&meter->trio)};
    if (rhythm.pattern == EMD_SILENT || rhythm.pattern == EMD_TRANSIENT)
        return rhythm;
    const cycle_sums usual = usual_cycles(own, rhythm.pattern);
    rhythm.period = usual.period / usual.count;
    rhythm.period_sd = own->cycles > 1 ? sqrt(own->period_squares / (own->cycles - 1)) : NAN;
    rhythm.spikes_per_burst = usual.spikes / usual.count;
    rhythm.duration = usual.duration / usual.count;
    rhythm.duty_cycle = rhythm.duration / rhythm.period;
    rhythm.phase = phase_of(meter, own, rhythm.pattern);
    rhythm.cycles = (size_t)own->cycles;
    return rhythm;
}
