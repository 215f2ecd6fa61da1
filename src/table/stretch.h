/* The plain numbers in a stretch of text, converted together before any row is looked at.
 *
 * A word is a run of bytes between separators, blanks and line ends. It is plain if it is a number
 * such as 12, -1.5 or 2.5e-07, of up to 19 digits and with the decimal mark that is expected. */
#ifndef TABLE_STRETCH_H
#define TABLE_STRETCH_H

#include "core/vector.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STRETCH_BYTES = 2048, MOST_WORDS = STRETCH_BYTES / 2 + 24 };

/* So many bytes before and after the text must be readable. */
enum { STRETCH_PADDING = 64 };

typedef struct {
    uint16_t start, end;
} word_place;

typedef struct {
    char separator;
    char mark;         /* with 0, only whole numbers are plain */
    const char *limit; /* the end of the last line */
    const char *text;
    const char *spent;             /* before this, another stretch would hold nothing new */
    size_t count, next;            /* of the words that begin as numbers do */
    word_place places[MOST_WORDS]; /* within the text; one more marks their end */
    double values[MOST_WORDS];     /* NaN for those that are not plain */
} stretch;

/* Forget any words in hand, and expect numbers from `text` on. */
void stretch_reset(stretch *words, const char *text, const char *limit, char separator, char mark);

/* Make `next` the first word at or after p, reading on if need be. Does it start at p? */
bool stretch_seek(stretch *words, const char *p);

/* Copy up to `most` plain numbers, the first at *p and each a separator after the last, and move
 * *p to their end. Returns how many there were. `values` may be NULL. Calls must move forwards. */
INLINE size_t stretch_take(stretch *words, const char **p, size_t most, double *values)
{
    if (words->text + words->places[words->next].start != *p && !stretch_seek(words, *p))
        return 0;
    const word_place *at = &words->places[words->next];
    const double *x = &words->values[words->next];
    size_t taken = 0;
    while (!isnan(x[taken])) {
        if (values)
            values[taken] = x[taken];
        *p = words->text + at[taken].end;
        if (++taken == most || **p != words->separator || at[taken].start != at[taken - 1].end + 1)
            break;
    }
    words->next += taken;
    return taken;
}

#endif
