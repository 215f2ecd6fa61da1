/* Squared distances between all pairs of models' deviations. No bit of a pair's distance depends on
 * the other models, on their order or on the threads. */
#include <emd/gap.h>

#include "core/memory.h"
#include "core/vector.h"

/* All pairs take STRETCH rows at a time, which then stay in the cache. */
enum { STRETCH = 1024, THREADED_MODELS = 48 };

VECTORISED static double squared_distance(size_t n, const double *a, const double *b)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (size_t i = 0; i < n; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

/* Are their deviations of the same rows or groups? */
static bool are_alike(const emd_candidate *a, const emd_candidate *b)
{
    return a->scatter.deviations && b->scatter.deviations &&
           a->observed.count == b->observed.count && a->scatter.groups == b->scatter.groups;
}

static double distance_in_stretch(const emd_candidate *a, const emd_candidate *b, size_t first)
{
    const size_t length = emd_deviation_count(a);
    if (!are_alike(a, b) || first >= length)
        return 0;
    return squared_distance(smaller(STRETCH, length - first), a->scatter.deviations + first,
                            b->scatter.deviations + first);
}

static double recorded_distance(const emd_scatter *a, const emd_scatter *b)
{
    if (!a->table || a->table != b->table || a->place == b->place)
        return NAN;
    return a->place > b->place ? a->distances[b->place] : b->distances[a->place];
}

double *emd_distances(size_t count, const emd_candidate *candidates, emd_error *err)
{
    double *distances = allocate(count * count, sizeof *distances, err);
    if (!distances)
        return NULL;
    size_t longest = 0;
    for (size_t a = 0; a < count; a++)
        if (candidates[a].scatter.deviations)
            longest = larger(longest, emd_deviation_count(&candidates[a]));
    for (size_t first = 0; first < longest; first += STRETCH) {
#pragma omp parallel for schedule(dynamic) if (count >= THREADED_MODELS)
        for (size_t a = 0; a < count; a++)
            for (size_t b = 0; b < a; b++)
                distances[a * count + b] +=
                    distance_in_stretch(&candidates[a], &candidates[b], first);
    }
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < a; b++) {
            double *pair = &distances[a * count + b];
            if (!are_alike(&candidates[a], &candidates[b]))
                *pair = recorded_distance(&candidates[a].scatter, &candidates[b].scatter);
            distances[b * count + a] = *pair;
        }
    return distances;
}
