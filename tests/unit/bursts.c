#include "check.h"

#include <emd/bursts.h>
#include <stdbool.h>

typedef bool firing_rule(int ms);

/* The rhythm of cell 1 from 0 to 20 s, with cell 0 as the reference. */
static emd_rhythm rhythm_of(firing_rule *fires, double pause)
{
    emd_error err;
    emd_burst_meter *meter =
        emd_burst_meter_open(&(emd_burst_settings){2, 0, 0, 20000, pause}, &err);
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
