/* The kernel for AVX-512. */
#include <stdbool.h>

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL step_avx512
#define TARGET __attribute__((target("avx512f,avx512dq,fma")))
#define WIDTH 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
typedef __m512d vector;

/* Deal the pairs of lanes in a and b: the even ones to the first result, the odd to the second. */
TARGET static inline void deal_pairs(vector a, vector b, vector *even, vector *odd)
{
    *even = _mm512_shuffle_f64x2(a, b, 0x88);
    *odd = _mm512_shuffle_f64x2(a, b, 0xdd);
}

TARGET static inline __attribute__((always_inline)) void transpose(vector *v)
{
    vector half[8];
#pragma GCC unroll 2
    for (int i = 0; i < 8; i += 4) {
        deal_pairs(_mm512_unpacklo_pd(v[i], v[i + 1]), _mm512_unpacklo_pd(v[i + 2], v[i + 3]),
                   &half[i], &half[i + 2]);
        deal_pairs(_mm512_unpackhi_pd(v[i], v[i + 1]), _mm512_unpackhi_pd(v[i + 2], v[i + 3]),
                   &half[i + 1], &half[i + 3]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        deal_pairs(half[i], half[i + 4], &v[i], &v[i + 4]);
}

TARGET static inline bool any(vector mask)
{
    return _mm512_movepi64_mask((__m512i)mask);
}

#include "sim/step.h"
#endif
