/* Lines, fields and what they hold. All text here lies in a source's window and ends with a
 * newline. A separator of ' ' stands for runs of blanks. */
#ifndef TABLE_FIELD_H
#define TABLE_FIELD_H

#include <stdbool.h>
#include <stddef.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    const char *text; /* without surrounding blanks and quotes */
    size_t length;
    bool quoted;
} field;

typedef enum { LINE_BLANK, LINE_COMMENT, LINE_ROW } line_class;
typedef enum { CELL_NUMBER, CELL_MISSING, CELL_TEXT } cell_class;

/* Classify the line at *p, and move *p past any byte-order mark, or to a comment's '#'. */
line_class line_classify(const char **p);

/* The newline that ends the line at p, where quoted fields may hold newlines. NULL if that cannot
 * be told before more is read. A separator of 0 stands for any. */
const char *line_end(const char *p, char separator, bool at_end);

/* Read the field at p. Returns the next field's start, or the newline with *last set. */
const char *field_scan(const char *p, char separator, field *f, bool *last);

/* Write the text with its escapes undone, and terminate it. `text` has room for length + 1. */
size_t field_unquote(const field *f, char *text);

/* A number, with its decimal mark ('.', ',' or 0), a missing value (NaN), or other text. */
cell_class field_value(const field *f, double *x, char *mark);

/* Is this a missing label? Fewer words are than for numbers, as "none" and "Na" may be levels. */
bool label_is_missing(const char *text, size_t length);

size_t count_fields(const char *line, char separator);

/* for (cursor c = cursor_at(line, separator); cursor_step(&c);) visits each field and value. */
typedef struct {
    const char *p;
    char separator, mark;
    bool last;
    size_t index;
    field f;
    cell_class holds;
    double x;
} cursor;

static inline cursor cursor_at(const char *line, char separator)
{
    return (cursor){.p = line, .separator = separator, .index = (size_t)-1};
}

bool cursor_step(cursor *c);

/* Is it this word, in any letter case? */
bool field_is(const field *f, const char *word);

/* Is it empty, or what pandas calls a column that had no name? */
bool field_is_unnamed(const field *f);

/* Is this text a number with something around or within it, like tensor(4.2), 4 mV or 1 234,5?
 * Labels such as s1, dates and times are not. */
bool field_is_amount(const field *f);

/* Does it read as thousands too, like 1,234? */
bool field_may_be_grouped(const field *f);

#endif
