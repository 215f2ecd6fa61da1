/* Parsing a run of whole lines. Pieces share nothing, so each may have a thread. */
#ifndef TABLE_PIECE_H
#define TABLE_PIECE_H

#include "table/dialect.h"
#include "table/field.h"
#include "table/summary.h"

#include <stdint.h>

/* What to do with one field of every row. */
typedef struct {
    bool selected;
    bool taken_for_empty; /* and left out for that, so that a number in it is an error */
    emd_cell_type type;
    uint32_t slot;
    uint32_t run; /* how many fields from this one on are unselected, or numbers in rising slots */
} field_use;

typedef struct {
    const char *file;
    dialect dialect;
    bool drop_missing;
    size_t width;
    summary_watch watch; /* pieces only read its width and slots */
    field_use *uses;     /* [fields] */
    const char **names;  /* [fields - row_labels] */
    char *header;        /* its text, to recognise repeats; NULL if there are none to expect */
    size_t header_length;
    bool header_is_guess; /* so that a repeat of it is ambiguous */
} row_plan;

/* Set the watch's columns and each field's `run`, once all are selected. */
void plan_complete(row_plan *plan);

/* Something seen in the window: a cell, a comment, or (with no text) a repeated header. */
typedef struct {
    field f;
    size_t line;
    size_t index; /* a cell's field, or the number of the piece's rows before a comment */
    char *copy;   /* of a text cell, unquoted */
} excerpt;

typedef struct {
    size_t count, capacity;
    excerpt *items;
} excerpts;

typedef struct text_block {
    struct text_block *next;
    char bytes[];
} text_block;

typedef struct {
    text_buffer buffer;
    const char *text, *end;
    size_t line;     /* of `text`, and then of the line being parsed */
    size_t end_line; /* of `end` */
    bool is_last;

    const row_plan *plan;
    double *cells;
    size_t *lines, cell_capacity, line_capacity;
    size_t rows, dropped;
    excerpts comments;
    excerpts texts;     /* a text cell holds its index here */
    text_block *copies; /* of the texts; whoever takes it leaves NULL */
    emd_error doubt;    /* about the first number whose mark may be one of thousands */
    bool decimal_is_sure;
    size_t empty, empty_at_end; /* rows of empty cells, and those that no row follows */
    column_sums dropped_totals;
    int status;
    emd_error err;
} piece;

/* Fill in everything after `is_last`, unless `status` says that the text could not be read.
 * A piece keeps its memory from call to call. */
void piece_parse(piece *part, const row_plan *plan);
void piece_free(piece *part);

#endif
