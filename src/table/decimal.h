/* The common case of reading a number, inline so that a row is split and converted in one pass. */
#ifndef TABLE_DECIMAL_H
#define TABLE_DECIMAL_H

#include "core/vector.h"

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { EXACT_DIGITS = 19, EXACT_POWER = 22 };

extern const double powers_of_ten[EXACT_POWER + 1];

/* |x| for text[0, end), whose `count` digits are `digits` modulo 2^64. NaN if the text is absurdly
 * long. */
double decimal_convert(const char *text, const char *end, uint64_t digits, long count, long power);

INLINE bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

INLINE const char *scan_digits(const char *p, uint64_t *digits)
{
    for (; is_digit(*p); p++)
        *digits = *digits * 10 + (uint64_t)(*p - '0');
    return p;
}

/* The same, eight bytes at a time: adjacent digits merge into pairs, fours and then eights. */
INLINE const char *scan_padded_digits(const char *p, uint64_t *digits)
{
    static const uint32_t scale[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const uint64_t ones = 0x0101010101010101;
    unsigned count;
    do {
        uint64_t bytes;
        memcpy(&bytes, p, sizeof bytes);
        bytes = le64toh(bytes) ^ '0' * ones;
        const uint64_t others = ((bytes + 0x76 * ones) | bytes) & 0x80 * ones;
        count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
        bytes = bytes << (32 - 4 * count) << (32 - 4 * count);
        bytes = (bytes * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
        bytes = (bytes * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
        *digits = *digits * scale[count] + ((bytes * (10000ULL << 32 | 1)) >> 32);
        p += count;
    } while (count == 8 && is_digit(*p));
    return p;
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

/* Read a number whose decimal mark is '.' or `other_mark`, and say in `mark` which it had, if any.
 * Returns its end, or NULL. `padded` promises 8 readable bytes past the text. */
INLINE const char *decimal_scan(const char *text, char other_mark, bool padded, double *x,
                                char *mark)
{
    const bool negative = *text == '-';
    text += negative | (*text == '+');
    uint64_t digits = 0;
    const char *p = scan_digits(text, &digits);
    long count = p - text, power = 0;
    *mark = 0;
    if (*p == '.' || (*p == other_mark && is_digit(p[1]))) {
        *mark = *p;
        const char *fraction = p + 1;
        p = padded ? scan_padded_digits(fraction, &digits) : scan_digits(fraction, &digits);
        power = fraction - p;
        count -= power;
    }
    if (count == 0)
        return NULL;
    p = scan_exponent(p, &power);

    double size;
    if (count <= 15 && power <= 0 && power >= -EXACT_POWER) {
        /* Both operands are exact, so the quotient is correctly rounded (Clinger, 1990). */
        size = (double)(int64_t)digits / powers_of_ten[-power];
    } else if (isnan(size = decimal_convert(text, p, digits, count, power))) {
        return NULL;
    }
    static const double signs[] = {1, -1};
    *x = size * signs[negative];
    return p;
}

#endif
