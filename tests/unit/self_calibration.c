/* Calibration from predictions, against experiments from the true process. */
#include "check.h"
#include "fresh_experiments.h"

static void assert_seldom_wrong(noise_kind kind, const double c[2])
{
    const emd_self_calibration settings = {.experiments = 384, .c_count = 2, .c = c};
    fresh_result result;
    emd_error err;
    assert_ok(try_calibration(kind, 100, 1, &settings, 200, &result, &err));
    cr_assert(result.c == c[1], "the recommended c is %g", result.c);
    cr_assert(result.calls >= 40 && 20 * result.wrong <= result.calls, "%zu of %zu calls are wrong",
              result.wrong, result.calls);
}

Test(self_calibration, the_recommended_c_is_seldom_wrong_on_white_noise)
{
    assert_seldom_wrong(WHITE, (const double[]){0x1p-14, 0x1p-3});
}
