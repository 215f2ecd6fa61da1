/* Beta variates, a block at a time across vector lanes. */
#ifndef EMD_BETA_H
#define EMD_BETA_H

#include "emd/shapes.h"

#include <stdint.h>

enum { BETA_BLOCK = 256, BETA_ROOM = BETA_BLOCK + 64 };

/* A gamma law as Marsaglia and Tsang's method sees it. */
typedef struct {
    float c, d;
    float boost; /* 1 / shape for a shape below 1, else 0 */
} gamma_law;

typedef struct {
    gamma_law first, second;
    float log_ratio; /* ln(first.d / second.d) */
} beta_law;

beta_law beta_law_of(beta_shapes shapes);

/* The random numbers that belong to a key, a block and a cell. They are the same for every law, and
 * are half the cost of a draw. */
typedef struct {
    _Alignas(64) float normals[2][BETA_BLOCK], log_uniforms[2][BETA_BLOCK];
    uint64_t key;
    uint32_t block, cell;
} beta_source;

void beta_source_fill(beta_source *source, uint64_t key, uint32_t block, uint32_t cell);

/* Fill the first BETA_BLOCK of x with a law's draws. They may be exactly 0 or 1. */
void beta_draw_from(const beta_law *law, const beta_source *source, float x[BETA_ROOM]);

#endif
