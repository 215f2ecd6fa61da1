#include "check.h"
#include "core/memory.h"
#include "table/decimal.h"

#include <emd/number.h>
#include <emd/random.h>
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
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 1, "test", "", 0);
    for (size_t i = 0; i < 300000; i++) {
        const double x = awkward_number(i, rng);
        char text[EMD_NUMBER_SIZE], expected[320];
        int digits = 15;
        do
            snprintf(expected, sizeof expected, "%.*g", digits++, x);
        while (strtod(expected, NULL) != x);
        if (emd_number_format(x, text) != strlen(expected) || strcmp(text, expected) != 0)
            cr_assert_fail("%a is written %s, not %s", x, text, expected);
    }
}

Test(number, is_read_as_the_c_library_would)
{
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, 2, "test", "", 0);
    for (size_t i = 0; i < 300000; i++) {
        const double x = awkward_number(i, rng);
        /* Halfway between two doubles is the hardest place to round. */
        const long double near_x = i % 5 ? x : ((long double)x + nextafter(x, INFINITY)) / 2;
        char text[512] = "", mark;
        const int length = snprintf(text, sizeof text - 8,
                                    i % 7 < 3   ? "%.*Le"
                                    : i % 7 < 6 ? "%.*Lg"
                                                : "%.*Lf",
                                    (int)gsl_rng_uniform_int(rng, 24), near_x);
        double plain, padded;
        if (emd_number_scan(text, &plain) != text + length ||
            decimal_scan(text, '.', true, &padded, &mark) != text + length ||
            plain != strtod(text, NULL) || padded != plain)
            cr_assert_fail("%s is misread", text);
    }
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
