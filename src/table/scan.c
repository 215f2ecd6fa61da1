/* Reading numbers in integer arithmetic. Where its small error could change the result, and for
 * subnormal numbers, the C library takes over. */
#include <emd/number.h>

#include "table/c_locale.h"
#include "table/decimal.h"

#include <stdlib.h>

enum { EXACT_DIGITS = 19 };

/* |x| for text[0, end). NaN if the text is absurdly long. */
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
    if (count == 0)
        return NULL;
    p = scan_exponent(p, &power);

    const bool fits = count <= EXACT_DIGITS || count - leading_zeros(text) <= EXACT_DIGITS;
    double size =
        fits && is_quick_power(power) ? round_product(multiply_digits(digits, power), power) : NAN;
    if (isnan(size) && isnan(size = convert_slowly(text, p)))
        return NULL;
    *x = negative ? -size : size;
    return p;
}

const char *emd_number_scan(const char *text, double *x)
{
    char mark;
    return decimal_scan(text, '.', x, &mark);
}
