/* Quantile functions that take over their losses' memory, which halves what is needed. */
#ifndef EMD_ADOPT_H
#define EMD_ADOPT_H

#include <emd/loss_table.h>

/* As emd_ppf_from_losses(). The losses are in `set`, which is left empty even on failure; with
 * `has_ends`, between two knots that do not count. `scratch` grows, and is the caller's to free. */
int ppf_adopt(emd_ppf *ppf, emd_losses *set, bool has_ends, emd_losses *scratch, emd_error *err)
    EMD_MUST_USE;

/* As emd_candidate_from_facts(), from the observed and the synthetic set. */
int candidate_adopt(emd_candidate *candidate, const char *name, emd_losses sets[2], bool has_ends,
                    const emd_loss_facts *facts, const double *groups, emd_losses *scratch,
                    emd_error *err) EMD_MUST_USE;

#endif
