/* Random quantile functions: the hierarchical beta process of René and Longtin (2025).
 * A path strays from the observed quantile function by as much as the synthetic one does, times
 * sqrt(c). Its integral is one draw of the risk R. emd(7) gives the method. */
#ifndef EMD_PROCESS_H
#define EMD_PROCESS_H

#include <emd/ppf.h>
#include <stdint.h>

EMD_BEGIN_DECLS

/* Paths are drawn this many at a time. Each depends only on the seed, the model's name and its
 * own number. */
#define EMD_PATH_BLOCK 256
#define EMD_MAX_PATHS 100000000

typedef struct emd_process emd_process;

/* sqrt(2 var) of the synthetic losses of the model with the least risk, or 1 if that is 0. It is
 * 1 for a Gaussian log density, and grows with the losses' own unit. */
double emd_unit_of_spread(size_t count, const emd_candidate *candidates);

/* The unit s in which c applies to these models' losses: the first that their facts give, or else
 * 1 in the paper's scheme, or else that of their spread. */
double emd_unit_of(size_t count, const emd_candidate *candidates, size_t resolution);

/* Lay out the cells of [0, 1] and solve for their beta laws. A resolution of 0 refines where it
 * matters, and compares equally many observed and synthetic losses. N gives the paper's scheme:
 * 2^N equal cells with Simpson's rule, and all the losses. The unit is that of this candidate
 * alone; to share one, put it in each one's facts. Nothing of the candidate is kept. Returns a
 * process for emd_process_free(), or NULL. */
emd_process *emd_process_new(const emd_candidate *candidate, double c, size_t resolution,
                             uint64_t seed, emd_error *err) EMD_MUST_USE;
void emd_process_free(emd_process *process);

/* The points at which paths are drawn, rising from 0 to 1. The process owns them. */
size_t emd_process_points(const emd_process *process);
const double *emd_process_phi(const emd_process *process);

/* Draw the first count <= EMD_PATH_BLOCK paths of a block. Gives their risks and, unless `paths`
 * is NULL, their values (count x points). Threads may share a process. */
int emd_process_draw(const emd_process *process, size_t block, size_t count, double *risks,
                     double *paths, emd_error *err) EMD_MUST_USE;

EMD_END_DECLS

#endif
