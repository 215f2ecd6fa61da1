/* Finding spikes in noisy samples of a voltage.
 *
 * A spike starts when most of the last `window` samples are at or above the threshold, and ends
 * when most are below it by the hysteresis: a Schmitt trigger on the running median. Its time is
 * that of the latest upward crossing, so a clean trace gives the times that a simulation does. */
#ifndef SIM_DETECTOR_H
#define SIM_DETECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The answers to one question about the last samples, a bit each, and how many are yes. */
typedef struct {
    uint64_t bits;
    unsigned count;
} votes;

typedef struct {
    double threshold, hysteresis;
    unsigned window; /* odd, and below 64 */
    votes high, low;
    bool armed;
    double time, voltage; /* of the last sample */
    double crossing;
} spike_detector;

/* The standard deviation of the white noise on n samples, which are overwritten. */
double estimate_noise(size_t n, double *samples);

/* A detector for samples that are `interval` ms apart. A hysteresis of 0 follows the noise. */
spike_detector detector_for(double threshold, double hysteresis, double noise, double interval);

static inline bool majority_with(votes *recent, unsigned window, bool yes)
{
    recent->bits = recent->bits << 1 | yes;
    recent->count += yes;
    recent->count -= (unsigned)(recent->bits >> window & 1);
    return 2 * recent->count > window;
}

/* Take the next sample. If a spike is found, its time is `crossing`. */
static inline bool detects_spike(spike_detector *own, double time, double voltage)
{
    if (own->voltage < own->threshold && voltage >= own->threshold)
        own->crossing =
            time - (time - own->time) * (voltage - own->threshold) / (voltage - own->voltage);
    own->time = time;
    own->voltage = voltage;
    if (majority_with(&own->low, own->window, voltage < own->threshold - own->hysteresis))
        own->armed = true;
    const bool is_high = majority_with(&own->high, own->window, voltage >= own->threshold);
    if (!is_high || !own->armed)
        return false;
    own->armed = false;
    return true;
}

#endif
