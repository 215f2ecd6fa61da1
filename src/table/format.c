/* Writing numbers in integer arithmetic. Where its small error could change the result, and for
 * subnormal numbers, the C library takes over.
 *
 * A batch goes through four loops: multiplying, scaling, rounding and layout. None branches on
 * the digits, which no processor could predict, and the middle two fill vectors. */
#include "table/writing.h"

#include "core/memory.h"
#include "table/decimal.h"

#include <emd/number.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 64, DIGITS = 17, POINT = 20, DOUBT = 4, BILLION = 1000000000 };

typedef struct {
    /* The leading 128 bits of |x| times a power of ten, and the leading 64 of that power. */
    uint64_t high[BATCH], low[BATCH], ten[BATCH];

    /* |x| 10^(17 - power) has 18 digits before the point, nine in `upper` and nine in `lower`, and
     * then `fraction`. Whatever lies within `reach` of it reads back as x. The last two are in
     * units of 2^-POINT. */
    int32_t upper[BATCH], lower[BATCH], fraction[BATCH], reach[BATCH], power[BATCH];
    int32_t bits[BATCH]; /* the upper half of |x|, made odd unless the lower half is 0 */

    /* A text is `lead` characters of 0.000, then the digits with a point after `point` of them. */
    int32_t first[BATCH];             /* the character of the first digit */
    uint32_t others[4 * (BATCH + 1)]; /* and those of the 16 others */
    int32_t lead[BATCH], point[BATCH];
    int32_t length[BATCH];   /* without sign or exponent; 0 leaves the number to the C library */
    int32_t exponent[BATCH]; /* 0 if there is none to write */
} batch;

static size_t format_slowly(double x, char *text)
{
    if (!isfinite(x))
        return (size_t)(stpcpy(text, isnan(x) ? "NaN" : x < 0 ? "-Inf" : "Inf") - text);
    char local[EMD_NUMBER_SIZE]; /* with the locale's decimal mark */
    int digits = 15;
    do
        snprintf(local, sizeof local, "%.*g", digits, x);
    while (++digits <= DIGITS && strtod(local, NULL) != x);
    const char *mark = local + strspn(local, "0123456789e+-"),
               *rest = mark + strcspn(mark, "0123456789");
    return (size_t)snprintf(text, LONGEST_NUMBER + 1, "%.*s%s%s", (int)(mark - local), local,
                            *mark ? "." : "", rest);
}

/* test ? a : b, in a form that the compiler cannot make a branch of. */
INLINE int32_t choose(int32_t test, int32_t a, int32_t b)
{
    return b ^ ((a ^ b) & -test);
}

INLINE int exponent_of(uint64_t bits)
{
    return (int)(bits >> 52 & 0x7ff) - 1023;
}

INLINE void multiply(double x, batch *all, size_t i)
{
    const uint64_t bits = (binary64){x}.bits;
    const uint128 ten = power_of_ten(16 - decimal_exponent(exponent_of(bits)));
    const uint128 product = multiply_high(ten, bits << 11 | (uint64_t)1 << 63);
    all->ten[i] = (uint64_t)(ten >> 64);
    all->high[i] = (uint64_t)(product >> 64);
    all->low[i] = (uint64_t)product;
}

INLINE uint64_t times_ten_if(uint64_t mask, uint64_t n)
{
    return n + (9 * n & mask);
}

INLINE void scale(double x, batch *all, size_t i)
{
    enum { FINE = 52, SPARE = FINE - POINT }; /* bits of the fraction, until it is stored */
    const uint64_t bits = (binary64){x}.bits, high = all->high[i];
    const int power = decimal_exponent(exponent_of(bits)); /* floor(log10 x), or one less */
    const uint64_t shift = (uint64_t)(62 - exponent_of(bits) - binary_exponent(16 - power));
    const uint64_t is_short = -(((high >> shift) - 100000000000000000) >> 63);
    const uint64_t fraction =
        times_ten_if(is_short, (high << (64 - shift) | all->low[i] >> shift) >> (64 - FINE));
    const uint64_t whole = times_ten_if(is_short, high >> shift) + (fraction >> FINE);

    /* Vectors cannot divide: this is whole / 10^9, or one less. */
    const uint32_t upper = (uint32_t)((whole >> 29) * 2305843009 >> 32);
    const int32_t lower = (int32_t)((uint32_t)whole - upper * BILLION);
    all->upper[i] = (int32_t)upper + (lower >= BILLION);
    all->lower[i] = lower - choose(lower >= BILLION, BILLION, 0);
    /* The last bit stands for all that are dropped, so that only a true tie looks like one. */
    all->fraction[i] =
        (int32_t)(fraction >> SPARE & ((1 << POINT) - 1)) | ((uint32_t)fraction != 0);
    all->reach[i] = (int32_t)(times_ten_if(is_short, all->ten[i] >> (shift + 54 - FINE)) >> SPARE);
    all->bits[i] = (int32_t)(bits << 1 >> 33) | ((uint32_t)bits != 0);
    all->power[i] = power + 1 + (int32_t)is_short;
}

/* The multiple of `unit` nearest to `tail` plus the fraction, ties to even, in tens; or
 * `otherwise` if it is out of reach. */
