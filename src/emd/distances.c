/* Squared distances between all pairs of models' deviations, as |a - b|^2 = a.a + b.b - 2 a.b.
 * No bit of a pair's distance depends on the other models, on their order or on the threads. */
#include <emd/gap.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/vector.h"

#include <stdlib.h>

/* A tile of 3 x 4 products stays in registers. A task takes BAND models against themselves and all
 * those before them, STRETCH rows at a time, which stay in the cache. */
enum { TILE_ROWS = 3, TILE_COLUMNS = 4, BAND = 24, STRETCH = 1024 };
_Static_assert(BAND % TILE_ROWS == 0, "no tile reaches into the next band");

VECTORISED static void multiply_tile(size_t n, const double *const *a, const double *const *b,
                                     double *sums)
{
    const double *x = a[0], *y = a[1], *z = a[2], *b0 = b[0], *b1 = b[1], *b2 = b[2], *b3 = b[3];
    double x0 = 0, x1 = 0, x2 = 0, x3 = 0, y0 = 0, y1 = 0, y2 = 0, y3 = 0;
    double z0 = 0, z1 = 0, z2 = 0, z3 = 0;
#pragma omp simd reduction(+ : x0, x1, x2, x3, y0, y1, y2, y3, z0, z1, z2, z3)
    for (size_t i = 0; i < n; i++) {
        x0 += x[i] * b0[i];
        y0 += y[i] * b0[i];
        z0 += z[i] * b0[i];
        x1 += x[i] * b1[i];
        y1 += y[i] * b1[i];
        z1 += z[i] * b1[i];
        x2 += x[i] * b2[i];
        y2 += y[i] * b2[i];
        z2 += z[i] * b2[i];
        x3 += x[i] * b3[i];
        y3 += y[i] * b3[i];
        z3 += z[i] * b3[i];
    }
    const double found[] = {x0, x1, x2, x3, y0, y1, y2, y3, z0, z1, z2, z3};
    for (size_t i = 0; i < COUNT_OF(found); i++)
        sums[i] = found[i];
}

/* The models whose deviations are of the same rows or groups. */
typedef struct {
    size_t count;
    const emd_candidate *candidates;
    double *distances; /* count x count; products at first, on and below the diagonal */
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
    multiply_tile(smaller(STRETCH, f->length - first), a, b, sums);
    for (size_t i = row; i < smaller(row + TILE_ROWS, f->member_count); i++)
        for (size_t j = column; j < smaller(column + TILE_COLUMNS, i + 1); j++)
            f->distances[f->members[i] * f->count + f->members[j]] +=
                sums[(i - row) * TILE_COLUMNS + j - column];
}

static void multiply_band(const family *f, size_t start)
{
    const size_t stop = smaller(start + BAND, f->member_count);
    for (size_t i = start; i < stop; i++)
        for (size_t j = 0; j <= i; j++)
            f->distances[f->members[i] * f->count + f->members[j]] = 0;
    for (size_t first = 0; first < f->length; first += STRETCH)
        for (size_t column = 0; column < stop; column += TILE_COLUMNS)
            for (size_t row = start; row < stop; row += TILE_ROWS)
                if (column < row + TILE_ROWS)
                    add_tile(f, row, column, first);
}

static void measure_family(const family *f)
{
    const size_t bands = (f->member_count + BAND - 1) / BAND;
#pragma omp parallel for schedule(dynamic) if (bands > 2)
    for (size_t band = 0; band < bands; band++)
        multiply_band(f, (bands - 1 - band) * BAND);
    for (size_t i = 0; i < f->member_count; i++) {
        const size_t a = f->members[i];
        for (size_t j = 0; j < i; j++) {
            const size_t b = f->members[j];
            const double squares = f->distances[a * f->count + a] + f->distances[b * f->count + b];
            double *pair = &f->distances[a * f->count + b];
            *pair = fmax(squares - 2 * *pair, 0);
        }
    }
    for (size_t i = 0; i < f->member_count; i++)
        f->distances[f->members[i] * (f->count + 1)] = 0;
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
