/* Powers of ten to 128 bits, for converting numbers in integer arithmetic. */
#ifndef TABLE_POWER_H
#define TABLE_POWER_H

#include "core/vector.h"

#include <stdint.h>

__extension__ typedef unsigned __int128 uint128;

typedef union {
    double value;
    uint64_t bits;
} binary64;

enum { POWER_STEP = 27, LEAST_POWER = -13 * POWER_STEP };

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

/* The leading 128 bits of 10^k, for k from -351 to 350: those of 5^k, which is a tabulated
 * 5^(27 j) times a power that fits 64 bits. They are too low by under 4 in the last place, and
 * exact for k from 0 to 54. */
INLINE uint128 power_of_ten(int k)
{
    static const uint64_t large[][2] = {
        {0x8049a4ac0c5811ae, 0x205b896d777d6278}, {0xcf42894a5dce35ea, 0x52064cac828675b9},
        {0xa76c582338ed2621, 0xaf2af2b80af6f24e}, {0x873e4f75e2224e68, 0x5a7744a6e804a291},
        {0xda7f5bf590966848, 0xaf39a475506a899e}, {0xb080392cc4349dec, 0xbd8d794d96aacfb3},
        {0x8e938662882af53e, 0x547eb47b7282ee9c}, {0xe65829b3046b0afa, 0x0cb4a5a3112a5112},
        {0xba121a4650e4ddeb, 0x92f34d62616ce413}, {0x964e858c91ba2655, 0x3a6a07f8d510f86f},
        {0xf2d56790ab41c2a2, 0xfae27299423fb9c3}, {0xc428d05aa4751e4c, 0xaa97e14c3c26b886},
        {0x9e74d1b791e07e48, 0x775ea264cf55347d}, {0x8000000000000000, 0x0000000000000000},
        {0xcecb8f27f4200f3a, 0x0000000000000000}, {0xa70c3c40a64e6c51, 0x999090b65f67d924},
        {0x86f0ac99b4e8dafd, 0x69a028bb3ded71a3}, {0xda01ee641a708de9, 0xe80e6f4820cc9495},
        {0xb01ae745b101e9e4, 0x5ec05dcff72e7f8f}, {0x8e41ade9fbebc27d, 0x14588f13be847307},
        {0xe5d3ef282a242e81, 0x8f1668c8a86da5fa}, {0xb9a74a0637ce2ee1, 0x6d953e2bd7173692},
        {0x95f83d0a1fb69cd9, 0x4abdaf101564f98e}, {0xf24a01a73cf2dccf, 0xbc633b39673c8cec},
        {0xc3b8358109e84f07, 0x0a862f80ec4700c8}, {0x9e19db92b4e31ba9, 0x6c07a2c26a8346d1}};
    static const uint64_t small[POWER_STEP] = {1,
                                               5,
                                               25,
                                               125,
                                               625,
                                               3125,
                                               15625,
                                               78125,
                                               390625,
                                               1953125,
                                               9765625,
                                               48828125,
                                               244140625,
                                               1220703125,
                                               6103515625,
                                               30517578125,
                                               152587890625,
                                               762939453125,
                                               3814697265625,
                                               19073486328125,
                                               95367431640625,
                                               476837158203125,
                                               2384185791015625,
                                               11920928955078125,
                                               59604644775390625,
                                               298023223876953125,
                                               1490116119384765625};
    const unsigned offset = (unsigned)(k - LEAST_POWER);
    const uint64_t *factor = large[offset / POWER_STEP], five = small[offset % POWER_STEP];
    const uint128 product =
        multiply_high((uint128)factor[0] << 64 | factor[1], five << __builtin_clzll(five));
    return product + (product & ((product >> 127) - 1));
}

#endif
