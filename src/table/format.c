/* Writing numbers in integer arithmetic. Where its small error could change the result, and for
 * subnormal numbers, the C library takes over. */
#include <emd/number.h>

#include "table/c_locale.h"
#include "table/power.h"

#include <endian.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t format_slowly(double x, char *text)
{
    if (!isfinite(x))
        return (size_t)(stpcpy(text, isnan(x) ? "NaN" : x < 0 ? "-Inf" : "Inf") - text);
    const locale_t before = enter_c_locale();
    int length, digits = 15;
    do
        length = snprintf(text, EMD_NUMBER_SIZE, "%.*g", digits, x);
    while (++digits <= 17 && strtod(text, NULL) != x);
    leave_c_locale(before);
    return (size_t)length;
}

/* x 10^(17 - power) has 18 digits before the point: `whole`, then `fraction`. Whatever lies within
 * `reach` of it reads back as x. The last two are in units of 2^-POINT. */
enum { POINT = 53, DOUBT = 64 };
typedef struct {
    uint64_t whole, fraction, reach;
    int power;
} scaled;

INLINE scaled scale(uint64_t bits)
{
    const int exponent = (int)(bits >> 52) - 1023;
    const int power = decimal_exponent(exponent); /* floor(log10 x), or one less */
    const uint128 ten = power_of_ten(16 - power);
    const uint128 product = multiply_high(ten, bits << 11 | (uint64_t)1 << 63);
    const int shift = 62 - exponent - binary_exponent(16 - power); /* from 5 to 10 */
    const uint64_t high = (uint64_t)(product >> 64), whole = high >> shift;
    const uint64_t fraction = (high << (64 - shift) | (uint64_t)product >> shift) >> (64 - POINT);
    const bool is_long = whole >= 100000000000000000;
    const uint64_t factor = 10 - 9 * (uint64_t)is_long;
    return (scaled){whole * factor + (fraction * factor >> POINT),
                    fraction * factor & (((uint64_t)1 << POINT) - 1),
                    ((uint64_t)(ten >> 64) >> (shift + 54 - POINT)) * factor, power + is_long};
}

/* The nearest multiple of `unit`, ties to even, in tens; or `otherwise` if it is out of reach. */
INLINE uint64_t round_to(const scaled *x, uint64_t unit, uint64_t otherwise, bool *doubtful)
{
    const uint64_t multiples = x->whole / unit;
    const uint64_t below = (x->whole - multiples * unit) << POINT | x->fraction,
                   above = (unit << POINT) - below;
    const uint64_t error = below < above ? below : above, in_reach = -(uint64_t)(error < x->reach);
    *doubtful |= error - x->reach + DOUBT < 2 * (uint64_t)DOUBT;
    return ((multiples + (below + multiples % 2 > above)) * (unit / 10) & in_reach) |
           (otherwise & ~in_reach);
}

/* The eight digits of n, one to a byte, the first in the lowest. */
INLINE uint64_t spread_digits(uint32_t n)
{
    const uint64_t fours = n / 10000 | (uint64_t)(n % 10000) << 32;
    const uint64_t hundreds = (fours * 10486) >> 20 & 0x0000007f0000007f;
    const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (pairs * 103) >> 10 & 0x000f000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

INLINE void put_digits(uint64_t digits, char *p)
{
    const uint64_t characters = htole64(digits | 0x3030303030303030);
    memcpy(p, &characters, sizeof characters);
}

/* Write the 17 digits of n, and return how many come before the trailing zeros. */
INLINE int write_digits(uint64_t n, char *p)
{
    const uint64_t eight = 100000000, upper = n / eight, first = (uint32_t)upper / eight;
    const uint64_t middle = spread_digits((uint32_t)(upper - first * eight)),
                   last = spread_digits((uint32_t)(n - upper * eight));
    *p = (char)('0' + first);
    put_digits(middle, p + 1);
    put_digits(last, p + 9);
    return last ? 17 - __builtin_clzll(last) / 8 : middle ? 9 - __builtin_clzll(middle) / 8 : 1;
}

INLINE char *write_exponent(int power, char *p)
{
    const int size = abs(power);
    *p++ = 'e';
    *p++ = power < 0 ? '-' : '+';
    *p = (char)('0' + size / 100);
    p += size >= 100;
    *p++ = (char)('0' + size / 10 % 10);
    *p++ = (char)('0' + size % 10);
    return p;
}

/* Lay out digits d.ddd times 10^power as %g does. Returns the end. */
INLINE char *lay_out(uint64_t digits, int power, char *p)
{
    if (power < 0 && power >= -4) {
        memcpy(p, "0.00000", 8);
        p += 1 - power;
        return p + write_digits(digits, p);
    }
    const bool plain = power >= 0 && power < 15;
    const int count = write_digits(digits, p + 1), before = plain ? power + 1 : 1;
    p[0] = p[1];
    for (int i = 1; i < before; i++)
        p[i] = p[i + 1];
    p[before] = '.';
    p += count > before ? count + 1 : before;
    return plain ? p : write_exponent(power, p);
}

INLINE char *write_small_integer(uint32_t n, char *p)
{
    const uint64_t digits = spread_digits(n);
    const int zeros = __builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    put_digits(digits >> 8 * zeros, p);
    return p + 8 - zeros;
}

/* Write x >= 0. Returns the end, or NULL to leave it to the C library. The clones are for their
 * shifts and bit counts. */
VECTORISED static char *write_size(double x, char *p)
{
    if (x < 1e8 && x == (double)(int32_t)x)
        return write_small_integer((uint32_t)x, p);
    if (!isnormal(x) || (x >= 9e14 && x < 1e17))
        return NULL;
    const uint64_t bits = (binary64){x}.bits, limit = 100000000000000000;
    const scaled exact = scale(bits);
    /* Below a power of two the doubles are twice as close, so only an exact text is sure. */
    bool doubtful = bits << 12 == 0 && (exact.fraction != 0 || exact.whole % 1000 != 0);
    uint64_t digits = round_to(&exact, 1000, 0, &doubtful);
    if (digits == 0)
        digits = round_to(&exact, 100, round_to(&exact, 10, 0, &doubtful), &doubtful);
    if (doubtful)
        return NULL;
    return lay_out(digits < limit ? digits : limit / 10, exact.power + (digits >= limit), p);
}

size_t emd_number_format(double x, char *text)
{
    *text = '-';
    char *end = write_size(fabs(x), text + (signbit(x) != 0));
    if (!end)
        return format_slowly(x, text);
    *end = 0;
    return (size_t)(end - text);
}
