/* emd-bemd's tables of results, with the library's findings as notes. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include <emd/compare.h>
#include <emd/loss_table.h>

/* What `count` comparisons, at rising c, say of each model. */
int summary_write(emd_writer *writer, const emd_candidates *candidates, size_t count,
                  const emd_comparison *comparisons, double threshold, emd_error *err) EMD_MUST_USE;

/* B in each of them, for every ordered pair. */
void summary_write_pairs(emd_writer *writer, const emd_candidates *candidates, size_t count,
                         const emd_comparison *comparisons);

/* The gap in mean loss for every ordered pair. `distances` is from emd_distances(). */
void summary_write_gaps(emd_writer *writer, const emd_candidates *candidates,
                        const double *distances);

#endif
