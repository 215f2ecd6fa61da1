/* Gathering the rows of calibration tables into panels and curves. */
#include <emd/curve.h>

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Once a name serves several pairs, each of its panels says which it holds. */
static int label_with_pair(emd_panel *panel, emd_error *err)
{
    if (!*panel->a)
        return 0;
    const size_t size = strlen(panel->name) + strlen(panel->a) + strlen(panel->b) + sizeof ":  vs ";
    free(panel->label);
    if (!(panel->label = allocate(size, 1, err)))
        return -1;
    snprintf(panel->label, size, "%s: %s vs %s", panel->name, panel->a, panel->b);
    return 0;
}

typedef struct {
    const char *name, *a, *b;
} panel_key;

static emd_panel *panel_for(emd_panels *all, panel_key key, emd_error *err)
{
    emd_panel *namesake = NULL;
    for (size_t i = all->count; i-- > 0;)
        if (strcmp(all->panels[i].name, key.name) == 0) {
            namesake = &all->panels[i];
            if (strcmp(namesake->a, key.a) == 0 && strcmp(namesake->b, key.b) == 0)
                return namesake;
        }
    if (all->count == EMD_MAX_PANELS) {
        emd_error_set(err, EMD_BAD_DATA, "there are more than the limit of %d panels",
                      EMD_MAX_PANELS);
        return NULL;
    }
    const bool shared = namesake != NULL;
    if ((shared && label_with_pair(namesake, err)) ||
        reserve(&all->panels, &all->capacity, all->count + 1, sizeof *all->panels, err))
        return NULL;
    emd_panel *panel = &all->panels[all->count++];
    *panel = (emd_panel){.label = copy_text(key.name, strlen(key.name), err),
                         .name = copy_text(key.name, strlen(key.name), err),
                         .a = copy_text(key.a, strlen(key.a), err),
                         .b = copy_text(key.b, strlen(key.b), err)};
    if (!panel->label || !panel->name || !panel->a || !panel->b)
        return NULL;
    return shared && label_with_pair(panel, err) ? NULL : panel;
}

static emd_curve *curve_at(emd_panel *panel, double c, emd_error *err)
{
    size_t i = 0;
    while (i < panel->count && panel->curves[i].c < c)
        i++;
    if (i < panel->count && panel->curves[i].c == c)
        return &panel->curves[i];
    if (panel->count == EMD_MAX_CURVES) {
        emd_error_set(err, EMD_BAD_DATA, "there are more than the limit of %d values of c",
                      EMD_MAX_CURVES);
        return NULL;
    }
    if (reserve(&panel->curves, &panel->capacity, panel->count + 1, sizeof *panel->curves, err))
        return NULL;
    memmove(&panel->curves[i + 1], &panel->curves[i], (panel->count++ - i) * sizeof *panel->curves);
    panel->curves[i] = (emd_curve){.c = c};
    return &panel->curves[i];
}

enum { EXPERIMENT, C, BEMD, BCONF, OPTIONAL };

static int add_row(emd_panels *all, panel_key key, const double *row, emd_trial trial,
                   emd_error *err)
{
    if (row[C] <= 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "column \"c\": %g is not above 0", row[C]);
    if (row[BEMD] < 0 || row[BEMD] > 1)
        return EMD_FAIL(err, EMD_BAD_DATA, "column \"bemd\": %g is not from 0 to 1", row[BEMD]);
    if (row[BCONF] != 0 && row[BCONF] != 1)
        return EMD_FAIL(err, EMD_BAD_DATA, "column \"bconf\": %g is not 0 or 1", row[BCONF]);
    emd_panel *panel = panel_for(all, key, err);
    emd_curve *curve = panel ? curve_at(panel, row[C], err) : NULL;
    if (!curve || reserve(&curve->trials, &curve->capacity, curve->count + 1, sizeof trial, err))
        return -1;
    curve->trials[curve->count++] = trial;
    return 0;
}

int emd_panels_read(emd_panels *panels, emd_reader *reader, const char *file, emd_error *err)
{
    static const char *const needed[OPTIONAL] = {"experiment", "c", "bemd", "bconf"};
    const bool seeded = emd_reader_has(reader, "seed"), labelled = emd_reader_has(reader, "panel");
    const bool paired = emd_reader_has(reader, "a") && emd_reader_has(reader, "b");
    const size_t pair = seeded ? OPTIONAL + 1 : OPTIONAL;
    for (size_t i = 0; i < OPTIONAL; i++)
        if (emd_reader_select_named(reader, needed[i], EMD_FINITE, err))
            return -1;
    if ((seeded && emd_reader_select_named(reader, "seed", EMD_FINITE, err)) ||
        (paired && (emd_reader_select_named(reader, "a", EMD_TEXT, err) ||
                    emd_reader_select_named(reader, "b", EMD_TEXT, err))) ||
        (labelled && emd_reader_select_named(reader, "panel", EMD_TEXT, err)))
        return -1;
    const emd_rows *rows = emd_reader_rows(reader);
    int more;
    while ((more = emd_reader_next(reader, err)) > 0)
        for (size_t i = 0; i < rows->count; i++) {
            const double *row = rows->cells + i * rows->width;
            const emd_trial trial = {row[EXPERIMENT], seeded ? row[OPTIONAL] : 0,
                                     row[BEMD],       row[BCONF] == 1,
                                     rows->lines[i],  file};
            const panel_key key = {labelled ? emd_reader_text(reader, row[rows->width - 1]) : file,
                                   paired ? emd_reader_text(reader, row[pair]) : "",
                                   paired ? emd_reader_text(reader, row[pair + 1]) : ""};
            if (add_row(panels, key, row, trial, err))
                return EMD_FAIL_IN(err, "%s:%zu", file, rows->lines[i]);
        }
    return more;
}

static void drop_curves_after(emd_panel *panel, size_t kept)
{
    for (; panel->count > kept; panel->count--) {
        free(panel->curves[panel->count - 1].trials);
        free(panel->curves[panel->count - 1].bins);
    }
}

int emd_panels_keep(emd_panels *panels, size_t count, const double *c, emd_error *err)
{
    for (emd_panel *panel = panels->panels; panel < panels->panels + panels->count; panel++) {
        size_t kept = 0;
        for (size_t i = 0; i < panel->count && kept < count; i++)
            if (panel->curves[i].c == c[kept]) {
                const emd_curve chosen = panel->curves[i];
                panel->curves[i] = panel->curves[kept];
                panel->curves[kept++] = chosen;
            }
        if (kept < count)
            return EMD_FAIL(err, EMD_BAD_DATA, "panel \"%.200s\" has no experiments at c = %g",
                            panel->label, c[kept]);
        drop_curves_after(panel, kept);
    }
    return 0;
}

void emd_panels_free(emd_panels *panels)
{
    for (size_t i = 0; i < panels->count; i++) {
        drop_curves_after(&panels->panels[i], 0);
        free(panels->panels[i].curves);
        free(panels->panels[i].label);
        free(panels->panels[i].name);
        free(panels->panels[i].a);
        free(panels->panels[i].b);
    }
    free(panels->panels);
    *panels = (emd_panels){0};
}
