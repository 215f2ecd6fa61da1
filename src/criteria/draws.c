/* Reading a table with a row per draw, and cutting it into chains. In CmdStan's output only the
 * comments tell where a chain begins and where its warm-up ends. */
#include "criteria/headings.h"
#include "criteria/long_form.h"
#include "criteria/matrix.h"
#include "criteria/stan_settings.h"

#include "core/memory.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NO_SLOT SIZE_MAX

typedef struct {
    emd_draws *draws;
    const emd_reader *reader;
    size_t first_slot;            /* where the observations begin among the cells that are read */
    size_t *order;                /* the slot of each, counted from there */
    size_t chain_slot, draw_slot; /* or NO_SLOT */
    size_t tag_capacity;
    draw_tag *tags;                  /* for this table's draws, if a column labels the chains */
    size_t table_start, chain_start; /* among the draws' rows */
    size_t rows_seen;                /* in this table */

    stan_settings settings; /* of the next chain */
    size_t settings_line;   /* where they begin; 0 if there are none */
    stan_rows expected;     /* of the current chain; `leading` counts down */
} reading;

static int end_chain(reading *r, emd_error *err)
{
    const size_t length = r->draws->rows - r->chain_start;
    if (length < r->expected.declared)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: a chain has %zu of the %zu draws that its header declares: the run "
                        "is unfinished, or the file was cut short",
                        emd_reader_file(r->reader), length, r->expected.declared);
    r->expected = (stan_rows){0};
    r->chain_start = r->draws->rows;
    if (length == 0 || r->chain_slot != NO_SLOT)
        return 0;
    return matrix_add_chain(r->draws, length, err);
}

static bool is_by_stan(const emd_reader *reader, const stan_settings *settings)
{
    const bool *given = settings->given;
    return stan_wrote(settings) ||
           ((given[STAN_METHOD] || given[STAN_NUM_SAMPLES]) && emd_reader_has(reader, "lp__"));
}

/* Begin the chain that the settings gathered so far describe, if they are Stan's. */
static int apply_settings(reading *r, emd_error *err)
{
    if (r->settings_line == 0)
        return 0;
    if (is_by_stan(r->reader, &r->settings)) {
        if (end_chain(r, err))
            return -1;
        if (stan_expect(&r->settings, &r->expected, err))
            return EMD_FAIL_IN(err, "%s:%zu", emd_reader_file(r->reader), r->settings_line);
        r->draws->from_sampler |= r->expected.is_markov;
        if (r->expected.approximation)
            r->draws->approximation = r->expected.approximation;
    }
    memset(&r->settings, 0, sizeof r->settings);
    r->settings_line = 0;
    return 0;
}

/* The settings say how many rows are warm-up, for runs that did not adapt. Where there is a
 * comment on the end of adaptation, it has the last word. */
static int follow_comment(reading *r, const emd_comment *comment, emd_error *err)
{
    static const char adapted[] = "Adaptation terminated";
    if (comment->field_count == 0) /* the header again */
        return end_chain(r, err) ? -1 : apply_settings(r, err);
    if (strncmp(comment->fields[0], adapted, sizeof adapted - 1) == 0) {
        if (apply_settings(r, err))
            return -1;
        r->draws->rows_dropped += r->draws->rows - r->chain_start;
        r->draws->rows = r->chain_start;
        r->draws->from_sampler = true;
        r->expected.leading = 0;
    } else if (stan_note(&r->settings, comment->fields[0]) < STAN_SETTINGS && !r->settings_line) {
        r->settings_line = comment->line;
    }
    return 0;
}

static int tag_rows(reading *r, const emd_rows *rows, size_t first, size_t stop, emd_error *err)
{
    const size_t tagged = r->draws->rows - r->table_start;
    if (reserve(&r->tags, &r->tag_capacity, tagged + stop - first, sizeof *r->tags, err))
        return -1;
    for (size_t row = first; row < stop; row++) {
        const double *cells = rows->cells + row * rows->width;
        r->tags[tagged + row - first] =
            (draw_tag){.chain = cells[r->chain_slot],
                       .number = r->draw_slot == NO_SLOT ? 0 : cells[r->draw_slot]};
    }
    return 0;
}

