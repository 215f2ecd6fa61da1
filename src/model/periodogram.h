/* The frequencies that stand out in values at any times. */
#ifndef MODEL_PERIODOGRAM_H
#define MODEL_PERIODOGRAM_H

#include <emd/error.h>
#include <stddef.h>

enum { MOST_FREQUENCIES = 8 };

/* In radians per unit of time. */
typedef struct {
    double lowest;  /* one cycle over all the times */
    double highest; /* that they resolve */
    size_t count;
    double peaks[MOST_FREQUENCIES]; /* strongest first */
} spectrum;

/* `values` holds `series` runs of n values, whose powers are added. Times that are not finite, or
 * all alike, give no peaks. */
int find_spectrum(size_t n, const double *times, size_t series, const double *values,
                  spectrum *found, emd_error *err) EMD_MUST_USE;

#endif
