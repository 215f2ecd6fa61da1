/* How a table is written, and what its columns hold. Both are told once, from its first lines. */
#ifndef TABLE_DIALECT_H
#define TABLE_DIALECT_H

#include "table/source.h"

#include <emd/reader.h>

/* What the sampled rows show of one column. */
typedef struct {
    unsigned cells, filled;                   /* all, and those that are not empty */
    unsigned numbers, amounts, words;         /* an amount is a number with something around it */
    unsigned gaps;                            /* missing values, other than empty cells and NA */
    bool has_fractions, has_quotes, has_tens; /* tens: a number of 10 or more with no mark */
    bool has_groups;                          /* a number such as 1.234 or 1,234 */
    bool falls, repeats;                      /* some number is below, or equals, the one before */
    bool skips; /* some number is neither the one before plus 1, nor a new start after 5 of those */
    double low, high, last;
} column_facts;

typedef struct {
    char separator, decimal;
    bool decimal_in_doubt; /* the mark may be one of thousands, until a later number settles it */
    size_t fields;         /* in a row */
    size_t row_labels;     /* 1 if the first field only labels the row, else 0 */
    const char *header;    /* the header's line in the source's window, or NULL */
    const char *data;      /* where the rows begin in the window */
    bool header_labels;    /* the header has a field above the row labels */
    bool header_is_numbers;
    bool is_wide;        /* so that only a few rows were sampled */
    column_facts *facts; /* [fields], for free() */
} dialect;

/* Inspect the start of the source, reading as much as that takes and consuming nothing.
 * `data` stays NULL if it has only comments and blank lines. */
int dialect_detect(source *in, const emd_read_options *options, dialect *found, emd_error *err)
    EMD_MUST_USE;

/* Amounts count as numbers, so that they are refused rather than left out. */
static inline bool is_numeric(const column_facts *column)
{
    return column->numbers > 0 || column->amounts >= column->words;
}

static inline bool is_empty(const column_facts *column)
{
    return column->cells > 0 &&
           column->numbers + column->amounts + column->words + column->gaps == 0;
}

#endif
