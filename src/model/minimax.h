/* Fits under the uniform law, whose likelihood has no slope to follow. */
#ifndef MODEL_MINIMAX_H
#define MODEL_MINIMAX_H

#include "model/objective.h"

/* descend() for that law. The start need not have every row within its support. */
bool descend_minimax(objective *f, fit_point *point);

/* The smooth law that such a fit ends with. Under it, only the rows that hold the fit in place have
 * leverage, and rows that hold it together share theirs. */
emd_law nearly_uniform_law(void);

#endif
