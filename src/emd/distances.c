/* Squared distances between all pairs of models' deviations. No bit of a pair's distance depends
 * on the other models, on their order or on the threads. */
#include <emd/gap.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/vector.h"

#include <stdlib.h>

/* A tile of 2 x 4 pairs stays in registers. A task takes BAND models against all those before
 * them, STRETCH rows at a time, which stay in the cache. */
enum { TILE_ROWS = 2, TILE_COLUMNS = 4, BAND = 32, STRETCH = 512 };

VECTORISED static void measure_tile(size_t n, const double *const *a, const double *const *b,
                                    double *sums)
{
    const double *a0 = a[0], *a1 = a[1], *b0 = b[0], *b1 = b[1], *b2 = b[2], *b3 = b[3];
    double s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
#pragma omp simd reduction(+ : s0, s1, s2, s3, s4, s5, s6, s7)
    for (size_t i = 0; i < n; i++) {
        s0 += (a0[i] - b0[i]) * (a0[i] - b0[i]);
        s1 += (a0[i] - b1[i]) * (a0[i] - b1[i]);
        s2 += (a0[i] - b2[i]) * (a0[i] - b2[i]);
        s3 += (a0[i] - b3[i]) * (a0[i] - b3[i]);
        s4 += (a1[i] - b0[i]) * (a1[i] - b0[i]);
        s5 += (a1[i] - b1[i]) * (a1[i] - b1[i]);
        s6 += (a1[i] - b2[i]) * (a1[i] - b2[i]);
        s7 += (a1[i] - b3[i]) * (a1[i] - b3[i]);
    }
    const double found[] = {s0, s1, s2, s3, s4, s5, s6, s7};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        sums[i] = found[i];
}

/* The models whose deviations are of the same rows or groups. */
typedef struct {
    size_t count;
    const emd_candidate *candidates;
    double *distances; /* count x count; only those to earlier models are summed */
    size_t member_count, *members;
    size_t length; /* of their deviations */
} family;

/* A tile that overhangs the last member repeats it. */
static const double *deviations_of(const family *f, size_t member, size_t first)
{
    return f->candidates[f->members[smaller(member, f->member_count - 1)]].scatter.deviations +
           first;
}

static void add_tile(const family *f, size_t row, size_t column, size_t first)
{
    const double *a[TILE_ROWS], *b[TILE_COLUMNS];
    for (size_t i = 0; i < TILE_ROWS; i++)
        a[i] = deviations_of(f, row + i, first);
    for (size_t j = 0; j < TILE_COLUMNS; j++)
        b[j] = deviations_of(f, column + j, first);
    double sums[TILE_ROWS * TILE_COLUMNS];
    measure_tile(smaller(STRETCH, f->length - first), a, b, sums);
    for (size_t i = row; i < smaller(row + TILE_ROWS, f->member_count); i++)
        for (size_t j = column; j < smaller(column + TILE_COLUMNS, i); j++)
            f->distances[f->members[i] * f->count + f->members[j]] +=
                sums[(i - row) * TILE_COLUMNS + j - column];
}

static void measure_band(const family *f, size_t start)
{
    const size_t stop = smaller(start + BAND, f->member_count);
    for (size_t i = start; i < stop; i++)
        for (size_t j = 0; j < i; j++)
            f->distances[f->members[i] * f->count + f->members[j]] = 0;
    for (size_t first = 0; first < f->length; first += STRETCH)
        for (size_t column = 0; column + 1 < stop; column += TILE_COLUMNS)
            for (size_t row = larger(start, column); row < stop; row += TILE_ROWS)
                add_tile(f, row, column, first);
}

static void measure_family(const family *f)
{
    const size_t bands = (f->member_count + BAND - 1) / BAND;
#pragma omp parallel for schedule(dynamic) if (bands > 2)
    for (size_t band = 0; band < bands; band++)
        measure_band(f, (bands - 1 - band) * BAND);
}

static bool are_alike(const emd_candidate *a, const emd_candidate *b)
{
    return a->scatter.deviations && b->scatter.deviations &&
           a->observed.count == b->observed.count && a->scatter.groups == b->scatter.groups;
}

/* List the family of model `head`, unless an earlier model heads it. */
static void gather_family(family *f, size_t head)
{
    const emd_candidate *first = &f->candidates[head];
    f->member_count = 0;
    f->length = emd_deviation_count(first);
    for (size_t i = 0; i < f->count; i++) {
        if (!are_alike(first, &f->candidates[i]))
            continue;
        if (i < head)
            return;
        f->members[f->member_count++] = i;
    }
}

static double recorded_distance(const emd_scatter *a, const emd_scatter *b)
{
    if (!a->table || a->table != b->table || a->place == b->place)
        return NAN;
    return a->place > b->place ? a->distances[b->place] : b->distances[a->place];
}

double *emd_distances(size_t count, const emd_candidate *candidates, emd_error *err)
{
    family f = {.count = count, .candidates = candidates};
    f.members = allocate(count, sizeof *f.members, err);
    f.distances = f.members ? allocate(count * count, sizeof *f.distances, err) : NULL;
    if (!f.distances)
        goto done;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < a; b++)
            f.distances[a * count + b] =
                recorded_distance(&candidates[a].scatter, &candidates[b].scatter);
    for (size_t head = 0; head < count; head++) {
        gather_family(&f, head);
        if (f.member_count > 1)
            measure_family(&f);
    }
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < a; b++)
            f.distances[b * count + a] = f.distances[a * count + b];
done:
    free(f.members);
    return f.distances;
}
