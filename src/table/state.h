/* A reader's insides, shared by the files that make it up: reader.c (opening, comments and the
 * table's frame), columns.c (names), choice.c (roles), rows.c (batches) and texts.c. */
#ifndef TABLE_STATE_H
#define TABLE_STATE_H

#include "table/piece.h"

/* A hash set of texts. */
typedef struct {
    size_t count, capacity;
    const char **items;
    size_t slot_count, slots_used; /* the first is a power of two */
    uint32_t *slots;               /* a text's number plus 1, or 0 in a free slot */
} texts;

struct emd_reader {
    source in;
    size_t sharers; /* tables that were read from it; the last to let go frees it */
    emd_read_options options;
    row_plan plan;
    size_t columns, header_line;
    size_t label_columns; /* further ones with no name, after the row labels */
    bool has_header;
    char remark[1024];
    const char **roles; /* [columns], each NULL or what the column is taken as */
    emd_choice choice;
    size_t chosen_count, *chosen;
    size_t observed;     /* the column that choice.observed names */
    bool ranges_overlap; /* so that they need not be followed further */

    char kind[32];
    bool awaits_end; /* one of our tables has begun and not ended */

    emd_rows rows;
    emd_comment *comments; /* those of `rows` are the last */
    size_t comment_count, comment_capacity;
    size_t rows_read, dropped, empty, empty_at_end;
    column_sums dropped_totals;

    texts cell_texts;
    text_block *blocks; /* that hold them, and the columns' names */

    piece *pieces; /* [slots], once reading has started */
    size_t slots;
    bool finished; /* fetching */
    emd_batch_visitor *visit;
    void *visit_data;
    emd_error doubt; /* about the first decimal mark, should no later one settle it */
    bool decimal_is_sure;
};

static inline column_facts *facts_of(const emd_reader *reader, size_t column)
{
    return &reader->plan.dialect.facts[column + reader->plan.dialect.row_labels];
}

static inline field_use *use_of(const emd_reader *reader, size_t column)
{
    return &reader->plan.uses[column + reader->plan.dialect.row_labels];
}

/* Add a comment to the rows in hand, and follow where our tables begin and end. */
int reader_add_comment(emd_reader *reader, const field *text, size_t line, size_t row,
                       emd_error *err) EMD_MUST_USE;
void reader_clear_comments(emd_reader *reader);

/* Begin a clause of the remark, and return the remark for append_text(). */
char *reader_remark(emd_reader *reader);

/* Follow the ranges of the columns that were chosen, and judge them after the last piece. */
int reader_check_ranges(emd_reader *reader, const piece *part, emd_error *err) EMD_MUST_USE;

/* Remark on which columns are taken as what, and which are left out. */
void reader_give_account(emd_reader *reader);
int reader_fail_cut_short(const emd_reader *reader, size_t line, emd_error *err);

/* Replace a piece's text cells by the numbers of their texts, and keep its copies if any is new. */
int reader_number_texts(emd_reader *reader, piece *part, emd_error *err) EMD_MUST_USE;

/* Name the columns from the header, or else from a comment just above the rows, or by number. */
int reader_name_columns(emd_reader *reader, const char *comment, emd_error *err) EMD_MUST_USE;

#endif
