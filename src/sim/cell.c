#include <emd/cell.h>

#include <stdio.h>
#include <string.h>

const char *const emd_variant_names[] = {"prinz2004", "rene2025", NULL};
const char *const emd_channel_names[] = {"Na", "CaT", "CaS", "A", "KCa", "Kd", "H", "leak", NULL};

const char *const emd_published_names[] = {"AB1", "AB2", "AB3", "AB4", "AB5", "LP1",
                                           "LP2", "LP3", "LP4", "LP5", "PY1", "PY2",
                                           "PY3", "PY4", "PY5", "PY6", NULL};

/* Prinz, Bucher and Marder (2004), in the order of emd_channel. */
static const double published[EMD_PUBLISHED_CELLS][EMD_CHANNELS] = {
    {400, 2.5, 6, 50, 10, 100, 0.01, 0},   /* AB1 */
    {100, 2.5, 6, 50, 5, 100, 0.01, 0},    /* AB2 */
    {200, 2.5, 4, 50, 5, 50, 0.01, 0},     /* AB3 */
    {200, 5, 4, 40, 5, 125, 0.01, 0},      /* AB4 */
    {300, 2.5, 2, 10, 5, 125, 0.01, 0},    /* AB5 */
    {100, 0, 8, 40, 5, 75, 0.05, 0.02},    /* LP1 */
    {100, 0, 6, 30, 5, 50, 0.05, 0.02},    /* LP2 */
    {100, 0, 10, 50, 5, 100, 0, 0.03},     /* LP3 */
    {100, 0, 4, 20, 0, 25, 0.05, 0.03},    /* LP4 */
    {100, 0, 6, 30, 0, 50, 0.03, 0.02},    /* LP5 */
    {100, 2.5, 2, 50, 0, 125, 0.05, 0.01}, /* PY1 */
    {200, 7.5, 0, 50, 0, 75, 0.05, 0},     /* PY2 */
    {200, 10, 0, 50, 0, 100, 0.03, 0},     /* PY3 */
    {400, 2.5, 2, 50, 0, 75, 0.05, 0},     /* PY4 */
    {500, 2.5, 2, 40, 0, 125, 0.01, 0.03}, /* PY5 */
    {500, 2.5, 2, 40, 0, 125, 0, 0.02},    /* PY6 */
};

int emd_cell_published(const char *name, emd_cell *cell, emd_error *err)
{
    for (size_t i = 0; i < EMD_PUBLISHED_CELLS; i++) {
        const char *own = emd_published_names[i];
        char spelling[EMD_CELL_NAME_SIZE];
        snprintf(spelling, sizeof spelling, "%.2s%s %c", own, *own == 'A' ? "/PD" : "", own[2]);
        if (strcmp(name, own) != 0 && strcmp(name, spelling) != 0)
            continue;
        *cell = (emd_cell){0};
        snprintf(cell->name, sizeof cell->name, "%s", own);
        memcpy(cell->conductances, published[i], sizeof cell->conductances);
        return 0;
    }
    return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                    "\"%s\" is not a published cell: AB1 to AB5, LP1 to LP5, or PY1 to PY6", name);
}
