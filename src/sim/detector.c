#include "sim/detector.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Second differences of white noise have 6 times its variance, and half of a Gaussian's values lie
 * within 0.6745 standard deviations. Spikes are too brief to move the median. */
double estimate_noise(size_t n, double *samples)
{
    if (n < 3)
        return 0;
    for (size_t i = 0; i + 2 < n; i++)
        samples[i] = fabs(samples[i] - 2 * samples[i + 1] + samples[i + 2]);
    return gsl_stats_median(samples, 1, n - 2) / (0.6745 * sqrt(6));
}

spike_detector detector_for(double threshold, double hysteresis, double noise, double interval)
{
    const double quiet = 0.5, least_hysteresis = 3; /* mV */
    const double window_time = 1;                   /* ms */
    const double samples = noise > quiet ? fmin(round(window_time / interval), 63) : 1;
    const unsigned window = samples > 1 ? ((unsigned)samples - 1) | 1 : 1;
    if (hysteresis == 0)
        hysteresis = fmax(least_hysteresis, 6 * noise / sqrt(window));
    return (spike_detector){
        .threshold = threshold, .hysteresis = hysteresis, .window = window, .voltage = NAN};
}
