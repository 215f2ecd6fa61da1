/* Reading rows: a window of the source is cut into pieces, which threads parse straight into the
 * rows in hand. What depends on order (texts, comments, errors) is then gathered piece by piece. */
#include "table/state.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <emd/writer.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 17, PIECES_PER_THREAD = 8, MOST_PIECES = 256 };

/* Until this many have been read, the input may be too small to repay threads and their memory. */
enum { SMALL_PIECES = 24 };

/* The end of the whole lines from p that reach `goal` if they can, or p if there are none. */
static const char *cut(const source *in, char separator, const char *p, const char *goal)
{
    const char *stop = goal < in->end ? strchr(goal, '\n') : NULL;
    if (!stop)
        stop = memrchr(p, '\n', (size_t)(in->end - p));
    if (!stop)
        return p;
    if (!memchr(p, '"', (size_t)(stop - p)))
        return stop + 1;
    for (const char *end; p <= stop && (end = line_end(p, separator, in->at_end));)
        p = end + 1;
    return p;
}

/* Cut the window into pieces, consume them, and make room for their rows. Gives their number. */
static int lay_out_pieces(emd_reader *reader, size_t *count, emd_error *err)
{
    source *in = &reader->in;
    size_t firsts[MOST_PIECES], rows = reader->rows.count;
    for (*count = 0; *count < reader->piece_count; ++*count) {
        const size_t left = (size_t)(in->end - in->text);
        const char *end =
            cut(in, reader->plan.separator, in->text, in->text + smaller(left, PIECE_BYTES));
        if (end == in->text)
            break;
        piece *part = &reader->pieces[*count];
        part->text = in->text;
        part->end = end;
        part->line = in->line;
        const size_t bytes = (size_t)(end - in->text), lines = count_newlines(in->text, end);
        firsts[*count] = rows;
        rows += smaller(lines, bytes / reader->plan.fields + 1);
        in->text += bytes;
        in->line += lines;
    }
    if (reserve(&reader->rows.cells, &reader->cell_capacity, rows * reader->plan.width,
                sizeof(double), err) ||
        reserve(&reader->lines, &reader->line_capacity, rows, sizeof *reader->lines, err))
        return -1;
    reader->rows.lines = reader->lines;
    for (size_t i = 0; i < *count; i++) {
        reader->pieces[i].cells = reader->rows.cells + firsts[i] * reader->plan.width;
        reader->pieces[i].lines = reader->lines + firsts[i];
    }
    return 0;
}

/* Replace the sighting's index by the number of its text. */
static int number_text(emd_reader *reader, sighting *cell, emd_error *err)
{
    const row_plan *plan = &reader->plan;
    char *unquoted = reader_unquote(reader, &cell->f, err);
    const char *text = unquoted;
    if (!text)
        return -1;
    double x;
    char mark;
    if (plan->uses[cell->index].type == EMD_NAME) {
        text = emd_reader_renamed(reader, text);
        if (emd_name_check(text, err))
            return EMD_FAIL_IN(err, "%s:%zu: column \"%.100s\"", plan->file, cell->line,
                               plan->names[cell->index - plan->row_labels]);
    } else if (field_value(&cell->f, &x, &mark) == CELL_NUMBER && mark == ',' &&
               (reader->comma_is_decimal || !field_may_be_grouped(&cell->f))) {
        *strchr(unquoted, ',') = '.';
    }
    return texts_add(&reader->cell_texts, text, &cell->index, err);
}

static int gather_texts(emd_reader *reader, piece *part, emd_error *err)
{
    const row_plan *plan = &reader->plan;
    for (size_t i = 0; i < part->texts.count; i++)
        if (number_text(reader, &part->texts.items[i], err))
            return -1;
    for (size_t f = 0; part->texts.count > 0 && f < plan->fields; f++) {
        if (!plan->uses[f].selected || plan->uses[f].type <= EMD_REAL)
            continue;
        double *cell = part->cells + plan->uses[f].slot;
        for (size_t row = 0; row < part->rows; row++, cell += plan->width)
            *cell = (double)(int64_t)part->texts.items[(int64_t)*cell].index;
    }
    return 0;
}

static void gather_marks(emd_reader *reader, const piece *part)
{
    if (part->point.line && !reader->point.cause) {
        cell_fail(&reader->plan, &part->point,
                  "has a point where other numbers have a decimal comma: save the numbers without "
                  "separators of thousands, and with one decimal mark",
                  &reader->point);
        cell_fail(&reader->plan, &part->point,
                  "has an ambiguous point: give --decimal point, or save the numbers without "
                  "separators of thousands",
                  &reader->grouped_point);
    }
    if (part->comma.line && !reader->comma.cause)
        cell_fail(&reader->plan, &part->comma,
                  "has an ambiguous comma: give --decimal comma, or save the numbers without "
                  "separators of thousands, and with one decimal mark",
                  &reader->comma);
    reader->point_is_decimal |= part->point_is_decimal;
    reader->comma_is_decimal |= part->comma_is_decimal;
}

/* When the marks clash, blame the one that came second. */
static int check_marks(emd_reader *reader, bool comma_came_first, emd_error *err)
{
    if (!reader->comma.cause || !reader->point.cause)
        return 0;
    *err = comma_came_first ? reader->point : reader->comma;
    return -1;
}

