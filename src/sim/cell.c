#include <emd/cell.h>

#include "core/memory.h"

#include <stdio.h>
#include <string.h>

const char *const emd_variant_names[] = {"prinz2004", "rene2025", NULL};
const char *const emd_channel_names[] = {"Na", "CaT", "CaS", "A", "KCa", "Kd", "H", "leak", NULL};

/* Prinz, Bucher and Marder (2004), in the order of emd_channel. */
static const struct {
    const char *name, *spelling;
    double conductances[EMD_CHANNELS];
} published[] = {
    {"AB1", "AB/PD 1", {400, 2.5, 6, 50, 10, 100, 0.01, 0}},
    {"AB2", "AB/PD 2", {100, 2.5, 6, 50, 5, 100, 0.01, 0}},
    {"AB3", "AB/PD 3", {200, 2.5, 4, 50, 5, 50, 0.01, 0}},
    {"AB4", "AB/PD 4", {200, 5, 4, 40, 5, 125, 0.01, 0}},
    {"AB5", "AB/PD 5", {300, 2.5, 2, 10, 5, 125, 0.01, 0}},
    {"LP1", "LP 1", {100, 0, 8, 40, 5, 75, 0.05, 0.02}},
    {"LP2", "LP 2", {100, 0, 6, 30, 5, 50, 0.05, 0.02}},
    {"LP3", "LP 3", {100, 0, 10, 50, 5, 100, 0, 0.03}},
    {"LP4", "LP 4", {100, 0, 4, 20, 0, 25, 0.05, 0.03}},
    {"LP5", "LP 5", {100, 0, 6, 30, 0, 50, 0.03, 0.02}},
    {"PY1", "PY 1", {100, 2.5, 2, 50, 0, 125, 0.05, 0.01}},
    {"PY2", "PY 2", {200, 7.5, 0, 50, 0, 75, 0.05, 0}},
    {"PY3", "PY 3", {200, 10, 0, 50, 0, 100, 0.03, 0}},
    {"PY4", "PY 4", {400, 2.5, 2, 50, 0, 75, 0.05, 0}},
    {"PY5", "PY 5", {500, 2.5, 2, 40, 0, 125, 0.01, 0.03}},
    {"PY6", "PY 6", {500, 2.5, 2, 40, 0, 125, 0, 0.02}},
};

int emd_cell_published(const char *name, emd_cell *cell, emd_error *err)
{
    for (size_t i = 0; i < COUNT_OF(published); i++) {
        if (strcmp(name, published[i].name) != 0 && strcmp(name, published[i].spelling) != 0)
            continue;
        *cell = (emd_cell){0};
        snprintf(cell->name, sizeof cell->name, "%s", published[i].name);
        memcpy(cell->conductances, published[i].conductances, sizeof cell->conductances);
        return 0;
    }
    return EMD_FAIL(err, EMD_BAD_ARGUMENT,
                    "\"%s\" is not a published cell: AB1 to AB5, LP1 to LP5, or PY1 to PY6", name);
}
