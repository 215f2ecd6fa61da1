#include <emd/writer.h>

#include "core/memory.h"
#include "core/ordered.h"
#include "table/layout.h"
#include "table/series.h"

#include <emd/number.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Text leaves in pieces of about this size. Threads pay from about THREADED_CELLS on. */
enum { PIECE_BYTES = 1 << 17, THREADED_CELLS = 1 << 16 };

struct emd_writer {
    FILE *out;
    char *name;
    emd_format format;
    bool headless;  /* the opening line, records and header are in the stream already */
    bool in_record; /* a record's line is open */
    bool has_rows;
    size_t columns, column; /* their number, and the next cell's */
    char *buffer;
    size_t length, capacity;
    grid cells, notes; /* for formats other than EMD_TSV */
    emd_error failure;
};

int emd_name_check(const char *name, emd_error *err)
{
    const char *fault = !*name                    ? "is empty"
                        : *name == '#'            ? "would be read as a comment"
                        : starts_as_formula(name) ? "would be run as a formula by a spreadsheet"
                                                  : NULL;
    for (const char *p = name; *p; p++)
        if ((unsigned char)*p < ' ')
            fault = "holds a tab, a line break or another control character";
    if (fault)
        return EMD_FAIL_FOR("rename", err, EMD_BAD_DATA, "the name \"%.100s\" %s: choose another",
                            name, fault);
    return 0;
}

static void send(emd_writer *writer, const char *text, size_t length)
{
    if (!writer->failure.cause && length > 0 && fwrite(text, 1, length, writer->out) < length)
        emd_error_from_errno(&writer->failure, writer->name);
}

static void send_buffer(emd_writer *writer)
{
    send(writer, writer->buffer, writer->length);
    writer->length = 0;
}

/* Where to put up to `size` more bytes of TSV, or NULL if none are to be written. */
static char *room(emd_writer *writer, size_t size)
{
    if (writer->failure.cause || writer->format != EMD_TSV ||
        (writer->headless && !writer->has_rows) ||
        reserve(&writer->buffer, &writer->capacity, writer->length + size, 1, &writer->failure))
        return NULL;
    return writer->buffer + writer->length;
}

static void append(emd_writer *writer, const char *text)
{
    char *p = room(writer, strlen(text) + 1);
    if (p)
        writer->length = (size_t)(stpcpy(p, text) - writer->buffer);
}

/* Within a comment, where tabs and line breaks would change its meaning. */
static void append_flat(emd_writer *writer, const char *text)
{
    const size_t start = writer->length;
    append(writer, text);
    for (size_t i = start; i < writer->length; i++)
        if ((unsigned char)writer->buffer[i] < ' ')
            writer->buffer[i] = ' ';
}

static void append_cell(emd_writer *writer, const char *text)
{
    char *p = room(writer, room_for_text(text));
    if (p)
        writer->length = (size_t)(put_text(p, text) - writer->buffer);
    else if (writer->format != EMD_TSV && !writer->failure.cause)
        grid_add(&writer->cells, text, false, &writer->failure);
}

static void end_record(emd_writer *writer)
{
    if (writer->in_record)
        append(writer, "\n");
    writer->in_record = false;
}

/* End the open record or the header, before a cell or a comment. */
static void end_line(emd_writer *writer)
{
    end_record(writer);
    if (writer->columns > 0 && !writer->has_rows) {
        append(writer, "\n");
        writer->has_rows = true;
    }
}

emd_writer *emd_writer_open(FILE *out, const char *name, const char *kind, emd_format format,
                            emd_error *err)
{
    emd_writer *writer = allocate(1, sizeof *writer, err);
    if (!writer)
        return NULL;
    *writer = (emd_writer){.out = out,
                           .name = copy_text(name, strlen(name), err),
                           .format = format,
                           .headless = !kind};
    if (!writer->name) {
        free(writer);
        return NULL;
    }
    emd_writer_record(writer, "emd-table 1 ");
    append(writer, kind ? kind : "");
    end_record(writer);
    return writer;
}

void emd_writer_record(emd_writer *writer, const char *key)
{
    end_line(writer);
    append(writer, "# ");
    append_flat(writer, key);
    writer->in_record = true;
}

void emd_writer_field(emd_writer *writer, const char *text)
{
    append(writer, "\t");
    append_flat(writer, text);
}

void emd_writer_setting(emd_writer *writer, const char *name, const char *value)
{
    emd_writer_field(writer, name);
    append(writer, "=");
    append_flat(writer, value);
}

void emd_writer_quantity(emd_writer *writer, const char *name, double value)
{
    char text[EMD_NUMBER_SIZE];
    emd_number_format(value, text);
    emd_writer_setting(writer, name, text);
}

void emd_writer_note(emd_writer *writer, const char *format, ...)
{
    if (writer->failure.cause)
        return;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        emd_error_from_errno(&writer->failure, writer->name);
        return;
    }
    if (writer->format == EMD_TSV)
        emd_writer_record(writer, text);
    else
        grid_add(&writer->notes, text, false, &writer->failure);
    free(text);
}

void emd_writer_column(emd_writer *writer, const char *name)
{
    end_record(writer);
    if (writer->failure.cause || emd_name_check(name, &writer->failure))
        return;
    if (writer->columns++ > 0)
        append(writer, "\t");
    append_cell(writer, name);
}

