/* Assertions that the unit tests share. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <criterion/criterion.h>
#include <emd/error.h>
#include <math.h>
#include <string.h>

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        const double actual_ = (actual), expected_ = (expected);                                   \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                                           \
            cr_assert_fail("%s is %.17g, not %.17g", #actual, actual_, expected_);                 \
    } while (0)

/* For calls that return 0 or -1 and report to an emd_error named err. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != 0)                                                                           \
            cr_assert_fail("%s: %s", #call, err.message);                                          \
    } while (0)

#define assert_fails(call, words)                                                                  \
    do {                                                                                           \
        cr_assert((call) == -1, "%s succeeded", #call);                                            \
        cr_assert(strstr(err.message, words), "the message is: %s", err.message);                  \
    } while (0)

#endif
