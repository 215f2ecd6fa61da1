/* A reader's insides, shared by the files that make it up: reader.c (opening, comments and the
 * table's frame), columns.c (names), rows.c (batches) and gather.c (joining pieces). */
#ifndef TABLE_STATE_H
#define TABLE_STATE_H

#include "table/piece.h"
#include "table/shape.h"
#include "table/texts.h"

struct emd_reader {
    source in;
    emd_read_options options;
    row_plan plan;
    size_t columns, header_line;
    size_t row_counters; /* the first columns, where R has saved row numbers as data */
    bool has_header;
    bool *numeric; /* [plan.fields] */
    char remark[1024];
    const char **roles; /* [columns], each NULL or what the column is taken as */
    size_t *chosen;     /* by emd_reader_choose() */

    char kind[32];
    bool awaits_end; /* one of our tables has begun and not ended */

    emd_rows rows;
    size_t *lines;
    emd_comment *comments; /* those of `rows` are the last */
    size_t comment_count, cell_capacity, line_capacity, comment_capacity;
    size_t rows_read, dropped, empty, empty_at_end;
    size_t totals, last_line; /* the last rows that are labelled as totals, and where they end */
    bool started, finished;

    texts cell_texts;
    char *scratch; /* a column's name, unquoted */
    size_t scratch_capacity;

    size_t piece_count, pieces_read;
    piece *pieces;
    /* Complaints about the first number with each mark, should they clash or stay in doubt. */
    emd_error point, comma, grouped_point;
    bool point_is_decimal, comma_is_decimal;
};

/* Add a comment to the rows in hand, and follow where our tables begin and end. */
int reader_add_comment(emd_reader *reader, const field *text, size_t line, size_t row,
                       emd_error *err) EMD_MUST_USE;
void reader_clear_comments(emd_reader *reader);

/* Begin a clause of the remark, and return the remark for append_text(). */
char *reader_remark(emd_reader *reader);

/* Remark on which columns are taken as what, and which are left out. */
void reader_give_account(emd_reader *reader);
int reader_fail_cut_short(const emd_reader *reader, size_t line, emd_error *err);

/* Add a parsed piece to the rows in hand, and after the last, check the table as a whole. */
int reader_gather(emd_reader *reader, piece *part, emd_error *err) EMD_MUST_USE;

/* Name the columns from the header, or else from a comment just above the rows, or by number. */
int reader_name_columns(emd_reader *reader, const shape *found, const char *comment, emd_error *err)
    EMD_MUST_USE;

#endif
