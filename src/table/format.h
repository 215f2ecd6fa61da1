/* Writing many numbers at once, which is several times as fast as one by one. */
#ifndef TABLE_FORMAT_H
#define TABLE_FORMAT_H

#include <stddef.h>

/* As in -1.2345678901234567e-100. */
enum { LONGEST_NUMBER = 24 };

typedef struct {
    char text[47]; /* not terminated; the rest is room to work in */
    unsigned char length;
} numeral;

/* What emd_number_format() gives for each. */
void format_numbers(size_t n, const double *x, numeral *numerals);

#endif
