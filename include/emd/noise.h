/* Noise that drives a cell, and noise that an electrode adds to its voltage. */
#ifndef EMD_NOISE_H
#define EMD_NOISE_H

#include <emd/context.h>
#include <emd/writer.h>
#include <gsl/gsl_rng.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

EMD_BEGIN_DECLS

#define EMD_MAX_NOISE_SD 1e300
#define EMD_MAX_NOISE_SPAN 1e12 /* how far a process can be followed, in units of its tau */

/* A stationary Gaussian process with mean 0 and autocovariance sd^2 exp(-lag^2 / (2 tau^2)). */
typedef struct {
    double sd, tau;
    uint64_t seed;
} emd_coloured_noise;

typedef struct emd_noise_bank emd_noise_bank;

/* Prepare some processes, in 8 kB each. Returns a bank for emd_noise_bank_close(), or NULL.
 * Threads may open and close banks at once, unless other code of theirs calls FFTW's planner. */
emd_noise_bank *emd_noise_bank_open(size_t count, const emd_coloured_noise *processes,
                                    emd_error *err) EMD_MUST_USE;
void emd_noise_bank_close(emd_noise_bank *bank);

/* The values of one process at the times (first + i) * interval, for i < n and first >= 0. But for
 * rounding, a value depends on its time alone, not on what else is asked for. */
void emd_noise_sample(emd_noise_bank *bank, size_t process, double first, double interval, size_t n,
                      double *values);

/* Write one process with the context's seed, at the multiples of `interval` below `duration`, as
 * the columns t and value of a table that has no header yet. */
int emd_noise_write(double sd, double tau, double duration, double interval, emd_writer *writer,
                    emd_context *context, emd_error *err) EMD_MUST_USE;

typedef enum {
    EMD_GAUSSIAN_NOISE, /* the standard deviation is the width */
    EMD_CAUCHY_NOISE,   /* the scale is half the width */
    EMD_UNIFORM_NOISE   /* on [-width, width] */
} emd_noise_kind;

/* The kinds' names in order, then NULL. */
extern const char *const emd_noise_names[];

/* All zeros is a perfect electrode. */
typedef struct {
    emd_noise_kind noise;
    double width;  /* mV */
    bool digitise; /* clip to [-128, 127] and truncate toward zero, as a signed byte would */
} emd_electrode;

/* Replace n voltages by what the electrode reads. */
void emd_electrode_read(const emd_electrode *electrode, const gsl_rng *rng, size_t n,
                        double *voltages);

EMD_END_DECLS

#endif
