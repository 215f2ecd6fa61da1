/* Candidates from tables of losses, and to and from tables of quantile functions. */
#include <emd/loss_table.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "emd/adopt.h"
#include "emd/facts_table.h"

#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Threads take a model each, unless the sets are too small to repay them, or so large that each
 * is sorted by all. */
static bool has_thread_per_model(const emd_loss_table *table)
{
    size_t losses = 0, most = 0;
    for (size_t i = 0; i < table->count; i++)
        for (size_t source = EMD_OBSERVED; source <= EMD_SYNTHETIC; source++) {
            losses += table->models[i].sets[source].count;
            most = larger(most, table->models[i].sets[source].count);
        }
    return losses >= THREADED_ITEMS && most < (size_t)4 * THREADED_ITEMS;
}

/* Add zeroed candidates for the table's models. Returns the first, or NULL. */
static emd_candidate *make_room(emd_candidates *candidates, const emd_loss_table *table,
                                emd_error *err)
{
    const size_t before = candidates->count;
    for (size_t i = 0; i < before; i++)
        for (size_t j = 0; j < table->count; j++)
            if (strcmp(candidates->items[i].name, table->models[j].name) == 0) {
                emd_error_set(err, EMD_BAD_DATA, "model \"%.100s\" is given twice",
                              table->models[j].name);
                return NULL;
            }
    if (reserve(&candidates->items, &candidates->capacity, before + table->count,
                sizeof(emd_candidate), err))
        return NULL;
    candidates->count += table->count;
    return memset(candidates->items + before, 0, table->count * sizeof(emd_candidate));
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
    const bool threaded = has_thread_per_model(table);
    emd_losses scratch = {0};
    sorting_job job = {table, file, takes, make_room(candidates, table, err),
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

/* What the `set` records say, gathered like losses: each set holds these values in order. */
enum { COUNT, MEAN, SD, TOP_SHARE, STATISTICS };
static const char *const statistic_names[STATISTICS] = {"count", "mean", "sd", "top-share"};

static int read_set_records(emd_loss_table *summaries, const emd_reader *reader, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < rows->comment_count; i++) {
        const emd_comment *record = &rows->comments[i];
        if (!emd_comment_is(record, "set") || record->field_count < 3)
            continue;
        emd_model_losses *model =
            emd_loss_table_model(summaries, emd_reader_renamed(reader, record->fields[1]), err);
        const bool synthetic = strcmp(record->fields[2], emd_source_names[EMD_SYNTHETIC]) == 0;
        double *values = model ? emd_losses_extend(&model->sets[synthetic], STATISTICS, err) : NULL;
        for (size_t k = 0; k < STATISTICS; k++) {
            const char *text = emd_comment_value(record, statistic_names[k]);
            if (!values || emd_number_parse(text ? text : "", &values[k], err)) {
                err->cause = EMD_BAD_DATA;
                return EMD_FAIL_IN(err, "%s:%zu: the record of a set", emd_reader_file(reader),
                                   record->line);
            }
        }
    }
    return 0;
}

/* Of a block of the knots in two sets, phi and q. */
static int check_knots(void *sets, size_t first, size_t count, emd_error *err)
{
    const emd_losses *phi = sets, *q = phi + 1;
    const double cells = (double)q->count - 1, slack = fmin(0.25 / cells, 1e-4);
    for (size_t i = first; i < first + count; i++) {
        if (!(fabs(phi->values[i] - (double)i / cells) <= slack))
            return EMD_FAIL(err, EMD_BAD_DATA, "phi does not rise evenly from 0 to 1");
        if (i > 0 && q->values[i] < q->values[i - 1])
            return EMD_FAIL(err, EMD_BAD_DATA, "q falls at phi = %g", phi->values[i]);
        if (fabs(q->values[i]) > 3 * EMD_MAX_LOSS)
            return EMD_FAIL(err, EMD_BAD_DATA, "q is too large at phi = %g", phi->values[i]);
    }
    return 0;
}

/* Is this every knot of some losses, the ends extending their neighbours? */
static bool has_every_knot(const emd_losses *knots)
{
    const double *q = knots->values;
    const size_t last = knots->count - 1;
    const double slack = 1e-9 * fmax(fabs(q[0]), fabs(q[last]));
    return last >= 3 && fabs(q[0] - 2 * q[1] + q[2]) <= slack &&
           fabs(q[last] - 2 * q[last - 1] + q[last - 2]) <= slack;
}

/* Uses up phi and q. A full set of them gives the losses back; a grid relies on its record. */
static int make_ppf(emd_ppf *ppf, emd_losses *phi, emd_losses *q, const emd_losses *record,
                    emd_error *err)
{
    const double *summary = record->count ? record->values : NULL;
    if (run_blocks(q->count, check_knots, (emd_losses[]){*phi, *q}, err))
        return -1;
    if (has_every_knot(q) && (!summary || summary[COUNT] + 2 == (double)q->count))
        return ppf_adopt(ppf, q, true, phi, err);
    if (!summary || summary[COUNT] < 2 || summary[COUNT] > 0x1p53 || summary[SD] < 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "a grid of quantiles needs the \"# set\" record that emd-ppf wrote for it");
    *ppf = (emd_ppf){q->count,      q->values,   (size_t)summary[COUNT],
                     summary[MEAN], summary[SD], summary[TOP_SHARE]};
    *q = (emd_losses){0};
    return 0;
}

typedef struct {
    emd_loss_table phi, q, summaries;
    emd_candidate *candidates;
    const char *file;
} knot_tables;

static int make_candidate(void *context, size_t index, emd_error *err)
{
    knot_tables *tables = context;
    emd_model_losses *q = &tables->q.models[index], *phi = &tables->phi.models[index];
    const emd_model_losses no_record = {0}, *record = &no_record;
    for (size_t i = 0; i < tables->summaries.count; i++)
        if (strcmp(tables->summaries.models[i].name, q->name) == 0)
            record = &tables->summaries.models[i];
    emd_candidate *candidate = &tables->candidates[index];
    if (check_sets(q, err) || !(candidate->name = copy_text(q->name, strlen(q->name), err)))
        return EMD_FAIL_IN(err, "%s:%zu", tables->file, q->line);
    emd_ppf *const ppfs[] = {&candidate->observed, &candidate->synthetic};
    for (size_t source = 0; source < COUNT_OF(ppfs); source++) {
        if (make_ppf(ppfs[source], &phi->sets[source], &q->sets[source], &record->sets[source],
                     err))
            return EMD_FAIL_IN(err, "%s:%zu: model \"%.100s\", %s", tables->file, q->line, q->name,
                               emd_source_names[source]);
        emd_losses_free(&phi->sets[source]);
        emd_losses_free(&q->sets[source]);
    }
    return 0;
}

static int take_knots(void *context, const emd_reader *reader, emd_error *err)
{
    knot_tables *tables = context;
    const size_t count = emd_reader_rows(reader)->count;
    if (read_set_records(&tables->summaries, reader, err) ||
        emd_loss_table_add_rows(&tables->phi, reader, 0, count, 2, err))
        return -1;
    return emd_loss_table_add_rows(&tables->q, reader, 0, count, 3, err);
}

static int read_knots(emd_reader *reader, knot_tables *tables, emd_error *err)
{
    if (emd_reader_select_named(reader, "model", EMD_NAME, err) ||
        emd_reader_select_named(reader, "source", EMD_NAME, err) ||
        emd_reader_select_named(reader, "phi", EMD_FINITE, err) ||
        emd_reader_select_named(reader, "q", EMD_FINITE, err))
        return -1;
    return emd_reader_each(reader, take_knots, tables, err);
}

int emd_candidates_read(emd_candidates *candidates, emd_reader *reader, emd_error *err)
{
    knot_tables tables = {.file = emd_reader_file(reader)};
    const size_t first = candidates->count;
    int status = -1;
    if (read_knots(reader, &tables, err))
        goto done;
    tables.candidates = make_room(candidates, &tables.q, err);
    if (!tables.candidates)
        goto done;
    if (run_tasks(tables.q.count, has_thread_per_model(&tables.q), make_candidate, &tables, err))
        goto done;
    status = scatter_read(candidates, first, reader, err);
done:
    emd_loss_table_free(&tables.phi);
    emd_loss_table_free(&tables.q);
    emd_loss_table_free(&tables.summaries);
    return status;
}

static const emd_ppf *ppf_of(const emd_candidates *candidates, size_t set)
{
    return set % 2 ? &candidates->items[set / 2].synthetic : &candidates->items[set / 2].observed;
}

int emd_candidates_write(const emd_candidates *candidates, emd_writer *writer, emd_error *err)
{
    size_t most_knots = 0;
    for (size_t set = 0; set < 2 * candidates->count; set++) {
        const emd_ppf *ppf = ppf_of(candidates, set);
        const double summary[STATISTICS] = {(double)ppf->count, ppf->mean, ppf->sd, ppf->top_share};
        emd_writer_record(writer, "set");
        emd_writer_field(writer, candidates->items[set / 2].name);
        emd_writer_field(writer, emd_source_names[set % 2]);
        for (size_t k = 0; k < STATISTICS; k++)
            emd_writer_quantity(writer, statistic_names[k], summary[k]);
        most_knots = larger(most_knots, ppf->knots);
    }
    if (scatter_write(candidates, writer, err))
        return -1;
    const size_t room = smaller(most_knots, (size_t)16 * THREADED_ITEMS);
    double *phi = allocate(room, sizeof *phi, err);
    if (!phi)
        return -1;
    emd_writer_columns(writer, 4, (const char *const[]){"model", "source", "phi", "q"});
    for (size_t set = 0; set < 2 * candidates->count; set++) {
        const emd_ppf *ppf = ppf_of(candidates, set);
        for (size_t first = 0; first < ppf->knots; first += room) {
            const size_t count = smaller(room, ppf->knots - first);
#pragma omp parallel for if (count >= THREADED_ITEMS)
            for (size_t i = 0; i < count; i++)
                phi[i] = (double)(first + i) / (double)(ppf->knots - 1);
            emd_writer_rows(writer, count,
                            (const emd_series[]){{.text = candidates->items[set / 2].name},
                                                 {.text = emd_source_names[set % 2]},
                                                 {.values = phi, .stride = 1},
                                                 {.values = ppf->q + first, .stride = 1}});
        }
    }
    free(phi);
    return emd_writer_check(writer, err);
}

void emd_candidates_free(emd_candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++)
        emd_candidate_free(&candidates->items[i]);
    free(candidates->items);
    *candidates = (emd_candidates){0};
}
