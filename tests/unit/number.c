#include "check.h"
#include "core/memory.h"
#include "table/stretch.h"
#include "table/writing.h"

#include <emd/number.h>
#include <emd/random.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

/* Random bits, ordinary magnitudes, short decimals, powers and their neighbours, and ties. */
static double awkward_number(size_t i, const gsl_rng *rng)
{
    const double u = gsl_rng_uniform(rng);
    const int power = (int)gsl_rng_uniform_int(rng, 34) - 15;
    switch (i % 6) {
    case 0:
        return ldexp(u - 0.5, (int)gsl_rng_uniform_int(rng, 2090) - 1066);
    case 1:
        return (u - 0.5) * pow(10, power);
    case 2:
        return rint(u * 1e6) / pow(10, abs(power));
    case 3:
        return nextafter(pow(10, power), u < 0.3 ? 0 : u < 0.6 ? INFINITY : pow(10, power));
    case 4:
        return ldexp(1, (int)(u * 100) - 45);
    default:
        return ldexp(rint(u * 0x1p30), -abs(power));
    }
}

Test(number, is_written_as_the_c_library_would)
{
    enum { MANY = 150 };
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", 0);
    for (size_t batch = 0; batch < 2000; batch++) {
        double x[MANY] = {0, -0.0, 1e15, 999999999999999.9, 1e17, 1e23, 5e-324, DBL_MIN, DBL_MAX};
        numeral numerals[MANY];
        for (size_t i = 9; i < MANY; i++)
            x[i] = awkward_number(i, rng);
        format_numbers(MANY, x, numerals);
        for (size_t i = 0; i < MANY; i++) {
            char text[EMD_NUMBER_SIZE], expected[320];
            int digits = 15;
            do
                snprintf(expected, sizeof expected, "%.*g", digits++, x[i]);
            while (strtod(expected, NULL) != x[i]);
            const size_t length = strlen(expected);
            if (emd_number_format(x[i], text) != length || strcmp(text, expected) != 0 ||
                numerals[i].length != length || memcmp(numerals[i].text, text, length) != 0)
                cr_assert_fail("%a is not written %s", x[i], expected);
        }
    }
}

static int write_awkwardly(size_t i, size_t style, int digits, const gsl_rng *rng, char *text)
{
    const double x = awkward_number(i, rng);
    /* Halfway between two doubles is the hardest place to round. */
    const long double near_x = i % 5 ? x : ((long double)x + nextafter(x, INFINITY)) / 2;
    return sprintf(text,
                   style % 7 < 3   ? "%.*Le"
                   : style % 7 < 6 ? "%.*Lg"
                                   : "%.*Lf",
                   digits, near_x);
}

static bool is_same(double x, double y)
{
    return x == y && signbit(x) == signbit(y);
}

Test(number, is_read_as_the_c_library_would)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 2, "test", "", 0);
    for (size_t i = 0; i < 300000; i++) {
        char text[512];
        const int length = write_awkwardly(i, i, (int)gsl_rng_uniform_int(rng, 24), rng, text);
        double x;
        if (emd_number_scan(text, &x) != text + length || !is_same(x, strtod(text, NULL)))
            cr_assert_fail("%s is misread", text);
    }
}

/* A stretch chooses its method by the longest and the largest of its numbers, so each line has one
 * style. Every third line has wrong characters in it. */
Test(number, many_at_once_are_read_as_the_c_library_would_or_left_alone)
{
    enum { MANY = 300 };
    static char padded[STRETCH_PADDING + MANY * 400];
    static stretch words;
    char *const line = padded + STRETCH_PADDING;
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 3, "test", "", 0);
    size_t short_numbers = 0, taken = 0;
    for (size_t style = 0; style < 1200; style++) {
        char *end = line;
        for (size_t i = 0; i < MANY; i++) {
            const size_t length =
                (size_t)write_awkwardly(style % 2 ? i : 2, style, (int)(style % 23), rng, end);
            if (style % 3 == 0)
                end[gsl_rng_uniform_int(rng, length)] = ".-+e/:,E0\xb0"[i % 10];
            end = stpcpy(end + length, i + 1 < MANY ? ";" : "\n");
        }
        stretch_reset(&words, line, end, ';', '.');
        for (const char *p = line; p < end; p += strcspn(p, ";\n") + 1) {
            char *expected_end;
            const double expected = strtod(p, &expected_end);
            const char *after = p;
            double x;
            const bool is_short =
                style % 3 != 0 && expected_end - p < 17 && fabs(log10(fabs(expected))) < 15;
            short_numbers += is_short;
            if (!stretch_take(&words, &after, 1, &x))
                continue;
            taken += is_short;
            if (after != expected_end || !strchr(";\n", *after) || !is_same(x, expected))
                cr_assert_fail("%.*s is misread", (int)strcspn(p, ";\n"), p);
        }
    }
    cr_assert_gt(short_numbers, 50000);
    cr_assert_eq(taken, short_numbers);
}

Test(number, settings_may_be_powers)
{
    emd_error err;
    double x;
    assert_ok(emd_number_parse("2^-6", &x, &err));
    assert_near(x, 0.015625, 0);
    assert_ok(emd_number_parse("-2^2", &x, &err));
    assert_near(x, -4, 0);
    assert_ok(emd_number_parse("e^-15", &x, &err));
    assert_near(x, 3.059023205018258e-07, 1e-22);
    const char *const bad[] = {"", "1,5", "1.2.3", "2^", "inf", "nan", "1e999", "0x10", "2^2^2"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_fails(emd_number_parse(bad[i], &x, &err), "not a finite number");
}

Test(number, distributions_read_back_as_written)
{
    emd_error err;
    emd_distribution d;
    char text[EMD_DISTRIBUTION_SIZE];
    assert_ok(emd_distribution_parse(" loguniform( 2^-2 , 1e3 )", &d, &err));
    emd_distribution_format(&d, text);
    cr_assert_str_eq(text, "loguniform(0.25,1000)");
    assert_fails(emd_distribution_parse("uniform(2,1)", &d, &err), "below the second");
    assert_fails(emd_distribution_parse("loguniform(0,1)", &d, &err), "above 0");
    assert_fails(emd_distribution_parse("normal(0,0)", &d, &err), "standard deviation");
    assert_fails(emd_distribution_parse("normal(0,1)x", &d, &err), "is not uniform(a,b)");
}
