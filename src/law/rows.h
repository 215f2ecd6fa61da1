/* One row's arguments, whether they vary or not. */
#ifndef LAW_ROWS_H
#define LAW_ROWS_H

#include <emd/law.h>

static inline double scale_of_row(const emd_law_rows *rows, size_t i)
{
    return rows->scales ? rows->scales[i] : rows->scale;
}

static inline double trials_of_row(const emd_law_rows *rows, size_t i)
{
    return rows->trials ? rows->trials[i] : 1;
}

#endif
