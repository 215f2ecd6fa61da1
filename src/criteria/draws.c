/* Cutting a table's rows into chains. In CmdStan's output only the comments tell where a chain
 * begins and where its warm-up ends. */
#include "criteria/labels.h"
#include "criteria/matrix.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    emd_draws *draws;
    const emd_reader *reader;
    size_t *order;      /* of this table's columns, if it is another than the first's */
    size_t rows_seen;   /* in this table */
    size_t chain_start; /* among the draws' rows */
    double chain_cell;  /* in the column that numbers the chains */

    /* From CmdStan's settings for the current chain. */
    size_t warm_up, thinning;
    bool saves_warm_up;
    size_t skipping; /* how many more rows are not draws */
} reading;

static bool is_setting(const emd_comment *comment, const char *name, char *value)
{
    if (comment->field_count == 0)
        return false;
    const char *text = comment->fields[0] + strspn(comment->fields[0], " ");
    if (strncmp(text, name, strlen(name)) != 0)
        return false;
    text += strlen(name);
    text += strspn(text, " ");
    if (*text++ != '=')
        return false;
    snprintf(value, EMD_SETTING_SIZE, "%s", text + strspn(text, " "));
    char *suffix = strstr(value, " (Default)");
    if (suffix)
        *suffix = 0;
    return true;
}

const char *emd_stan_setting(const emd_reader *reader, const char *name, char *value)
{
    const emd_rows *opening = emd_reader_rows(reader);
    *value = 0;
    for (size_t i = 0; i < opening->comment_count; i++)
        if (is_setting(&opening->comments[i], name, value))
            break;
    return value;
}

static int add_chain(emd_draws *draws, size_t length, emd_error *err)
{
    if (reserve(&draws->chain_lengths, &draws->chain_capacity, draws->chains + 1, sizeof length,
                err))
        return -1;
    draws->chain_lengths[draws->chains++] = length;
    return 0;
}

static int end_chain(reading *r, emd_error *err)
{
    const size_t length = r->draws->rows - r->chain_start;
    r->chain_start = r->draws->rows;
    return length > 0 ? add_chain(r->draws, length, err) : 0;
}

static int follow_method(reading *r, const char *method, size_t line, emd_error *err)
{
    if (strcmp(method, "optimize") == 0 || strcmp(method, "diagnose") == 0 ||
        strcmp(method, "log_prob") == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: CmdStan's method %s gives no posterior draws",
                        emd_reader_file(r->reader), line, method);
    r->draws->from_sampler |=
        strcmp(method, "sample") == 0 || strcmp(method, "generate_quantities") == 0;
    r->skipping = strcmp(method, "variational") == 0;
    r->saves_warm_up = false;
    return end_chain(r, err);
}

/* The settings say how many rows are warm-up, for runs that did not adapt. Where there is a
 * comment on the end of adaptation, it has the last word. */
static int follow_comment(reading *r, const emd_comment *comment, emd_error *err)
{
    char value[EMD_SETTING_SIZE];
    if (comment->field_count == 0)
        return end_chain(r, err);
    if (strncmp(comment->fields[0], "Adaptation terminated", 21) == 0) {
        r->draws->rows_dropped += r->draws->rows - r->chain_start;
        r->draws->rows = r->chain_start;
        r->draws->from_sampler = true;
        r->skipping = 0;
        return 0;
    }
    if (is_setting(comment, "method", value))
        return follow_method(r, value, comment->line, err);
    if (is_setting(comment, "num_warmup", value) || is_setting(comment, "warmup", value))
        r->warm_up = strtoul(value, NULL, 10);
    else if (is_setting(comment, "thin", value))
        r->thinning = larger(strtoul(value, NULL, 10), 1);
    else if (is_setting(comment, "save_warmup", value))
        r->saves_warm_up = *value == '1' || *value == 't';
    else if (is_setting(comment, "algorithm", value) && strcmp(value, "fixed_param") == 0)
        r->warm_up = 0;
    else
        return 0;
    if (r->saves_warm_up) /* never set for the variational method */
        r->skipping = (r->warm_up + r->thinning - 1) / r->thinning;
    return 0;
}

