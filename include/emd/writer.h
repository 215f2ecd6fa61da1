/* Writing tables, for the next filter or for people.
 *
 * Write the records, the header, and then cells from left to right. The first failure is kept
 * and ends all writing, so one check at emd_writer_finish() is enough. */
#ifndef EMD_WRITER_H
#define EMD_WRITER_H

#include <emd/error.h>
#include <stddef.h>
#include <stdio.h>

EMD_BEGIN_DECLS

/* EMD_TSV streams, and loses nothing. The others round numbers, leave out records, and hold the
 * table until it is finished. */
typedef enum { EMD_TSV, EMD_ALIGNED, EMD_MARKDOWN, EMD_LATEX } emd_format;

typedef struct emd_writer emd_writer;

/* Begin a table of some kind, such as "losses". The stream stays the caller's; `name` only labels
 * messages. A NULL kind continues a table whose header is in the stream already: the opening
 * line, records and header are then left out. Returns a writer for emd_writer_free(), or NULL. */
emd_writer *emd_writer_open(FILE *out, const char *name, const char *kind, emd_format format,
                            emd_error *err) EMD_MUST_USE;

/* Start a record: a comment with a key, to which the next three calls add fields. */
void emd_writer_record(emd_writer *writer, const char *key);
void emd_writer_field(emd_writer *writer, const char *text);
void emd_writer_setting(emd_writer *writer, const char *name, const char *value);
void emd_writer_quantity(emd_writer *writer, const char *name, double value);

/* A sentence for people: a comment in EMD_TSV, and a line under the table otherwise. */
void emd_writer_note(emd_writer *writer, const char *format, ...) EMD_PRINTF(2, 3);

/* Add columns to the header, which ends at the first cell. Names must pass emd_name_check(). */
void emd_writer_column(emd_writer *writer, const char *name);
void emd_writer_columns(emd_writer *writer, size_t count, const char *const *names);

/* One cell; a row ends after its last. Text that a spreadsheet would run gets a leading ' mark. */
void emd_writer_number(emd_writer *writer, double x);
void emd_writer_text(emd_writer *writer, const char *text);

/* One column of a run of rows: a text for them all, or else values[row * stride]. With `texts`,
 * those values are indices into it. */
typedef struct {
    const char *text;
    const double *values;
    size_t stride;
    const char *const *texts;
} emd_series;

/* Whole rows from one series per column, formatted on all threads. */
void emd_writer_rows(emd_writer *writer, size_t count, const emd_series *series);

/* Has anything failed so far? Long jobs ask, so as to stop early. */
int emd_writer_check(const emd_writer *writer, emd_error *err) EMD_MUST_USE;

/* Hand the rows so far to the system, and check. */
int emd_writer_flush(emd_writer *writer, emd_error *err) EMD_MUST_USE;

/* Write the end line, flush and check. */
int emd_writer_finish(emd_writer *writer, emd_error *err) EMD_MUST_USE;

/* Drops whatever was not flushed. */
void emd_writer_free(emd_writer *writer);

/* Refuse a name that is empty, holds a control character, or starts like a comment or a
 * spreadsheet's formula. */
int emd_name_check(const char *name, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
