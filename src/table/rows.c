/* Reading rows: the source is cut into pieces, which threads parse. What depends on their order
 * (texts, comments, decimal marks, summaries and errors) is then gathered a piece at a time. */
#include "table/state.h"

#include "core/memory.h"
#include "core/ordered.h"
#include "core/text.h"

#include <string.h>

/* Until SMALL_PIECES have been read, the input may be too small to repay threads. */
enum { PIECE_BYTES = 1 << 17, SMALL_PIECES = 24 };

/* The end of the window's whole lines. */
static const char *cut(const source *in, char separator)
{
    const char *p = in->text, *last = strrchr(p, '\n'), *stop = last ? last + 1 : p;
    if (!memchr(p, '"', (size_t)(stop - p)))
        return stop;
    for (const char *end; p < stop && (end = line_end(p, separator, in->at_end));)
        p = end + 1;
    return p;
}

static int take_lines(source *in, char separator, piece *part)
{
    if (source_fill(in, PIECE_BYTES, &part->err))
        return -1;
    while ((part->end = cut(in, separator)) == in->text && !in->at_end)
        if (source_widen(in, &part->err))
            return -1;
    part->text = in->text;
    part->line = in->line;
    part->end_line = in->line += count_bytes(part->text, part->end, '\n');
    part->is_last = in->at_end;
    in->text += part->end - part->text;
    return in->at_end ? 0 : source_hand_over(in, &part->buffer, &part->err);
}

static bool fetch_piece(void *data, size_t slot)
{
    emd_reader *reader = data;
    if (reader->finished)
        return false;
    piece *part = &reader->pieces[slot];
    part->status = take_lines(&reader->in, reader->plan.dialect.separator, part);
    reader->finished = part->status || part->is_last;
    return true;
}

static void parse_piece(void *data, size_t slot)
{
    const emd_reader *reader = data;
    piece_parse(&reader->pieces[slot], &reader->plan);
}

static int check_summaries(emd_reader *reader, const piece *part, emd_error *err)
{
    summary_watch *watch = &reader->plan.watch;
    if (reader->kind[0] || watch->width == 0)
        return 0;
    for (size_t j = 0; j < FOLLOWED; j++) {
        reader->dropped_totals.sums[j] += part->dropped_totals.sums[j];
        reader->dropped_totals.counts[j] += part->dropped_totals.counts[j];
    }
    size_t line = summary_follow(watch, part->rows, reader->plan.width, part->cells, part->lines);
    if (!line && part->is_last)
        line = summary_in_footer(watch, &reader->dropped_totals);
    if (!line)
        return 0;
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "%s:%zu: this row is the sum or the mean of rows above it: remove it and any "
                    "other summaries, or start them with # and a space",
                    reader->in.name, line);
}

static int check_ending(emd_reader *reader, emd_error *err)
{
    const source *in = &reader->in;
    if (reader->awaits_end)
        return reader_fail_cut_short(reader, in->line - 1, err);
    if (reader->rows_read == 0)
        return EMD_FAIL(err, EMD_BAD_DATA, "%s:%zu: the table has no %srows", in->name,
                        in->line - 1, reader->dropped ? "complete " : "");
    const size_t gaps = reader->empty - reader->empty_at_end;
    if (gaps)
        append_text(reader_remark(reader), sizeof reader->remark,
                    "passed over %zu row%s of empty cells among the data", gaps,
                    gaps == 1 ? "" : "s");
    reader_give_account(reader);
    return 0;
}

/* Make a parsed piece the rows in hand, and after the last, check the table as a whole. */
static int gather(emd_reader *reader, piece *part, emd_error *err)
{
    for (size_t i = 0; i < part->comments.count; i++) {
        const excerpt *comment = &part->comments.items[i];
        if (reader_add_comment(reader, &comment->f, comment->line,
                               reader->rows_read + comment->index, err))
            return -1;
    }
    if (part->status) {
        if (reader->awaits_end && part->is_last && part->line + 1 == part->end_line &&
            part->err.cause == EMD_BAD_DATA)
            return reader_fail_cut_short(reader, part->line, err);
        *err = part->err;
        return -1;
    }
    reader->rows_read += part->rows;
    reader->dropped += part->dropped;
    reader->empty += part->empty;
    reader->empty_at_end = part->empty_at_end + (part->rows ? 0 : reader->empty_at_end);
    reader->decimal_is_sure |= part->decimal_is_sure;
    if (!reader->doubt.cause)
        reader->doubt = part->doubt;
    if (part->is_last && reader->doubt.cause && !reader->decimal_is_sure) {
        *err = reader->doubt;
        return -1;
    }
    if (check_summaries(reader, part, err) || reader_check_ranges(reader, part, err) ||
        reader_number_texts(reader, part, err))
        return -1;
    reader->rows.count = part->rows;
    reader->rows.cells = part->cells;
    reader->rows.lines = part->lines;
    return part->is_last ? check_ending(reader, err) : 0;
}

static int deliver_piece(void *data, size_t slot, emd_error *err)
{
    emd_reader *reader = data;
    if (gather(reader, &reader->pieces[slot], err))
        return -1;
    const int status = reader->visit(reader->visit_data, reader, err);
    reader->rows.count = reader->rows.comment_count = 0;
    return status;
}

/* Let go of the rows in hand, but not of the opening comments. */
static int prepare(emd_reader *reader, emd_error *err)
{
    reader->rows.count = 0;
    if (reader->pieces) {
        reader_clear_comments(reader);
        return 0;
    }
    plan_complete(&reader->plan);
    reader->slots = ordered_slots(true);
    reader->pieces = allocate(reader->slots, sizeof *reader->pieces, err);
    return reader->pieces ? 0 : -1;
}

int emd_reader_next(emd_reader *reader, emd_error *err)
{
    if (prepare(reader, err))
        return -1;
    if (!fetch_piece(reader, 0))
        return 0;
    parse_piece(reader, 0);
    return gather(reader, reader->pieces, err) ? -1 : 1;
}

int emd_reader_each(emd_reader *reader, emd_batch_visitor *visit, void *context, emd_error *err)
{
    static const ordered_stages stages = {fetch_piece, parse_piece, deliver_piece};
    reader->visit = visit;
    reader->visit_data = context;
    int status = prepare(reader, err);
    for (int i = 0; status == 0 && i < SMALL_PIECES && fetch_piece(reader, 0); i++) {
        parse_piece(reader, 0);
        status = deliver_piece(reader, 0, err);
    }
    if (status == 0 && !reader->finished)
        status = run_ordered(&stages, reader, reader->slots, err);
    reader->rows.comments = reader->comments;
    reader->rows.comment_count = reader->comment_count;
    return status;
}

const emd_rows *emd_reader_rows(const emd_reader *reader)
{
    return &reader->rows;
}

size_t emd_reader_dropped(const emd_reader *reader)
{
    return reader->dropped;
}

void emd_rows_column(const emd_rows *rows, size_t slot, double *values)
{
    for (size_t i = 0; i < rows->count; i++)
        values[i] = rows->cells[i * rows->width + slot];
}
