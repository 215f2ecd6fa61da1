/* Each row's law becomes a list of atoms, each a loss with its probability: one for every count
 * that it may give, or else one for every point of a grid over its values. The grid is shifted from
 * row to row, so that the rows' errors cancel. All the atoms are then sorted by loss. */
#include "law/mixture.h"

#include "core/memory.h"
#include "core/sort.h"
#include "core/vector.h"
#include "law/rows.h"

#include <float.h>
#include <gsl/gsl_interp.h>
#include <stdlib.h>

enum {
    MOST_STRATA = 2048, /* more rows than this are represented by so many */
    ATOMS_PER_QUANTILE = 16,
    LEAST_ATOMS = 1 << 17,
    MOST_ATOMS = 1 << 22,
    BATCH = 256 /* atoms whose losses are found at once */
};

/* Sort n keys, each with its index written over its last bits. Those bits of the key are lost. */
static uint64_t sort_with_indices(size_t n, double *keys, double *scratch)
{
    uint64_t mask = 1;
    while (mask < n)
        mask = 2 * mask + 1;
    for (size_t i = 0; i < n; i++) {
        binary64 key = {fabs(keys[i]) <= DBL_MAX ? keys[i] : DBL_MAX};
        key.bits = (key.bits & ~mask) | i;
        keys[i] = key.value;
    }
    sort_values(n, keys, scratch);
    return mask;
}

static size_t index_of(double key, uint64_t mask)
{
    return (binary64){key}.bits & mask;
}

/* One row, and the share of the rows that it stands for. */
typedef struct {
    double predicted, scale, trials;
    double share;
} stratum;

typedef struct {
    const emd_loss *loss;
    emd_law law;
    const emd_law_rows *rows;
    const emd_censoring *censoring;
    double tail; /* the probability that is left out at each end of a row's law */
    stratum *strata;
    size_t stratum_count;
    double *losses, *masses; /* of the atoms */
    size_t atom_count;
} mixture;

/* Rows with like keys have like distributions of loss. The key is the loss at a typical value or,
 * since censoring makes the location matter, the prediction. */
static void find_keys(const mixture *mix, double *keys)
{
    const emd_law_rows *rows = mix->rows;
    const bool is_discrete = emd_law_is_discrete(&mix->law);
    for (size_t i = 0; i < rows->count; i++) {
        const double predicted = rows->predicted ? rows->predicted[i] : 0;
        keys[i] = predicted;
        if (is_discrete && mix->censoring->count == 0) /* the mode, or the mean */
            keys[i] =
                floor(rows->trials || mix->law.type->has_trials
                          ? fmin(predicted * (trials_of_row(rows, i) + 1), trials_of_row(rows, i))
                          : predicted);
    }
    emd_law_rows typical = *rows;
    typical.observed = keys;
    if (mix->censoring->count == 0)
        mix->law.type->losses(&mix->law, &typical, keys);
}

static void add_stratum(mixture *mix, size_t row, double share)
{
    const emd_law_rows *rows = mix->rows;
    const stratum next = {rows->predicted ? rows->predicted[row] : 0,
                          emd_law_has_scale(&mix->law) ? scale_of_row(rows, row) : 1,
                          trials_of_row(rows, row), share};
    if (mix->stratum_count > 0) {
        stratum *last = &mix->strata[mix->stratum_count - 1];
        if (last->predicted == next.predicted && last->scale == next.scale &&
            last->trials == next.trials) {
            last->share += share;
            return;
        }
    }
    mix->strata[mix->stratum_count++] = next;
}

/* Cut the sorted rows into runs, each represented by its middle row. The runs are shortest at the
 * ends, from which the extreme losses come. */
