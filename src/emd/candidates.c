/* A list of candidates, and making them from a table of losses. */
#include "emd/candidates.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "emd/adopt.h"

#include <stdlib.h>
#include <string.h>

bool has_thread_per_model(size_t losses, size_t largest_set)
{
    return losses >= THREADED_ITEMS && largest_set < (size_t)4 * THREADED_ITEMS;
}

int check_new_candidate(const emd_candidates *candidates, const char *name, emd_error *err)
{
    for (size_t i = 0; i < candidates->count; i++)
        if (strcmp(candidates->items[i].name, name) == 0)
            return EMD_FAIL(err, EMD_BAD_DATA, "model \"%.100s\" is given twice", name);
    return 0;
}

emd_candidate *candidates_extend(emd_candidates *candidates, size_t count, emd_error *err)
{
    const size_t before = candidates->count;
    if (reserve(&candidates->items, &candidates->capacity, before + count, sizeof(emd_candidate),
                err))
        return NULL;
    candidates->count += count;
    return memset(candidates->items + before, 0, count * sizeof(emd_candidate));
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
    bool takes; /* the losses are used up */
    emd_candidate *candidates;
    emd_losses *shared_scratch; /* if the models are sorted in turn */
} sorting_job;

static int sort_sets(const sorting_job *job, size_t index, emd_error *err)
{
    emd_model_losses *model = &job->table->models[index];
    emd_candidate *candidate = &job->candidates[index];
    emd_losses *sets = model->sets, own = {0};
    const double *groups = model->groups.count ? model->groups.values : NULL;
    if (!job->takes)
        return emd_candidate_from_facts(candidate, model->name, sets[EMD_OBSERVED].count,
                                        sets[EMD_OBSERVED].values, sets[EMD_SYNTHETIC].count,
                                        sets[EMD_SYNTHETIC].values, &model->facts, groups, err);
    const int status = candidate_adopt(candidate, model->name, sets, false, &model->facts, groups,
                                       job->shared_scratch ? job->shared_scratch : &own, err);
    emd_losses_free(&own);
    return status;
}

static int sort_model(void *context, size_t index, emd_error *err)
{
    const sorting_job *job = context;
    const emd_model_losses *model = &job->table->models[index];
    if (check_sets(model, err) == 0 && sort_sets(job, index, err) == 0)
        return 0;
    return job->file ? EMD_FAIL_IN(err, "%s:%zu", job->file, model->line) : -1;
}

static int sort_models(emd_candidates *candidates, const emd_loss_table *table, const char *file,
                       bool takes, emd_error *err)
{
    size_t losses = 0, largest_set = 0;
    for (size_t i = 0; i < table->count; i++) {
        const emd_model_losses *m = &table->models[i];
        if (check_new_candidate(candidates, m->name, err))
            return -1;
        const size_t observed = m->sets[EMD_OBSERVED].count,
                     synthetic = m->sets[EMD_SYNTHETIC].count;
        losses += observed + synthetic;
        largest_set = larger(largest_set, larger(observed, synthetic));
    }
    const bool threaded = has_thread_per_model(losses, largest_set);
    emd_losses scratch = {0};
    sorting_job job = {table, file, takes, candidates_extend(candidates, table->count, err),
                       threaded ? NULL : &scratch};
    const int status =
        job.candidates ? run_tasks(table->count, threaded, sort_model, &job, err) : -1;
    emd_losses_free(&scratch);
    return status;
}

int emd_candidates_add_losses(emd_candidates *candidates, const emd_loss_table *table,
                              const char *file, emd_error *err)
{
    return sort_models(candidates, table, file, false, err);
}

int emd_candidates_take_losses(emd_candidates *candidates, emd_loss_table *table, const char *file,
                               emd_error *err)
{
    return sort_models(candidates, table, file, true, err);
}

void emd_candidates_free(emd_candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++)
        emd_candidate_free(&candidates->items[i]);
    free(candidates->items);
    *candidates = (emd_candidates){0};
}
