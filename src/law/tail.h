/* The upper tail of any law, from its distribution function and its density. */
#ifndef LAW_TAIL_H
#define LAW_TAIL_H

#include <emd/law.h>

enum { MOST_TAIL_ROWS = 256 };

/* -ln P(Y >= observed), for at most so many rows, which need predictions. `losses` may not overlap
 * them. */
void tail_losses(const emd_law *law, const emd_law_rows *rows, double *losses);

#endif