static int gather(emd_reader *reader, piece *part, emd_error *err)
{
    for (size_t i = 0; i < part->comments.count; i++) {
        const sighting *comment = &part->comments.items[i];
        if (reader_add_comment(reader, &comment->f, comment->line,
                               reader->rows_read + comment->index, err))
            return -1;
    }
    if (part->status) {
        const source *in = &reader->in;
        if (reader->awaits_end && in->at_end && in->text == in->end && part->line + 1 == in->line)
            return reader_fail_cut_short(reader, part->line, err);
        *err = part->err;
        return -1;
    }
    const bool comma_came_first =
        reader->comma.cause || (!reader->point.cause && part->comma.line < part->point.line);
    gather_marks(reader, part);
    if (check_marks(reader, comma_came_first, err) || gather_texts(reader, part, err))
        return -1;

    emd_rows *rows = &reader->rows;
    if (part->lines != reader->lines + rows->count) {
        memmove(rows->cells + rows->count * rows->width, part->cells,
                part->rows * rows->width * sizeof *part->cells);
        memmove(reader->lines + rows->count, part->lines, part->rows * sizeof *part->lines);
    }
    reader->totals = part->totals + (part->totals == part->rows ? reader->totals : 0);
    rows->count += part->rows;
    if (part->rows > 0)
        reader->last_line = reader->lines[rows->count - 1];
    reader->rows_read += part->rows;
    reader->dropped += part->dropped;
    reader->empty += part->empty;
    reader->empty_at_end = part->empty_at_end + (part->rows ? 0 : reader->empty_at_end);
    return 0;
}

/* More rows than this with such a label are a group of the data. */
enum { MOST_TOTALS = 3 };

static int check_ending(emd_reader *reader, emd_error *err)
{
    const source *in = &reader->in;
    if (reader->awaits_end)
        return reader_fail_cut_short(reader, in->line - 1, err);
    const emd_error *doubt = !reader->comma_is_decimal && reader->comma.cause ? &reader->comma
                             : !reader->point_is_decimal && reader->point.cause
                                 ? &reader->grouped_point
                                 : NULL;
    if (doubt) {
        *err = *doubt;
        return -1;
    }
    if (!reader->kind[0] && reader->totals > 0 && reader->totals <= MOST_TOTALS &&
        reader->totals < reader->rows_read)
        return EMD_FAIL(err, EMD_BAD_DATA,
                        "%s:%zu: this row is labelled as a total or a summary, not as data: "
                        "remove it, or start it with # and a space",
                        in->name, reader->last_line);
    if (reader->rows_read == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: the table has no %srows", in->name,
                        in->line - 1, reader->dropped ? "complete " : "");
    const size_t gaps = reader->empty - reader->empty_at_end;
    return gaps ? reader_remark(reader, err,
                                "%s: passed over %zu row%s of empty cells among the data", in->name,
                                gaps, gaps == 1 ? "" : "s")
                : 0;
}

static int start_reading(emd_reader *reader, emd_error *err)
{
    plan_runs(&reader->plan);
    const size_t count = smaller(PIECES_PER_THREAD * (size_t)omp_get_max_threads(), MOST_PIECES);
    if (!(reader->pieces = allocate(count, sizeof *reader->pieces, err)))
        return -1;
    reader->piece_count = count;
    reader->started = true;
    return 0;
}

/* Add a window's worth to the rows in hand. */
static int read_batch(emd_reader *reader, emd_error *err)
{
    source *in = &reader->in;
    if (!reader->started && start_reading(reader, err))
        return -1;
    const bool is_large = reader->pieces_read >= SMALL_PIECES;
    const size_t window = (is_large ? reader->piece_count : 1) * PIECE_BYTES;
    if (source_fill(in, window, err))
        return -1;
    size_t count;
    for (;;) {
        if (lay_out_pieces(reader, &count, err))
            return -1;
        if (count > 0 || in->at_end)
            break;
        if (source_widen(in, err))
            return -1;
    }

    /* One thread reads the next window while the others start on this one. */
    emd_error ahead;
    int failed_ahead = 0;
#pragma omp parallel for schedule(dynamic) if (is_large && count > 1)
    for (size_t task = 0; task <= count; task++) {
        if (task == 0)
            failed_ahead = source_fill(in, window, &ahead);
        else
            piece_parse(&reader->pieces[task - 1], &reader->plan);
    }

    reader->pieces_read += count;
    for (size_t i = 0; i < count; i++)
        if (gather(reader, &reader->pieces[i], err))
            return -1;
    if (failed_ahead) {
        *err = ahead;
        return -1;
    }
    reader->finished = in->at_end && in->text == in->end;
    return reader->finished ? check_ending(reader, err) : 0;
}

static void release_rows(emd_reader *reader)
{
    if (reader->started)
        reader_clear_comments(reader);
    reader->rows.count = 0;
}

int emd_reader_next(emd_reader *reader, emd_error *err)
{
    release_rows(reader);
    return reader->finished ? 0 : read_batch(reader, err) ? -1 : 1;
}

const emd_rows *emd_reader_rest(emd_reader *reader, emd_error *err)
{
    release_rows(reader);
    while (!reader->finished)
        if (read_batch(reader, err))
            return NULL;
    return &reader->rows;
}

const emd_rows *emd_reader_rows(const emd_reader *reader)
{
    return &reader->rows;
}

const char *emd_reader_text(const emd_reader *reader, double cell)
{
    return reader->cell_texts.items[(size_t)cell];
}

const char *const *emd_reader_texts(const emd_reader *reader)
{
    return (const char *const *)reader->cell_texts.items;
}

size_t emd_reader_dropped(const emd_reader *reader)
{
    return reader->dropped;
}

void emd_rows_column(const emd_rows *rows, size_t slot, double *values)
{
#pragma omp parallel for if (rows->count >= THREADED_ITEMS / 4)
    for (size_t i = 0; i < rows->count; i++)
        values[i] = rows->cells[i * rows->width + slot];
}
