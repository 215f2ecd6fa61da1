/* Reading rows: the source is cut into pieces, which threads parse and then gather in order. */
#include "table/state.h"

#include "core/memory.h"
#include "core/ordered.h"

#include <string.h>

enum { PIECE_BYTES = 1 << 17, BATCH_PIECES_PER_SLOT = 3 };

/* Until this many have been read, the input may be too small to repay threads and their memory. */
enum { SMALL_PIECES = 24 };

typedef struct {
    emd_reader *reader;
    size_t stop; /* the count of pieces at which to pause */
    emd_batch_visitor *visit;
    void *context;
} passage;

/* The end of the window's whole lines. */
static const char *cut(const source *in, char separator)
{
    const char *p = in->text, *stop = memrchr(p, '\n', (size_t)(in->end - p));
    if (!stop)
        return p;
    if (!memchr(p, '"', (size_t)(stop - p)))
        return stop + 1;
    for (const char *end; p <= stop && (end = line_end(p, separator, in->at_end));)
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

static bool fetch_piece(void *context, size_t slot)
{
    const passage *pass = context;
    emd_reader *reader = pass->reader;
    if (reader->finished || reader->pieces_read == pass->stop)
        return false;
    piece *part = &reader->pieces[slot];
    part->status = take_lines(&reader->in, reader->plan.dialect.separator, part);
    reader->finished = part->status || part->is_last;
    reader->pieces_read++;
    return true;
}

static void parse_piece(void *context, size_t slot)
{
    const emd_reader *reader = ((const passage *)context)->reader;
    piece_parse(&reader->pieces[slot], &reader->plan);
}

static int deliver_piece(void *context, size_t slot, emd_error *err)
{
    const passage *pass = context;
    emd_reader *reader = pass->reader;
    if (reader_gather(reader, &reader->pieces[slot], err) ||
        (pass->visit && pass->visit(pass->context, reader, err)))
        return -1;
    if (pass->visit)
        reader->rows.count = reader->rows.comment_count = 0;
    return 0;
}

/* Let go of the rows in hand, but not of the opening comments. */
static int prepare(emd_reader *reader, emd_error *err)
{
    reader->rows.count = 0;
    if (reader->started) {
        reader_clear_comments(reader);
        return 0;
    }
    const size_t slots = ordered_slots(true);
    if (!(reader->pieces = allocate(slots, sizeof *reader->pieces, err)))
        return -1;
    reader->piece_count = slots;
    reader->started = true;
    plan_complete(&reader->plan);
    return 0;
}

/* One piece while the input may be small, and then so many. */
static int read_pieces(passage *pass, size_t count, emd_error *err)
{
    static const ordered_stages stages = {fetch_piece, parse_piece, deliver_piece};
    const emd_reader *reader = pass->reader;
    const bool is_large = reader->pieces_read >= SMALL_PIECES;
    pass->stop = reader->pieces_read + (is_large ? count : 1);
    return run_ordered(&stages, pass, is_large ? reader->piece_count : 1, err);
}

int emd_reader_next(emd_reader *reader, emd_error *err)
{
    if (prepare(reader, err))
        return -1;
    if (reader->finished)
        return 0;
    passage pass = {.reader = reader};
    return read_pieces(&pass, BATCH_PIECES_PER_SLOT * reader->piece_count, err) ? -1 : 1;
}

int emd_reader_each(emd_reader *reader, emd_batch_visitor *visit, void *context, emd_error *err)
{
    passage pass = {.reader = reader, .visit = visit, .context = context};
    int status = prepare(reader, err);
    while (status == 0 && !reader->finished)
        status = read_pieces(&pass, SIZE_MAX / 2, err);
    reader->rows.comments = reader->comments;
    reader->rows.comment_count = reader->comment_count;
    return status;
}

const emd_rows *emd_reader_rest(emd_reader *reader, emd_error *err)
{
    return emd_reader_each(reader, NULL, NULL, err) ? NULL : &reader->rows;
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
    for (size_t i = 0; i < rows->count; i++)
        values[i] = rows->cells[i * rows->width + slot];
}
