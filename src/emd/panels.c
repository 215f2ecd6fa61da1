/* Gathering experiments into panels and curves. */
#include <emd/curve.h>

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

static bool has_pair(const emd_panel *panel, const char *a, const char *b)
{
    return strcmp(panel->a, a) == 0 && strcmp(panel->b, b) == 0;
}

static int relabel(emd_panel *panel, bool pairs_differ, bool methods_differ, emd_error *err)
{
    const size_t size = strlen(panel->name) + strlen(panel->a) + strlen(panel->b) +
                        EMD_METHOD_SIZE + sizeof ":  vs  ()";
    free(panel->label);
    if (!(panel->label = allocate(size, 1, err)))
        return -1;
    append_text(panel->label, size, "%s", panel->name);
    if (pairs_differ && *panel->a)
        append_text(panel->label, size, ": %s vs %s", panel->a, panel->b);
    if (methods_differ) {
        char method[EMD_METHOD_SIZE];
        emd_method_describe(&panel->method, method);
        append_text(panel->label, size, " (%s)", method);
    }
    return 0;
}

/* Panels that share a name are labelled with their pairs or methods, if those differ. */
static int label_namesakes(emd_panels *all, const emd_panel_key *key, emd_error *err)
{
    bool pairs_differ = false, methods_differ = false;
    for (const emd_panel *panel = all->panels; panel < all->panels + all->count; panel++)
        if (strcmp(panel->name, key->name) == 0) {
            pairs_differ |= !has_pair(panel, key->a, key->b);
            methods_differ |= !emd_method_equal(&panel->method, &key->method);
        }
    for (emd_panel *panel = all->panels; panel < all->panels + all->count; panel++)
        if (strcmp(panel->name, key->name) == 0 &&
            relabel(panel, pairs_differ, methods_differ, err))
            return -1;
    return 0;
}

static emd_panel *new_panel(emd_panels *all, const emd_panel_key *key, emd_error *err)
{
    if (all->count == EMD_MAX_PANELS) {
        emd_error_set(err, EMD_BAD_DATA, "there are more than the limit of %d panels",
                      EMD_MAX_PANELS);
        return NULL;
    }
    if (reserve(&all->panels, &all->capacity, all->count + 1, sizeof *all->panels, err))
        return NULL;
    emd_panel *panel = &all->panels[all->count++];
    *panel = (emd_panel){.name = copy_text(key->name, strlen(key->name), err),
                         .a = copy_text(key->a, strlen(key->a), err),
                         .b = copy_text(key->b, strlen(key->b), err),
                         .method = key->method};
    if (!panel->name || !panel->a || !panel->b || label_namesakes(all, key, err))
        return NULL;
    return panel;
}

static emd_panel *panel_for(emd_panels *all, const emd_panel_key *key, emd_error *err)
{
    for (size_t i = all->count; i-- > 0;) {
        emd_panel *panel = &all->panels[i];
        if (strcmp(panel->name, key->name) != 0 || !emd_method_equal(&panel->method, &key->method))
            continue;
        if (has_pair(panel, key->a, key->b) || (key->any_order && has_pair(panel, key->b, key->a)))
            return panel;
    }
    return new_panel(all, key, err);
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

int emd_panels_add(emd_panels *panels, const emd_panel_key *key, double c, emd_trial trial,
                   emd_error *err)
{
    if (!(c > 0))
        return EMD_FAIL(err, EMD_BAD_DATA, "column \"c\": %g is not above 0", c);
    if (!(trial.bemd >= 0 && trial.bemd <= 1))
        return EMD_FAIL(err, EMD_BAD_DATA, "column \"bemd\": %g is not from 0 to 1", trial.bemd);
    emd_panel *panel = panel_for(panels, key, err);
    emd_curve *curve = panel ? curve_at(panel, c, err) : NULL;
    if (!curve || reserve(&curve->trials, &curve->capacity, curve->count + 1, sizeof trial, err))
        return -1;
    if (!has_pair(panel, key->a, key->b)) {
        trial.bemd = 1 - trial.bemd;
        trial.bconf = !trial.bconf;
    }
    curve->trials[curve->count++] = trial;
    return 0;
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
