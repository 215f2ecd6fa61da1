/* One model's risks at several values of c, which share their random numbers. */
#ifndef EMD_PROCESS_TOGETHER_H
#define EMD_PROCESS_TOGETHER_H

#include <emd/process.h>

enum { MOST_TOGETHER = 8 };

/* Draw count x paths risks, for count <= MOST_TOGETHER. They are those of emd_process_draw(). */
int sample_risks_together(const emd_candidate *candidate, size_t count, const double *c,
                          size_t paths, size_t resolution, uint64_t seed, double *risks,
                          emd_error *err) EMD_MUST_USE;

#endif
