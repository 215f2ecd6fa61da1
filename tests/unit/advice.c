/* The advice on c, from experiments that are added in memory. */
#include "check.h"

#include <emd/curve.h>
#include <math.h>

/* Calls for either model in turn, all right or all wrong. */
static void add_calls(emd_panels *panels, double c, int first, int stop, bool are_right)
{
    const emd_panel_key key = {.name = "p", .a = "a", .b = "b", .method = EMD_PAPER_METHOD};
    emd_error err;
    for (int i = first; i < stop; i++) {
        const bool for_a = i % 2 == 0;
        const emd_trial trial = {.experiment = i, .bemd = for_a, .bconf = for_a == are_right};
        cr_assert(emd_panels_add(panels, &key, c, trial, &err) == 0);
    }
    cr_assert(emd_panels_assess(panels, 0, &err) == 0);
}

/* In R, prop.test(0, n, conf.level = 0.9) first has an upper bound below 0.05 at n = 70. */
Test(advice, settles_once_the_calls_are_enough)
{
    emd_panels panels = {0};
    add_calls(&panels, 1, 0, 69, true);
    cr_expect(!panels.advice.is_settled && isnan(panels.advice.c));
    cr_expect(panels.advice.promising == 1 && panels.advice.needed == 70);
    add_calls(&panels, 1, 69, 70, true);
    cr_expect(panels.advice.is_settled && panels.advice.c == 1);
    emd_panels_free(&panels);
}

Test(advice, is_settled_when_only_other_values_could_help)
{
    emd_panels panels = {0};
    add_calls(&panels, 1, 0, 32, false);
    cr_expect(panels.advice.is_settled && isnan(panels.advice.c));
    cr_expect(panels.advice.needs_others && panels.advice.above == 1 && isinf(panels.advice.below));
    emd_panels_free(&panels);
}
