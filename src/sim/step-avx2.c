/* The kernel for AVX2 with fused multiply-add. */
#include <stdbool.h>

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL step_avx2
#define TARGET __attribute__((target("avx2,fma")))
#define WIDTH 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
typedef __m256d vector;

TARGET static inline void transpose(vector *v)
{
    const vector even01 = _mm256_unpacklo_pd(v[0], v[1]), odd01 = _mm256_unpackhi_pd(v[0], v[1]);
    const vector even23 = _mm256_unpacklo_pd(v[2], v[3]), odd23 = _mm256_unpackhi_pd(v[2], v[3]);
    v[0] = _mm256_permute2f128_pd(even01, even23, 0x20);
    v[1] = _mm256_permute2f128_pd(odd01, odd23, 0x20);
    v[2] = _mm256_permute2f128_pd(even01, even23, 0x31);
    v[3] = _mm256_permute2f128_pd(odd01, odd23, 0x31);
}

TARGET static inline bool any(vector mask)
{
    return _mm256_movemask_pd(mask);
}

#include "sim/step.h"
#endif
