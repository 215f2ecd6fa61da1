/* Powers of ten to 128 bits, for converting numbers in integer arithmetic. */
#ifndef TABLE_POWER_H
#define TABLE_POWER_H

#include "core/vector.h"

#include <stdint.h>

__extension__ typedef unsigned __int128 uint128;

enum { LEAST_POWER = -351 };

/* floor(log2(10^k)) and floor(log10(2^k)), for every k that a double needs. */
INLINE int binary_exponent(int k)
{
    return (k * 217706) >> 16;
}

INLINE int decimal_exponent(int k)
{
    return (k * 78913) >> 18;
}

/* The upper 128 bits of a b. */
INLINE uint128 multiply_high(uint128 a, uint64_t b)
{
    return (uint128)(uint64_t)(a >> 64) * b + ((uint128)(uint64_t)a * b >> 64);
}

/* The leading 128 bits of 10^k, for k from -351 to 350. They are too low by under 4 in the last
 * place, and exact for k from 0 to 54. */
extern const uint128 leading_bits_of_powers[];

INLINE uint128 power_of_ten(int k)
{
    return leading_bits_of_powers[k - LEAST_POWER];
}

#endif
