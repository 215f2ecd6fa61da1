/* Reading numbers in integer arithmetic. Where its small error could change the result, and for
 * subnormal numbers, the C library takes over. */
#include <emd/number.h>

#include "table/decimal.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXACT_DIGITS = 19, MOST_DIGITS = 1200 };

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
