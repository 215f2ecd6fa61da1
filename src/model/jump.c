/* The loss has no slope by the place of a jump, so every gap between the rows is tried. In a large
 * table every so many are, and then ever closer ones about the best. */
#include "model/search.h"

#include "core/memory.h"
#include "core/sort.h"

#include <stdlib.h>

/* The rows that the first pass may predict in all, and the fewest places that it tries. */
enum { FIRST_PASS_ROWS = 1 << 20, FEWEST_PLACES = 16, REFINEMENT = 4 };

/* The middle of each gap between the values at which a row changes sides, in rising order. */
static size_t list_places(const objective *f, const fit_point *point, size_t j, double *places)
{
    size_t roots = 0, count = 0;
    for (size_t i = 0; i < f->rows; i++) {
        places[roots] = hint_root(hint_at(f, point->parameters, j, i));
        roots += isfinite(places[roots]) ? 1 : 0;
    }
    sort_values(roots, places, places + f->rows);
    for (size_t i = 0; i + 1 < roots; i++)
        if (places[i] < places[i + 1])
            places[count++] = (places[i] + places[i + 1]) / 2;
    return count;
}

int place_jump(objective *f, size_t j, bool solves, bool all, fit_point *point, emd_error *err)
{
    double *places = allocate(2 * f->rows, sizeof *places, err);
    if (!places)
        return -1;
    const size_t count = list_places(f, point, j, places);
    objective_evaluate(f, point);
    const double before = point->loss;
    size_t stride = 1 + count / larger(FIRST_PASS_ROWS / f->rows, FEWEST_PLACES);
    size_t first = 0, stop = count, best = 0;
    while (best + 1 < count && places[best] < point->parameters[j])
        best++;
    for (;;) {
        for (size_t i = first; i < stop; i += stride) {
            point_copy(f->model, f->trial, point);
            f->trial->parameters[j] = places[i];
            if (solves)
                solve_linear(f, all, f->trial);
            else
                objective_evaluate(f, f->trial);
            if (f->trial->loss <= point->loss) {
                point_copy(f->model, point, f->trial);
                best = i;
            }
        }
        if (stride == 1)
            break;
        first = best - smaller(best, 2 * stride);
        stop = smaller(count, best + 2 * stride);
        stride = (stride + REFINEMENT - 1) / REFINEMENT;
    }
    free(places);
    return point->loss < before - 1e-9 * fabs(before);
}
