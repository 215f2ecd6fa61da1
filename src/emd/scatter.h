/* What is kept of the order of a model's observed losses, before they are sorted. */
#ifndef EMD_SCATTER_H
#define EMD_SCATTER_H

#include <emd/ppf.h>
#include <string.h>

/* `groups` is NULL or as for emd_candidate_from_facts(). `scatter` then needs scatter_free(), also
 * after a failure. */
int scatter_of_losses(emd_scatter *scatter, size_t n, const double *losses, const double *groups,
                      emd_error *err) EMD_MUST_USE;

void scatter_free(emd_scatter *scatter);

/* Rows without a label must be refused, or they would all pass for one group. */
static inline bool is_missing_group(const char *label)
{
    return !*label || strcmp(label, "NA") == 0;
}

#endif
