/* Finding a row that is the sum or the mean of those above it, as the rows stream past. */
#ifndef TABLE_SUMMARY_H
#define TABLE_SUMMARY_H

#include <stddef.h>

/* So many columns are followed, and so many of the last rows may be a footer. */
enum { FOLLOWED = 4, FOOTER_ROWS = 8 };

typedef struct {
    double sums[FOLLOWED], counts[FOLLOWED];
} column_sums;

/* Start from all zeros, and fill in `width` and `slots`. */
typedef struct {
    size_t width, slots[FOLLOWED]; /* where the columns are in a row; spare slots are 0 */
    size_t rows;
    double sums[FOLLOWED];
    /* Over the first rows, the range of column j less an earlier column k, or if k = j, its own. */
    double low[FOLLOWED][FOLLOWED], high[FOLLOWED][FOLLOWED];
    double footer[FOOTER_ROWS][FOLLOWED]; /* row i is at i % FOOTER_ROWS */
    size_t footer_lines[FOOTER_ROWS];
} summary_watch;

/* Follow `count` more rows of `width` cells. Returns the line of a summary among them, or 0. */
size_t summary_follow(summary_watch *watch, size_t count, size_t width, const double *cells,
                      const size_t *lines);

/* The line of a summary among the last rows, where others such as a count may precede it, or 0.
 * `dropped` holds the cells of the rows that were left out for a missing value. */
size_t summary_in_footer(const summary_watch *watch, const column_sums *dropped);

#endif
