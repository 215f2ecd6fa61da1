#ifndef CRITERIA_GATHER_H
#define CRITERIA_GATHER_H

#include <stddef.h>

/* Copy `count` columns of `rows` rows, which are `width` apart, to columns `stride` apart. */
void gather_columns(size_t rows, size_t count, const double *cells, size_t width, double *columns,
                    size_t stride);

#endif
