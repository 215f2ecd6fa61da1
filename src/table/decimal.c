/* Reading numbers in integer arithmetic. Where its small error could change the result, and for
 * subnormal numbers, the C library takes over. */
#include <emd/number.h>

#include "table/decimal.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXACT_DIGITS = 19, MOST_DIGITS = 1200 };

/* 10^k has the leading bits of 5^k. Every 27th power of five is given here, and the compiler
 * multiplies it by the 27 that fit 64 bits. */
#define TIMES(high, low, factor) ((uint128)(high) * (factor) + ((uint128)(low) * (factor) >> 64))
#define TO_THE_TOP(x) ((x) << (1 - ((x) >> 127)))
#define ONE(high, low, five) TO_THE_TOP(TIMES(high, low, (five) << __builtin_clzll(five)))
#define THREE(high, low, f) ONE(high, low, f), ONE(high, low, 5 * (f)), ONE(high, low, 25 * (f))
#define NINE(high, low, f)                                                                         \
    THREE(high, low, f), THREE(high, low, 125 * (f)), THREE(high, low, 15625 * (f))
#define FROM(high, low)                                                                            \
    NINE(high, low, 1ULL), NINE(high, low, 1953125ULL), NINE(high, low, 3814697265625ULL)

const uint128 leading_bits_of_powers[] = {
    FROM(0x8049a4ac0c5811ae, 0x205b896d777d6278), FROM(0xcf42894a5dce35ea, 0x52064cac828675b9),
    FROM(0xa76c582338ed2621, 0xaf2af2b80af6f24e), FROM(0x873e4f75e2224e68, 0x5a7744a6e804a291),
    FROM(0xda7f5bf590966848, 0xaf39a475506a899e), FROM(0xb080392cc4349dec, 0xbd8d794d96aacfb3),
    FROM(0x8e938662882af53e, 0x547eb47b7282ee9c), FROM(0xe65829b3046b0afa, 0x0cb4a5a3112a5112),
    FROM(0xba121a4650e4ddeb, 0x92f34d62616ce413), FROM(0x964e858c91ba2655, 0x3a6a07f8d510f86f),
    FROM(0xf2d56790ab41c2a2, 0xfae27299423fb9c3), FROM(0xc428d05aa4751e4c, 0xaa97e14c3c26b886),
    FROM(0x9e74d1b791e07e48, 0x775ea264cf55347d), FROM(0x8000000000000000, 0x0000000000000000),
    FROM(0xcecb8f27f4200f3a, 0x0000000000000000), FROM(0xa70c3c40a64e6c51, 0x999090b65f67d924),
    FROM(0x86f0ac99b4e8dafd, 0x69a028bb3ded71a3), FROM(0xda01ee641a708de9, 0xe80e6f4820cc9495),
    FROM(0xb01ae745b101e9e4, 0x5ec05dcff72e7f8f), FROM(0x8e41ade9fbebc27d, 0x14588f13be847307),
    FROM(0xe5d3ef282a242e81, 0x8f1668c8a86da5fa), FROM(0xb9a74a0637ce2ee1, 0x6d953e2bd7173692),
    FROM(0x95f83d0a1fb69cd9, 0x4abdaf101564f98e), FROM(0xf24a01a73cf2dccf, 0xbc633b39673c8cec),
    FROM(0xc3b8358109e84f07, 0x0a862f80ec4700c8), FROM(0x9e19db92b4e31ba9, 0x6c07a2c26a8346d1)};

/* The first `count` digits, times 10^power. Without its mark a number reads alike in any locale. */
static double convert_slowly(const char *text, long count, long power)
{
    char copy[MOST_DIGITS + 24];
    for (long i = 0; i < count; text++)
        if (is_digit(*text))
            copy[i++] = *text;
    snprintf(copy + count, 24, "e%ld", power);
    return strtod(copy, NULL);
}

static const char *scan_digits(const char *p, uint64_t *digits)
{
    for (; is_digit(*p); p++)
        *digits = *digits * 10 + (uint64_t)(*p - '0');
    return p;
}

const char *decimal_scan(const char *text, char other_mark, double *x, char *mark)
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
        p = scan_digits(fraction, &digits);
        power = fraction - p;
        count -= power;
    }
    if (count == 0 || count > MOST_DIGITS)
        return NULL;
    p = scan_exponent(p, &power);

    const bool fits =
        count <= EXACT_DIGITS || count - (long)strspn(text, "0.,") + 1 <= EXACT_DIGITS;
    double size =
        fits && is_quick_power(power) ? round_product(multiply_digits(digits, power), power) : NAN;
    if (isnan(size))
        size = convert_slowly(text, count, power);
    *x = negative ? -size : size;
    return p;
}

const char *emd_number_scan(const char *text, double *x)
{
    char mark;
    return decimal_scan(text, '.', x, &mark);
}
