/* Numbers as text: exact, fast, and the same in every locale. */
#ifndef EMD_NUMBER_H
#define EMD_NUMBER_H

#include <emd/distribution.h>
#include <emd/error.h>
#include <stddef.h>

EMD_BEGIN_DECLS

#define EMD_NUMBER_SIZE 48       /* room that emd_number_format() needs */
#define EMD_DISTRIBUTION_SIZE 96 /* room that emd_distribution_format() needs */

/* Write x with the fewest of 15, 16 or 17 digits that read back as x, without trailing zeros, or
 * as NaN, Inf or -Inf. Terminates the text and returns its length. */
size_t emd_number_format(double x, char *text);

/* Read the decimal number at the start of `text`, correctly rounded. Returns where it ends, or
 * NULL if none starts there. */
const char *emd_number_scan(const char *text, double *x);

/* Read a finite setting such as 0.25, 1e-3, 2^-6 or e^-15, which must fill the text. */
int emd_number_parse(const char *text, double *x, emd_error *err) EMD_MUST_USE;

/* Read uniform(a,b), loguniform(a,b), normal(m,s), lognormal(m,s) or a fixed number. */
int emd_distribution_parse(const char *text, emd_distribution *distribution, emd_error *err)
    EMD_MUST_USE;

void emd_distribution_format(const emd_distribution *distribution, char *text);

EMD_END_DECLS

#endif
