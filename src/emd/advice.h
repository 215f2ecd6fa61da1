/* From the calls on each curve to the advice on c. */
#ifndef EMD_ADVICE_H
#define EMD_ADVICE_H

#include <emd/curve.h>

typedef struct {
    double low, high;
} share_bounds;

/* Wilson's (1927) bounds, z standard errors either way, on a share seen among n. */
share_bounds wilson_bounds(double share, size_t n, double z);

/* Fill in a curve's calls, and its standing as far as they decide it. */
void judge_calls(emd_curve *curve);

/* Once every curve has its standing. */
emd_advice advice_on(const emd_panels *panels);

/* Were the panels made by several methods? If so, describe the first two, as "one; other". */
bool methods_differ(const emd_panels *panels, char text[2 * EMD_METHOD_SIZE]);

#endif
