/* Converting numbers in integer arithmetic: the steps that decimal.c (one number), stretch.c (many
 * at once) and format.c (writing) share. */
#ifndef TABLE_DECIMAL_H
#define TABLE_DECIMAL_H

#include "core/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

enum { LEAST_POWER = -351, IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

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

/* Read a number whose decimal mark is '.' or `other_mark`, and say in `mark` which it had, if any.
 * Returns its end, or NULL. */
const char *decimal_scan(const char *text, char other_mark, double *x, char *mark);

INLINE bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* Eight bytes, the first in the lowest place. */
INLINE uint64_t load_bytes(const char *p)
{
    uint64_t bytes;
    memcpy(&bytes, p, sizeof bytes);
    return IS_BIG_ENDIAN ? __builtin_bswap64(bytes) : bytes;
}

/* An exponent such as e-5, or Fortran's D+01, if one follows. */
INLINE const char *scan_exponent(const char *p, long *power)
{
    if ((*p | ' ') != 'e' && (*p | ' ') != 'd')
        return p;
    const char *q = p + 1 + (p[1] == '-' || p[1] == '+');
    if (!is_digit(*q))
        return p;
    long size = 0;
    for (; is_digit(*q); q++)
        size = size < 100000 ? size * 10 + (*q - '0') : size;
    *power += p[1] == '-' ? -size : size;
    return q;
}

/* digits 10^power is converted in two steps, of which the second can fill vectors (after Lemire,
 * 2021). The first gives the leading 128 bits, too low by under 8. */
enum { LEAST_QUICK_POWER = -307, GREATEST_QUICK_POWER = 288 };

typedef struct {
    uint64_t high, low;
    int64_t zeros; /* before the digits' leading bit */
} unrounded;

INLINE bool is_quick_power(int64_t power)
{
    return (power >= LEAST_QUICK_POWER) & (power <= GREATEST_QUICK_POWER);
}

INLINE unrounded multiply_digits(uint64_t digits, int64_t power)
{
    const int zeros = __builtin_clzll(digits | 1);
    const uint128 product = multiply_high(power_of_ten((int)power), digits << zeros);
    return (unrounded){(uint64_t)(product >> 64), (uint64_t)product, zeros};
}

/* NaN if the product is too near a tie to say. */
INLINE double round_product(unrounded x, int64_t power)
{
    const uint64_t top = x.high >> 63, halves = x.high >> (9 + top), half = 0x200 + (0x200 & -top);
    const uint64_t from_tie =
        (((x.high + (x.low >> 63)) & (2 * half - 1)) ^ half) | (x.low + 8) >> 4;
    /* The significand's leading bit, and any carry out of it, add to the exponent's field. */
    const uint64_t biased = (uint64_t)(binary_exponent((int)power) + 63 - x.zeros + 1022) + top;
    const uint64_t bits = ((biased << 52) + ((halves + 1) >> 1)) & -(uint64_t)(x.high != 0);
    return (binary64){.bits = bits | -(uint64_t)(from_tie == 0)}.value;
}

#endif