INLINE int32_t round_to(int32_t unit, int32_t tail, int32_t fraction, int32_t reach,
                        int32_t otherwise, int32_t *doubts)
{
    const int32_t multiples = tail * ((1 << 20) / unit + 1) >> 20; /* tail / unit */
    const int32_t below = (tail - multiples * unit) << POINT | fraction;
    const int32_t above = (unit << POINT) - below, error = below < above ? below : above;
    *doubts |= abs(error - reach) < DOUBT;
    return choose(error < reach, (multiples + (below + (multiples & 1) > above)) * (unit / 10),
                  otherwise);
}

/* Write four digits. If one is not 0, return how many end with the last such, counting `before`. */
INLINE int32_t put_digits(int32_t n, uint32_t *characters, int32_t before, int32_t otherwise)
{
    const int32_t hundreds = n * 10486 >> 20, pairs = hundreds | (n - 100 * hundreds) << 16;
    const int32_t tens = pairs * 103 >> 10 & 0x000f000f, digits = tens | (pairs - 10 * tens) << 8;
    const uint32_t text = (uint32_t)digits | 0x30303030;
    *characters = IS_BIG_ENDIAN ? __builtin_bswap32(text) : text;
    return choose(n != 0, before + 1 + (digits > 0xff) + (digits > 0xffff) + (digits > 0xffffff),
                  otherwise);
}

/* Write the 17 digits, and return how many come before the trailing zeros. */
INLINE int32_t put_all_digits(int32_t nine, int32_t eight, batch *all, size_t i)
{
    const int32_t first = nine / 100000000, five = nine / 10000, four = eight / 10000;
    uint32_t *others = &all->others[4 * i];
    all->first[i] = '0' + first;
    int32_t count = put_digits(five - 10000 * first, &others[0], 1, 1);
    count = put_digits(nine - 10000 * five, &others[1], 5, count);
    count = put_digits(four, &others[2], 9, count);
    return put_digits(eight - 10000 * four, &others[3], 13, count);
}

/* Choose the digits and their places as %g does. From 1e15 to 1e17 the places would depend on the
 * precision. */
INLINE void round_digits(batch *all, size_t i)
{
    const int32_t fraction = all->fraction[i], reach = all->reach[i], bits = all->bits[i];
    const int32_t thousands = all->lower[i] / 1000, tail = all->lower[i] - 1000 * thousands;
    /* Below a power of two the doubles are twice as close, so only an exact text is sure. */
    int32_t doubts = ((bits & 0xfffff) == 0) & ((tail | fraction) != 0);
    doubts |= (bits >> 20 == 0) | (bits >> 20 == 0x7ff);
    int32_t ending = round_to(10, tail, fraction, reach, 0, &doubts);
    ending = round_to(100, tail, fraction, reach, ending, &doubts);
    ending = round_to(1000, tail, fraction, reach, ending, &doubts);

    const int32_t lower = 100 * thousands + ending, carries = lower == 100000000;
    const int32_t upper = all->upper[i] + carries, grows = upper == BILLION, zero = bits == 0;
    const int32_t power = choose(zero, 0, all->power[i] + grows);
    const int32_t count = put_all_digits(choose(zero, 0, choose(grows, 100000000, upper)),
                                         choose(zero | carries, 0, lower), all, i);
    doubts |= (power == 15) | (power == 16);

    const int32_t plain = choose((power >= -4) & (power < 15), power, 0);
    const int32_t lead = choose(plain < 0, 1 - plain, 0), whole = plain + 1;
    all->exponent[i] = power - plain;
    all->lead[i] = lead;
    all->point[i] = choose(plain < 0, DIGITS, whole);
    all->length[i] =
        choose(doubts & ~zero, 0, choose(count > whole, lead + count + (plain >= 0), whole));
}

INLINE char *write_exponent(int power, char *p)
{
    const unsigned size = (unsigned)abs(power);
    *p++ = 'e';
    *p++ = power < 0 ? '-' : '+';
    *p = (char)('0' + size / 100);
    p += size >= 100;
    *p++ = (char)('0' + size / 10 % 10);
    *p++ = (char)('0' + size % 10);
    return p;
}

/* Later copies overwrite what earlier ones put in the wrong place. Returns the length. */
INLINE size_t lay_out(double x, const batch *all, size_t i, char *text)
{
    if (all->length[i] == 0)
        return format_slowly(x, text);
    const char *others = (const char *)&all->others[4 * i];
    const int point = all->point[i];
    char *start = text + (signbit(x) != 0), *digits = start + all->lead[i];
    *text = '-';
    memcpy(start, "0.00000", 8);
    *digits = (char)all->first[i];
    memcpy(digits + 1, others, DIGITS - 1);
    digits[point] = '.';
    memcpy(digits + point + 1, others + point - 1, DIGITS - 1);
    char *end = start + all->length[i];
    return (size_t)((all->exponent[i] ? write_exponent(all->exponent[i], end) : end) - text);
}

VECTORISED static void format_batch(size_t n, const double *x, numeral *numerals)
{
    batch all;
    for (size_t i = 0; i < n; i++)
        multiply(x[i], &all, i);
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        scale(x[i], &all, i);
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        round_digits(&all, i);
    for (size_t i = 0; i < n; i++)
        numerals[i].length = (unsigned char)lay_out(x[i], &all, i, numerals[i].text);
}

void format_numbers(size_t n, const double *x, numeral *numerals)
{
    for (size_t first = 0; first < n; first += BATCH)
        format_batch(smaller(BATCH, n - first), x + first, numerals + first);
}

size_t emd_number_format(double x, char *text)
{
    numeral one;
    format_batch(1, &x, &one);
    memcpy(text, one.text, LONGEST_NUMBER);
    text[one.length] = 0;
    return one.length;
}