static int take_rows(reading *r, const emd_rows *rows, size_t first, size_t stop, emd_error *err)
{
    if (first == stop)
        return 0;
    if (apply_settings(r, err))
        return -1;
    const size_t skipped = smaller(r->expected.leading, stop - first);
    r->expected.leading -= skipped;
    r->draws->rows_dropped += skipped;
    first += skipped;
    if (r->chain_slot != NO_SLOT && tag_rows(r, rows, first, stop, err))
        return -1;
    return matrix_append(r->draws, stop - first, rows->cells + first * rows->width + r->first_slot,
                         rows->width, r->order, err);
}

static int take_rows_and_comments(reading *r, const emd_rows *rows, emd_error *err)
{
    size_t first = 0;
    for (size_t i = 0; i < rows->comment_count; i++) {
        const size_t stop = rows->comments[i].row - r->rows_seen;
        if (take_rows(r, rows, first, stop, err) || follow_comment(r, &rows->comments[i], err))
            return -1;
        first = stop;
    }
    r->rows_seen += rows->count;
    return take_rows(r, rows, first, rows->count, err);
}

static int take_batch(void *r, const emd_reader *reader, emd_error *err)
{
    return take_rows_and_comments(r, emd_reader_rows(reader), err);
}

/* Select a column that labels the draws, and give it the next slot. */
static int select_counter(reading *r, emd_reader *reader, size_t column, size_t *slot,
                          emd_error *err)
{
    *slot = r->first_slot++;
    const emd_cell_type type = emd_reader_is_numeric(reader, column) ? EMD_REAL : EMD_TEXT;
    return emd_reader_select(reader, column, type, err);
}

/* Read the columns that label the draws, and after them the observations. */
static int take_selected(reading *r, emd_reader *reader, const wide_columns *chosen, emd_error *err)
{
    const size_t columns = emd_reader_columns(reader);
    const bool has_chain = chosen->chain < columns;
    if (has_chain && select_counter(r, reader, chosen->chain, &r->chain_slot, err))
        return -1;
    if (has_chain && chosen->draw < columns && emd_reader_is_numeric(reader, chosen->draw) &&
        select_counter(r, reader, chosen->draw, &r->draw_slot, err))
        return -1;
    for (size_t c = 0; c < chosen->labels.count; c++)
        if (emd_reader_select(reader, chosen->columns[c], EMD_FINITE, err))
            return -1;
    return emd_reader_each(reader, take_batch, r, err);
}

/* Take the rows of a table from read_every_column(), which may hold any number. */
static int take_table(reading *r, const emd_table *table, const wide_columns *chosen,
                      emd_error *err)
{
    for (size_t c = 0; c < chosen->labels.count; c++) {
        const size_t column = chosen->columns[r->order[c]];
        const bool is_numeric = emd_reader_is_numeric(r->reader, column);
        r->order[c] = column;
        for (size_t row = 0; row < table->rows; row++)
            if (!is_numeric || !isfinite(table->columns[column].values[row]))
                return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: column \"%.100s\": not a finite number",
                                emd_reader_file(r->reader), emd_table_line(table, row),
                                emd_reader_name(r->reader, column));
    }
    if (chosen->chain < table->width)
        r->chain_slot = chosen->chain;
    if (chosen->draw < table->width && emd_reader_is_numeric(r->reader, chosen->draw))
        r->draw_slot = chosen->draw;
    double *cells = allocate(table->rows, table->width * sizeof *cells, err);
    if (!cells)
        return -1;
    for (size_t row = 0; row < table->rows; row++)
        for (size_t c = 0; c < table->width; c++)
            cells[row * table->width + c] = table->columns[c].values[row];
    const emd_rows rows = {table->rows, table->width, cells, .comment_count = table->comment_count,
                           .comments = table->comments};
    const int status = take_rows_and_comments(r, &rows, err);
    free(cells);
    return status;
}

