/* The kernel for any processor: two lanes, as SSE2 and NEON have. */
#include <stdbool.h>
#include <stdint.h>

#define KERNEL step_portable
#define TARGET
#define WIDTH 2
#define EACH_LANE(f) f(0), f(1)
typedef double vector __attribute__((vector_size(16)));

static inline void transpose(vector *v)
{
    const vector first = {v[0][0], v[1][0]}, second = {v[0][1], v[1][1]};
    v[0] = first;
    v[1] = second;
}

static inline bool any(vector mask)
{
    typedef uint64_t pair __attribute__((vector_size(16)));
    return ((pair)mask)[0] | ((pair)mask)[1];
}

#include "sim/step.h"
