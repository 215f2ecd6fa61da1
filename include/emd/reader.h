/* Reading tables: ours, and those that spreadsheets, R, pandas, NumPy and Stan write.
 * emd-table(5) gives the rules.
 *
 * Open a reader, select the columns needed, then take the rows in batches, or all at once with
 * emd_table_read(). */
#ifndef EMD_READER_H
#define EMD_READER_H

#include <emd/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

EMD_BEGIN_DECLS

#define EMD_MAX_LINE_BYTES ((size_t)1 << 28)
#define EMD_MAX_COLUMNS ((size_t)1 << 22)

typedef enum { EMD_HEADER_DETECT, EMD_HEADER_YES, EMD_HEADER_NO } emd_header_rule;

/* All zeros asks for the usual behaviour. */
typedef struct {
    char separator;    /* '\t', ',', ';', or ' ' for runs of blanks; 0 to detect it */
    char decimal;      /* '.' or ','; 0 to detect it */
    bool drop_missing; /* leave out rows that lack an EMD_FINITE, EMD_NAME or EMD_LABEL cell */
    emd_header_rule header;
    size_t rename_count;
    const char *const *renames; /* OLD=NEW, for columns and EMD_NAME cells; must stay valid */
} emd_read_options;

/* What the options' renames make of a name. */
const char *emd_renamed(const emd_read_options *options, const char *name);

typedef enum {
    EMD_FINITE,  /* a finite number */
    EMD_REAL,    /* any number; a missing one reads as NaN */
    EMD_NAME,    /* a name fit to be written; its cell holds an index for emd_reader_text() */
    EMD_TEXT,    /* anything; held likewise */
    EMD_LABEL,   /* the same, but drop_missing leaves out a row where it is empty, NA or the like */
    EMD_VERBATIM /* as EMD_TEXT, but quicker, for a column that is only to be passed on */
} emd_cell_type;

/* A comment line, without its "# " and split at tabs. A record is a comment whose first field is
 * a key. A repeated header is listed too, as a comment with no fields. */
typedef struct {
    size_t row;  /* how many rows of the whole input came before it */
    size_t line; /* counted from 1 */
    size_t field_count;
    char **fields;
} emd_comment;

/* A batch of rows as they were parsed, which the reader owns. They last until it is next read from
 * or closed. */
typedef struct {
    size_t count, width; /* width: the number of columns selected */
    double *cells;       /* count x width, a row after a row, in the order of selection */
    const size_t *lines; /* count: where each row is in the file */
    size_t comment_count;
    const emd_comment *comments; /* those among these rows; the first batch has the opening ones */
} emd_rows;

typedef struct emd_reader emd_reader;

/* Read as far as the header. The stream stays the caller's; `name` only labels messages.
 * `options` may be NULL. Returns a reader for emd_reader_close(), or NULL. */
emd_reader *emd_reader_open(FILE *in, const char *name, const emd_read_options *options,
                            emd_error *err) EMD_MUST_USE;
void emd_reader_close(emd_reader *reader);

const char *emd_reader_file(const emd_reader *reader);

/* The KIND in "# emd-table 1 KIND", or "" for a table from elsewhere. */
const char *emd_reader_kind(const emd_reader *reader);

/* Columns are counted from 0, without row labels. With no header they are named V1, V2, ... */
size_t emd_reader_columns(const emd_reader *reader);
const char *emd_reader_name(const emd_reader *reader, size_t column);
bool emd_reader_has_header(const emd_reader *reader);
bool emd_reader_has_row_labels(const emd_reader *reader);
size_t emd_reader_header_line(const emd_reader *reader);

/* emd_renamed() under this reader's options, for names in records. */
const char *emd_reader_renamed(const emd_reader *reader, const char *name);

/* False for a column of words or dates, going by the first rows. Numbers with units count. */
bool emd_reader_is_numeric(const emd_reader *reader, size_t column);

/* The same, and false also for an empty one, and one whose name is reserved for counting or dating
 * the rows, such as id, date, .draw, Stan's lp__ or R's X above row numbers. */