/* Do the comments above the header come from Stan? If so, the header must be as Stan writes it. */
static int check_opening(const emd_reader *reader, bool *by_stan, emd_error *err)
{
    const emd_rows *opening = emd_reader_rows(reader);
    stan_settings settings = {0};
    for (size_t i = 0; i < opening->comment_count; i++)
        if (opening->comments[i].field_count > 0 && opening->comments[i].row == 0)
            stan_note(&settings, opening->comments[i].fields[0]);
    *by_stan = is_by_stan(reader, &settings);
    if (!*by_stan)
        return 0;
    if (stan_expect(&settings, &(stan_rows){0}, err))
        return EMD_FAIL_IN(err, "%s", emd_reader_file(reader));
    if (!emd_reader_has_header(reader) || emd_reader_has_row_labels(reader))
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s: Stan's header is damaged: it does not name every column",
                        emd_reader_file(reader));
    return 0;
}

static int read_wide(emd_draws *draws, emd_reader *reader, const emd_draws_options *options,
                     const emd_table *in_memory, emd_error *err)
{
    reading r = {.draws = draws,
                 .reader = reader,
                 .chain_slot = NO_SLOT,
                 .draw_slot = NO_SLOT,
                 .table_start = draws->rows,
                 .chain_start = draws->rows};
    wide_columns chosen = {0};
    bool by_stan;
    int status = -1;
    if (check_opening(reader, &by_stan, err))
        goto done;
    if (choose_wide_columns(reader, in_memory, options, by_stan, &chosen, draws, err))
        goto done;
    r.order = allocate(chosen.labels.count, sizeof *r.order, err);
    if (!r.order || matrix_admit(draws, reader, &chosen.labels, r.order, err))
        goto done;
    if (in_memory ? take_table(&r, in_memory, &chosen, err)
                  : take_selected(&r, reader, &chosen, err))
        goto done;
    /* Settings at the very end are those of a chain that has no rows. */
    if (apply_settings(&r, err) || end_chain(&r, err))
        goto done;
    status = r.tags ? matrix_group_chains(draws, draws->rows - r.table_start, r.tags, err) : 0;
done:
    wide_columns_free(&chosen);
    free(r.order);
    free(r.tags);
    return status;
}

/* A table that may be in long form has to be in memory, to tell. Any other is streamed. */
static int read_either_form(emd_draws *draws, emd_reader *reader, const emd_draws_options *options,
                            emd_error *err)
{
    if (options->transposed || !may_be_long_form(reader))
        return read_wide(draws, reader, options, NULL, err);
    emd_table *table = read_every_column(reader, err);
    int status = table ? take_long_form(draws, reader, table, options, err) : -1;
    if (status == 0)
        status = read_wide(draws, reader, options, table, err);
    emd_table_free(table);
    return status < 0 ? -1 : 0;
}

/* Replace the chains from number `first` on, which hold `count` draws, by so many equal ones. */
static int cut_evenly(emd_draws *draws, size_t first, size_t count, size_t chains, emd_error *err)
{
    if (count % chains != 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%zu draws do not make %zu chains of equal length",
                        count, chains);
    draws->chains = first;
    for (size_t c = 0; c < chains; c++)
        if (matrix_add_chain(draws, count / chains, err))
            return -1;
    return 0;
}

int emd_draws_read(emd_draws *draws, emd_reader *reader, const emd_draws_options *options,
                   emd_error *err)
{
    const char *file = emd_reader_file(reader);
    const size_t rows_before = draws->rows, chains_before = draws->chains;
    if (draws->transposed)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: a transposed matrix must be a single file", file);
    draws->transposed = options->transposed;
    draws->account[0] = 0;
    if (rows_before == 0)
        snprintf(draws->file, sizeof draws->file, "%s", file);
    if (read_either_form(draws, reader, options, err))
        return -1;
    if (draws->rows == rows_before)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: no draws follow the warm-up", file);
    const size_t count = draws->transposed ? draws->width : draws->rows - rows_before;
    if ((options->chains || draws->transposed) &&
        cut_evenly(draws, chains_before, count, larger(options->chains, 1), err))
        return EMD_FAIL_IN(err, "%s", file);
    draws->from_sampler |= options->chains > 0 || (draws->chains > 1 && !draws->approximation);
    return 0;
}
