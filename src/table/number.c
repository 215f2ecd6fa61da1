/* Exact conversions in 128-bit integers. Since 10^k = 5^k 2^k and 5^27 fits 64 bits, they cover
 * powers of ten up to 27 either way. The C library takes the rest. */
#include <emd/number.h>

#include "table/decimal.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 uint128;

enum { WIDE_POWER = 27 };

const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

#define FOUR_POWERS(first) (first), (first)*5, (first)*25, (first)*125
static const uint64_t powers_of_five[WIDE_POWER + 1] = {FOUR_POWERS(1ULL),
                                                        FOUR_POWERS(625ULL),
                                                        FOUR_POWERS(390625ULL),
                                                        FOUR_POWERS(244140625ULL),
                                                        FOUR_POWERS(152587890625ULL),
                                                        FOUR_POWERS(95367431640625ULL),
                                                        FOUR_POWERS(59604644775390625ULL)};

typedef union {
    double value;
    uint64_t bits;
} binary64;

static double power_of_two(long exponent)
{
    return (binary64){.bits = (uint64_t)(exponent + 1023) << 52}.value;
}

/* The thread's locale, for leave_c_locale(). */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t before)
{
    const locale_t c = uselocale(before);
    if (c != before)
        freelocale(c);
}

static double convert_slowly(const char *text, const char *end)
{
    char copy[1200];
    size_t length = 0;
    if (end - text >= (long)sizeof copy)
        return NAN;
    for (; text < end; text++)
        copy[length++] = (char)(*text == ',' ? '.' : (*text | ' ') == 'd' ? 'e' : *text);
    copy[length] = 0;
    const locale_t before = enter_c_locale();
    const double x = strtod(copy, NULL);
    leave_c_locale(before);
    return x;
}

static bool digits_fit(const char *text, const char *end)
{
    while (text < end && (*text == '0' || *text == '.' || *text == ','))
        text++;
    if (end - text <= EXACT_DIGITS)
        return true;
    int count = 0;
    for (; text < end && *text <= '9'; text++)
        count += is_digit(*text);
    return count <= EXACT_DIGITS;
}

double decimal_convert(const char *text, const char *end, uint64_t digits, long power)
{
    if (labs(power) > WIDE_POWER || !digits_fit(text, end))
        return convert_slowly(text, end);
    if (power >= 0 || digits == 0)
        return (double)((uint128)digits * powers_of_five[labs(power)]) * power_of_two(power);

    /* A quotient of 62 or 63 bits rounds as the true one does if its last bit marks a remainder. */
    const int up = __builtin_clzll(digits), down = __builtin_clzll(powers_of_five[-power]);
    const uint128 dividend = (uint128)(digits << up) << 62;
    const uint64_t divisor = powers_of_five[-power] << down;
    const uint64_t quotient = (uint64_t)(dividend / divisor);
    const bool inexact = (uint64_t)dividend != quotient * divisor;
    return (double)(int64_t)(quotient | inexact) * power_of_two(power + down - up - 62);
}

const char *emd_number_scan(const char *text, double *x)
{
    char mark;
    return decimal_scan(text, '.', false, x, &mark);
}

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

/* x 10^k = whole + fraction / 2^shift, and the next double is gap / 2^shift further. */
typedef struct {
    uint64_t whole, fraction, gap;
    int shift;
    bool halved_below; /* x is a power of two, so the double before it is half as far */
} scaled;

INLINE scaled scale(uint64_t bits, int k)
{
    const uint64_t hidden = (uint64_t)1 << 52, significand = (bits & (hidden - 1)) | hidden;
    const uint128 product = (uint128)significand * powers_of_five[k];
    const int shift = (1075 - (int)(bits >> 52) - k) & 63;
    return (scaled){(uint64_t)(product >> shift), (uint64_t)product & (((uint64_t)1 << shift) - 1),
                    powers_of_five[k], shift, significand == hidden};
}

/* The nearest multiple of `unit`, ties to even, if it reads back as x; else `otherwise`. */
INLINE uint64_t round_to(const scaled *x, uint64_t unit, uint64_t otherwise)
{
    const uint64_t multiples = x->whole / unit;
    const uint128 below = (uint128)(x->whole % unit) << x->shift | x->fraction;
    const uint128 above = ((uint128)unit << x->shift) - below;
    const bool up = below + multiples % 2 > above;
    const uint128 error = up ? above : below << x->halved_below;
    return error <= x->gap / 2 ? (multiples + up) * unit : otherwise;
}

/* The eight digits of n, one to a byte, the first in the lowest. */
INLINE uint64_t spread_digits(uint64_t n)
{
    const uint64_t fours = n / 10000 | (n % 10000) << 32;
    const uint64_t hundreds = (fours * 10486) >> 20 & 0x0000007f0000007f;
    const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (pairs * 103) >> 10 & 0x000f000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

/* Write the 17 digits of n, and return how many come before the trailing zeros. */
INLINE int write_digits(uint64_t n, char *text)
{
    const uint64_t eight = 100000000, zeros = 0x3030303030303030;
    const uint64_t middle = spread_digits(n / eight % eight), last = spread_digits(n % eight);
    const uint64_t characters[] = {htole64(middle | zeros), htole64(last | zeros)};
    text[0] = (char)('0' + n / eight / eight);
    memcpy(text + 1, &characters[0], 8);
    memcpy(text + 9, &characters[1], 8);
    return last ? 17 - __builtin_clzll(last) / 8 : middle ? 9 - __builtin_clzll(middle) / 8 : 1;
}

/* Lay out digits d.ddd times 10^power as %g does. Returns the end. */
INLINE char *lay_out(uint64_t digits, int power, char *p)
{
    if (power < 0 && power >= -4) {
        memcpy(p, "0.00000", 8);
        p += 1 - power;
        return p + write_digits(digits, p);
    }
    const int count = write_digits(digits, p + 1), before = power < 0 ? 1 : power + 1;
    for (int i = 0; i < before; i++)
        p[i] = p[i + 1];
    p[before] = '.';
    p += count > before ? count + 1 : before;
    if (power >= 0)
        return p;
    const char exponent[] = {'e', '-', (char)('0' + -power / 10), (char)('0' + -power % 10)};
    return mempcpy(p, exponent, sizeof exponent);
}

size_t emd_number_format(double x, char *text)
{
    const double size = fabs(x);
    if (x != 0 && !(size >= 0x1p-36 && size < 0x1p49))
        return format_slowly(x, text);
    *text = '-';
    char *p = text + (signbit(x) != 0);
    if (x == 0) {
        *p++ = '0';
    } else {
        const uint64_t bits = (binary64){size}.bits, limit = 100000000000000000;
        int power = (((int)(bits >> 52) - 1023) * 78913) >> 18; /* floor(log10 x), or one less */
        scaled exact = scale(bits, 16 - power);
        if (exact.whole >= limit)
            exact = scale(bits, 16 - ++power);
        const uint64_t digits = round_to(&exact, 100, round_to(&exact, 10, round_to(&exact, 1, 0)));
        p = digits < limit ? lay_out(digits, power, p) : lay_out(limit / 10, power + 1, p);
    }
    *p = 0;
    return (size_t)(p - text);
}
