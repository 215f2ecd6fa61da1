/* Reading rows: the source is cut into pieces, which threads parse and then gather in order. */
#include "table/state.h"

#include "core/memory.h"
#include "core/ordered.h"

#include <string.h>

/* Until SMALL_PIECES have been read, the input may be too small to repay threads. */
enum { PIECE_BYTES = 1 << 17, SMALL_PIECES = 24 };

/* The end of the window's whole lines. */
static const char *cut(const source *in, char separator)
{
    const char *p = in->text, *stop = in->end;
    while (stop > p && stop[-1] != '\n')
        stop--;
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
    reader->fetched++;
    return true;
}

static void parse_piece(void *data, size_t slot)
{
    const emd_reader *reader = data;
    piece_parse(&reader->pieces[slot], &reader->plan);
}

static int deliver_piece(void *data, size_t slot, emd_error *err)
{
    emd_reader *reader = data;
    reader->delivered++;
    if (reader_gather(reader, &reader->pieces[slot], err))
        return -1;
    if (!reader->visit)
        return 0;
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

/* Deliver one piece. If none is waiting, first parse as many as there are slots. */
static int deliver_next(emd_reader *reader, emd_error *err)
{
    if (reader->delivered == reader->fetched) {
        const size_t count = reader->fetched < SMALL_PIECES ? 1 : reader->slots;
        reader->next_slot = 0;
#pragma omp parallel for ordered schedule(dynamic) if (count > 1)
        for (size_t slot = 0; slot < count; slot++) {
            bool exists;
#pragma omp ordered
            exists = fetch_piece(reader, slot);
            if (exists)
                parse_piece(reader, slot);
        }
    }
    return deliver_piece(reader, reader->next_slot++, err);
}

int emd_reader_next(emd_reader *reader, emd_error *err)
{
    if (prepare(reader, err))
        return -1;
    if (reader->finished && reader->delivered == reader->fetched)
        return 0;
    return deliver_next(reader, err) ? -1 : 1;
}

int emd_reader_each(emd_reader *reader, emd_batch_visitor *visit, void *context, emd_error *err)
{
    static const ordered_stages stages = {fetch_piece, parse_piece, deliver_piece};
    reader->visit = visit;
    reader->visit_data = context;
    int status = prepare(reader, err);
    while (status == 0 && (reader->delivered < reader->fetched ||
                           (!reader->finished && reader->fetched < SMALL_PIECES)))
        status = deliver_next(reader, err);
    if (status == 0 && !reader->finished)
        status = run_ordered(&stages, reader, reader->slots, err);
    reader->visit = NULL;
    reader->delivered = reader->fetched;
    reader->rows.comments = reader->comments;
    reader->rows.comment_count = reader->comment_count;
    return status;
}

const emd_rows *emd_reader_rows(const emd_reader *reader)
{
    return &reader->rows;
}

const char *emd_reader_text(const emd_reader *reader, double cell)
{
    return reader->cell_texts.items[(size_t)cell];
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
