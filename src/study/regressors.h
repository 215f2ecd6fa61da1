/* Which column to draw a set of fitted models against, and in which panels. */
#ifndef STUDY_REGRESSORS_H
#define STUDY_REGRESSORS_H

#include <emd/model_set.h>

enum { MOST_CASES = 12 };

/* Only columns that move some model's predictions count, so not those of trials or weights. */
typedef struct {
    const emd_column *x; /* the column of numbers with the most distinct values, or NULL */

    /* A case is a combination of the values of the other columns. */
    size_t other_count;
    const emd_column *others[MOST_CASES];
    size_t case_count;             /* 0 if there are more than MOST_CASES */
    size_t first_rows[MOST_CASES]; /* a row of each case */
} regressors;

int find_regressors(const emd_model_set *set, const emd_table *data, regressors *found,
                    emd_error *err) EMD_MUST_USE;

bool is_in_case(const regressors *found, size_t index, size_t row);

/* Add words such as "state = treated" to a text of `size` bytes. */
void append_case(const regressors *found, size_t index, char *text, size_t size);

#endif
