/* Candidates from tables of losses, and to and from tables of quantile functions. */
#include <emd/loss_table.h>

#include "core/memory.h"
#include "core/parallel.h"

#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_large(const emd_loss_table *table)
{
    size_t losses = 0;
    for (size_t i = 0; i < table->count; i++)
        losses +=
            table->models[i].sets[EMD_OBSERVED].count + table->models[i].sets[EMD_SYNTHETIC].count;
    return losses >= THREADED_ITEMS;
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
    return 0;
}

typedef struct {
    const emd_loss_table *table;
    emd_candidate *candidates;
    const char *file;
} sorting_job;

static int sort_model(void *context, size_t index, emd_error *err)
{
    const sorting_job *job = context;
    const emd_model_losses *model = &job->table->models[index];
    const emd_losses *observed = &model->sets[EMD_OBSERVED],
                     *synthetic = &model->sets[EMD_SYNTHETIC];
    if (check_sets(model, err) == 0 &&
        emd_candidate_from_losses(&job->candidates[index], model->name, observed->count,
                                  observed->values, synthetic->count, synthetic->values, err) == 0)
        return 0;
    return job->file ? EMD_FAIL_IN(err, "%s:%zu", job->file, model->line) : -1;
}

int emd_candidates_add_losses(emd_candidates *candidates, const emd_loss_table *table,
                              const char *file, emd_error *err)
{
    sorting_job job = {table, make_room(candidates, table, err), file};
    return job.candidates ? run_tasks(table->count, is_large(table), sort_model, &job, err) : -1;
}

/* What the `set` records say, gathered like losses: each set holds these values in order. */
enum { COUNT, MEAN, SD, TOP_SHARE, FACTS };
static const char *const fact_names[FACTS] = {"count", "mean", "sd", "top-share"};

static int read_set_records(emd_loss_table *facts, const emd_reader *reader, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < rows->comment_count; i++) {
        const emd_comment *record = &rows->comments[i];
        if (!emd_comment_is(record, "set") || record->field_count < 3)
            continue;
        emd_model_losses *model =
            emd_loss_table_model(facts, emd_reader_renamed(reader, record->fields[1]), err);
        const bool synthetic = strcmp(record->fields[2], emd_source_names[EMD_SYNTHETIC]) == 0;
        double *values = model ? emd_losses_extend(&model->sets[synthetic], FACTS, err) : NULL;
        for (size_t fact = 0; fact < FACTS; fact++) {
            const char *text = emd_comment_value(record, fact_names[fact]);
            if (!values || emd_number_parse(text ? text : "", &values[fact], err)) {
                err->cause = EMD_BAD_DATA;
                return EMD_FAIL_IN(err, "%s:%zu: the record of a set", emd_reader_file(reader),
                                   record->line);
            }
        }
    }
    return 0;
}

static int check_knots(const emd_losses *phi, const emd_losses *q, emd_error *err)
{
    const double cells = (double)q->count - 1;
    for (size_t i = 0; i < q->count; i++) {
        if (!(fabs(phi->values[i] - (double)i / cells) <= fmin(0.25 / cells, 1e-4)))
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

/* Takes over the knots. A full set of them gives the losses back; a grid relies on its record. */
static int make_ppf(emd_ppf *ppf, const emd_losses *phi, emd_losses *q, const emd_losses *record,
                    emd_error *err)
{
    const double *facts = record->count ? record->values : NULL;
    if (check_knots(phi, q, err))
        return -1;
    if (has_every_knot(q) && (!facts || facts[COUNT] + 2 == (double)q->count))
        return emd_ppf_from_losses(ppf, q->count - 2, q->values + 1, err);
    if (!facts || facts[COUNT] < 2 || facts[COUNT] > 0x1p53 || facts[SD] < 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "a grid of quantiles needs the \"# set\" record that emd-ppf wrote for it");
    *ppf = (emd_ppf){q->count,    q->values, (size_t)facts[COUNT],
                     facts[MEAN], facts[SD], facts[TOP_SHARE]};
    *q = (emd_losses){0};
    return 0;
}

typedef struct {
    emd_loss_table phi, q, facts;
    emd_candidate *candidates;
    const char *file;
} knot_tables;

static int make_candidate(void *context, size_t index, emd_error *err)
{
    knot_tables *tables = context;
    emd_model_losses *q = &tables->q.models[index], *phi = &tables->phi.models[index];
    const emd_model_losses no_record = {0}, *record = &no_record;
    for (size_t i = 0; i < tables->facts.count; i++)
        if (strcmp(tables->facts.models[i].name, q->name) == 0)
            record = &tables->facts.models[i];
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

static int read_knots(emd_reader *reader, emd_loss_table *phi, emd_loss_table *q,
                      emd_loss_table *facts, emd_error *err)
{
    if (emd_reader_select_named(reader, "model", EMD_NAME, err) ||
        emd_reader_select_named(reader, "source", EMD_NAME, err) ||
        emd_reader_select_named(reader, "phi", EMD_FINITE, err) ||
        emd_reader_select_named(reader, "q", EMD_FINITE, err))
        return -1;
    int more;
    while ((more = emd_reader_next(reader, err)) > 0) {
        const size_t count = emd_reader_rows(reader)->count;
        if (read_set_records(facts, reader, err) ||
            emd_loss_table_add_rows(phi, reader, 0, count, 2, err) ||
            emd_loss_table_add_rows(q, reader, 0, count, 3, err))
            return -1;
    }
    return more;
}

int emd_candidates_read(emd_candidates *candidates, emd_reader *reader, emd_error *err)
{
    knot_tables tables = {.file = emd_reader_file(reader)};
    const int status = read_knots(reader, &tables.phi, &tables.q, &tables.facts, err) ||
                       !(tables.candidates = make_room(candidates, &tables.q, err)) ||
                       run_tasks(tables.q.count, is_large(&tables.q), make_candidate, &tables, err);
    emd_loss_table_free(&tables.phi);
    emd_loss_table_free(&tables.q);
    emd_loss_table_free(&tables.facts);
    return -status;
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
        const double facts[FACTS] = {(double)ppf->count, ppf->mean, ppf->sd, ppf->top_share};
        emd_writer_record(writer, "set");
        emd_writer_field(writer, candidates->items[set / 2].name);
        emd_writer_field(writer, emd_source_names[set % 2]);
        for (size_t fact = 0; fact < FACTS; fact++)
            emd_writer_quantity(writer, fact_names[fact], facts[fact]);
        most_knots = larger(most_knots, ppf->knots);
    }
    double *phi = allocate(most_knots, sizeof *phi, err);
    if (!phi)
        return -1;
    emd_writer_columns(writer, 4, (const char *const[]){"model", "source", "phi", "q"});
    for (size_t set = 0; set < 2 * candidates->count; set++) {
        const emd_ppf *ppf = ppf_of(candidates, set);
#pragma omp parallel for if (ppf->knots >= THREADED_ITEMS)
        for (size_t i = 0; i < ppf->knots; i++)
            phi[i] = (double)i / (double)(ppf->knots - 1);
        emd_writer_rows(writer, ppf->knots,
                        (const emd_series[]){{.text = candidates->items[set / 2].name},
                                             {.text = emd_source_names[set % 2]},
                                             {.values = phi, .stride = 1},
                                             {.values = ppf->q, .stride = 1}});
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