static int find_strata(mixture *mix, emd_error *err)
{
    const size_t n = mix->rows->count, runs = smaller(n, MOST_STRATA);
    mix->strata = allocate(runs, sizeof *mix->strata, err);
    double *keys = mix->strata ? allocate(2 * n, sizeof *keys, err) : NULL;
    if (!keys)
        return -1;
    find_keys(mix, keys);
    const uint64_t mask = sort_with_indices(n, keys, keys + n);
    for (size_t k = 1, first = 0; k <= runs; k++) {
        const double spread = (1 - cos(M_PI * (double)k / (double)runs)) / 2;
        const size_t stop = k + (size_t)round(spread * (double)(n - runs));
        add_stratum(mix, index_of(keys[(first + stop - k % 2) / 2], mask),
                    (double)(stop - first) / (double)n);
        first = stop;
    }
    free(keys);
    return 0;
}

/* Add an atom for each of n <= BATCH values of a row, with their probabilities or densities times
 * `weights`. */
static void add_atoms(mixture *mix, const stratum *row, bool are_censored, size_t n,
                      const double *values, const double *weights)
{
    double predicted[BATCH], trials[BATCH], flags[BATCH];
    for (size_t i = 0; i < n; i++) {
        predicted[i] = row->predicted;
        trials[i] = row->trials;
        flags[i] = 1;
    }
    const emd_law_rows batch = {n,
                                values,
                                predicted,
                                .scale = row->scale,
                                .trials = mix->rows->trials ? trials : NULL,
                                .censored = are_censored ? flags : NULL};
    double *losses = mix->losses + mix->atom_count, *masses = mix->masses + mix->atom_count;
    emd_censored_losses(&mix->law, &batch, losses);
    for (size_t i = 0; i < n; i++)
        masses[i] = row->share * weights[i] * exp(-losses[i]);
    if (!emd_loss_is_nats(mix->loss))
        emd_loss_of_rows(mix->loss, &batch, losses);
    mix->atom_count += n;
}

/* P(C > y). */
static double chance_of_being_seen(const emd_censoring *censoring, double y)
{
    if (censoring->count == 0 || y < censoring->times[0])
        return 1;
    return 1 - censoring->cumulative[gsl_interp_bsearch(censoring->times, y, 0, censoring->count)];
}

/* Points first + i step, for i below count, of a coordinate t in which a row's law is compact. */
typedef struct {
    enum {
        EVERY_COUNT, /* y = t */
        SOME_COUNTS, /* y = floor(e^t - 1) */
        LOGARITHMIC, /* y = e^t */
        TWO_SIDED    /* y = prediction + scale sinh t */
    } kind;
    double first, step;
    size_t count;
} grid;

static grid grid_of(const mixture *mix, const stratum *row, size_t count, double shift)
{
    const bool is_additive = mix->law.type->is_additive;
    const emd_law_rows twice = {
        2, .predicted = is_additive ? NULL : (double[]){row->predicted, row->predicted},
        .scale = is_additive ? 1 : row->scale, .trials = (double[]){row->trials, row->trials}};
    double ends[] = {mix->tail, 1 - mix->tail};
    mix->law.type->quantile(&mix->law, &twice, ends, ends);
    const double low = fmax(ends[0], -1e100), high = fmin(ends[1], is_additive ? 1e100 : 1e300);
    grid made = {.count = count};
    double last;
    if (is_additive) {
        made.kind = TWO_SIDED;
        made.first = asinh(low);
        last = asinh(high);
    } else if (!emd_law_is_discrete(&mix->law)) {
        made.kind = LOGARITHMIC;
        made.first = log(fmax(low, 1e-300));
        last = log(high);
    } else if (!(high - low < (double)count)) {
        made.kind = SOME_COUNTS;
        made.first = log(low + 1);
        last = log(high + 2);
    } else {
        return (grid){EVERY_COUNT, low, 1, (size_t)(high - low) + 1};
    }
    made.step = (last - made.first) / (double)count;
    made.first += shift * made.step;
    return made;
}

/* The value at point i, and in `width` the range of values that it stands for. */
static double grid_value(const grid *points, const stratum *row, size_t i, double *width)
{
    const double t = points->first + (double)i * points->step;
    if (points->kind == EVERY_COUNT) {
        *width = 1;
        return t;
    }
    const double power = exp(t);
    if (points->kind == TWO_SIDED) {
        *width = points->step * row->scale * (power + 1 / power) / 2;
        return row->predicted + row->scale * (power - 1 / power) / 2;
    }
    *width = points->step * power;
    return points->kind == SOME_COUNTS ? floor(power - 1) : power;
}

