/* Candidates to and from tables of quantile functions. */
#include <emd/loss_table.h>

#include "core/memory.h"
#include "core/parallel.h"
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

/* The two columns, each sorted into sets as losses are. */
typedef struct {
    const emd_reader *reader;
    emd_loss_table phi, q;
} knot_table;

/* One quantile function, as it was read. */
typedef struct {
    emd_losses *phi, *q;
    const emd_comment *record; /* its `set` record, or NULL */
} knot_set;

static int take_knots(void *data, const emd_reader *reader, emd_error *err)
{
    knot_table *table = data;
    const size_t rows = emd_reader_rows(reader)->count;
    if (loss_table_add_rows(&table->phi, reader, 0, rows, PHI, 0, err))
        return -1;
    return loss_table_add_rows(&table->q, reader, 0, rows, Q, 0, err);
}

static const emd_comment *find_record(const emd_reader *reader, const char *name, size_t source)
{
    const emd_rows *rows = emd_reader_rows(reader);
    for (size_t i = 0; i < rows->comment_count; i++) {
        const emd_comment *record = &rows->comments[i];
        if (record->field_count >= 3 && emd_comment_is(record, "set") &&
            strcmp(emd_reader_renamed(reader, record->fields[1]), name) == 0 &&
            strcmp(record->fields[2], emd_source_names[source]) == 0)
            return record;
    }
    return NULL;
}

static int read_summary(const emd_comment *record, double *summary, emd_error *err)
{
    for (size_t k = 0; k < STATISTICS; k++) {
        const char *text = emd_comment_value(record, statistic_names[k]);
        if (emd_number_parse(text ? text : "", &summary[k], err)) {
            err->cause = EMD_BAD_DATA;
            return EMD_FAIL_IN(err, "the record of a set, on line %zu", record->line);
        }
    }
    return 0;
}

static int check_knots(void *data, size_t first, size_t count, emd_error *err)
{
    const knot_set *set = data;
    const emd_losses *phi = set->phi, *q = set->q;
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
    emd_losses *q = set->q;
    double summary[STATISTICS] = {0};
    if (set->record && read_summary(set->record, summary, err))
        return -1;
    if (run_blocks(q->count, check_knots, set, err))
        return -1;
    emd_losses_free(set->phi);
    if (has_every_knot(q) && (!set->record || summary[COUNT] + 2 == (double)q->count))
        return ppf_adopt_knots(ppf, q, err);
    if (summary[COUNT] < 2 || summary[COUNT] > 0x1p53 || summary[SD] < 0)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "a grid of quantiles needs the \"# set\" record that emd-ppf wrote for it");
    *ppf = (emd_ppf){q->count,      q->values,   (size_t)summary[COUNT],
                     summary[MEAN], summary[SD], summary[TOP_SHARE]};
    *q = (emd_losses){0};
    return 0;
}

static int make_candidate(void *data, size_t index, emd_candidate *candidate, emd_error *err)
{
    const knot_table *table = data;
    const char *name = table->q.models[index].name;
    candidate->name = copy_text(name, strlen(name), err);
    if (!candidate->name)
        return -1;
    emd_ppf *const ppfs[] = {&candidate->observed, &candidate->synthetic};
    for (size_t source = 0; source < COUNT_OF(ppfs); source++) {
        knot_set set = {&table->phi.models[index].sets[source],
                        &table->q.models[index].sets[source],
                        find_record(table->reader, name, source)};
        if (make_ppf(ppfs[source], &set, err))
            return EMD_FAIL_IN(err, "model \"%.100s\", %s", name, emd_source_names[source]);
    }
    return 0;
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
    const char *file = emd_reader_file(reader);
    int status = emd_reader_each(reader, take_knots, &table, err);
    if (status == 0)
        status = candidates_make(candidates, &table.q, file, make_candidate, &table, err);
    if (status == 0)
        status = scatter_read(candidates, first, reader, err);
    emd_loss_table_free(&table.phi);
    emd_loss_table_free(&table.q);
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
    double *phi = allocate(most_knots, sizeof *phi, err);
    if (!phi)
        return -1;
    emd_writer_columns(writer, 4, (const char *const[]){"model", "source", "phi", "q"});
    for (size_t set = 0; set < 2 * candidates->count; set++) {
        const emd_ppf *ppf = ppf_of(candidates, set);
        for (size_t i = 0; i < ppf->knots; i++)
            phi[i] = (double)i / (double)(ppf->knots - 1);
        const emd_series row[] = {{.text = candidates->items[set / 2].name},
                                  {.text = emd_source_names[set % 2]},
                                  {.values = phi, .stride = 1},
                                  {.values = ppf->q, .stride = 1}};
        emd_writer_rows(writer, ppf->knots, row);
    }
    free(phi);
    return emd_writer_check(writer, err);
}
