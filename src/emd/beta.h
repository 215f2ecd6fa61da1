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

/* Fill the first BETA_BLOCK of x with the draws that belong to a key, a block and a cell.
 * They may be exactly 0 or 1. */
void beta_draw_block(const beta_law *law, uint64_t key, uint32_t block, uint32_t cell,
                     float x[BETA_ROOM]);

#endif
