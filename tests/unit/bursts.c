#include "check.h"

#include <emd/bursts.h>
#include <stdbool.h>

typedef bool firing_rule(int ms);

/* The rhythm of cell 1 from 0 to 20 s, with cell 0 as the reference. */
static emd_rhythm rhythm_of(firing_rule *fires, double pause)
{
    emd_error err;
    emd_burst_meter *meter = emd_burst_meter_open(
        &(emd_burst_settings){.cell_count = 2, .to = 20000, .pause = pause}, &err);
    for (int pass = 0; pass < 2; pass++)
        for (int ms = 0; ms < 20000; ms++)
            for (size_t cell = 0; cell < 2; cell++)
                if (cell == 0 ? ms % 1000 < 100 && ms % 10 == 0 : fires(ms))
                    (pass ? emd_burst_meter_measure : emd_burst_meter_survey)(meter, cell, ms);
    const emd_rhythm rhythm = emd_burst_meter_rhythm(meter, 1);
    emd_burst_meter_close(meter);
    return rhythm;
}

static bool late_bursts(int ms)
{
    return (ms + 100) % 1000 <= 200 && ms % 20 == 0;
}

static bool one_burst_skipped(int ms)
{
    return late_bursts(ms) && (ms + 100) / 1000 != 7;
}

static bool jittering_about_zero(int ms)
{
    const int since = (ms + 500) % 1000 - ((ms + 500) / 1000 % 2 ? 490 : 530);
    return since >= 0 && since <= 50 && since % 10 == 0;
}

static bool doublets(int ms)
{
    return (ms % 200 == 0 || ms % 200 == 60);
}

static bool once_a_cycle(int ms)
{
    return ms % 1000 == 250;
}

static bool stopping(int ms)
{
    return ms < 5000 && ms % 100 == 0;
}

/* The span opens and closes in mid-burst. */
Test(bursts, only_whole_cycles_count)
{
    const emd_rhythm rhythm = rhythm_of(late_bursts, 0);
    cr_assert(rhythm.pattern == EMD_BURSTING && rhythm.cycles == 19 && rhythm.spikes == 220);
    cr_assert(rhythm.period == 1000 && rhythm.period_sd == 0 && rhythm.rate == 11);
    cr_assert(rhythm.spikes_per_burst == 11 && rhythm.duration == 200 && rhythm.duty_cycle == 0.2);
    assert_near(rhythm.phase, 0.9, 1e-12);
}

Test(bursts, a_skipped_burst_shows_in_the_spread_only)
{
    const emd_rhythm rhythm = rhythm_of(one_burst_skipped, 0);
    cr_assert(rhythm.period == 1000 && rhythm.spikes_per_burst == 11 && rhythm.cycles == 18);
    assert_near(rhythm.period_sd, 1000 / sqrt(18), 1e-9);
}

static bool three_short_then_one_long(int ms)
{
    const bool in_short = ms >= 1000 && ms < 2500 && ms % 500 <= 100;
    return (in_short || (ms >= 2500 && ms <= 7500) || ms == 8000) && ms % 10 == 0;
}

Test(bursts, a_long_cycle_leaves_every_mean)
{
    const emd_rhythm rhythm = rhythm_of(three_short_then_one_long, 0);
    cr_assert(rhythm.cycles == 4 && rhythm.period == 500 && rhythm.spikes_per_burst == 11);
    cr_assert(rhythm.duration == 100 && rhythm.duty_cycle == 0.2);
}

static bool three_bursts_only(int ms)
{
    return ms >= 1000 && ms < 1600 && ms % 200 < 80 && ms % 10 == 0;
}

Test(bursts, the_rate_covers_the_whole_span)
{
    const emd_rhythm rhythm = rhythm_of(three_bursts_only, 0);
    cr_assert(rhythm.spikes == 24 && rhythm.period == 200 && rhythm.rate == 1.2);
}

Test(bursts, phases_wrap_around)
{
    const double phase = rhythm_of(jittering_about_zero, 0).phase;
    assert_near(phase, 0.01, 0.021);
}

Test(bursts, steady_firing_is_tonic)
{
    const emd_rhythm fast = rhythm_of(doublets, 0), locked = rhythm_of(once_a_cycle, 0);
    cr_assert(fast.pattern == EMD_TONIC && isnan(fast.phase));
    assert_near(fast.rate, 10, 0.05);
    cr_assert(locked.pattern == EMD_TONIC && locked.period == 1000);
    assert_near(locked.phase, 0.25, 1e-12);
}

Test(bursts, a_given_pause_decides)
{
    const emd_rhythm rhythm = rhythm_of(doublets, 140);
    cr_assert(rhythm.pattern == EMD_BURSTING && rhythm.spikes_per_burst == 2);
    cr_assert(rhythm_of(doublets, 141).pattern == EMD_TONIC);
}

Test(bursts, firing_that_stops_is_transient)
{
    const emd_rhythm rhythm = rhythm_of(stopping, 0);
    cr_assert(rhythm.pattern == EMD_TRANSIENT && isnan(rhythm.period) && rhythm.rate == 2.5);
}

/* Ten cycles of 1500 ms, in which each cell fires every 10 ms between two times. */
static emd_rhythm_class class_of(const char *const *names, const int times[3][2])
{
    emd_error err;
    emd_burst_meter *meter = emd_burst_meter_open(
        &(emd_burst_settings){.cell_count = 3, .from = -500, .to = 15000, .names = names}, &err);
    for (int pass = 0; pass < 2; pass++)
        for (int ms = 0; ms < 15000; ms += 10)
            for (size_t cell = 0; cell < 3; cell++)
                if (ms >= times[cell][0] &&
                    (ms - times[cell][0]) % 1500 <= times[cell][1] - times[cell][0])
                    (pass ? emd_burst_meter_measure : emd_burst_meter_survey)(meter, cell, ms);
    const emd_rhythm_class found = emd_burst_meter_rhythm(meter, 0).circuit_class;
    emd_burst_meter_close(meter);
    return found;
}

/* The first times are the lobster's means, in which PY's burst outlasts the cycle. */
Test(bursts, three_cells_are_classified)
{
    const int lobster[3][2] = {{0, 580}, {800, 1200}, {1140, 1670}};
    const int brief_lp[3][2] = {{0, 580}, {800, 900}, {1140, 1670}};
    const int early_lp[3][2] = {{0, 580}, {500, 1200}, {1140, 1670}};
    const int late_lp[3][2] = {{0, 580}, {800, 1700}, {1140, 1670}};
    const int silent_py[3][2] = {{0, 580}, {800, 1200}, {99000, 99000}};
    const int single_spikes[3][2] = {{0, 0}, {800, 800}, {1140, 1140}};
    cr_assert(class_of(NULL, lobster) == EMD_PYLORIC_RHYTHM);
    cr_assert(class_of(NULL, brief_lp) == EMD_PYLORIC_LIKE);
    cr_assert(class_of(NULL, early_lp) == EMD_TRIPHASIC);
    cr_assert(class_of(NULL, late_lp) == EMD_TRIPHASIC);
    cr_assert(class_of(NULL, silent_py) == EMD_NOT_TRIPHASIC);
    cr_assert(class_of(NULL, single_spikes) == EMD_NOT_TRIPHASIC);
    cr_assert(class_of((const char *[]){"PD", "PY", "LP"}, lobster) == EMD_TRIPHASIC);
}
