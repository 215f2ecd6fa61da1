#include <emd/writer.h>

#include "core/memory.h"
#include "table/writing.h"

#include <emd/number.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 17, FEW_ROWS = 16 };

struct emd_writer {
    FILE *out;
    emd_format format;
    bool headless;  /* the opening line, records and header are in the stream already */
    bool in_record; /* a record's line is open */
    bool has_rows;
    size_t columns, column; /* their number, and the next cell's */
    char *buffer;           /* text that is not sent yet, or else the items for layout_write() */
    size_t length, capacity;
    emd_error failure;
    char name[];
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

static void send_buffer(emd_writer *writer)
{
    if (writer->failure.cause || writer->format != EMD_TSV || writer->length == 0)
        return;
    if (fwrite(writer->buffer, 1, writer->length, writer->out) < writer->length)
        emd_error_from_errno(&writer->failure, writer->name);
    writer->length = 0;
}

/* Where to put up to `size` more bytes, or NULL if none are to be written. */
static char *room(emd_writer *writer, size_t size)
{
    if (writer->failure.cause ||
        (writer->format == EMD_TSV && writer->headless && !writer->has_rows) ||
        reserve(&writer->buffer, &writer->capacity, writer->length + size, 1, &writer->failure))
        return NULL;
    return writer->buffer + writer->length;
}

/* Add a character of markup, unless it is 0, and then a text without tabs or line breaks. */
static void add_flat(emd_writer *writer, char markup, const char *text)
{
    char *p = room(writer, strlen(text) + 2);
    if (!p)
        return;
    if (markup)
        *p++ = markup;
    for (; *text; text++)
        *p++ = (char)((unsigned char)*text < ' ' ? ' ' : *text);
    if (writer->format != EMD_TSV)
        *p++ = 0;
    writer->length = (size_t)(p - writer->buffer);
}

/* The same, for what only EMD_TSV has. */
static void append(emd_writer *writer, char markup, const char *text)
{
    if (writer->format == EMD_TSV)
        add_flat(writer, markup, text);
}

static void append_cell(emd_writer *writer, const char *text)
{
    char *p = room(writer, room_for_text(text));
    if (writer->format != EMD_TSV)
        add_flat(writer, ITEM_TEXT, text);
    else if (p)
        writer->length = (size_t)(put_text(p, text) - writer->buffer);
}

/* End the open record, and with `header_too` the header. */
static void end_line(emd_writer *writer, bool header_too)
{
    const bool ends_header = header_too && writer->columns > 0 && !writer->has_rows;
    if (writer->in_record || ends_header)
        append(writer, '\n', "");
    writer->in_record = false;
    writer->has_rows |= ends_header;
}

emd_writer *emd_writer_open(FILE *out, const char *name, const char *kind, emd_format format,
                            emd_error *err)
{
    emd_writer *writer = allocate(1, sizeof *writer + strlen(name) + 1, err);
    if (!writer)
        return NULL;
    *writer = (emd_writer){.out = out, .format = format, .headless = !kind};
    memcpy(writer->name, name, strlen(name));
    emd_writer_record(writer, "emd-table 1");
    append(writer, ' ', kind ? kind : "");
    end_line(writer, false);
    return writer;
}

void emd_writer_record(emd_writer *writer, const char *key)
{
    end_line(writer, true);
    append(writer, '#', " ");
    append(writer, 0, key);
    writer->in_record = true;
}

void emd_writer_field(emd_writer *writer, const char *text)
{
    append(writer, '\t', text);
}

void emd_writer_setting(emd_writer *writer, const char *name, const char *value)
{
    append(writer, '\t', name);
    append(writer, '=', value);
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
        add_flat(writer, ITEM_NOTE, text);
    free(text);
}

void emd_writer_column(emd_writer *writer, const char *name)
{
    end_line(writer, false);
    if (writer->failure.cause || emd_name_check(name, &writer->failure))
        return;
    if (writer->columns++ > 0)
        append(writer, '\t', "");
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
    append(writer, last ? '\n' : '\t', "");
    if (last)
        writer->column = 0;
    if (last && writer->length >= BUFFER_BYTES)
        send_buffer(writer);
}

void emd_writer_number(emd_writer *writer, double x)
{
    end_line(writer, true);
    char *p = room(writer, EMD_NUMBER_SIZE), rounded[EMD_NUMBER_SIZE];
    if (writer->format != EMD_TSV) {
        layout_round(x, rounded);
        add_flat(writer, ITEM_NUMBER, rounded);
    } else if (p) {
        writer->length += emd_number_format(x, p);
    }
    end_cell(writer);
}

void emd_writer_text(emd_writer *writer, const char *text)
{
    end_line(writer, true);
    append_cell(writer, text);
    end_cell(writer);
}

void emd_writer_rows(emd_writer *writer, size_t count, const emd_series *series)
{
    end_line(writer, true);
    if (writer->format == EMD_TSV && count > FEW_ROWS && writer->columns > 0) {
        send_buffer(writer);
        if (!writer->failure.cause)
            series_write(writer->out, writer->name, writer->columns, series, count,
                         &writer->failure);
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
    end_line(writer, true);
    send_buffer(writer);
    if (!writer->failure.cause && (fflush(writer->out) != 0 || ferror(writer->out)))
        emd_error_from_errno(&writer->failure, writer->name);
    return emd_writer_check(writer, err);
}

int emd_writer_finish(emd_writer *writer, emd_error *err)
{
    emd_writer_record(writer, "end");
    if (writer->format != EMD_TSV && !writer->failure.cause &&
        layout_write(writer->out, writer->format, writer->columns, writer->buffer,
                     writer->buffer + writer->length, err))
        return -1;
    return emd_writer_flush(writer, err);
}

void emd_writer_free(emd_writer *writer)
{
    if (writer)
        free(writer->buffer);
    free(writer);
}
