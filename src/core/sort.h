#ifndef CORE_SORT_H
#define CORE_SORT_H

#include <stddef.h>

/* Sort n values, none of them NaN, in rising order. `scratch` has room for n more. Many values
 * are sorted on all threads, with the same result. */
void sort_values(size_t n, double *restrict x, double *restrict scratch);

#endif
