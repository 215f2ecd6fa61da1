/* The criteria are those of Prinz, Bucher and Marder (2004). */
#include "sim/triphasic.h"

#include "core/memory.h"

#include <math.h>
#include <strings.h>

const char *const emd_rhythm_class_names[] = {"NaN",          "other",   "triphasic",
                                              "pyloric-like", "pyloric", NULL};

/* The shares of all cycles that must be triphasic, and of those that must be in pyloric order. */
static const double triphasic_share = 0.9, ordered_share = 0.7;

static bool has_role(const char *name, size_t role)
{
    static const char *const prefixes[ROLES] = {"AB", "LP", "PY"};
    return strncasecmp(name, prefixes[role], 2) == 0 ||
           (role == ROLE_AB && strncasecmp(name, "PD", 2) == 0);
}

void triphasic_start(triphasic_meter *meter, size_t count, const char *const *names)
{
    *meter = (triphasic_meter){.has_cells = names != NULL};
    for (size_t role = 0; names && meter->has_cells && role < ROLES; role++) {
        size_t cell = 0;
        while (cell < count && !has_role(names[cell], role))
            cell++;
        meter->cells[role] = cell;
        meter->has_cells = cell < count;
    }
    if (!meter->has_cells && count == ROLES)
        *meter = (triphasic_meter){.has_cells = true, .cells = {0, 1, 2}};
}

static void tally_cycle(trio_tally *tally, const trio_cycle *cycle)
{
    const double *start = cycle->start, *end = cycle->end;
    tally->cycles++;
    if (cycle->bursts[ROLE_LP] != 1 || cycle->bursts[ROLE_PY] != 1)
        return;
    tally->triphasic++;
    if (end[ROLE_AB] < start[ROLE_LP] && start[ROLE_LP] < start[ROLE_PY] &&
        end[ROLE_LP] < end[ROLE_PY])
        tally->ordered++;
    tally->sum.period += cycle->period;
    for (size_t role = 0; role < ROLES; role++) {
        tally->sum.start[role] += start[role] - start[ROLE_AB];
        tally->sum.end[role] += end[role] - start[ROLE_AB];
    }
}

static void begin_cycle(triphasic_meter *meter, double time)
{
    trio_cycle *ended = &meter->recent[meter->cycle % 2];
    ended->period = time - ended->start[ROLE_AB];
    trio_cycle *oldest = &meter->recent[++meter->cycle % 2];
    if (meter->cycle > 2)
        tally_cycle(&meter->tally, oldest);
    *oldest = (trio_cycle){0};
}

void triphasic_add_spike(triphasic_meter *meter, size_t cell, double time, bool starts_burst)
{
    size_t role = 0;
    while (role < ROLES && meter->cells[role] != cell)
        role++;
    if (!meter->has_cells || role == ROLES)
        return;
    if (starts_burst) {
        if (role == ROLE_AB)
            begin_cycle(meter, time);
        meter->cycle_of_burst[role] = meter->cycle;
        meter->recent[meter->cycle % 2].bursts[role]++;
        meter->recent[meter->cycle % 2].start[role] = time;
    }
    if (meter->cycle_of_burst[role] + 2 > meter->cycle)
        meter->recent[meter->cycle_of_burst[role] % 2].end[role] = time;
}

/* Are all fifteen features within two standard deviations of their means in lobsters? */
static bool is_in_lobster_range(const trio_tally *tally)
{
    const double n = (double)tally->triphasic, period = tally->sum.period / n;
    double start[ROLES], duration[ROLES];
    for (size_t role = 0; role < ROLES; role++) {
        start[role] = tally->sum.start[role] / n;
        duration[role] = tally->sum.end[role] / n - start[role];
    }
    const double gap_to_lp = start[ROLE_LP] - duration[ROLE_AB];
    const double gap_to_py = start[ROLE_PY] - start[ROLE_LP] - duration[ROLE_LP];
    const struct {
        double value, mean, sd;
    } features[] = {{period, 1509, 279},
                    {duration[ROLE_AB], 582, 133},
                    {duration[ROLE_LP], 399, 113},
                    {duration[ROLE_PY], 530, 150},
                    {gap_to_lp, 221, 109},
                    {gap_to_py, -61, 60},
                    {start[ROLE_LP], 803, 169},
                    {start[ROLE_PY], 1141, 216},
                    {duration[ROLE_AB] / period, 0.385, 0.040},
                    {duration[ROLE_LP] / period, 0.264, 0.059},
                    {duration[ROLE_PY] / period, 0.348, 0.054},
                    {gap_to_lp / period, 0.148, 0.065},
                    {gap_to_py / period, -0.040, 0.034},
                    {start[ROLE_LP] / period, 0.533, 0.054},
                    {start[ROLE_PY] / period, 0.758, 0.060}};
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (fabs(features[i].value - features[i].mean) > 2 * features[i].sd)
            return false;
    return true;
}

emd_rhythm_class triphasic_class(const triphasic_meter *meter)
{
    if (!meter->has_cells)
        return EMD_UNCLASSIFIED;
    trio_tally tally = meter->tally;
    if (meter->cycle > 1)
        tally_cycle(&tally, &meter->recent[(meter->cycle - 1) % 2]);
    /* One stray cycle is let pass however few were seen. */
    if (tally.triphasic < 2 || (tally.triphasic + 1 < tally.cycles &&
                                (double)tally.triphasic / (double)tally.cycles < triphasic_share))
        return EMD_NOT_TRIPHASIC;
    /* Tonic cells that fire in turn have no bursts. */
    for (size_t role = 0; role < ROLES; role++)
        if (tally.sum.end[role] == tally.sum.start[role])
            return EMD_NOT_TRIPHASIC;
    if ((double)tally.ordered / (double)tally.triphasic < ordered_share)
        return EMD_TRIPHASIC;
    return is_in_lobster_range(&tally) ? EMD_PYLORIC_RHYTHM : EMD_PYLORIC_LIKE;
}
