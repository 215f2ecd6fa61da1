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

/* Does it hold no other characters than these? */
bool field_has_only(const field *f, const char *characters);

/* Is it empty, or what pandas calls a column that had no name? */
bool field_is_unnamed(const field *f);

/* Is it a fraction in brackets or beside a unit, like [4.2], tensor(4.2) or 4.2 mV? */
bool field_wraps_fraction(const field *f);

/* Is it a word that labels a spreadsheet's row of totals? */
bool field_names_totals(const field *f);

/* Does it start as a number does? */
bool field_is_number_like(const field *f);

/* Does it read as thousands too, like 1,234? */
bool field_may_be_grouped(const field *f);

/* In the field's unquoted text, make a number's comma a point. One that may separate thousands is
 * left unless commas are known to be decimal. */
void field_replace_comma(const field *f, bool comma_is_decimal, char *text);

#endif