bool emd_reader_is_variable(const emd_reader *reader, size_t column);

/* Is there such a column? An exact match wins over one in another letter case. */
bool emd_reader_has(const emd_reader *reader, const char *name);

/* Find a column likewise. The error for an unknown or duplicate name lists those present. */
int emd_reader_find(const emd_reader *reader, const char *name, size_t *column, emd_error *err)
    EMD_MUST_USE;

/* Add a column, once, to those that are read. Call these before taking any rows. */
int emd_reader_select(emd_reader *reader, size_t column, emd_cell_type type, emd_error *err)
    EMD_MUST_USE;
int emd_reader_select_named(emd_reader *reader, const char *name, emd_cell_type type,
                            emd_error *err) EMD_MUST_USE;

bool emd_reader_is_selected(const emd_reader *reader, size_t column);

/* Choosing the columns that the user has not named. The texts must stay valid. */
typedef struct {
    const char *role;     /* what the columns are taken as, such as "models" */
    const char *settings; /* those that name the columns instead, as in emd_error; or NULL */
    const char *observed; /* NULL, or a selected column: only those to its right are chosen */
} emd_choice;

/* List the columns that emd_reader_is_variable() accepts and that are not selected yet, for the
 * caller to select, less any that count the rows. There may be none. The reader owns the list.
 *
 * Reading then fails, at the table's end, if one of them holds whole numbers that vary and lie
 * wholly outside the range of the observations, or without those, of the other columns chosen. */
int emd_reader_choose(emd_reader *reader, const emd_choice *choice, size_t *count,
                      const size_t **columns, emd_error *err) EMD_MUST_USE;

/* Say what a column is taken as, such as "the scale", where emd_reader_choose() has not. Once any
 * column of a table from elsewhere has a role, emd_reader_remark() lists the columns by role, and
 * those left out. The text must stay valid. */
void emd_reader_set_role(emd_reader *reader, size_t column, const char *role);

/* The rows in hand. Straight after opening there are none, only the comments above them. */
const emd_rows *emd_reader_rows(const emd_reader *reader);

/* Replace the rows in hand by the next batch, which may hold comments only. Returns 1, or 0 at
 * the end, or -1. A table that has no rows or was cut short fails at its end, and one from
 * elsewhere fails at a row that is the sum or the mean of those above. */
int emd_reader_next(emd_reader *reader, emd_error *err) EMD_MUST_USE;

/* Call `visit` with each remaining batch in hand, in order, until it returns -1. This is faster
 * than emd_reader_next(), which uses one thread: the calls come from any thread,
 * though one at a time. Afterwards all the batches' comments are in hand. */
typedef int emd_batch_visitor(void *context, const emd_reader *reader, emd_error *err);
int emd_reader_each(emd_reader *reader, emd_batch_visitor *visit, void *context, emd_error *err)
    EMD_MUST_USE;

/* The text of a cell that holds one, which the reader owns. Unless they are EMD_VERBATIM, equal
 * texts have equal cells. */
const char *emd_reader_text(const emd_reader *reader, double cell);

/* How many rows drop_missing has left out so far. */
size_t emd_reader_dropped(const emd_reader *reader);

/* One line on how the table was read, for the user, or NULL. It is whole after the last row. */
const char *emd_reader_remark(const emd_reader *reader);

/* Copy column `slot` of the selection to `values`, which has room for rows->count. */
void emd_rows_column(const emd_rows *rows, size_t slot, double *values);

bool emd_comment_is(const emd_comment *comment, const char *key);

/* Among the comments in hand, the first record with this key and, unless it is NULL, this name as
 * its next field; or NULL. */
const emd_comment *emd_reader_record(const emd_reader *reader, const char *key, const char *name);

/* The VALUE of a record's field NAME=VALUE, or NULL. The last such field counts. */
const char *emd_comment_value(const emd_comment *comment, const char *name);

EMD_END_DECLS

#endif