void emd_writer_columns(emd_writer *writer, size_t count, const char *const *names)
{
    for (size_t i = 0; i < count; i++)
        emd_writer_column(writer, names[i]);
}

static void end_cell(emd_writer *writer)
{
    const bool last = ++writer->column >= writer->columns;
    char *p = room(writer, 1);
    if (p) {
        *p = last ? '\n' : '\t';
        writer->length++;
    }
    if (last)
        writer->column = 0;
    if (last && writer->length >= PIECE_BYTES)
        send_buffer(writer);
}

void emd_writer_number(emd_writer *writer, double x)
{
    end_line(writer);
    char *p = room(writer, EMD_NUMBER_SIZE);
    if (p)
        writer->length += emd_number_format(x, p);
    else if (!writer->failure.cause)
        grid_add_number(&writer->cells, x, &writer->failure);
    end_cell(writer);
}

void emd_writer_text(emd_writer *writer, const char *text)
{
    end_line(writer);
    append_cell(writer, text);
    end_cell(writer);
}

/* Rows on their way out. Each slot has room for a piece of them. */
typedef struct {
    emd_writer *writer;
    const emd_series *series;
    size_t count, next, piece_rows, piece_bytes;
    char *texts;
    span *spans;
    struct {
        size_t first, length;
    } * pieces;
} outflow;

static bool choose_rows(void *context, size_t slot)
{
    outflow *flow = context;
    flow->pieces[slot].first = flow->next;
    flow->next += flow->piece_rows;
    return flow->pieces[slot].first < flow->count;
}

static void format_rows(void *context, size_t slot)
{
    const outflow *flow = context;
    const size_t columns = flow->writer->columns, first = flow->pieces[slot].first;
    char *text = flow->texts + slot * flow->piece_bytes;
    const char *end =
        put_rows(text, columns, flow->series, first, smaller(first + flow->piece_rows, flow->count),
                 flow->spans + slot * columns);
    flow->pieces[slot].length = (size_t)(end - text);
}

static int send_rows(void *context, size_t slot, emd_error *err)
{
    const outflow *flow = context;
    send(flow->writer, flow->texts + slot * flow->piece_bytes, flow->pieces[slot].length);
    return emd_writer_check(flow->writer, err);
}

static int write_tsv_rows(emd_writer *writer, size_t count, const emd_series *series,
                          emd_error *err)
{
    static const ordered_stages stages = {choose_rows, format_rows, send_rows};
    const size_t columns = writer->columns, row_bytes = room_for_row(columns, series, count);
    const size_t slots = ordered_slots(count * columns >= THREADED_CELLS);
    const size_t piece_rows = smaller(count, (size_t)2 * PIECE_BYTES / row_bytes + 1);
    outflow flow = {writer, series, count, .piece_rows = piece_rows,
                    .piece_bytes = piece_rows * row_bytes};
    const int status = (flow.texts = allocate(slots, flow.piece_bytes, err)) &&
                               (flow.spans = allocate(slots, columns * sizeof *flow.spans, err)) &&
                               (flow.pieces = allocate(slots, sizeof *flow.pieces, err))
                           ? run_ordered(&stages, &flow, slots, err)
                           : -1;
    free(flow.texts);
    free(flow.spans);
    free(flow.pieces);
    return status;
}

void emd_writer_rows(emd_writer *writer, size_t count, const emd_series *series)
{
    enum { FEW_ROWS = 16 };
    end_line(writer);
    if (writer->failure.cause || writer->columns == 0)
        return;
    if (writer->format == EMD_TSV && count > FEW_ROWS) {
        send_buffer(writer);
        emd_error err;
        if (write_tsv_rows(writer, count, series, &err))
            writer->failure = err;
        return;
    }
    for (size_t row = 0; row < count; row++)
        for (const emd_series *s = series; s < series + writer->columns; s++) {
            if (text_in(s, row))
                emd_writer_text(writer, text_in(s, row));
            else
                emd_writer_number(writer, s->values[row * s->stride]);
        }
}

int emd_writer_check(const emd_writer *writer, emd_error *err)
{
    if (!writer->failure.cause)
        return 0;
    *err = writer->failure;
    return -1;
}

int emd_writer_flush(emd_writer *writer, emd_error *err)
{
    end_line(writer);
    send_buffer(writer);
    if (!writer->failure.cause && (fflush(writer->out) != 0 || ferror(writer->out)))
        emd_error_from_errno(&writer->failure, writer->name);
    return emd_writer_check(writer, err);
}

int emd_writer_finish(emd_writer *writer, emd_error *err)
{
    emd_writer_record(writer, "end");
    if (writer->format != EMD_TSV && !writer->failure.cause &&
        layout_write(writer->out, writer->format, &writer->cells, writer->columns, &writer->notes,
                     err))
        return -1;
    return emd_writer_flush(writer, err);
}

void emd_writer_free(emd_writer *writer)
{
    if (!writer)
        return;
    grid_free(&writer->cells);
    grid_free(&writer->notes);
    free(writer->buffer);
    free(writer->name);
    free(writer);
}
