/* A list of candidates, and making them from a table of losses. */
#include "emd/candidates.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <stdlib.h>
#include <string.h>

emd_candidate *candidates_find(const emd_candidates *candidates, size_t first, const char *name)
{
    for (size_t i = first; i < candidates->count; i++)
        if (strcmp(candidates->items[i].name, name) == 0)
            return &candidates->items[i];
    return NULL;
}

static int check_sets(const emd_model_losses *model, emd_error *err)
{
    for (size_t source = EMD_OBSERVED; source <= EMD_SYNTHETIC; source++)
        if (model->sets[source].count == 0)
            return EMD_FAIL(err, EMD_BAD_DATA, "model \"%.100s\" has no %s losses", model->name,
                            emd_source_names[source]);
    if (model->groups.count && model->groups.count != model->sets[EMD_OBSERVED].count)
        return EMD_FAIL(err, EMD_BAD_DATA, "model \"%.100s\": not every observed loss has a group",
                        model->name);
    return 0;
}

typedef struct {
    const emd_loss_table *table;
    const char *file;
    candidate_maker *make;
    void *data;
    emd_candidate *candidates;
} making;

static int make_one(void *context, size_t index, emd_error *err)
{
    const making *job = context;
    const emd_model_losses *model = &job->table->models[index];
    if (check_sets(model, err) || job->make(job->data, index, &job->candidates[index], err))
        return job->file ? EMD_FAIL_IN(err, "%s:%zu", job->file, model->line) : -1;
    return 0;
}

int candidates_make(emd_candidates *candidates, const emd_loss_table *table, const char *file,
                    candidate_maker *make, void *data, emd_error *err)
{
    size_t losses = 0, largest_set = 0;
    for (size_t i = 0; i < table->count; i++) {
        const emd_model_losses *m = &table->models[i];
        if (candidates_find(candidates, 0, m->name))
            return EMD_FAIL(err, EMD_BAD_DATA, "model \"%.100s\" is given twice", m->name);
        for (size_t source = EMD_OBSERVED; source <= EMD_SYNTHETIC; source++) {
            losses += m->sets[source].count;
            largest_set = larger(largest_set, m->sets[source].count);
        }
    }
    if (reserve(&candidates->items, &candidates->capacity, candidates->count + table->count,
                sizeof(emd_candidate), err))
        return -1;
    making job = {table, file, make, data, candidates->items + candidates->count};
    memset(job.candidates, 0, table->count * sizeof(emd_candidate));
    candidates->count += table->count;

    /* Threads take a model each, unless the sets are too small to repay them, or so large that
     * each is sorted by all. */
    const bool threaded = losses >= THREADED_ITEMS && largest_set < (size_t)4 * THREADED_ITEMS;
    return run_tasks(table->count, threaded, make_one, &job, err);
}

static int adopt_losses(void *table, size_t index, emd_candidate *candidate, emd_error *err)
{
    emd_model_losses *model = &((emd_loss_table *)table)->models[index];
    const double *groups = model->groups.count ? model->groups.values : NULL;
    return candidate_adopt(candidate, model->name, model->sets, &model->facts, groups, err);
}

int emd_candidates_take_losses(emd_candidates *candidates, emd_loss_table *table, const char *file,
                               emd_error *err)
{
    return candidates_make(candidates, table, file, adopt_losses, table, err);
}

void emd_candidates_free(emd_candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++)
        emd_candidate_free(&candidates->items[i]);
    free(candidates->items);
    *candidates = (emd_candidates){0};
}