static int take_rows(reading *r, const emd_rows *rows, size_t first, size_t stop, emd_error *err)
{
    const size_t skipped = smaller(r->skipping, stop - first), width = rows->width;
    r->skipping -= skipped;
    r->draws->rows_dropped += skipped;
    const bool has_chain_column = width > r->draws->width;
    for (size_t end = first += skipped; first < stop; first = end) {
        const double *cells = rows->cells + first * width;
        if (has_chain_column && cells[width - 1] != r->chain_cell && end_chain(r, err))
            return -1;
        r->chain_cell = cells[width - 1];
        while (end < stop &&
               (!has_chain_column || rows->cells[(end + 1) * width - 1] == r->chain_cell))
            end++;
        if (matrix_append(r->draws, end - first, cells, width, r->order, err))
            return -1;
    }
    return 0;
}

static int take_batch(void *context, const emd_reader *reader, emd_error *err)
{
    reading *r = context;
    const emd_rows *rows = emd_reader_rows(reader);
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

static int match_columns(reading *r, const emd_draws *table, emd_error *err)
{
    const emd_draws *draws = r->draws;
    if (!(r->order = allocate(draws->width, sizeof *r->order, err)))
        return -1;
    const int matched =
        table->width == draws->width && !draws->transposed
            ? emd_match_labels(draws->width, draws->labels, table->labels, r->order, err)
            : 0;
    if (matched == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: %s", emd_reader_file(r->reader),
                        emd_reader_header_line(r->reader),
                        draws->transposed ? "a transposed matrix must be a single file"
                                          : "the observations are not those of the chain before");
    return matched < 0 ? -1 : 0;
}

static int choose_columns(reading *r, emd_reader *reader, const emd_draws_options *options,
                          emd_error *err)
{
    emd_draws table = {.transposed = options->transposed};
    if (!r->draws->labels) {
        const size_t width = r->draws->width; /* of any slabs that are left */
        r->draws->width = 0;
        r->draws->transposed = options->transposed;
        const int status = select_observations(reader, options, r->draws, err);
        if (r->draws->width != width)
            matrix_free(r->draws);
        return status;
    }
    const int status =
        select_observations(reader, options, &table, err) ? -1 : match_columns(r, &table, err);
    emd_draws_free(&table);
    return status;
}

/* Replace the chains found in this table, from number `first` on, by so many equal ones. */
static int cut_evenly(reading *r, size_t first, size_t count, size_t chains, emd_error *err)
{
    if (count % chains != 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: %zu draws do not make %zu chains of equal length",
                        emd_reader_file(r->reader), count, chains);
    r->draws->chains = first;
    for (size_t c = 0; c < chains; c++)
        if (add_chain(r->draws, count / chains, err))
            return -1;
    return 0;
}

int emd_draws_read(emd_draws *draws, emd_reader *reader, const emd_draws_options *options,
                   emd_error *err)
{
    const size_t rows_before = draws->rows, chains_before = draws->chains;
    reading r = {.draws = draws, .reader = reader, .chain_start = rows_before, .thinning = 1};
    const int status =
        choose_columns(&r, reader, options, err) || emd_reader_each(reader, take_batch, &r, err);
    free(r.order);
    if (status || end_chain(&r, err))
        return -1;
    if (draws->rows == rows_before)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s: no draws follow the warm-up",
                        emd_reader_file(reader));
    if ((options->chains || draws->transposed) &&
        cut_evenly(&r, chains_before, draws->transposed ? draws->width : draws->rows - rows_before,
                   larger(options->chains, 1), err))
        return -1;
    draws->from_sampler |= options->chains > 0 || draws->chains > 1;
    return 0;
}
