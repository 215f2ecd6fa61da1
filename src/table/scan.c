/* Reading numbers in integer arithmetic. Where its small error could change the result, and for
 * subnormal numbers, the C library takes over. */
#include <emd/number.h>

#include "table/c_locale.h"
#include "table/decimal.h"
#include "table/power.h"

#include <stdlib.h>

const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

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

static long leading_zeros(const char *text)
{
    long count = 0;
    for (bool marked = false; *text == '0' || (!marked && (marked = *text == '.' || *text == ','));
         text++)
        count += *text == '0';
    return count;
}

/* The product's leading 64 bits are too low by under 4, so the 11 that are rounded away settle
 * the direction unless they are about one half (after Lemire, 2021). */
double decimal_convert(const char *text, const char *end, uint64_t digits, long count, long power)
{
    if (power < -307 || power > 288 ||
        (count > EXACT_DIGITS && count - leading_zeros(text) > EXACT_DIGITS))
        return convert_slowly(text, end);
    if (digits == 0)
        return 0;
    const int zeros = __builtin_clzll(digits);
    const uint64_t high =
        (uint64_t)((uint128)(uint64_t)(power_of_ten((int)power) >> 64) * (digits << zeros) >> 64);
    const int top = (int)(high >> 63);
    const uint64_t leading = high << (1 - top);
    if (((leading + 4) & 0x7ff) - 0x400 <= 4)
        return convert_slowly(text, end);

    /* The significand's leading bit, and any carry out of it, add to the exponent's field. */
    const int field = binary_exponent((int)power) + 63 - zeros + top + 1022;
    return (binary64){.bits = ((uint64_t)field << 52) + (((leading >> 10) + 1) >> 1)}.value;
}

const char *emd_number_scan(const char *text, double *x)
{
    char mark;
    return decimal_scan(text, '.', false, x, &mark);
}