static void add_seen_values(mixture *mix, const stratum *row, size_t count, double shift)
{
    const grid points = grid_of(mix, row, count, shift);
    for (size_t first = 0; first < points.count; first += BATCH) {
        const size_t n = smaller(BATCH, points.count - first);
        double values[BATCH], weights[BATCH];
        for (size_t i = 0; i < n; i++) {
            values[i] = grid_value(&points, row, first + i, &weights[i]);
            weights[i] *= chance_of_being_seen(mix->censoring, values[i]);
        }
        add_atoms(mix, row, false, n, values, weights);
    }
}

/* An atom for each censoring time or, if there are more than `most`, for so many quantiles. */
static void add_censored_values(mixture *mix, const stratum *row, size_t most, double shift)
{
    const emd_censoring *censoring = mix->censoring;
    const size_t count = smaller(censoring->count, most);
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t n = smaller(BATCH, count - first);
        const double step = censoring->cumulative[censoring->count - 1] / (double)count;
        double values[BATCH], weights[BATCH];
        for (size_t i = 0, k = first; i < n; i++, k++) {
            const bool takes_all = count == censoring->count;
            values[i] = takes_all ? censoring->times[k]
                                  : emd_censoring_quantile(censoring, ((double)k + shift) * step);
            weights[i] = takes_all ? censoring->probabilities[k] : step;
        }
        add_atoms(mix, row, true, n, values, weights);
    }
}

/* `keys` has room for two values per atom. */
static int read_quantiles(mixture *mix, double *keys, size_t n, double *quantiles, emd_error *err)
{
    size_t count = 0;
    double total = 0;
    for (size_t i = 0; i < mix->atom_count; i++) {
        if (!(mix->masses[i] > 0))
            continue;
        total += mix->masses[i];
        mix->masses[count] = mix->masses[i];
        keys[count] = mix->losses[count] = mix->losses[i];
        count++;
    }
    if (!(total > 0 && total <= DBL_MAX))
        return EMD_FAIL(err, EMD_BAD_DATA, "the noise scale is too small beside the prediction");
    const uint64_t mask = sort_with_indices(count, keys, keys + count);
    double reached = 0, loss = -INFINITY;
    for (size_t i = 0, next = 0; i < n; i++) {
        const double wanted = total * (double)(i + 1) / (double)(n + 1);
        while (reached < wanted && next < count) {
            const size_t atom = index_of(keys[next++], mask);
            reached += mix->masses[atom];
            loss = fmax(loss, mix->losses[atom]);
        }
        quantiles[i] = loss;
    }
    return 0;
}

int mixture_quantiles(const emd_loss *loss, const emd_law_rows *rows,
                      const emd_censoring *censoring, size_t n, double *quantiles, emd_error *err)
{
    mixture mix = {loss, emd_loss_law(loss), rows, censoring,
                   .tail = 1e-4 / (double)larger(n, 1000)};
    int status = -1;
    if (find_strata(&mix, err))
        goto done;
    const size_t atoms = larger(LEAST_ATOMS, smaller(ATOMS_PER_QUANTILE * n, MOST_ATOMS));
    const size_t seen = atoms / larger(mix.stratum_count, 1), censored = seen / 2,
                 room = atoms + atoms / 2;
    if (!(mix.losses = allocate(4 * room, sizeof *mix.losses, err)))
        goto done;
    mix.masses = mix.losses + room;
    for (size_t k = 0; k < mix.stratum_count; k++) {
        /* Multiples of the golden ratio fill the interval most evenly. */
        const double shift = fmod(0.5 + (double)k * 0.6180339887498949, 1);
        add_seen_values(&mix, &mix.strata[k], seen, shift);
        add_censored_values(&mix, &mix.strata[k], censored, shift);
    }
    status = read_quantiles(&mix, mix.masses + room, n, quantiles, err);
done:
    free(mix.strata);
    free(mix.losses);
    return status;
}
