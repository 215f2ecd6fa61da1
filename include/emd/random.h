/* Random streams that depend on what they are for, never on threads or on the order of use.
 * The generator is Philox4x64-10 (Salmon, Moraes, Dror and Shaw, 2011). */
#ifndef EMD_RANDOM_H
#define EMD_RANDOM_H

#include <emd/macros.h>
#include <gsl/gsl_rng.h>
#include <stdint.h>

EMD_BEGIN_DECLS

/* Lives on the stack and needs no freeing. It points into itself, so do not copy it. */
typedef struct {
    gsl_rng rng;
    uint64_t key[2], counter[4], words[4];
    unsigned halves_left;
} emd_stream;

/* Start the stream of one item (a path, an experiment) of one purpose and name (a model's, or "").
 * Returns a generator for any gsl_ran_* function, valid for as long as `stream` is. */
gsl_rng *emd_stream_start(emd_stream *stream, uint64_t seed, const char *purpose, const char *name,
                          uint64_t item);

/* A seed for a whole job within a job, such as one experiment of a calibration. */
uint64_t emd_seed_derive(uint64_t seed, const char *purpose, const char *name, uint64_t item);

EMD_END_DECLS

#endif
