/* Candidates to and from tables of quantile functions. */
#include <emd/loss_table.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "emd/adopt.h"
#include "emd/candidates.h"
#include "emd/facts_table.h"

#include <emd/number.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MODEL, SOURCE, PHI, Q };

/* What a `set` record says of the losses. */
enum { COUNT, MEAN, SD, TOP_SHARE, STATISTICS };
static const char *const statistic_names[STATISTICS] = {"count", "mean", "sd", "top-share"};

/* One quantile function, as it was read. */
typedef struct {
    emd_losses phi, q;
    bool has_summary;
    double summary[STATISTICS];
} knot_set;

typedef struct {
    double cell; /* of its name */
    size_t line;
    knot_set sets[EMD_SOURCES];
} model_knots;

typedef struct {
    const emd_reader *reader;
    size_t count, capacity;
    model_knots *models;
    emd_candidate *candidates; /* [count], once all is read */
} knot_table;

static const char *name_of(const knot_table *table, size_t model)
{
    return emd_reader_text(table->reader, table->models[model].cell);
}

/* The set that a row belongs to, or NULL. */
static knot_set *set_of(knot_table *table, const double *row, size_t line, emd_error *err)
{
    size_t i = 0;
    while (i < table->count && table->models[i].cell != row[MODEL])
        i++;
    if (i == table->count) {
        if (check_new_model(i, emd_reader_text(table->reader, row[MODEL]), err) ||
            reserve(&table->models, &table->capacity, i + 1, sizeof *table->models, err))
            return NULL;
        table->models[table->count++] = (model_knots){.cell = row[MODEL], .line = line};
    }
    emd_source source;
    if (parse_source(emd_reader_text(table->reader, row[SOURCE]), &source, err))
        return NULL;
    return &table->models[i].sets[source];
}

static int take_knots(void *table, const emd_reader *reader, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t first = 0, stop; first < rows->count; first = stop) {
        const double *head = rows->cells + first * rows->width, *row = head;
        for (stop = first;
             stop < rows->count && row[MODEL] == head[MODEL] && row[SOURCE] == head[SOURCE]; stop++)
            row += rows->width;
        knot_set *set = set_of(table, head, rows->lines[first], err);
        if (!set)
            return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(reader), rows->lines[first]);
        if (append_cells(&set->phi, rows, first, stop, PHI, err) ||
            append_cells(&set->q, rows, first, stop, Q, err))
            return -1;
    }
    return 0;
}

/* The set that a `set` record is about, or NULL. */
static knot_set *subject_of(const knot_table *table, const emd_comment *record)
{
    if (!emd_comment_is(record, "set") || record->field_count < 3)
        return NULL;
    const char *name = emd_reader_renamed(table->reader, record->fields[1]);
    const bool synthetic = strcmp(record->fields[2], emd_source_names[EMD_SYNTHETIC]) == 0;
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(name_of(table, i), name) == 0)
            return &table->models[i].sets[synthetic ? EMD_SYNTHETIC : EMD_OBSERVED];
    return NULL;
}

static int read_summaries(const knot_table *table, emd_error *err)
{
    const emd_rows *rows = emd_reader_rows(table->reader);
    for (size_t i = 0; i < rows->comment_count; i++) {
        const emd_comment *record = &rows->comments[i];
        knot_set *set = subject_of(table, record);
        if (!set || set->has_summary)
            continue;
        set->has_summary = true;
        for (size_t k = 0; k < STATISTICS; k++) {
            const char *text = emd_comment_value(record, statistic_names[k]);
            if (emd_number_parse(text ? text : "", &set->summary[k], err)) {
                err->cause = EMD_BAD_DATA;
                return EMD_FAIL_IN(err, "%s:%zu: the record of a set",
                                   emd_reader_file(table->reader), record->line);
            }
        }
    }
    return 0;
}

static int check_knots(void *data, size_t first, size_t count, emd_error *err)
{
    const knot_set *set = data;
    const emd_losses *phi = &set->phi, *q = &set->q;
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

/* Uses up the knots. A full set of them gives the losses back; a grid relies on its record. */
static int make_ppf(emd_ppf *ppf, knot_set *set, emd_error *err)
{
    emd_losses *q = &set->q;
    const double *summary = set->has_summary ? set->summary : NULL;
    if (run_blocks(q->count, check_knots, set, err))
        return -1;
    if (has_every_knot(q) && (!summary || summary[COUNT] + 2 == (double)q->count))
        return ppf_adopt(ppf, q, true, &set->phi, err);
    if (!summary || summary[COUNT] < 2 || summary[COUNT] > 0x1p53 || summary[SD] < 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "a grid of quantiles needs the \"# set\" record that emd-ppf wrote for it");
    *ppf = (emd_ppf){q->count,      q->values,   (size_t)summary[COUNT],
                     summary[MEAN], summary[SD], summary[TOP_SHARE]};
    *q = (emd_losses){0};
    return 0;
}

static void free_knots(knot_set *set)
{
    emd_losses_free(&set->phi);
    emd_losses_free(&set->q);
}

static int make_candidate(void *data, size_t index, emd_error *err)
{
    const knot_table *table = data;
    const char *file = emd_reader_file(table->reader), *name = name_of(table, index);
    model_knots *model = &table->models[index];
    emd_candidate *candidate = &table->candidates[index];
    candidate->name = copy_text(name, strlen(name), err);
    if (!candidate->name)
        return -1;
    emd_ppf *const ppfs[] = {&candidate->observed, &candidate->synthetic};
    for (size_t source = 0; source < COUNT_OF(ppfs); source++) {
        if (model->sets[source].q.count == 0)
            return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: model \"%.100s\" has no %s losses", file,
                            model->line, name, emd_source_names[source]);
        if (make_ppf(ppfs[source], &model->sets[source], err))
            return EMD_FAIL_IN(err, "%s:%zu: model \"%.100s\", %s", file, model->line, name,
                               emd_source_names[source]);
        free_knots(&model->sets[source]);
    }
    return 0;
}

static int make_candidates(emd_candidates *candidates, knot_table *table, emd_error *err)
{
    size_t knots = 0, largest_set = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (check_new_candidate(candidates, name_of(table, i), err))
            return -1;
        for (size_t source = EMD_OBSERVED; source <= EMD_SYNTHETIC; source++) {
            knots += table->models[i].sets[source].q.count;
            largest_set = larger(largest_set, table->models[i].sets[source].q.count);
        }
    }
    table->candidates = candidates_extend(candidates, table->count, err);
    if (!table->candidates)
        return -1;
    return run_tasks(table->count, has_thread_per_model(knots, largest_set), make_candidate, table,
                     err);
}

int emd_candidates_read(emd_candidates *candidates, emd_reader *reader, emd_error *err)
{
    if (emd_reader_select_named(reader, "model", EMD_NAME, err) ||
        emd_reader_select_named(reader, "source", EMD_NAME, err) ||
        emd_reader_select_named(reader, "phi", EMD_FINITE, err) ||
        emd_reader_select_named(reader, "q", EMD_FINITE, err))
        return -1;
    knot_table table = {.reader = reader};
    const size_t first = candidates->count;
    int status = -1;
    if (emd_reader_each(reader, take_knots, &table, err) || read_summaries(&table, err))
        goto done;
    if (make_candidates(candidates, &table, err))
        goto done;
    status = scatter_read(candidates, first, reader, err);
done:
    for (size_t i = 0; i < table.count; i++)
        for (size_t source = 0; source < EMD_SOURCES; source++)
            free_knots(&table.models[i].sets[source]);
    free(table.models);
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
