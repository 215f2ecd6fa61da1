/* The steps in reading a number, for scan.c, which reads any one, and stretch.c, which reads many
 * plain ones at once. */
#ifndef TABLE_DECIMAL_H
#define TABLE_DECIMAL_H

#include "table/power.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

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
    return le64toh(bytes);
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
