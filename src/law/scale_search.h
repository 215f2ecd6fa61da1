/* The constant scale of greatest likelihood, where no formula gives it. */
#ifndef LAW_SCALE_SEARCH_H
#define LAW_SCALE_SEARCH_H

#include <emd/law.h>

enum { SUMMED_ROWS = 1024 };

/* The mean over the rows of something that `sum` adds up, for at most SUMMED_ROWS at a time. Many
 * rows take all threads, with the same result. */
typedef double rows_sum(const emd_law_rows *rows, const void *context);
double mean_over_rows(const emd_law_rows *rows, rows_sum *sum, const void *context);

/* Find where the rows' scores for the scale add up to 0, from a `start` above 0. */
int search_scale(const emd_law *law, const emd_law_rows *rows, emd_law_derivatives *score,
                 double start, double *scale, emd_error *err) EMD_MUST_USE;

/* The same for a factor that multiplies the scales that the rows have. */
int search_scale_factor(const emd_law *law, const emd_law_rows *rows, emd_law_derivatives *score,
                        double start, double *scale, emd_error *err) EMD_MUST_USE;

#endif
